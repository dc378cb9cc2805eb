package prompts_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"okstra/prompts"
	"okstra/schemas"
)

type ballot struct {
	Round           int    `json:"round"`
	Adversarial     bool   `json:"adversarial"`
	Subject         string `json:"subject,omitempty"`
	Lightweight     bool   `json:"lightweight,omitempty"`
	Items, Disputed bool   `json:"-"`
}

func TestAPromptSaysWhatAppliesAndNoMore(t *testing.T) {
	always := []string{"Nobody is at the keyboard", "Stay within error-analysis", "outside permissions", schemas.For[schemas.Analysis]().Shape()}
	const brief = "{{.Task}} <b> & \"more\"\n\tas typed"
	for name, c := range map[string]struct {
		prompt    prompts.Prompt
		want, not []string
	}{
		"bare":     {prompts.Prompt{}, []string{"read-only"}, []string{"may change files", "# Input", "# Earlier", "refused", "language"}},
		"writing":  {prompts.Prompt{Context: prompts.Context{Write: true}}, []string{"may change files"}, []string{"read-only"}},
		"brief":    {prompts.Prompt{Context: prompts.Context{Brief: brief}}, []string{"<brief>\n" + brief + "\n</brief>"}, nil},
		"settings": {prompts.Prompt{Context: prompts.Context{Language: "ko", Folder: "web", Notes: []string{"Mind tax."}}}, []string{"language: ko", "`web`", "- Mind tax."}, nil},
		"Korean questions spell abbreviations out": {prompts.Prompt{Context: prompts.Context{Language: "Korean"}}, []string{"풀 리퀘스트, not PR"}, nil},
		"no other language is told so":             {prompts.Prompt{Context: prompts.Context{Language: "ja"}}, []string{"language: ja"}, []string{"abbreviations"}},
		"repair":                                   {prompts.Prompt{Context: prompts.Context{Faults: []string{"no key"}, Refused: "{}"}}, []string{"- no key", "<refused>\n{}"}, nil},
		"answers": {
			prompts.Prompt{Context: prompts.Context{Clarifications: []prompts.Clarification{{ID: "C-001", Answer: "a < b"}}}},
			[]string{"C-001", `"a < b"`}, nil,
		},
		"stored text": {
			prompts.Prompt{Context: prompts.Context{Earlier: []prompts.Earlier{{Body: json.RawMessage(`"a=1\u0026b \u003c2\u003e \\u0026"`)}}}},
			[]string{`"a=1&b <2> \\u0026"`}, nil,
		},
		"first vote":        {prompts.Prompt{Duty: "vote", Data: ballot{Round: 1}}, []string{`"round": 1`}, []string{"refute", "earlier voters"}},
		"lightweight vote":  {prompts.Prompt{Duty: "vote", Data: ballot{Lightweight: true}}, []string{"open no file"}, []string{"Open the cited code"}},
		"adversarial later": {prompts.Prompt{Duty: "vote", Data: ballot{Round: 2, Adversarial: true}}, []string{"try to refute", "earlier voters"}, nil},
		"vote on a change":  {prompts.Prompt{Duty: "vote", Data: ballot{Subject: "change"}}, []string{"at least half", "not-from-this-change"}, []string{"not-the-cause", "WITHDRAW"}},
		"an author's reply": {prompts.Prompt{Duty: "vote", Data: ballot{Round: 2, Disputed: true}}, []string{"WITHDRAW"}, []string{"Vote on each"}},
	} {
		p := c.prompt
		p.Duty, p.TaskType, p.Schema = cmp.Or(p.Duty, "diagnosis"), "error-analysis", schemas.For[schemas.Analysis]()
		text, err := p.Text(prompts.Templates())
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, part := range append(c.want, always...) {
			if !strings.Contains(string(text), part) {
				t.Errorf("%s: the prompt lacks %q", name, part)
			}
		}
		for _, part := range c.not {
			if strings.Contains(string(text), part) {
				t.Errorf("%s: the prompt has %q", name, part)
			}
		}
	}
}

func TestAnUnknownDutyIsNamed(t *testing.T) {
	if _, err := (prompts.Prompt{Duty: "juggling"}).Text(prompts.Templates()); err == nil || !strings.Contains(err.Error(), `"juggling"`) {
		t.Errorf("error %v", err)
	}
}

func TestInputIsOneObjectOfContextAndData(t *testing.T) {
	for data, round := range map[any]int{nil: 0, struct{}{}: 0, ballot{Round: 2}: 2} {
		input, err := prompts.Prompt{Context: prompts.Context{Task: "shop/tax"}, Data: data}.Input()
		var got struct {
			Task  string
			Round int
		}
		if err := cmp.Or(err, json.Unmarshal(input, &got)); err != nil || got.Task != "shop/tax" || got.Round != round {
			t.Errorf("with %#v: %s (%v)", data, input, err)
		}
	}
}

func TestAContinuedPromptHoldsOnlyWhatIsNew(t *testing.T) {
	job := map[string]any{"commands": []string{"make old"}, "gone": 1}
	p := prompts.Prompt{Duty: "fix", Data: job, Schema: schemas.For[schemas.Analysis](), Context: prompts.Context{
		Brief: "the old brief", Notes: []string{"an old note"}, Attachments: []prompts.Attachment{{Title: "Old", Text: "an old text"}},
		Clarifications: []prompts.Clarification{{Statement: "an old question", Answer: "yes"}, {Statement: "Fractions?"}},
	}}
	first, heard, err := p.Continued(prompts.Templates(), "/old", prompts.Heard{})
	if first != nil || err != nil {
		t.Fatalf("a conversation that has heard nothing is continued: %s (%v)", first, err)
	}

	delete(job, "gone")
	job["Repair"], p.Notes, p.Clarifications[1].Answer, p.Faults = "a < b", append(p.Notes, "Mind tax."), "Whole numbers.", []string{"no key"}
	words, heard, err := p.Continued(prompts.Templates(), "/new", heard)
	if err != nil || strings.Contains(string(words), " old") || strings.Contains(string(words), "test.command") {
		t.Errorf("it repeats itself (%v):\n%s", err, words)
	}
	for _, part := range []string{"`/new`", "was turned down", `"a < b"`, `"gone": null`, "- Mind tax.", "Whole numbers.", "- no key"} {
		if !strings.Contains(string(words), part) {
			t.Errorf("it lacks %q:\n%s", part, words)
		}
	}

	p.Brief = "another brief"
	if words, _, err := p.Continued(prompts.Templates(), "/new", heard); words != nil || err != nil {
		t.Errorf("a conversation about another brief is continued: %s (%v)", words, err)
	}
}
