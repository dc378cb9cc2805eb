package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"okstra/internal/list"
	"okstra/internal/text"
)

// acpSetModel came before a session had options, and is all that Gemini CLI has.
const acpSetModel = "session/set_model"

// An unfitError says that the agent lacks what the worker needs.
type unfitError string

func (e unfitError) Error() string { return string(e) }

// ask sends a request. Its error only names the method: the cause is in the agent's reply, or its exit.
func ask[T any](c *acpClient, method string, params any) (T, error) {
	reply, err := acp.SendRequest[T](c.conn, context.Background(), method, params)
	if err != nil {
		err = errors.New(method)
	}
	return reply, err
}

// converse takes a new session through one prompt.
func (c *acpClient) converse() (reply acp.PromptResponse, err error) {
	hello := acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber}
	// An agent that writes without asking may at least write through its client, which can then refuse.
	hello.ClientCapabilities.Fs.WriteTextFile = !c.request.Write
	agent, err := ask[acp.InitializeResponse](c, acp.AgentMethodInitialize, hello)
	if err != nil {
		return reply, err
	}
	if agent.ProtocolVersion != acp.ProtocolVersionNumber {
		return reply, unfitError(fmt.Sprintf("it speaks version %d of the Agent Client Protocol, and okstra version %d", agent.ProtocolVersion, acp.ProtocolVersionNumber))
	}
	session, err := ask[acp.NewSessionResponse](c, acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: c.request.Dir, McpServers: []acp.McpServer{}})
	if err != nil {
		return reply, err
	}
	if err := c.configure(session); err != nil {
		return reply, err
	}
	var images []image
	if agent.AgentCapabilities.PromptCapabilities.Image {
		images = c.request.images
	}
	c.do(func() { c.session = session.SessionId })
	return ask[acp.PromptResponse](c, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: session.SessionId, Prompt: contentBlocks(c.prompt, images)})
}

func contentBlocks(prompt string, images []image) []acp.ContentBlock {
	blocks := []acp.ContentBlock{acp.TextBlock(prompt)}
	for _, image := range images {
		blocks = append(blocks, acp.ImageBlock(image.base64(), image.MediaType))
	}
	return blocks
}

// configure sets the session's mode, model and effort.
func (c *acpClient) configure(session acp.NewSessionResponse) (err error) {
	r, id, options := c.request, session.SessionId, session.ConfigOptions
	if !r.Write {
		if options, err = c.restrain(session); err != nil {
			return err
		}
	}
	switch model := optionOf(options, acp.SessionConfigOptionCategoryModel); {
	case r.Model != "" && model != nil:
		options, err = c.choose(id, model, "model", r.Model)
	case r.Model != "":
		if _, err := ask[struct{}](c, acpSetModel, map[string]string{"sessionId": string(id), "modelId": r.Model}); err != nil {
			return unfitError("it did not take the model " + r.Model + "; name the model in its own arguments or settings")
		}
	case model != nil:
		name := string(model.CurrentValue)
		c.do(func() { c.setModel(name) })
	}
	if err != nil || r.Effort == "" {
		return err
	}
	effort := optionOf(options, acp.SessionConfigOptionCategoryThoughtLevel)
	if effort == nil {
		return unfitError("it offers no reasoning effort for this model; leave " + r.Effort + " out")
	}
	_, err = c.choose(id, effort, "reasoning effort", r.Effort)
	return err
}

func optionOf(options []acp.SessionConfigOption, category acp.SessionConfigOptionCategory) *acp.SessionConfigOptionSelect {
	for _, option := range options {
		if s := option.Select; s != nil && s.Category != nil && *s.Category == category {
			return s
		}
	}
	return nil
}

func choicesOf(option *acp.SessionConfigOptionSelect) (choices []acp.SessionConfigSelectOption) {
	if option.Options.Ungrouped != nil {
		return *option.Options.Ungrouped
	}
	if option.Options.Grouped != nil {
		for _, group := range *option.Options.Grouped {
			choices = append(choices, group.Options...)
		}
	}
	return choices
}

func valueOf(choice acp.SessionConfigSelectOption) string { return string(choice.Value) }

// choose sets an option to the choice with that value or name, and returns the options as they are then.
func (c *acpClient) choose(session acp.SessionId, option *acp.SessionConfigOptionSelect, what, wanted string) ([]acp.SessionConfigOption, error) {
	choices := choicesOf(option)
	values := list.Map(choices, valueOf)
	i := slices.Index(values, wanted)
	if i < 0 {
		i = slices.IndexFunc(choices, func(choice acp.SessionConfigSelectOption) bool { return strings.EqualFold(choice.Name, wanted) })
	}
	if i < 0 {
		return nil, unfitError(fmt.Sprintf("it has no %s %q; choose from %s", what, wanted, strings.Join(values, ", ")))
	}
	reply, err := ask[acp.SetSessionConfigOptionResponse](c, acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionRequest{
		ValueId: &acp.SetSessionConfigOptionValueId{SessionId: session, ConfigId: option.Id, Value: choices[i].Value},
	})
	return reply.ConfigOptions, err
}

const (
	// maxOpenTools bounds the tool calls that an agent has begun and not ended.
	maxOpenTools = 1000
	maxThought   = 400
)

