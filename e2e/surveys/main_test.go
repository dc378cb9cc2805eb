// Package surveys_test drives improvement discovery and the three analyses through the real binary.
package surveys_test

import (
	"encoding/json"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m) }

func newShop(t *testing.T, script func(*rig.Call) any) *rig.Project {
	t.Helper()
	t.Parallel()
	p := rig.New(t, gittest.Files{
		"shop/cart.go":     "package shop\n\nfunc average() {}\n",
		"shop/gen/wire.go": "package gen\n\nfunc average() {}\n",
		"shopping/list.go": "package shopping\n\nfunc average() {}\n",
	})
	p.Script(script)
	return p
}

func claim(title, path string) schemas.Claim {
	return schemas.Claim{
		Title: title, Detail: "The detail of " + title + ".", Severity: schemas.Major,
		Evidence: []schemas.Citation{{Path: path, Line: 3, Quote: "func average() {}"}},
	}
}

func body[T any](t *testing.T, report schemas.Report) (body T) {
	t.Helper()
	if err := json.Unmarshal(report.Body, &body); err != nil {
		t.Fatalf("the body of %s: %v", report.Task, err)
	}
	return body
}

// lastPrompt returns what the latest analyser was asked.
func lastPrompt(p *rig.Project) string {
	calls := p.Calls(schemas.StepAnalyse)
	return calls[len(calls)-1].Prompt
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}
