package fix

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/diff"
	"okstra/internal/code/shell"
	"okstra/internal/code/source"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// The journal, the report and a reviewer's prompt carry this much of each diff. The run's folder has all of it.
const longestDiff = 64 << 10

// A candidate is one worker's change, as the lead reads it.
type candidate struct {
	ID     string `json:"id"`
	Worker string `json:"worker"`
	// Start..Head is the worker's own work, and Base is where its test has to fail.
	Start string `json:"start"`
	Head  string `json:"head"`
	Base  string `json:"base"`

	Subject string `json:"subject"`
	Summary string `json:"summary"`
	Cause   string `json:"cause,omitempty"`
	// Kind is empty for a change of behaviour, which alone must have a Test.
	Kind schemas.ChangeKind `json:"kind,omitempty"`
	Test test               `json:"test"`
	// Earlier are the tests of the work that it builds on, but for those that it has removed.
	Earlier []test `json:"earlier,omitempty"`

	// Files and Diff are what has changed since the last verdict, and Lines counts the lines added and removed.
	Files []string `json:"files,omitempty"`
	Lines int      `json:"lines"`
	Diff  string   `json:"diff,omitempty"`
	Cut   bool     `json:"cut,omitempty"`
	// TestLines counts those of Lines that are tests.
	TestLines int `json:"testLines,omitempty"`

	// These are as in [commits.Made].
	Doubted string      `json:"doubted,omitempty"`
	Notes   []string    `json:"notes,omitempty"`
	Hooks   []gate.Hook `json:"hooks,omitempty"`

	// Unusable says why nothing of it is run.
	Unusable string `json:"unusable,omitempty"`
	// SameAs is the run's first candidate with the same files, and CheckedAs the first that also has the same test. Either may be itself.
	SameAs    string `json:"sameAs"`
	CheckedAs string `json:"checkedAs"`
}

// collect commits a worker's solution, and reads it.
func (f *fixer) collect(ctx context.Context, a attempt, s seat, given solution) (c candidate, err error) {
	g := a.Goal
	message := report.CommitMessage(cmp.Or(strings.TrimSpace(text.Clean(given.CommitMessage)), "fix: "+f.State().Title))
	subject, _, _ := strings.Cut(message, "\n")
	c = candidate{
		ID: s.id, Worker: s.worker.ID, Start: g.Start, Base: g.provedFrom(), SameAs: s.id, CheckedAs: s.id, Subject: subject,
		Summary: strings.TrimSpace(given.Summary), Cause: strings.TrimSpace(given.Cause), Test: test{Command: strings.TrimSpace(given.Test.Command)},
	}
	if !given.Kind.IsBehaviour() {
		c.Kind = given.Kind
	}
	made, err := f.commit(ctx, s, f.workOf(g, s, c, message, given.Test.Files))
	if err != nil {
		return c, err
	}
	c.Head, c.Doubted, c.Notes, c.Hooks = made.Head, made.Doubted, made.Notes, made.Hooks
	if onTop, _ := f.project.IsAncestor(ctx, g.Start, cmp.Or(c.Head, g.Start)); c.Head == "" || !onTop {
		c.Head, c.Unusable = g.Start, "its author left the branch, or rewrote its history"
		return c, nil
	}
	if err := f.readDiff(ctx, g, &c); err != nil {
		return c, err
	}
	if err := f.readTests(ctx, g, &c, given.Test.Files); err != nil {
		return c, err
	}
	own, err := f.project.DiffNames(ctx, g.Start, c.Head)
	if err != nil {
		return c, err
	}
	if c.Unusable = testFault(c.Kind, c.Test.Command); len(own) == 0 && g.Merge == nil {
		c.Unusable = "it changes nothing"
	}
	if g.Merge != nil {
		if err := g.Merge.settle(ctx, f, &c); err != nil {
			return c, err
		}
	}
	return c, f.findTwins(ctx, a, &c)
}

// workOf returns a candidate as it is to be committed. Declared are the files that its author lists.
func (f *fixer) workOf(g goal, s seat, c candidate, message string, declared []string) commits.Work {
	w := commits.Work{
		Place: s.place, Start: g.Start, Message: message, Named: list.Map(declared, path.Clean), Said: c.Summary + "\n" + c.Cause, Asked: f.State().Brief + "\n" + g.Change,
		Change: proof.Change{Name: c.ID, Base: g.Start, Kind: c.Kind, Checks: proof.Binding(g.Earlier.Checks, f.Config)},
	}
	if c.Test.Command != "" && testFault(c.Kind, c.Test.Command) == "" {
		w.Change.Tests = []proof.Test{{Command: c.Test.Command, Files: w.Named}}
	}
	return w
}

// testFault says why a command that a model wrote is not run.
func testFault(kind schemas.ChangeKind, command string) string {
	switch deed, flag := shell.Forbidden(command), proof.Rewrites(command); {
	case command == "" && kind.IsBehaviour():
		return "it names no test command"
	case deed != "":
		return say.F("its test command `%s` %s, so it was not run", command, deed)
	case flag != "":
		return say.F("its test command `%s` rewrites files (%s), so it proves nothing and was not run", command, flag)
	default:
		return ""
	}
}

