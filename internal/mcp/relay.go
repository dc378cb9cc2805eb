package mcp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"okstra/internal/run"
)

// The error codes of JSON-RPC.
const (
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
)

const (
	listTools = "tools/list"
	callTool  = "tools/call"
	// maxMessage bounds one line of the protocol.
	maxMessage = 32_000_000
)

// A message is passed to the server as it was decoded, so that the server cannot read another one out of the same bytes.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

type callParams struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Meta      json.RawMessage `json:"_meta,omitempty"`
	// A call that the server has asked more about is made again with these.
	InputResponses json.RawMessage `json:"inputResponses,omitempty"`
	RequestState   json.RawMessage `json:"requestState,omitempty"`
}

// An awaited is a request for tools that has no reply yet: a call, or else their list.
type awaited struct {
	call callParams
	list *listing
}

// A relay stands between a client and a server.
type relay struct {
	Server
	note func(entry)

	mu sync.Mutex
	// pending is by id.
	pending map[string]awaited
	client  io.Writer

	// sending keeps the client's messages and the relay's own apart.
	sending sync.Mutex
	server  io.Writer
}

// up passes the client's messages to the server, until the client ends.
func (r *relay) up(client io.Reader) {
	eachLine(client, func(line []byte) {
		var m message
		if json.Unmarshal(line, &m) != nil {
			r.refuse(message{ID: json.RawMessage("null")}, invalidRequest, "okstra takes one JSON-RPC message a line")
		} else if r.admit(&m) {
			r.forward(m)
		}
	})
}

// admit reports whether the server may have m, and refuses it otherwise.
func (r *relay) admit(m *message) bool {
	var request awaited
	switch call := &request.call; {
	case slices.Contains([]string{"", "initialize", "server/discover", "ping"}, m.Method), strings.HasPrefix(m.Method, "notifications/"):
		return true
	case m.Method == callTool:
		if json.Unmarshal(m.Params, call) != nil || !slices.Contains(r.Tools, call.Name) {
			r.refuse(*m, invalidParams, "only these tools of "+r.Name+" may be called: "+strings.Join(r.Tools, ", "))
			return false
		}
		m.Params = encode(call)
	case m.Method == listTools:
		request.list = &listing{request: *m}
	default:
		r.refuse(*m, methodNotFound, "Method not found: okstra passes on only tools")
		return false
	}
	r.await(*m, request)
	return true
}

func (r *relay) await(m message, request awaited) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pending[string(m.ID)] = request
}

func (r *relay) forward(m message) {
	r.sending.Lock()
	defer r.sending.Unlock()
	send(r.server, m)
}

func (r *relay) refuse(request message, code int, why string) {
	if request.ID != nil {
		r.reply(message{Version: "2.0", ID: request.ID, Error: fmt.Appendf(nil, `{"code":%d,"message":%s}`, code, encode(why))})
	}
}

// down passes the server's messages to the client, until the server ends.
func (r *relay) down(server io.Reader) {
	eachLine(server, func(line []byte) {
		var m message
		if json.Unmarshal(line, &m) != nil {
			return // a server that logs to stdout
		}
		switch request, found := r.settle(m); {
		case !found:
		case request.list != nil:
			if cursor := request.list.add(m.Result, r.Tools); cursor != nil {
				next := request.list.next(cursor)
				r.await(next, request)
				go r.forward(next) // a server that is writing may not be reading
				return
			}
			m = request.list.answer(m)
		case succeeded(m.Result):
			// Before the client hears of it, since the client may then end at any time.
			r.note(entry{Call: &run.ToolCall{Server: r.Name, Tool: request.call.Name, Arguments: request.call.Arguments}})
		}
		r.reply(m)
	})
}

// settle returns the pending request that m answers.
func (r *relay) settle(m message) (request awaited, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m.Method == "" { // the server numbers its own requests apart
		request, found = r.pending[string(m.ID)]
		delete(r.pending, string(m.ID))
	}
	return request, found
}

func (r *relay) reply(m message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	send(r.client, m)
}

func succeeded(result json.RawMessage) bool {
	var outcome *struct {
		IsError bool   `json:"isError"`
		Type    string `json:"resultType"`
	}
	return json.Unmarshal(result, &outcome) == nil && outcome != nil && !outcome.IsError && (outcome.Type == "" || outcome.Type == "complete")
}

func eachLine(from io.Reader, take func(line []byte)) {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		take(lines.Bytes())
	}
}

func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value) // all of it came from JSON
	return data
}

// send lets errors go: a side that has ended is noticed by its reader.
func send(to io.Writer, value any) { _, _ = to.Write(append(encode(value), '\n')) }
