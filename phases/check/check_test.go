package check

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"okstra/internal/config"
	"okstra/internal/lang"
	"okstra/internal/report"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

func TestWhoseCodeRunsUnasked(t *testing.T) {
	off, online := config.Sandbox{Enabled: new(false)}, config.Sandbox{Network: new(true)}
	sam, noSandbox := []string{"Sam"}, errors.New("no namespaces")
	for name, c := range map[string]struct {
		config    config.Config
		strangers []string
		lacking   error
		runs      bool
	}{
		"one's own":                   {config.Config{Sandbox: online}, nil, nil, true},
		"one's own with no sandbox":   {config.Config{}, nil, noSandbox, false},
		"one's own with that set off": {config.Config{Sandbox: off}, nil, noSandbox, true},
		"another's, confined":         {config.Config{}, sam, nil, true},
		"another's with the network":  {config.Config{Sandbox: online}, sam, nil, false},
		"another's with copied files": {config.Config{Worktree: config.Worktree{Copy: []string{".env"}}}, sam, nil, false},
		"another's with that set off": {config.Config{Sandbox: off}, sam, nil, false},
		"another's with no sandbox":   {config.Config{}, sam, noSandbox, false},
	} {
		given := terms{Judging: config.Judging{Config: c.config}}
		if err := given.admit(c.strangers, c.lacking, Request{What: "b"}); (err == nil) != c.runs || err != nil && !strings.HasSuffix(err.Error(), "okstra check b --run-code") {
			t.Errorf("%s: got %v", name, err)
		}
		wasOff := given.Sandbox.Off()
		if err := given.admit(c.strangers, c.lacking, Request{RunCode: true}); err != nil || given.Sandbox.Off() != (wasOff || c.lacking != nil) {
			t.Errorf("%s, with --run-code: %v, and the sandbox is %+v", name, err, given.Sandbox)
		}
	}
}

func TestTheHeadOnlyAddsToTheBasesCommands(t *testing.T) {
	proposal := func(setup, test string) config.Proposal {
		return config.Proposal{Setup: setup, QA: []config.Check{{Name: "test", Command: test}}}
	}
	for name, c := range map[string]struct {
		base, head config.Proposal
		want       string
	}{
		"the same":          {proposal("get", "all"), proposal("get", "all"), "worktree.setup: get; qa.test: all"},
		"the suite is gone": {proposal("get", "all"), config.Proposal{}, "worktree.setup: get; qa.test: all"},
		"it is narrowed":    {proposal("", "all"), proposal("", "one"), "qa.test: all; qa.test-new: one"},
		"a new lock file":   {proposal("get", "all"), proposal("get --locked", "all"), "worktree.setup: (get --locked) || (get); qa.test: all"},
		"a new project":     {config.Proposal{}, proposal("get", "all"), "worktree.setup: (get) || (true); qa.test: all"},
	} {
		if diff := cmp.Diff(c.want, strings.Join(forBoth(c.base, c.head).Lines(), "; ")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAChangeIsHeldOnlyIfAllAgainstItMayBeWaived(t *testing.T) {
	hit, plain := gate.Failure{Hit: &gate.Hit{}}, gate.Failure{}
	for want, j := range map[Verdict]gate.Judgement{
		Pass:    {Verdict: gate.Pass},
		Held:    {Verdict: gate.Fail, Failures: []gate.Failure{hit, hit}},
		Fail:    {Verdict: gate.Fail, Failures: []gate.Failure{hit, plain}},
		Blocked: {Verdict: gate.Blocked, Failures: []gate.Failure{plain}},
	} {
		if got := verdictOf(j); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheCasesOfATestAreNamedOnce(t *testing.T) {
	got := briefly([]testoutput.ID{{Suite: "cart", Name: "TestA/x"}, {Suite: "cart", Name: "TestB/x"}, {Suite: "cart", Name: "TestA/y"}, {Suite: "tax"}})
	if diff := cmp.Diff([]string{"cart TestA (×2)", "TestB/x", "tax"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhichSetUpWaitsUntilItIsMissed(t *testing.T) {
	for c, want := range map[[2]string]bool{
		{"pytest", "python3 -m venv .venv"}: true, {".venv/bin/pytest", "python3 -m venv .venv"}: false,
		{"rake", "bundle install"}: true, {"bundle exec rake", "bundle install"}: false, {"npx vitest", "npm ci"}: false, {"bats test", "npm ci"}: true,
	} {
		if mayDoWithout([]config.Check{{Command: c[0]}}, c[1]) != want {
			t.Errorf("%q: want %v", c, want)
		}
	}
}

func TestOnlyAClearResultCountsWithoutTheSetUp(t *testing.T) {
	for i, c := range []struct {
		Result
		want bool
	}{
		{Result{Verdict: Pass}, true},
		{Result{Verdict: Fail, Tests: gate.Tests{Passed: 3}}, true},
		{Result{Verdict: Fail}, false},
		{Result{Verdict: Pass, redBefore: true}, false},
		{Result{Verdict: Blocked}, false},
	} {
		if c.lacksNothing() != c.want {
			t.Errorf("%d: want %v", i, c.want)
		}
	}
}

func TestMuchToTellStillFitsTheScreen(t *testing.T) {
	var ids []testoutput.ID
	var tests []testoutput.Test
	var lines []gate.Lines
	for i := range 300 {
		ids = append(ids, testoutput.ID{Suite: "shop/cart", Name: fmt.Sprintf("TestTotal%d", i)})
		tests = append(tests, testoutput.Test{ID: ids[i], Said: strings.Repeat("got 5, want 4\x1b[2J\n", 50)})
		lines = append(lines, gate.Lines{File: "cart.go", First: 3 * i, Last: 3*i + 1})
	}
	r := Result{
		Verdict: Fail, Proof: schemas.ProofNone, Subject: &Subject{Name: "branch cart", Files: 2}, Unheld: lines, Ran: "Not confined.",
		Tests:    gate.Tests{Passed: 7, Broken: ids, Gone: ids, Fixed: ids, New: ids, Changed: ids, Flaky: ids, AlreadyRed: ids},
		Failures: []Failure{{Text: "qa failed", Tests: tests}},
	}
	for _, language := range []lang.Language{lang.English, lang.Korean} {
		for _, s := range []Screen{{Width: 80, Height: 23}, {Width: 100, Height: 47}} {
			s.Reader = report.Apart(language, false)
			drawn := s.Lines(r)
			all := strings.Join(drawn, "\n")
			for _, want := range []string{"FAIL", "shop/cart TestTotal0", "got 5, want 4", "cart.go:0-1", "300"} {
				if !strings.Contains(all, want) || len(drawn) > s.Height || strings.Contains(all, "\x1b") {
					t.Fatalf("want %q, in %d clean lines:\n%s", want, s.Height, all)
				}
			}
			for _, line := range drawn {
				english := strings.Contains(line, "ests") || strings.Contains(line, " more") || strings.Contains(line, "Proof") || strings.Contains(line, "before")
				if ansi.StringWidth(line) > s.Width || english && language == lang.Korean {
					t.Errorf("too wide, or in another language: %s", line)
				}
			}
		}
	}
}