func (f *fixer) readDiff(ctx context.Context, g goal, c *candidate) error {
	d, err := proof.ReadDiff(ctx, f.Lead, proof.Change{Base: g.From, Head: c.Head})
	if err != nil {
		return err
	}
	c.Files = d.Files
	for _, file := range diff.Parse(d.Whole) {
		lines := len(file.Lines(diff.Added)) + len(file.Lines(diff.Removed))
		if c.Lines += lines; source.RoleOf(file.Path()) == source.Test {
			c.TestLines += lines
		} else {
			c.TestLines += f.inlineTests(ctx, g.From, c.Head, file.Path())
		}
	}
	shown, omitted := diff.Cut(d.Whole, longestDiff, c.Files...)
	c.Diff, c.Cut = shown, len(omitted) > 0
	return disk.Write(f.Dir().Path(assess.DiffFile(c.ID)), []byte(d.Whole))
}

// inlineTests counts the lines of tests that a change adds inside a source file.
func (f *fixer) inlineTests(ctx context.Context, from, head, file string) int {
	change := source.Change{Path: file}
	if source.LanguageOf(file) == source.Rust {
		change.Old, _ = f.project.ReadFile(ctx, from, file)
		change.New, _ = f.project.ReadFile(ctx, head, file)
	}
	if !change.ChangesInlineTests() {
		return 0
	}
	return strings.Count(change.Read().AddedTests(), "\n")
}

// readTests works out which files belong to the candidate's test: the changed ones that it names, or that are named like tests.
// A change that needs no new test names an earlier one, and that has to fail where the whole work began.
func (f *fixer) readTests(ctx context.Context, g goal, c *candidate, declared []string) error {
	for _, earlier := range g.Earlier.Tests {
		if earlier.Command == c.Test.Command && c.Kind.IsBehaviour() {
			c.Base, declared = f.origin.Base, slices.Concat(declared, earlier.Files)
		}
		removed := slices.ContainsFunc(earlier.Files, func(file string) bool {
			_, exists := f.project.ReadFile(ctx, c.Head, file)
			return !exists && slices.Contains(c.Files, file)
		})
		if !removed {
			c.Earlier = append(c.Earlier, earlier)
		}
	}
	changed, err := f.project.DiffNames(ctx, c.Base, c.Head)
	c.Test.Files = slices.DeleteFunc(changed, func(file string) bool {
		return !ledger.Covers(declared, file) && source.RoleOf(file) != source.Test
	})
	return err
}

func (f *fixer) findTwins(ctx context.Context, current attempt, c *candidate) error {
	attempts, err := all(f.State(), attemptStep)
	if err != nil {
		return err
	}
	for _, other := range slices.Backward(candidatesOf(append(attempts, current))) {
		differing, err := f.project.DiffNames(ctx, other.Head, c.Head)
		if err != nil {
			return err
		}
		if len(differing) > 0 {
			continue
		}
		c.SameAs = other.SameAs
		if other.Unusable == "" && other.Base == c.Base && other.Kind == c.Kind && other.Test.Command == c.Test.Command && slices.Equal(other.Test.Files, c.Test.Files) {
			c.CheckedAs = other.CheckedAs
		}
	}
	return nil
}

// changes returns an attempt's candidates as the pipeline takes them.
func (f *fixer) changes(a attempt) (changes []assess.Change, _ error) {
	attempts, err := all(f.State(), attemptStep)
	if err != nil {
		return nil, err
	}
	for _, c := range a.Candidates {
		change := assess.Change{Terms: assess.Terms{Unusable: c.Unusable, CheckedAs: c.CheckedAs, Hooks: c.Hooks}, Change: proof.Change{
			Name: c.ID, Base: c.Base, Head: c.Head, Kind: c.Kind, Checks: proof.Binding(a.Goal.Earlier.Checks, f.Config),
		}}
		if a.Goal.Whole && c.Base != a.Goal.From {
			change.Since = a.Goal.From
		}
		switch {
		case a.Goal.Whole && a.Goal.Merge != nil: // it is the operator's work on a newer base, and that has promised no test
			if change.Kind, change.Unplanned = "", true; c.Test.Command != "" {
				change.Checks = append(change.Checks, gate.Check{Kind: gate.Validation, Command: c.Test.Command})
			}
		case c.Test.Command != "":
			change.Tests = []proof.Test{{Command: c.Test.Command, Files: c.Test.Files}}
		}
		for _, earlier := range c.Earlier {
			change.Checks = append(change.Checks, gate.Check{Kind: gate.Validation, Command: earlier.Command})
		}
		for _, other := range candidatesOf(attempts) {
			if other.SameAs == c.SameAs {
				change.Twins = append(change.Twins, other.ID)
			}
		}
		changes = append(changes, change)
	}
	return changes, nil
}
