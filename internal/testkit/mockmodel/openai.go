package mockmodel

import (
	"encoding/json"
	"strings"
)

// openAI is the Responses protocol.
type openAI struct{}

func (openAI) decode(body []byte) (Conversation, error) {
	var request struct {
		Tools toolList `json:"tools"`
		Input []struct {
			Type    string  `json:"type"`
			Role    string  `json:"role"`
			Content content `json:"content"`
			Output  content `json:"output"`
		} `json:"input"`
	}
	err := json.Unmarshal(body, &request)
	c := Conversation{Tools: request.Tools.names()}
	for _, item := range request.Input {
		switch {
		case item.Role == "user":
			c.Prompt += item.Content.text()
		case strings.HasSuffix(item.Type, "_call_output"):
			c.Results = append(c.Results, item.Output.text())
		}
	}
	return c, err
}

func (openAI) reply(events eventWriter, r reply) {
	item := object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": []object{{"type": "output_text", "text": r.text}}}
	if r.tool != "" {
		item = object{"type": "function_call", "id": "fc_" + r.id, "call_id": "call_" + r.id, "name": r.tool, "arguments": string(r.input)}
	}
	if r.namespace != "" {
		item["namespace"] = r.namespace
	}
	events.typed("response.created", object{"response": object{"id": "resp_" + r.id}})
	events.typed("response.output_item.done", object{"item": item})
	events.typed("response.completed", object{"response": object{
		"id":    "resp_" + r.id,
		"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens},
	}})
}

func (openAI) refusal(int) object {
	return object{"error": object{"type": "invalid_request_error", "message": refusalMessage}}
}
