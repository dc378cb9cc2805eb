package implementation

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/code/boundary"
	"okstra/internal/code/diff"
	"okstra/internal/code/source"
	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/prompts"
	"okstra/schemas"
)

const (
	mostPlaceholders = 50
	longestFunction  = 50
)

// A change is what a stage's branch holds, as the lead reads it.
type change struct {
	Base    string          `json:"base"`
	Head    string          `json:"head"`
	Commits []ledger.Commit `json:"commits,omitempty"`
	Files   []string        `json:"files,omitempty"`
	// Outside lists the files that no step of the stage names.
	Outside      []string `json:"outside,omitempty"`
	Placeholders []string `json:"placeholders,omitempty"`
	BadMessages  []string `json:"badMessages,omitempty"`
	// Long are the functions that have newly grown past [longestFunction].
	Long     []string `json:"long,omitempty"`
	HasMerge bool     `json:"hasMerge,omitempty"`
	// Notes say what was left out of the commits, and Hooks are those that refused them.
	Notes []string    `json:"notes,omitempty"`
	Hooks []gate.Hook `json:"hooks,omitempty"`
	// Breach says what the executor did to the branch that leaves nothing to read.
	Breach string `json:"breach,omitempty"`
}

func (a attempt) describe(ctx context.Context, base, head string) (c change, err error) {
	c = change{Base: base, Head: head}
	if err := a.readCommits(ctx, &c); err != nil {
		return c, err
	}
	if c.Files, err = a.project.DiffNames(ctx, base, head); err != nil {
		return c, err
	}
	planned := plannedPaths(schemas.Plan{}, a.stage)
	c.Outside = slices.DeleteFunc(slices.Clone(c.Files), func(file string) bool { return ledger.Covers(planned, file) })
	unified, err := a.project.Diff(ctx, base, head)
	if err != nil {
		return c, err
	}
	c.Placeholders = placeholders(a.Redact(unified))
	sources, err := proof.Sources(ctx, a.project, base, head)
	c.Long = longFunctions(sources)
	return c, err
}

func (a attempt) readCommits(ctx context.Context, c *change) error {
	style, err := a.commitStyle(ctx, c.Base)
	if err != nil {
		return err
	}
	log, err := a.project.Log(ctx, c.Base, c.Head)
	if err != nil {
		return err
	}
	for _, commit := range log {
		files, err := a.project.DiffNames(ctx, commit.ID+"^", commit.ID)
		if err != nil {
			return err
		}
		subject := a.Redact(commit.Subject)
		c.Commits, c.HasMerge = append(c.Commits, ledger.Commit{ID: commit.ID, Subject: subject, Files: files}), c.HasMerge || commit.Merge
		if fault := style.fault(commit.Subject, commit.Body); fault != "" && !commit.Merge {
			c.BadMessages = append(c.BadMessages, say.F("%s %q %s", ledger.Short(commit.ID), subject, fault))
		}
	}
	for _, commit := range testsApart(a.stage, c.Commits) {
		c.BadMessages = append(c.BadMessages, say.F("%s %q holds a test without the code that makes it pass", ledger.Short(commit.ID), commit.Subject))
	}
	return nil
}

func longFunctions(sources []source.Change) (long []string) {
	for _, file := range sources {
		if file.ChangesProduction() {
			for _, f := range file.Outgrown(longestFunction) {
				long = append(long, say.F("%s:%d %s has %d lines", file.Path, f.Line, f.Name, f.Length))
			}
		}
	}
	return long
}

var placeholder = text.Pattern(`\b(TODO|FIXME|TBD|XXX)\b|(?i:\bnot (yet )?implemented\b)|NotImplementedError|\b(todo|unimplemented)!\(`)

// placeholders lists the lines that a diff adds and that stand in for work. One that was only moved is not new.
func placeholders(unified string) []string {
	files, removed := diff.Parse(unified), map[string]int{}
	for _, file := range files {
		for _, line := range file.Lines(diff.Removed) {
			removed[strings.TrimSpace(line.Text)]++
		}
	}
	var found []string
	for _, file := range files {
		for _, line := range file.Lines(diff.Added) {
			content := strings.TrimSpace(line.Text)
			if removed[content]--; removed[content] < 0 && len(found) < mostPlaceholders && placeholder().MatchString(content) {
				found = append(found, say.F("%s: %s", file.Path(), text.Head(content, 160)))
			}
		}
	}
	return found
}

// toCheck returns the stage as a change between two commits.
func (a attempt) toCheck(base, head string) proof.Change {
	c := proof.ForStage(a.stage)
	c.Base, c.Head = base, head
	c.MayLackConformance = boundary.Small(a.claim.Plan)
	c.Intent.Add(a.claim.Plan, a.stage)
	if i := slices.IndexFunc(c.Checks, func(check gate.Check) bool { return check.Kind == gate.Conformance }); i >= 0 && !a.stage.Conformance.Requires.IsZero() {
		for _, requirement := range ledger.Owed(a.claim.Plan, a.stage.Number) {
			c.Checks[i].Proves = append(c.Checks[i].Proves, requirement.ID)
		}
	}
	return c
}

// toTry returns what must be seen to run before any edit. The first stage to be built answers for the finished task's commands too.
func (a attempt) toTry(base string) proof.Change {
	c := a.toCheck(base, "")
	if len(ledger.Done(a.history)) == 0 {
		c.Checks = append(c.Checks, proof.OfTask(a.claim.Plan)...)
		for _, stage := range a.claim.Plan.Stages { // any of them may bring a tool that those need
			c.Intent.Add(a.claim.Plan, stage)
		}
	}
	return c
}

// toAssess returns the stage's work, with what the executor claims of it.
func (a attempt) toAssess(c change) assess.Change {
	return assess.Change{Change: a.toCheck(c.Base, c.Head), Terms: assess.Terms{Claims: executionOf(a.State()).Checks, Hooks: c.Hooks}}
}

// observed is what a verifier is shown beside the change and its checks.
func (a attempt) observed(c change, e gate.Evidence) prompts.Attachment {
	own := accountOf(a.State(), c)
	notes := assess.Listed(append(observations(c, e), schemas.Block{Caption: "What the executor left out", Items: slices.Concat(own.Missing, c.Notes)})...) +
		"The executor's own account, which is only a claim:\n" + strings.Join(append([]string{executionOf(a.State()).Summary}, own.Said...), "\n- ")
	return prompts.Attachment{Title: "What else okstra saw", Text: notes}
}
