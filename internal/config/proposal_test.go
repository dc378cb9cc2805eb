package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

var proposal = Proposal{Setup: "npm ci", QA: []Check{{"test", "npm test"}}}

func saved(t *testing.T, root string) string {
	t.Helper()
	content, err := os.ReadFile(projectFile(root))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestAProposalIsAddedAndTheRestIsKept(t *testing.T) {
	const setup, qa = "worktree:\n  setup: npm ci\n", "qa:\n  test: npm test\n"
	utf16 := func(s string) string {
		s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
		return s
	}
	for before, want := range map[string]string{
		"":                            setup + qa,
		"# ours\n\ntimeout:   5m # é": "# ours\n\ntimeout:   5m # é\n" + setup + qa,
		"\uFEFFtimeout: 5m\r\n":       "\uFEFF" + strings.ReplaceAll("timeout: 5m\n"+setup+qa, "\n", "\r\n"),
		utf16("# 설정\n"):               utf16("# 설정\n" + setup + qa),
		"Worktree: # ours\n    copy: [.env]\nqa:\n": "Worktree: # ours\n    setup: npm ci\n    copy: [.env]\n" + qa,
		"worktree:\n  setup: # later\nqa: ~\n":      "worktree:\n  setup: \"npm ci\" # later\nqa: {\"test\": \"npm test\"}\n",
		"worktree: {copy: [é]}\nqa: {}\n":           "worktree: {\"setup\": \"npm ci\", copy: [é]}\nqa: {}\n",
		`{"qa": {"a": "b"}}`:                        `{"worktree": {"setup": "npm ci"}, "qa": {"a": "b"}}`,
		"---\ntimeout: 5m\n...\n":                   "---\ntimeout: 5m\n" + setup + qa + "...\n",
		"worktree: {setup: ''}\nqa: {lint: x}\n":    "worktree: {setup: ''}\nqa: {lint: x}\n",
	} {
		root := project(t, "", before)
		if err := Accept(root, proposal); err != nil {
			t.Errorf("%q: %v", before, err)
		} else if got := saved(t, root); got != want {
			t.Errorf("%q\n got %q\nwant %q", before, got, want)
		}
	}
}

func TestOnlyWhatWasAcceptedIsTrusted(t *testing.T) {
	const theirs = "providers: {x: {command: [agent]}}\n"
	for _, c := range []struct {
		name, own          string
		trustedBefore, ran bool
		save               func(string, Proposal) error
	}{
		{"accepted", "", false, true, Accept},
		{"saved unread", "", false, false, Save},
		{"beside an untrusted command", theirs, false, false, Accept},
		{"beside a trusted command", theirs, true, true, Accept},
	} {
		root := project(t, "", c.own)
		if c.trustedBefore {
			if err := Trust(root, load(t, root).Untrusted.Digest); err != nil {
				t.Fatal(err)
			}
		}
		if err := c.save(root, proposal); err != nil {
			t.Fatal(err)
		}
		if got := load(t, root); (got.Untrusted == nil) != c.ran || slices.Equal(got.QA, proposal.QA) != c.ran {
			t.Errorf("%s: %+v", c.name, got)
		}
	}
}

func TestWhatTheOperatorsOwnConfigSetsIsNotProposed(t *testing.T) {
	got, err := proposal.Unset(project(t, "qa: {mine: x}", ""))
	if err != nil || got.QA != nil || got.Setup == "" {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestAProposalIsNotSavedThroughALinkOutOfTheProject(t *testing.T) {
	root, outside := project(t, "", ""), filepath.Join(t.TempDir(), "config.yaml")
	save(t, outside, "# mine\n")
	_ = os.Remove(projectFile(root))
	if err := os.Symlink(outside, projectFile(root)); err != nil {
		t.Fatal(err)
	}
	if err := Accept(root, proposal); err == nil || saved(t, root) != "# mine\n" {
		t.Errorf("%v: %q", err, saved(t, root))
	}
}

func TestMutationKeys(t *testing.T) {
	if c := load(t, project(t, "mutation: Strict\nmutation-time: 90s", "mutation: false")); c.Mutation != MutationOff || c.MutationTime != 90*time.Second {
		t.Errorf("%+v", c)
	}
	if _, err := Load(project(t, "", "mutation: strct")); err == nil || !strings.Contains(err.Error(), `did you mean "strict"`) {
		t.Error(err)
	}
}

func TestWhatWasDeclinedIsNotProposedAgainInThatProject(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	root, p := t.TempDir(), Proposal{Setup: "pip install -e .", QA: []Check{{Name: "test", Command: "pytest"}}}
	if err := Decline(root, Proposal{Setup: "pip install ."}); err != nil {
		t.Fatal(err)
	}
	if here, elsewhere := p.Undeclined(root), p.Undeclined(t.TempDir()); here.Setup != "" || len(here.QA) != 1 || elsewhere.Setup == "" {
		t.Errorf("here %+v, and elsewhere %+v", here, elsewhere)
	}
}
