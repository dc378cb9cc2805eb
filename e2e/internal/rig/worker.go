package rig

import (
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"okstra/schemas"
)

// A Call is one dispatch, as its worker sees it. A scripted worker is a real `command` provider: the program in ./relay.
type Call struct {
	Worker string
	Step   schemas.Step
	// Dir is the worker's directory, in which a script may read and write as the worker would.
	Dir    string
	Prompt string
	Pid    int
	Env    []string
	// RawInput is the prompt's data, and Input the keys of it that most scripts need.
	RawInput json.RawMessage
	Input    Input `json:"-"`
	// Gone is closed once the worker's process has ended. A script that is to hang waits for it.
	Gone <-chan struct{} `json:"-"`

	orders *json.Encoder
}

// Input is the common part of a prompt's data.
type Input struct {
	Task, TaskType       string
	Round                int
	Items, Own, Findings []Item
	Faults, Notes        []string
}

// An Item is a finding or a plan item in a prompt.
type Item struct {
	ID, Title, Text, Class string
	Reasons                []string
}

// Raw is an answer that is printed as it is.
type Raw string

// Exit is an answer that prints nothing, and exits with that code.
type Exit int

type order struct {
	Print string
	Exit  *int
}

// Say has the worker print a line.
func (c *Call) Say(line string) { _ = c.orders.Encode(order{Print: line + "\n"}) } // one that has been killed says nothing

// Ballot returns a vote on each item. The id is filled in.
func (c *Call) Ballot(judge func(Item) schemas.Opinion) schemas.Ballot {
	ballot := schemas.Ballot{Votes: []schemas.Opinion{}}
	for _, item := range c.Input.Items {
		opinion := judge(item)
		opinion.ID = item.ID
		ballot.Votes = append(ballot.Votes, opinion)
	}
	return ballot
}

// AgreeAll returns a ballot that agrees with every item. It serves for a plan vote too.
func (c *Call) AgreeAll() schemas.Ballot {
	return c.Ballot(func(Item) schemas.Opinion { return schemas.Opinion{Verdict: schemas.Agree, Reason: "It holds."} })
}

// Script says how workers answer from now on. It is called for each dispatch, side by side, and returns
// [Raw], [Exit], or a value to print as JSON.
func (p *Project) Script(script func(*Call) any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.script = script
}

// Calls returns the dispatches so far, of the given steps or of all.
func (p *Project) Calls(steps ...schemas.Step) []*Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.calls), func(c *Call) bool { return len(steps) > 0 && !slices.Contains(steps, c.Step) })
}

func (p *Project) listen() {
	dir, err := os.MkdirTemp("", "rig") // a socket's path must be shorter than a test's folder may be
	if err != nil {
		p.t.Fatal(err)
	}
	p.socket = filepath.Join(dir, "s")
	listener, err := net.Listen("unix", p.socket)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() {
		_ = listener.Close()
		_ = os.RemoveAll(dir)
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(conn)
		}
	}()
}

func (p *Project) serve(conn net.Conn) {
	defer conn.Close()
	gone := make(chan struct{})
	call := &Call{Gone: gone, orders: json.NewEncoder(conn)}
	if json.NewDecoder(conn).Decode(call) != nil {
		return // it was killed as it started
	}
	_ = json.Unmarshal(call.RawInput, &call.Input) // a key of another shape stays empty, and is in RawInput
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() {
		_, _ = io.Copy(io.Discard, conn)
		close(gone)
	})
	p.mu.Lock()
	p.calls = append(p.calls, call)
	script := p.script
	p.mu.Unlock()

	last := order{Exit: new(0)}
	defer func() { _ = call.orders.Encode(last) }() // also when the script ends the test
	switch answer := script(call).(type) {
	case Raw:
		last.Print = string(answer)
	case Exit:
		last.Exit = new(int(answer))
	default:
		data, err := json.Marshal(answer)
		if err != nil {
			p.t.Errorf("the script's answer is no JSON: %v", err)
		}
		last.Print = string(data) + "\n"
	}
}
