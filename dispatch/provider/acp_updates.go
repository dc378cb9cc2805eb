package provider

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"okstra/internal/text"
)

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
