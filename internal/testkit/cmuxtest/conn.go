package cmuxtest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"time"
)

const (
	readBurst    = 9
	readInterval = 100 * time.Millisecond
	maxLine      = 1 << 20
	denial       = "ERROR: Access denied — only processes started inside cmux can connect"
)

// A session is the state of one connection.
type session struct {
	loggedIn bool
	burst    int
	// rested is when the reads so far will have been paid for, at one an interval.
	rested time.Time
}

// admitRead returns how long a read must wait, or 0 if it may go ahead.
func (c *session) admitRead() time.Duration {
	debt := max(time.Until(c.rested), 0)
	if wait := debt - time.Duration(c.burst-1)*readInterval; wait > 0 {
		return wait
	}
	c.rested = time.Now().Add(debt + readInterval)
	return 0
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.running.Go(func() { s.serve(conn) })
	}
}

// track reports whether the app is still there.
func (s *Server) track(conn net.Conn, open bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conns[conn] = true; !open {
		delete(s.conns, conn)
	}
	return !s.quit
}

func (s *Server) serve(conn net.Conn) {
	defer conn.Close()
	defer s.track(conn, false)
	if !s.track(conn, true) || s.has(DenySilently) {
		return
	}
	if s.has(DenyAccess) || s.denied.Load() {
		fmt.Fprintln(conn, denial)
		return
	}
	c := &session{loggedIn: !s.has(NeedPassword), burst: readBurst}
	if s.has(Throttle) {
		c.burst = 1
	}
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		line, enveloped := strings.CutPrefix(lines.Text(), "_cmux_capability_v1 "+Capability+" ")
		if s.has(NeedCapability) && !enveloped {
			fmt.Fprintln(conn, denial)
			return
		}
		reply := s.answer(c, line)
		if reply == "" {
			return
		}
		fmt.Fprintln(conn, reply)
	}
}

// answer returns the reply to a line, or "" to drop the connection.
func (s *Server) answer(c *session, line string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.quit {
		return ""
	}
	if !strings.HasPrefix(line, "{") {
		return s.answerText(c, line)
	}
	var request struct {
		ID     json.RawMessage `json:"id"`
		Method string          `json:"method"`
		Params params          `json:"params"`
	}
	var reply struct {
		Result *result         `json:"result,omitempty"`
		Error  *refusal        `json:"error,omitempty"`
		OK     bool            `json:"ok"`
		ID     json.RawMessage `json:"id,omitempty"`
	}
	if err := json.Unmarshal([]byte(line), &request); err != nil {
		reply.Error = refuse("parse_error")
	} else {
		reply.Result, reply.Error = s.call(c, request.Method, request.Params)
	}
	reply.ID, reply.OK = request.ID, reply.Error == nil
	if request.Method == "surface.split" && s.has(LoseSplitReply) && !s.lostReply {
		s.lostReply = true
		return ""
	}
	encoded, _ := json.Marshal(reply) // It holds nothing that can fail.
	return string(encoded)
}
