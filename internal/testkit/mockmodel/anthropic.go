package mockmodel

import (
	"encoding/json"
	"net/http"
	"strings"
)

// anthropic is the Messages protocol, which Grok and Kimi can speak too.
type anthropic struct{}

// content is a list of blocks, for which a plain string may stand.
type content []block

type block struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var text strings.Builder
	for _, b := range c {
		if b.Text != "" {
			text.WriteString(b.Text + "\n")
		}
	}
	return text.String()
}

// toolList is the tools of a request, in any of the protocols.
type toolList []struct {
	Name string `json:"name"`
}

func (l toolList) names() []string {
	var names []string
	for _, tool := range l {
		names = append(names, tool.Name)
	}
	return names
}

func (anthropic) decode(body []byte) (Conversation, error) {
	var request struct {
		Tools    toolList `json:"tools"`
		Messages []struct {
			Role    string  `json:"role"`
			Content content `json:"content"`
		} `json:"messages"`
	}
	err := json.Unmarshal(body, &request)
	c := Conversation{Tools: request.Tools.names()}
	for _, message := range request.Messages {
		if message.Role == "assistant" {
			continue
		}
		c.Prompt += message.Content.text()
		for _, b := range message.Content {
			if b.Type == "tool_result" {
				c.Results = append(c.Results, b.Content.text())
			}
		}
	}
	return c, err
}

func (anthropic) reply(events eventWriter, r reply) {
	start, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.text}, "end_turn"
	if r.tool != "" {
		start = object{"type": "tool_use", "id": "toolu_" + r.id, "name": r.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": string(r.input)}, "tool_use"
	}
	events.typed("message_start", object{"message": object{
		"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": "mock", "content": []object{},
		"usage": object{"input_tokens": InputTokens, "output_tokens": 1},
	}})
	events.typed("content_block_start", object{"index": 0, "content_block": start})
	events.typed("content_block_delta", object{"index": 0, "delta": delta})
	events.typed("content_block_stop", object{"index": 0})
	events.typed("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}})
	events.typed("message_stop", object{})
}

func (anthropic) refusal(status int) object {
	kind := "api_error"
	if status == http.StatusUnauthorized {
		kind = "authentication_error"
	}
	return object{"type": "error", "error": object{"type": kind, "message": refusalMessage}}
}
