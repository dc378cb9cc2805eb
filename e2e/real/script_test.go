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

// complete spells out an answer's empty lists, as a model that is held to the schema does.
func complete(answer any) json.RawMessage {
	data, _ := json.Marshal(answer) // answers are plain data
	return json.RawMessage(strings.ReplaceAll(string(data), `":null`, `":[]`))
}
