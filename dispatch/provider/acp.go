package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"okstra/schemas"
)

const (
	// acpAuthRequired is the protocol's error code for a missing login.
	acpAuthRequired = -32000
	acpReplyGrace   = 500 * time.Millisecond
)

// acpCLI is any agent that speaks the Agent Client Protocol on its stdin and stdout.
func acpCLI(spec Spec) *cli {
	return &cli{
		name:      cmp.Or(spec.Name, spec.ACP[0]),
		program:   spec.ACP[0],
		install:   "Install it, or mend this provider's acp in the config",
		login:     "Run `" + spec.ACP[0] + "` once to log in",
		anyEffort: true,
		invoke: func(r Request, prompt string) (Invocation, error) {
			return Invocation{Argv: slices.Clone(r.ACP[1:]), Stdin: prompt}, nil
		},
		newParser: newACPClient,
	}
}

// An acpClient is okstra's side of one conversation. Updates are read in the stream's goroutine as they come, which
// holds a flooding agent back: the SDK would hang up on it. Requests and replies pass through the SDK's goroutines,
// which touch the stream only by way of do.
type acpClient struct {
	*Stream
	// prompt is sent once there is a session.
	prompt string

	conn    *acp.Connection
	toAgent io.Closer
	toSDK   *io.PipeWriter
	work    chan func()
	over    chan struct{}

	session   acp.SessionId
	cancelled bool
	// steered has a wait for the reply to each further prompt.
	steered []func() (acp.PromptResponse, error)
	// refusal is the error in the agent's last reply, and broken what else ended the conversation.
	refusal *acp.RequestError
	broken  error

	tools   map[acp.ToolCallId]*acpTool
	message string
	thought string
}

func newACPClient(s *Stream) parser {
	return &acpClient{Stream: s, tools: map[acp.ToolCallId]*acpTool{}, work: make(chan func()), over: make(chan struct{})}
}

func (c *acpClient) Begin(stdin io.WriteCloser) <-chan func() {
	fromAgent, toSDK := io.Pipe()
	c.toAgent, c.toSDK = stdin, toSDK
	c.conn = acp.NewConnection(c.serve, stdin, fromAgent)
	c.conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-c.conn.Done()
		fromAgent.Close()
	}()
	go func() {
		defer close(c.over)
		reply, err := c.converse()
		for ongoing := true; ongoing; {
			var await func() (acp.PromptResponse, error)
			c.do(func() {
				if ongoing = err == nil && len(c.steered) > 0; ongoing {
					await, c.steered = c.steered[0], c.steered[1:]
				} else {
					c.conclude(reply, err)
				}
			})
			if ongoing {
				reply, err = await()
			}
		}
		stdin.Close() // which tells the agent to exit
	}()
	return c.work
}

func (c *acpClient) setPrompt(prompt string) { c.prompt = prompt }

func (c *acpClient) Tell(words string) bool {
	switch {
	case c.session == "": // the prompt has not gone yet
		c.prompt += "\n\n" + words
	case c.cli.steers:
		request := acp.PromptRequest{SessionId: c.session, Prompt: contentBlocks(words, nil)}
		await := sync.OnceValues(func() (acp.PromptResponse, error) {
			return ask[acp.PromptResponse](c, acp.AgentMethodSessionPrompt, request)
		})
		c.steered = append(c.steered, await)
		go func() { _, _ = await() }()
	default:
		return false
	}
	return true
}

func (c *acpClient) Cancel() {
	c.cancelled = true
	if session := c.session; session != "" {
		go func() { // an agent that does not read is ended all the same
			_ = c.conn.SendNotification(context.Background(), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: session})
		}()
	} else {
		c.toAgent.Close()
	}
}

// do has the stream's goroutine call f, and waits for that. Once the conversation is over, f is dropped.
func (c *acpClient) do(f func()) {
	done := make(chan struct{})
	select {
	case c.work <- func() { f(); close(done) }:
		<-done
	case <-c.over:
	}
}

