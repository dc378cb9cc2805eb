// Package mockmodel is a scripted model server for real agent CLIs. It speaks
// enough of the Anthropic Messages, OpenAI Responses and Gemini protocols to
// take a CLI through tool calls to an answer.
//
// It keeps no state between requests: each carries the whole conversation, so
// the count of tool results in it tells which step of the script is due.
package mockmodel

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// The tokens that every reply claims to have used.
const (
	InputTokens  = 100
	OutputTokens = 30
)

// refusalMessage names no cause, so that only the status can tell one.
const refusalMessage = "The script refuses this request."

// base64PNG is how every PNG image starts.
const base64PNG = "iVBORw0KGgo"

// A Script returns all the steps of the conversation that c is a part of.
type Script func(c Conversation) []Step

// A Conversation is what a CLI has told the model so far.
type Conversation struct {
	// Provider is the first element of the request's path.
	Provider string
	// Key is the credential that came with the request.
	Key string
	// Prompt is all the text in the user's role, the CLI's own additions included.
	// For a CLI that was pointed at a file, it is what reading that file returned.
	Prompt string
	// Results are those of the steps played so far.
	Results []string
	// Tools names the tools on offer.
	Tools []string
	// Request is the whole body, and Images counts the PNG images in it.
	Request string
	Images  int
}

// A protocol is one vendor's wire format.
type protocol interface {
	decode(body []byte) (Conversation, error)
	reply(events eventWriter, r reply)
	refusal(status int) object
}

// An object is a JSON object that the mock only ever writes.
type object = map[string]any

// A reply is the model's turn: a text or a tool call.
type reply struct {
	id, text string
	tool     string
	input    json.RawMessage
	// namespace holds the tool, in the Responses protocol.
	namespace string
	// contextTokens and thoughtTokens are for Gemini's protocol alone.
	contextTokens, thoughtTokens int
}

// Handler serves script to the provider P under the base URL /P.
func Handler(script Script) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /{provider}/v1/messages", endpoint{anthropic{}, script})
	mux.Handle("POST /{provider}/v1/responses", endpoint{openAI{}, script})
	mux.Handle("POST /{provider}/v1beta/models/{call}", endpoint{gemini{}, script})
	return mux
}

type endpoint struct {
	protocol protocol
	script   Script
}

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	tools, known := toolsets[r.PathValue("provider")]
	if call := r.PathValue("call"); !known || (call != "" && !strings.HasSuffix(call, ":streamGenerateContent")) {
		e.refuse(w, http.StatusNotFound)
		return
	}
	body, err := io.ReadAll(r.Body)
	var c Conversation
	if err == nil {
		c, err = e.protocol.decode(body)
	}
	if err != nil {
		e.refuse(w, http.StatusBadRequest)
		return
	}
	c.Request, c.Images = string(body), bytes.Count(body, []byte(base64PNG))
	c.Provider = r.PathValue("provider")
	c.Key = r.Header.Get("X-Api-Key") + r.Header.Get("X-Goog-Api-Key")
	if c.Key == "" {
		c.Key = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	}

	step := e.script.next(c)
	maps.Copy(w.Header(), step.header)
	if step.body != nil {
		w.WriteHeader(step.status)
		_, _ = w.Write(marshal(step.body)) // a CLI that has hung up needs no answer
		return
	}
	if step.status != 0 {
		e.refuse(w, step.status)
		return
	}
	turn := step.play(tools, c)
	turn.id, turn.contextTokens, turn.thoughtTokens = fmt.Sprint("turn_", len(c.Results)), cmp.Or(step.contextTokens, InputTokens), step.thoughtTokens
	w.Header().Set("Content-Type", "text/event-stream")
	e.protocol.reply(eventWriter{w}, turn)
}

func (e endpoint) refuse(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(e.protocol.refusal(status)) // a CLI that has hung up needs no answer
}

var (
	pointer    = regexp.MustCompile(`Your instructions are in the file (.+)`)
	lineNumber = regexp.MustCompile(`(?m)^ *\d+\t`)
)

// next returns the step that is due.
func (script Script) next(c Conversation) Step {
	if file := pointer.FindStringSubmatch(c.Prompt); file != nil {
		if len(c.Results) == 0 {
			return Read(file[1])
		}
		c.Prompt, c.Results = lineNumber.ReplaceAllString(c.Results[0], ""), c.Results[1:]
	}
	if steps := script(c); len(c.Results) < len(steps) {
		return steps[len(c.Results)]
	}
	return Say("Done.")
}

// Offers reports whether the model may call tool.
func (c Conversation) Offers(tool string) bool { return slices.Contains(c.Tools, tool) }

// An eventWriter writes server-sent events.
type eventWriter struct{ w io.Writer }

func (e eventWriter) data(payload object) { fmt.Fprintf(e.w, "data: %s\n\n", marshal(payload)) }

func (e eventWriter) typed(kind string, payload object) {
	payload["type"] = kind
	fmt.Fprintf(e.w, "event: %s\n", kind)
	e.data(payload)
}

func marshal(value any) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("mockmodel: a script's value is not JSON: %v", err))
	}
	return data
}
