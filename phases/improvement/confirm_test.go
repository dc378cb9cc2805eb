package improvement

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/testkit/gittest"
	"okstra/phases"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A typist gives its answers in turn, and the last for ever. With none it is plain mode.
type typist struct{ answers []string }

func (*typist) Witness(_, _ run.State) {}

func (o *typist) Decide(_ run.State, need run.Need) run.Command {
	switch {
	case len(o.answers) == 0:
		return run.Command{Verb: run.Skip}
	case need.Question == "":
		return run.Command{}
	}
	answer := o.answers[0]
	if len(o.answers) > 1 {
		o.answers = o.answers[1:]
	}
	return run.Command{Verb: run.Answer, Question: need.Question, Text: answer}
}

// interviewed runs what comes before the workers, and returns the scan that they would get.
func interviewed(t *testing.T, frontMatter string, flags map[string]string, answers ...string) (run.State, string) {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	repo := gittest.New(t, gittest.Files{
		"shop/cart.go": "package shop\n", "shop/cart_test.go": "package shop\n", "shop/auth/token.go": "package auth\n",
		"web/app.js": "start()\n", "web/vendor/lib/a.js": "a()\n", "web/README.md": "# Web\n",
	})
	if err := os.Symlink("shop", filepath.Join(repo.Dir, "store")); err != nil {
		t.Fatal(err)
	}
	repo.Commit("Round the total", gittest.Files{"shop/cart.go": "package shop\n\n// Rounded.\n"})
	taskType := Type()
	taskType.Roles, taskType.Conclude = nil, func(run.State) run.Outcome { return run.Outcome{Status: schemas.Completed} }
	taskType.Conduct = func(ctx context.Context, l *lead.Lead) error {
		_, _, err := settle(ctx, l)
		return err
	}
	engine := &phases.Engine{Store: store.Open(repo.Dir), Types: []lead.TaskType{taskType}, Config: func() (config.Config, error) { return config.Config{}, nil }}
	request := run.Request{Type: taskType.Name, Brief: "---\ntitle: Scan\n" + frontMatter + "\n---\nLook it over.\n", Options: flags, Backend: "pty"}
	lead, err := engine.Start(t.Context(), request, &typist{answers})
	if err != nil {
		t.Fatal(err)
	}
	s, err := lead.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if sc, err := scanStep.Result(s); err == nil && s.Status == schemas.Completed {
		return s, fmt.Sprintf("%s; %s; %d", sc.Scope, strings.Join(sc.Lenses, " "), sc.Most)
	}
	return s, string(s.Status)
}

const shopBrief = "scope: codebase\nscan-scope: [shop]\nout-of-scope: auth\npriority-lenses: [Tests, security]\ncandidate-cap: 3"

func TestTheBriefGivesTheScanAndPlainModeAsksNothingMore(t *testing.T) {
	for _, c := range []struct {
		name, brief string
		flags       map[string]string
		want, said  string
	}{
		{name: "each key is read", brief: shopBrief, want: "shop, without auth; tests security; 3"},
		{name: "each flag wins over its key", brief: shopBrief, want: "web, without vendor; docs; 5",
			flags: map[string]string{"scope": "web", "exclude": "vendor", "lenses": "docs", "max-candidates": "5"}},
		{name: "scope codebase with no paths is the whole project", brief: "scope: Codebase\npriority-lenses: docs", want: "the whole project; docs; 8"},
		{name: "a folder may end in stars", brief: "scan-scope: shop/**, ./web/\npriority-lenses: docs tests", want: "shop, web; docs tests; 8"},
		{name: "a path may lead through a link", brief: "scan-scope: store/auth\npriority-lenses: docs", want: "store/auth; docs; 8"},
		{name: "another tool's scope is a warning", brief: "scope: billing\npriority-lenses: docs", want: "awaiting-input", said: "only `scope: codebase`"},
		{name: "front matter that is no YAML is a warning", brief: "scan-scope: shop\nout-of-scope: *.md", want: "awaiting-input", said: "not valid YAML"},
		{name: "too high a cap is a warning", brief: "scope: codebase\npriority-lenses: docs\ncandidate-cap: 50", want: "the whole project; docs; 12", said: "candidate-cap is not used"},
		{name: "a path that is not there is a question", brief: "scan-scope: shop, shpo\npriority-lenses: docs", want: "awaiting-input", said: `no file or folder "shpo"`},
		{name: "an unknown lens is a question", brief: "scope: codebase\npriority-lenses: speed", want: "awaiting-input", said: `unknown lens "speed"`},
		{name: "a bad key does not matter under its flag", brief: "scan-scope: shpo\npriority-lenses: speed", want: "web; docs; 8", flags: map[string]string{"scope": "web", "lenses": "docs"}},
		{name: "a scope with no file is blocked", brief: "scan-scope: shop\nout-of-scope: '*.go'\npriority-lenses: docs", want: "blocked"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, got := interviewed(t, c.brief, c.flags)
			said := slices.Clone(s.Notices)
			for _, question := range s.Clarifications {
				said = append(said, question.Statement)
			}
			if all := strings.Join(said, "\n"); got != c.want || !strings.Contains(all, c.said) || (c.said == "") != (all == "") {
				t.Errorf("got %q, want %q; it said: %s", got, c.want, all)
			}
		})
	}
}

