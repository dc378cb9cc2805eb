package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/sys/sandbox"
	"okstra/internal/toolchain"
	"okstra/phases/internal/subject"
)

// terms say which commands judge a change, and how far they are trusted.
type terms struct {
	config.Judging
	stranger bool
	// setupOptional marks a set-up that okstra chose, for commands that the operator did.
	setupOptional bool
	notes         []string
}

func (t *terms) note(format string, args ...any) { t.notes = append(t.notes, say.F(format, args...)) }

// copiedFiles are the config's worktree.copy, which are never a part of the change.
func copiedFiles(root string) ([]string, error) {
	cfg, err := config.Load(root)
	return cfg.Worktree.Copy, err
}

func settle(ctx context.Context, repo git.Repo, s subject.Subject, r Request) (t terms, err error) {
	by, err := s.Others(ctx, repo, r.Base != "")
	if err != nil {
		return t, err
	}
	t.stranger = by.Authors != nil
	atBase, _ := repo.ReadFile(ctx, cmp.Or(by.Base, s.Base), config.ProjectFile)
	if t.Judging, err = config.LoadJudging(repo.Dir, atBase); err != nil {
		return t, err
	}
	if t.FromBase {
		t.note("%s counts as the base has it, until you have trusted the one that is checked out.", config.ProjectFile)
	}
	if t.Withheld {
		t.note("%s is not trusted, so of its commands only qa and worktree.setup count.", config.ProjectFile)
	}
	if err := t.propose(ctx, repo, s); err != nil {
		return t, err
	}
	_, lacking := sandbox.Detect()
	return t, t.admit(by.Authors, lacking, r)
}

// propose fills in the commands that no config has.
func (t *terms) propose(ctx context.Context, repo git.Repo, s subject.Subject) error {
	if len(t.QA) > 0 && (t.SetsSetup || t.Worktree.Setup != "") {
		return nil
	}
	at, err := toolchain.RecogniseAt(ctx, repo.Dir, s.Base, s.Head)
	if err != nil {
		return err
	}
	p := forBoth(at[0], at[1])
	if len(t.QA) > 0 { // the operator's own commands may need none
		p.Setup = p.Undeclined(repo.Dir).Setup
		t.setupOptional = p.Setup != ""
	}
	return t.adopt(p)
}

// mayDoWithout reports whether a set-up makes an environment that no command names. By hand, they then use the machine's packages.
func mayDoWithout(qa []config.Check, setup string) bool {
	for word, users := range map[string]string{".venv": ".venv", "bundle": "bundle", "npm": "npm npx node yarn make .sh"} {
		uses := func(c config.Check) bool {
			return slices.ContainsFunc(strings.Fields(users), func(user string) bool { return strings.Contains(c.Command, user) })
		}
		if strings.Contains(setup, word) && !slices.ContainsFunc(qa, uses) {
			return true
		}
	}
	return false
}

// forBoth keeps the base's commands, so that a change cannot narrow them. The head's can only add to those.
func forBoth(base, head config.Proposal) config.Proposal {
	p := config.Proposal{Kinds: base.Kinds, QA: base.QA, Setup: base.Setup, Lacking: head.Lacking}
	for _, kind := range head.Kinds {
		if !slices.Contains(p.Kinds, kind) {
			p.Kinds = append(p.Kinds, kind)
		}
	}
	for _, check := range head.QA {
		if slices.ContainsFunc(base.QA, func(c config.Check) bool { return c.Command == check.Command }) {
			continue
		}
		if slices.ContainsFunc(base.QA, func(c config.Check) bool { return c.Name == check.Name }) {
			check.Name += "-new"
		}
		p.QA = append(p.QA, check)
	}
	// One line sets up both trees, and the head's may need a file that the base lacks.
	if head.Setup != base.Setup && head.Setup != "" {
		p.Setup = fmt.Sprintf("(%s) || (%s)", head.Setup, cmp.Or(base.Setup, "true"))
	}
	return p
}

func (t *terms) adopt(p config.Proposal) error {
	if len(t.QA) > 0 {
		p.QA, p.Lacking = nil, nil
	} else if t.QA = p.QA; len(p.QA) == 0 {
		return fmt.Errorf("okstra cannot tell how this project is tested. Write the command into %s, as in\n  qa: {test: \"make test\"}\nand run `okstra trust`", config.ProjectFile)
	}
	if t.SetsSetup || t.Worktree.Setup != "" {
		p.Setup = ""
	}
	if t.Worktree.Setup = cmp.Or(t.Worktree.Setup, p.Setup); !p.Empty() {
		t.Unread = true
		if !t.setupOptional || !mayDoWithout(t.QA, p.Setup) {
			t.note("No config sets these, so okstra took what suits a %s project: %s.", strings.Join(p.Kinds, " and "), strings.Join(p.Lines(), "; "))
		}
	}
	for _, lack := range p.Lacking {
		t.note("The %s part is not tested, since %s is not installed.", lack.Kind, lack.Program)
	}
	return nil
}

// admit stands in for the questions of a run. Any code may run where the sandbox keeps it from all of the operator's. Lacking says why there is no sandbox.
func (t *terms) admit(strangers []string, lacking error, r Request) error {
	unconfined := t.Sandbox.Off() || lacking != nil
	gets := t.Sandbox.Lines()
	if len(t.Worktree.Copy) > 0 {
		gets = append(gets, "worktree.copy: "+strings.Join(t.Worktree.Copy, ", "))
	}
	for _, s := range t.Services {
		if s.Command == "" || s.SetUp { // a container has the network, and a set-up may leave logins
			gets = append(gets, "services."+s.Name)
		}
	}
	allow := r
	allow.RunCode = true
	switch {
	case r.RunCode && unconfined:
		t.Sandbox.Enabled = new(false)
	case r.RunCode:
	case lacking != nil && !t.Sandbox.Off():
		return fmt.Errorf("this system has no sandbox (%w), so the tests would run as you. `okstra doctor` says how to get one. To do without: %s", lacking, allow.Command())
	case strangers != nil && len(gets) > 0:
		return fmt.Errorf("this has code by %s, which would get what the config gives your own (%s). To let it: %s", some(strangers, mostNamed), strings.Join(gets, "; "), allow.Command())
	case strangers != nil:
		t.note("This has code by %s. It runs confined.", some(strangers, mostNamed))
	}
	return nil
}

const mostNamed = 3

// some names the first few of a list.
func some(names []string, most int) string {
	if len(names) > most {
		return say.F("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return say.Join(names, ", ")
}
