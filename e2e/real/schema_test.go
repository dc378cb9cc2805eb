//go:build real

package real

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/dispatch/provider"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
	"okstra/phases/catalog"
	"okstra/schemas"
)

// Claude Code is the one CLI that checks a schema, and an answer against it, by itself.
func TestClaudeAcceptsEveryAnswerSchema(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	test := func(name string, schema *schemas.Schema) {
		text := string(plainJSON(schema))
		if !seen[text] {
			seen[text] = true
			t.Run(name, func(t *testing.T) { askClaude(t, text) })
		}
	}
	test("analysis", schemas.For[schemas.Analysis]())
	test("ballot", schemas.For[schemas.Ballot]())
	for _, taskType := range catalog.Types() {
		for i, schema := range taskType.Answers {
			test(fmt.Sprint(taskType.Name, ".", i), schema())
		}
	}
}

func askClaude(t *testing.T, schema string) {
	want := decode[jsonSchema](t, []byte(schema)).example()
	m := newMachine(t, func(mockmodel.Conversation) []mockmodel.Step { return []mockmodel.Step{mockmodel.Answer(want)} })
	m.home.Write(gittest.Files{"prompt": "Answer.", "schema": schema})
	in, stream, err := provider.Prepare(provider.Request{
		Spec: provider.Spec{Name: "claude"}, Dir: m.Dir, Scratch: t.TempDir(),
		Prompt: filepath.Join(m.home.Dir, "prompt"), Schema: filepath.Join(m.home.Dir, "schema"),
	}, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), in.Argv[0], in.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout = m.Dir, m.Env, heardBy{stream}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	in.Dialogue.Begin(stdin)
	_ = cmd.Run() // the stream judges the exit code
	outcome := stream.Finish(cmd.ProcessState.ExitCode())
	if outcome.Failure != "" {
		t.Fatal(outcome.Reason)
	}
	if !m.lastHeard("claude", "Answer.").Offers("StructuredOutput") {
		t.Error("the schema was passed over")
	}
	if diff := cmp.Diff(want, decode[any](t, []byte(outcome.Answer))); diff != "" {
		t.Errorf("the answer changed on its way:\n%s", diff)
	}
}

type heardBy struct{ stream *provider.Stream }

func (h heardBy) Write(p []byte) (int, error) {
	h.stream.Stdout(p)
	return len(p), nil
}

type jsonSchema struct {
	Type       string
	Enum       []string
	Items      *jsonSchema
	Properties map[string]jsonSchema
}

// example returns a value that uses every part of the schema.
func (s jsonSchema) example() any {
	switch s.Type {
	case "object":
		object := map[string]any{}
		for name, property := range s.Properties {
			object[name] = property.example()
		}
		return object
	case "array":
		return []any{s.Items.example()}
	case "integer":
		return 1.0
	case "boolean":
		return true
	default:
		return append(s.Enum, "text")[0]
	}
}