func (c *acpClient) event(line []byte) bool {
	e, ok := decode[struct {
		Method string            `json:"method"`
		ID     json.RawMessage   `json:"id"`
		Params json.RawMessage   `json:"params"`
		Error  *acp.RequestError `json:"error"`
	}](line)
	switch {
	case e.Method == acp.ClientMethodSessionUpdate:
		var n acp.SessionNotification
		if json.Unmarshal(e.Params, &n) == nil { // a kind of update that is newer than the SDK is passed over
			c.update(n.Update)
		}
	case e.ID != nil && c.conn != nil:
		if e.Method == "" {
			c.refusal = e.Error
		}
		_, _ = c.toSDK.Write(slices.Concat(line, []byte("\n"))) // if the SDK has hung up, converse says so
	}
	return ok
}

// serve answers the agent's requests.
func (c *acpClient) serve(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	switch method {
	case acp.ClientMethodSessionRequestPermission:
		var request acp.RequestPermissionRequest
		reply := acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}
		if json.Unmarshal(params, &request) == nil {
			c.do(func() { reply.Outcome = c.permit(request) })
		}
		return reply, nil
	case acp.ClientMethodFsWriteTextFile:
		if !c.request.Write {
			return nil, &acp.RequestError{Code: acp.NewInvalidRequest(nil).Code, Message: "This worker is read-only."}
		}
	}
	return nil, acp.NewMethodNotFound(method)
}

func (c *acpClient) conclude(reply acp.PromptResponse, err error) {
	c.endThought()
	c.speech.end()
	c.count(reply)
	_, unfit := errors.AsType[unfitError](err)
	switch {
	case unfit:
		c.fail(schemas.FailureNotRun, err.Error())
	case err != nil && c.refusal != nil:
		detail := strings.TrimSpace(c.refusal.Message + " " + string(c.refusal.Data))
		kind := classifyStatus(c.refusal.Code, detail) // Gemini CLI gives the HTTP status as the code
		if c.refusal.Code == acpAuthRequired && kind == schemas.FailureCrash {
			kind = schemas.FailureLogin
		}
		c.fail(kind, detail)
	case err != nil:
		c.broken, c.status.Final = err, true
	case reply.StopReason == acp.StopReasonEndTurn:
		c.succeed()
	case reply.StopReason == acp.StopReasonMaxTokens:
		c.fail(schemas.FailureCrash, "it ran out of tokens, in its context or in its reply. Shorten the brief or narrow the task")
	default:
		c.fail(schemas.FailureCrash, "it ended its turn early, with the reason "+string(reply.StopReason))
	}
}

// count takes the tokens from where the protocol's draft puts them, or else from where Gemini CLI does.
func (c *acpClient) count(reply acp.PromptResponse) {
	var quota struct {
		Tokens geminiTokens `json:"token_count"`
	}
	cost := c.usage.Cost
	if u := reply.Usage; u != nil {
		number := func(n *int64) int { return int(*cmp.Or(n, new(int64))) }
		c.usage = schemas.Usage{Input: int(u.InputTokens) + number(u.CachedWriteTokens), Cached: number(u.CachedReadTokens), Output: int(u.OutputTokens)}
		// Agents differ on whether thinking is a part of the output, and the total tells.
		c.usage.Output += max(0, min(number(u.ThoughtTokens), int(u.TotalTokens)-c.usage.Tokens()))
	} else if reply.Meta.Get("quota", &quota) == nil {
		c.usage = quota.Tokens.usage()
	}
	c.usage.Cost = cost
}

// exit lets the conversation come to its end, since the agent's last reply may still be on its way through the SDK.
func (c *acpClient) exit(code int) {
	if c.conn == nil {
		return
	}
	c.toAgent.Close()
	// The SDK may drop a reply that comes together with the end of its input.
	defer time.AfterFunc(acpReplyGrace, func() { c.toSDK.Close() }).Stop()
	defer c.toSDK.Close()
	for over := false; !over; {
		select {
		case f := <-c.work:
			f()
		case <-c.over:
			over = true
		}
	}
	for _, tool := range c.tools {
		c.showTool(tool)
	}
	if c.broken != nil {
		complaint := strings.Join(c.complaints, "\n")
		c.fail(classify(complaint), "it gave no valid reply to "+c.broken.Error()+" of the Agent Client Protocol: "+exitDetail(code, complaint))
	}
}
