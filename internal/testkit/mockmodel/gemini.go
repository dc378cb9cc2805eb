package mockmodel

import "encoding/json"

// gemini is the streamGenerateContent protocol.
type gemini struct{}

func (gemini) decode(body []byte) (Conversation, error) {
	var request struct {
		Tools []struct {
			Functions toolList `json:"functionDeclarations"`
		} `json:"tools"`
		Contents []struct {
			Role  string `json:"role"`
			Parts []struct {
				Text   string `json:"text"`
				Result *struct {
					Response json.RawMessage `json:"response"`
				} `json:"functionResponse"`
			} `json:"parts"`
		} `json:"contents"`
	}
	err := json.Unmarshal(body, &request)
	var c Conversation
	for _, group := range request.Tools {
		c.Tools = append(c.Tools, group.Functions.names()...)
	}
	for _, message := range request.Contents {
		for _, part := range message.Parts {
			switch {
			case part.Result != nil:
				c.Results = append(c.Results, string(part.Result.Response))
			case message.Role == "user":
				c.Prompt += part.Text + "\n"
			}
		}
	}
	return c, err
}

func (gemini) reply(events eventWriter, r reply) {
	part := object{"text": r.text}
	if r.tool != "" {
		part = object{"functionCall": object{"name": r.tool, "args": r.input}}
	}
	events.data(object{
		"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": r.contextTokens, "candidatesTokenCount": OutputTokens, "thoughtsTokenCount": r.thoughtTokens,
			"totalTokenCount": r.contextTokens + OutputTokens + r.thoughtTokens,
		},
	})
}

func (gemini) refusal(status int) object {
	return object{"error": object{"code": status, "message": refusalMessage}}
}
