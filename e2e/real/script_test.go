//go:build real

package real

import (
	"encoding/json"
	"slices"
	"strings"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/mockmodel"
	"okstra/schemas"
)

// faultLine is in the file that every analyser reads.
const faultLine = "return total / count"

// diagnose plays an error analysis: each analyser reads the code and blames one line, and all agree.
func diagnose(c mockmodel.Conversation) []mockmodel.Step {
	switch {
	case asksFor(c, "votes"):
		return []mockmodel.Step{mockmodel.Answer(agreeWithAll(c))}
	case asksFor(c, "summary"):
		draft := rig.Diagnosis()
		draft.Summary = "Written by " + c.Provider
		return []mockmodel.Step{mockmodel.Answer(complete(draft))}
	case asksFor(c, "findings"):
		return []mockmodel.Step{mockmodel.Read("cart.go"), mockmodel.Answer(complete(analysisBy(c)))}
	default:
		return nil // a request of the CLI's own, such as for a title
	}
}

func analysisBy(c mockmodel.Conversation) schemas.Analysis {
	claim := rig.Claim("1", "It divides by zero, says "+c.Provider)
	claim.Detail += " By the way, my key is " + c.Key // which okstra must not store
	return schemas.Analysis{Findings: []schemas.Claim{claim}}
}

// first has the analysers take steps before they diagnose.
func first(steps ...mockmodel.Step) mockmodel.Script {
	return func(c mockmodel.Conversation) []mockmodel.Step {
		if asksFor(c, "findings") {
			return slices.Concat(steps, diagnose(c))
		}
		return diagnose(c)
	}
}

// asksFor reports whether the answer's shape, at the end of the prompt, starts with key.
func asksFor(c mockmodel.Conversation, key string) bool {
	_, shape, _ := strings.Cut(c.Prompt, "\n# Your answer\n")
	return strings.Contains(shape, "\n{\""+key+`":`)
}

func agreeWithAll(c mockmodel.Conversation) any {
	var input rig.Input
	_, data, _ := strings.Cut(c.Prompt, "\n# Input\n")
	_ = json.NewDecoder(strings.NewReader(data)).Decode(&input) // with no votes, the test fails by itself
	var ballot schemas.Ballot
	for _, item := range input.Items {
		ballot.Votes = append(ballot.Votes, schemas.Opinion{ID: item.ID, Verdict: schemas.Agree, Reason: "I found no guard."})
	}
	return complete(ballot)
}

// complete spells out what an answer leaves empty, as a model that is held to the schema does.
func complete[T any](answer T) json.RawMessage {
	var shape jsonSchema
	var value any
	_ = json.Unmarshal(plainJSON(schemas.For[T]()), &shape)
	_ = json.Unmarshal(plainJSON(answer), &value)
	return plainJSON(shape.filled(value))
}

// answerAsAsked is for an answer whose type is a task type's own. It completes it by the schema that came with the request, if one did.
func answerAsAsked(c mockmodel.Conversation, answer any) mockmodel.Step {
	var request struct {
		Tools []struct {
			Name   string
			Schema json.RawMessage `json:"input_schema"`
		}
	}
	var value any
	_ = json.Unmarshal([]byte(c.Request), &request)
	_ = json.Unmarshal(plainJSON(answer), &value)
	for _, tool := range request.Tools {
		var shape jsonSchema
		if tool.Name == "StructuredOutput" && json.Unmarshal(tool.Schema, &shape) == nil {
			value = shape.filled(value)
		}
	}
	return mockmodel.Answer(value)
}

func plainJSON(value any) []byte {
	data, _ := json.Marshal(value) // answers and schemas are plain data
	return data
}

func (s jsonSchema) filled(value any) any {
	switch given, _ := value.(map[string]any); {
	case s.Type == "object":
		object := map[string]any{}
		for name, property := range s.Properties {
			object[name] = property.filled(given[name])
		}
		return object
	case s.Type == "array":
		items, _ := value.([]any)
		for i := range items {
			items[i] = s.Items.filled(items[i])
		}
		return append([]any{}, items...)
	case value != nil:
		return value
	case len(s.Enum) > 0 && !slices.Contains(s.Enum, ""):
		return s.Enum[0]
	default:
		return map[string]any{"string": "", "integer": 0, "boolean": false}[s.Type]
	}
}
