// Command standin is the benchmark's worker, for okstra and for plain tmux alike. Its roles:
//
//	wait                             print nothing
//	talk DURATION                    fill the tile, and after SIGUSR1 print 5 lines a second
//	flood BYTES                      after SIGUSR1, print as fast as they are read
//	answer THINKING FINDINGS WORKERS play an error analysis in which all agree
//	fix WRITING REVIEWING TESTING    play a fix, with a test that waits that long
//
// It appends what it does, and when, to the file that $NOTES names.
package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

const (
	lineEvery = time.Second / 5
	// history is how many lines a worker has printed before it is measured, as after a few minutes' work.
	history = 1000
	// lifetime ends a stand-in that the benchmark has left behind.
	lifetime = 3 * time.Minute
)

func main() {
	started := time.Now()
	time.AfterFunc(lifetime, func() { os.Exit(1) })
	cue := make(chan os.Signal, 1)
	signal.Notify(cue, syscall.SIGUSR1)
	notes := must(os.OpenFile(os.Getenv("NOTES"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	note(notes, "started", os.Getpid(), started)

	switch role, args := os.Args[1], os.Args[2:]; role {
	case "answer":
		answer(started.Add(must(time.ParseDuration(args[0]))), must(strconv.Atoi(args[1])), must(strconv.Atoi(args[2])))
		return
	case "fix":
		fix(started, must(time.ParseDuration(args[0])), must(time.ParseDuration(args[1])), must(time.ParseDuration(args[2])))
		return
	case "talk":
		fill()
		<-cue
		talk(notes, must(time.ParseDuration(args[0])))
	case "flood":
		<-cue
		flood(must(strconv.Atoi(args[0])))
	}
	note(notes, "finished", os.Getpid(), time.Now())
	time.Sleep(lifetime) // its tile stays as it is
}

func note(notes io.Writer, kind string, word any, at time.Time) {
	fmt.Fprintln(notes, kind, word, at.UnixNano())
}

// fill prints the history, so that each later line scrolls a full tile and ends a long log.
func fill() {
	var lines bytes.Buffer
	for i := range history {
		fmt.Fprintf(&lines, "%09x read p0/f%d.go\n", rand.Uint32(), i)
	}
	must(lines.WriteTo(os.Stdout))
}

// talk prints each line at a random moment of its fifth of a second, to keep in step with no other worker and no frame clock.
func talk(notes io.Writer, duration time.Duration) {
	began := time.Now()
	for slot := time.Duration(0); slot < duration; slot += lineEvery {
		time.Sleep(time.Until(began.Add(slot + rand.N(lineEvery))))
		token := fmt.Sprintf("#%08x", rand.Uint32())
		at := time.Now()
		fmt.Printf("%s read p0/f%d.go\n", token, slot/lineEvery)
		note(notes, "printed", token, at)
	}
}

// flood prints lines that all differ, so that each frame has work to do.
func flood(size int) {
	const linesPerWrite = 1000
	var block []byte
	filler := bytes.Repeat([]byte(" lorem ipsum"), 6)
	for line := int64(0); size > 0; block = block[:0] {
		for range linesPerWrite {
			line++
			block = append(append(strconv.AppendInt(block, line, 10), filler...), '\n')
		}
		size -= must(os.Stdout.Write(block))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
