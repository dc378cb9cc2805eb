// Package prompts words what a worker is asked: one contract that every dispatch
// shares, around one template for each duty.
package prompts

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	template "github.com/DataDog/datadog-agent/pkg/template/text"

	"okstra/internal/lang"
	"okstra/internal/list"
	"okstra/internal/store"
	"okstra/schemas"
)

//go:embed contract.md continued.md report.md duties/*.md
var templates embed.FS

// Templates returns the templates that are built in.
func Templates() fs.FS { return templates }

// Paths lists the templates that the duties need, once each: the common ones, then their own. With no duty there are none.
func Paths(duties ...string) []string {
	if len(duties) == 0 {
		return nil
	}
	paths := []string{"contract.md", "report.md"}
	for _, duty := range duties {
		paths = list.Add(paths, dutyPath(duty))
	}
	return paths
}

func dutyPath(duty string) string { return "duties/" + duty + ".md" }

// A Prompt is all that goes into one dispatch.
type Prompt struct {
	Context
	// Duty names a template in duties/. It sees the Prompt as its data, and may call the template "report".
	Duty string
	// Data is a struct with the step's own input, or nil.
	Data   any
	Schema *schemas.Schema
}

// Context is what any worker of a run may need to know. It never names a worker.
type Context struct {
	Task     string       `json:"task"`
	TaskType string       `json:"taskType"`
	Step     schemas.Step `json:"step"`
	Brief    string       `json:"brief"`
	// Images are the absolute paths of the brief's screenshots.
	Images   []string `json:"images,omitempty"`
	Folder   string   `json:"folder,omitempty"`
	Language string   `json:"language,omitempty"`
	// Write is set for a worker that may change files.
	Write bool `json:"write"`
	store.Knowledge
	Earlier        []Earlier       `json:"earlierReports,omitempty"`
	Clarifications []Clarification `json:"clarifications,omitempty"`
	Notes          []string        `json:"notes,omitempty"`
	Attachments    []Attachment    `json:"attachments,omitempty"`
	// Faults are those of Refused, the answer that a repair is to replace.
	Faults  []string `json:"faults,omitempty"`
	Refused string   `json:"refused,omitempty"`
}

// Earlier sums up one of the task's earlier reports.
type Earlier struct {
	TaskType string          `json:"taskType"`
	Verdict  string          `json:"verdict"`
	Summary  string          `json:"summary"`
	Upheld   []string        `json:"upheldFindings,omitempty"`
	Body     json.RawMessage `json:"body,omitempty"`
}

// A Clarification is a question that the operator has been asked. An open one has no Answer.
type Clarification struct {
	ID          string              `json:"id"`
	Statement   string              `json:"statement"`
	Answer      string              `json:"answer,omitempty"`
	Picked      []string            `json:"picked,omitempty"`
	Disposition schemas.Disposition `json:"disposition,omitempty"`
	// Options and Default, which is the recommended one, come only with an open question.
	Options []string `json:"options,omitempty"`
	Default string   `json:"default,omitempty"`
}

// An Attachment is text that reads better as it is than inside JSON, such as a diff.
type Attachment struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Text returns the prompt as it is sent, from [Templates] or a run's own copies of them.
func (p Prompt) Text(templates fs.FS) ([]byte, error) { return p.execute(templates, "contract.md") }

var functions = template.FuncMap{"json": readableJSON, "wording": wording, "holds": (*schemas.Schema).Holds, "shape": (*schemas.Schema).Shape}

// migrated rewrites the two calls of methods in the contracts that released runs have frozen. Templates call functions only:
// with the standard library's, which can call any method, the linker keeps 3 MB of unused code.
var migrated = strings.NewReplacer(".Schema.Holds", "holds .Schema", ".Schema.Shape", "shape .Schema").Replace

// execute words the template called name, which is the contract or the duty in it.
func (p Prompt) execute(templates fs.FS, name string) ([]byte, error) {
	all := template.New("").Funcs(functions)
	for _, path := range Paths(p.Duty) {
		content, err := fs.ReadFile(templates, path)
		if path == dutyPath(p.Duty) {
			path = "duty"
		}
		if err == nil {
			_, err = all.New(path).Parse(migrated(string(content)))
		}
		if err != nil {
			return nil, fmt.Errorf("no prompt for the duty %q: %w", p.Duty, err)
		}
	}
	var text bytes.Buffer
	if err := all.ExecuteTemplate(&text, name, p); err != nil {
		return nil, fmt.Errorf("prompt %s: %w", p.Duty, err)
	}
	return text.Bytes(), nil
}

// wording returns the rule of style that p's language has, if any.
func wording(p Prompt) string {
	if lang.Named(p.Language) == lang.Korean && p.Schema.Holds("questions") {
		return " In questions, spell abbreviations out: 풀 리퀘스트, not PR."
	}
	return ""
}

// Input returns the prompt's data as one JSON object: the keys of the context, then those of Data.
func (p Prompt) Input() ([]byte, error) {
	context, err := json.Marshal(p.Context)
	if err != nil || p.Data == nil {
		return context, err
	}
	data, err := json.Marshal(p.Data)
	if err != nil || len(data) == len("{}") {
		return context, err
	}
	return bytes.Join([][]byte{context[:len(context)-1], data[1:]}, []byte(",")), nil
}