func TestTheOperatorSeesWhatEachPathHoldsAndWhatEachLensMeansThere(t *testing.T) {
	s, _ := interviewed(t, "scan-scope: shop, web\nout-of-scope: vendor, typo\npriority-lenses: correctness, security, tests, docs", nil, "go-on")
	if len(s.Clarifications) != 1 {
		t.Fatalf("asked %+v", s.Clarifications)
	}
	for _, want := range []string{
		"shop: 3 files, 1 KB\n  modules: shop (1 KB), shop/auth (1 KB)\n", "  Round the total\n", "web: 2 files", "left out: vendor (1 file), typo (0 files)",
		"changed most often of late: shop/cart.go (2 commits)", "security: untrusted input", "suggest it: shop/auth/token.go (1 KB)\n",
		"test files in the scope: 1, for 3 of code", "documents: web/README.md",
	} {
		if shown := s.Clarifications[0].Detail; !strings.Contains(shown, want) {
			t.Errorf("%q is missing from:\n%s", want, shown)
		}
	}
}

func TestWorkersGetWhatAtMostTwelveQuestionsSettled(t *testing.T) {
	for _, c := range []struct {
		name, brief, answers, want string
		asked                      int
	}{
		{"the operator says to go on", shopBrief, "go-on", "shop, without auth; tests security; 3", 1},
		{"each part can be changed", shopBrief, "paths|web|exclusions|*.md|lenses|docs|go-on", "web, without *.md; docs; 3", 7},
		{"vendored code is offered for leaving out", "scan-scope: web\npriority-lenses: docs", "leave-out-generated|go-on", "web, without web/vendor; docs; 8", 2},
		{"the brief's paths that exist can be kept", "scan-scope: shop, shpo\npriority-lenses: docs", "1|go-on", "shop; docs; 8", 2},
		{"an empty scope can be mended", "scan-scope: shop/auth\nout-of-scope: auth\npriority-lenses: docs", "exclusions|nothing|go-on", "shop/auth; docs; 8", 3},
		{"a change that never comes off leaves what was settled", shopBrief, "paths|nowhere", "shop, without auth; tests security; 3", 12},
		{"endless changes end too", shopBrief, strings.Repeat("lenses|docs|", 9), "shop, without auth; docs; 3", 12},
		{"if nothing can be settled the run is blocked", "priority-lenses: docs", "nowhere", "blocked", 12},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, got := interviewed(t, c.brief, nil, strings.Split(c.answers, "|")...)
			if got != c.want || len(s.Clarifications) != c.asked {
				t.Errorf("got %q after %d questions, want %q after %d", got, len(s.Clarifications), c.want, c.asked)
			}
		})
	}
}

func TestEveryLensHasAMeaning(t *testing.T) {
	for _, lens := range schemas.Lenses() {
		if !strings.HasPrefix(meaning(lens), lens+": ") {
			t.Errorf("%s means %q", lens, meaning(lens))
		}
	}
}
