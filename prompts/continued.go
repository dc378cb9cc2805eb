package prompts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	template "github.com/DataDog/datadog-agent/pkg/template/text"

	"okstra/internal/list"
	"okstra/internal/text"
)

// Heard is what a conversation has been told, as digests.
type Heard struct {
	// Frame is of all that a conversation cannot be told anew, such as the brief.
	Frame string `json:"frame"`
	// Parts has the duty's paragraphs, the questions, the notes, the attachments and the worker's directory.
	Parts map[string]bool `json:"parts"`
	// Input has the value of each key of the step's input.
	Input map[string]string `json:"input"`
}

// news is the data of continued.md.
type news struct {
	Context
	Dir   string
	Rules []string
	Input map[string]json.RawMessage
}

// Continued returns the prompt for a worker in dir whose conversation has heard before, which holds only what is new to it,
// and all that it has heard then. The prompt is nil if the conversation was about something else, or there was none.
func (p Prompt) Continued(frozen fs.FS, dir string, before Heard) (words []byte, now Heard, err error) {
	now = Heard{
		Frame: digest([]any{p.Duty, p.Brief, p.Images, p.Folder, p.Language, p.Glossary, p.Decisions, p.Schema}),
		Parts: map[string]bool{}, Input: map[string]string{},
	}
	isNew := func(part any) bool {
		now.Parts[digest(part)] = true
		return !before.Parts[digest(part)]
	}
	duty, err := p.execute(frozen, "duty")
	if err != nil {
		return nil, now, err
	}
	n := news{Context: p.Context}
	n.Rules = list.Where(strings.Split(strings.TrimSpace(string(duty)), "\n\n"), func(rule string) bool { return isNew(rule) })
	n.Clarifications = list.Where(p.Clarifications, func(c Clarification) bool { return isNew(c) })
	n.Notes = list.Where(p.Notes, func(note string) bool { return isNew(note) })
	n.Attachments = list.Where(p.Attachments, func(a Attachment) bool { return isNew(a) })
	if isNew(dir) {
		n.Dir = dir
	}
	if n.Input, err = changedKeys(p.Data, before.Input, now.Input); err != nil || now.Frame != before.Frame {
		return nil, now, err
	}
	var out bytes.Buffer
	continued, err := template.New("continued.md").Funcs(functions).ParseFS(templates, "continued.md")
	if err == nil {
		err = continued.Execute(&out, n)
	}
	if err != nil {
		return nil, now, fmt.Errorf("prompt %s: %w", p.Duty, err)
	}
	return out.Bytes(), now, nil
}

// changedKeys returns the keys of data that differ from before, with null for one that has gone, and enters all in now.
func changedKeys(data any, before, now map[string]string) (map[string]json.RawMessage, error) {
	encoded, err := readableJSON(data)
	if err != nil {
		return nil, err
	}
	keys := map[string]json.RawMessage{}
	if err := json.Unmarshal([]byte(encoded), &keys); err != nil || keys == nil {
		return nil, err
	}
	for key, value := range keys {
		if now[key] = digest(value); now[key] == before[key] {
			delete(keys, key)
		}
	}
	for key := range before {
		if now[key] == "" {
			keys[key] = nil
		}
	}
	return keys, nil
}

func digest(value any) string {
	data, _ := json.Marshal(value) // all of it is plain data
	return text.Digest(string(data))
}

// Steering words the operator's notes for a worker that is in the middle of its turn.
func Steering(notes []string) string {
	return "# Notes from the operator\n\n- " + strings.Join(notes, "\n- ") +
		"\n\nThey win over what you were told before. Go on with your job, and end with your whole answer in the shape that was asked for.\n"
}

// Stalled is for the worker whose attempt with that number was ended for its silence.
func Stalled(attempt int) Attachment {
	return Attachment{
		Title: fmt.Sprintf("Your attempt %d was cut short", attempt),
		Text:  "Nothing happened in it for too long. Any file that you changed is as you left it. If a command hung, do not run it that way again.",
	}
}

// TakenOver is for the worker whose attempt with that number was the operator's.
func TakenOver(attempt int) Attachment {
	return Attachment{
		Title: fmt.Sprintf("The operator took over your attempt %d", attempt),
		Text: "They have worked in your tree by hand, and have now left. Look at the files as they are, and keep their changes. " +
			"Do only what is still missing, and answer for all of the work.",
	}
}