// An acpTool is what is known of a tool call. Agents tell it bit by bit.
type acpTool struct {
	id          acp.ToolCallId
	kind        acp.ToolKind
	title, path string
	input       toolInput
	shown       bool
}

func (c *acpClient) update(u acp.SessionUpdate) {
	if chunk := u.AgentThoughtChunk; chunk != nil {
		if chunk.Content.Text != nil && len(c.thought) < maxThought {
			c.thought += chunk.Content.Text.Text
		}
		return
	}
	c.endThought()
	switch {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		if id := u.AgentMessageChunk.MessageId; id != nil && string(*id) != c.message {
			c.message = string(*id)
			c.newMessage()
		}
		c.sayPart(u.AgentMessageChunk.Content.Text.Text)
	case u.ToolCall != nil:
		t := u.ToolCall
		c.advance(c.tool(t.ToolCallId, t.Kind, t.Title, t.RawInput, t.Locations), t.Status)
	case u.ToolCallUpdate != nil:
		t := u.ToolCallUpdate
		c.advance(c.tool(t.ToolCallId, given(t.Kind), given(t.Title), given(t.RawInput), given(t.Locations)), given(t.Status))
	case u.UsageUpdate != nil:
		if cost := u.UsageUpdate.Cost; cost != nil && cost.Currency == "USD" && cost.Amount > 0 {
			c.usage.Cost = &cost.Amount
		}
	}
}

func given[T any](field acp.Patch[T]) T {
	value, _ := field.Value()
	return value
}

func (c *acpClient) endThought() {
	if strings.TrimSpace(c.thought) != "" {
		c.act("think", text.Head(c.thought, maxThought))
	}
	c.thought = ""
}

// tool adds news of a tool call to what is known of it.
func (c *acpClient) tool(id acp.ToolCallId, kind acp.ToolKind, title string, input json.RawMessage, places []acp.ToolCallLocation) *acpTool {
	t := c.tools[id]
	if t == nil {
		if t = (&acpTool{id: id}); len(c.tools) < maxOpenTools {
			c.tools[id] = t
		}
		if title != "" { // or else it is a last word on a call that has ended
			c.newMessage()
		}
	}
	t.kind, t.title = cmp.Or(kind, t.kind), cmp.Or(title, t.title)
	if len(places) > 0 {
		t.path = places[0].Path
	}
	if told, ok := decode[toolInput](input); ok {
		t.input = cmp.Or(told, t.input)
	}
	return t
}

// advance shows a tool call as soon as it says what it works on. A title of one word is only the tool's name.
func (c *acpClient) advance(t *acpTool, status acp.ToolCallStatus) {
	ended := status == acp.ToolCallStatusCompleted || status == acp.ToolCallStatusFailed
	if ended || t.input != (toolInput{}) || strings.Contains(t.title, " ") {
		c.showTool(t)
	}
	if t.input.Command != "" {
		c.calls.reword(string(t.id), t.input.Command)
	}
	if ended {
		delete(c.tools, t.id)
	}
}

func (c *acpClient) showTool(t *acpTool) {
	if t.shown || t.title == "" && t.kind == "" {
		return
	}
	t.shown = true
	verb, input := cmp.Or(string(t.kind), "tool"), t.input
	switch t.kind {
	case acp.ToolKindExecute:
		verb, input = "run", toolInput{Command: cmp.Or(input.Command, input.CommandLine, t.title)}
	case acp.ToolKindSearch:
		verb = "find"
	case acp.ToolKindFetch:
		verb = "web"
	case acp.ToolKindOther, acp.ToolKindSwitchMode:
		verb = "tool"
	default:
	}
	if input == (toolInput{}) {
		input.Path = cmp.Or(t.path, t.title)
	}
	c.useTool(string(t.id), verb, input)
}

// allows says what a role may do. A kind that says nothing of a tool's effects is refused to all.
func allows(kind acp.ToolKind, write bool) bool {
	switch kind {
	case acp.ToolKindRead, acp.ToolKindSearch, acp.ToolKindThink:
		return true
	case acp.ToolKindEdit, acp.ToolKindDelete, acp.ToolKindMove, acp.ToolKindExecute, acp.ToolKindFetch:
		return write
	default:
		return false
	}
}

// permit answers a request for permission. It never answers "always", which an agent may store in the operator's settings.
func (c *acpClient) permit(request acp.RequestPermissionRequest) acp.RequestPermissionOutcome {
	asked := request.ToolCall
	t := c.tool(asked.ToolCallId, given(asked.Kind), given(asked.Title), given(asked.RawInput), given(asked.Locations))
	option := func(kind acp.PermissionOptionKind) int {
		return slices.IndexFunc(request.Options, func(o acp.PermissionOption) bool { return o.Kind == kind && !c.cancelled })
	}
	if i := option(acp.PermissionOptionKindAllowOnce); i >= 0 && allows(t.kind, c.request.Write) {
		c.advance(t, "")
		return acp.NewRequestPermissionOutcomeSelected(request.Options[i].OptionId)
	}
	c.showTool(t)
	c.deny(string(t.id))
	if i := option(acp.PermissionOptionKindRejectOnce); i >= 0 {
		return acp.NewRequestPermissionOutcomeSelected(request.Options[i].OptionId)
	}
	return acp.NewRequestPermissionOutcomeCancelled()
}
