package implementation

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/phases/internal/stages"
	"okstra/prompts"
	"okstra/schemas"
)

const mostPlaceholders = 50

// A change is what a stage's branch holds, as the lead reads it.
type change struct {
	Base    string          `json:"base"`
	Head    string          `json:"head"`
	Commits []stages.Commit `json:"commits,omitempty"`
	Files   []string        `json:"files,omitempty"`
	// Outside lists the files that no step of the stage names.
	Outside      []string `json:"outside,omitempty"`
	Placeholders []string `json:"placeholders,omitempty"`
	BadMessages  []string `json:"badMessages,omitempty"`
	// Breach says what the executor did to the branch that leaves nothing to read.
	Breach string `json:"breach,omitempty"`
}

func (a attempt) describe(ctx context.Context, base, head string) (change, error) {
	c := change{Base: base, Head: head}
	log, err := a.project.Log(ctx, base, head)
	if err != nil {
		return c, err
	}
	for _, commit := range log {
		files, err := a.project.DiffNames(ctx, commit.ID+"^", commit.ID)
		if err != nil {
			return c, err
		}
		subject := a.Redact(commit.Subject)
		c.Commits = append(c.Commits, stages.Commit{ID: commit.ID, Subject: subject, Files: files})
		if fault := messageFault(commit.Subject + "\n" + commit.Body); fault != "" && !commit.Merge {
			c.BadMessages = append(c.BadMessages, fmt.Sprintf("%s %q %s", stages.Short(commit.ID), subject, fault))
		}
	}
	if c.Files, err = a.project.DiffNames(ctx, base, head); err != nil {
		return c, err
	}
	planned := plannedPaths(schemas.Plan{}, a.stage)
	c.Outside = slices.DeleteFunc(slices.Clone(c.Files), func(file string) bool { return covers(planned, file) })
	diff, err := a.project.Diff(ctx, base, head)
	c.Placeholders = placeholders(a.Redact(diff))
	return c, err
}

// covers reports whether file is one of paths, or in a folder among them.
func covers(paths []string, file string) bool {
	return slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(file+"/", path.Clean(p)+"/") })
}

var (
	conventional = regexp.MustCompile(`^[a-z]+(\([^)\n]+\))?!?: \S`)
	placeholder  = regexp.MustCompile(`\b(TODO|FIXME|TBD|XXX)\b|(?i:\bnot (yet )?implemented\b)|NotImplementedError|\b(todo|unimplemented)!\(`)
)

func messageFault(message string) string {
	switch {
	case !conventional.MatchString(message):
		return "is not in Conventional Commits form"
	case strings.Contains(message, ".okstra/"):
		return "names an okstra path"
	default:
		return ""
	}
}

// placeholders lists the lines that a diff adds and that stand in for work. One that was only moved is not new.
func placeholders(diff string) []string {
	type addition struct{ file, line string }
	var added []addition
	var file string
	removed, inHeader := map[string]int{}, false
	for line := range strings.Lines(diff) {
		switch content := strings.TrimSpace(line[1:]); {
		case strings.HasPrefix(line, "diff --git "), strings.HasPrefix(line, "@@"):
			inHeader = line[0] == 'd'
		case inHeader && strings.HasPrefix(line, "+++ "):
			file = strings.TrimPrefix(strings.Trim(line[4:], "\"\t\n"), "b/")
		case inHeader || !placeholder.MatchString(content):
		case line[0] == '-':
			removed[content]++
		case line[0] == '+':
			added = append(added, addition{file, content})
		}
	}
	var found []string
	for _, a := range added {
		if removed[a.line]--; removed[a.line] < 0 && len(found) < mostPlaceholders {
			found = append(found, a.file+": "+text.Head(a.line, 160))
		}
	}
	return found
}

func checksAtHead(stage schemas.Stage, cfg config.Config) stages.Checks {
	return slices.Concat(stages.GreenChecks(stage), stages.ChecksOf(stage), stages.QAChecks(cfg))
}

// gatherEvidence runs the lead's own checks, and returns all that a verifier needs to see.
func (a attempt) gatherEvidence(ctx context.Context, job assignment, c change) ([]prompts.Attachment, error) {
	if err := a.Enter("check"); err != nil {
		return nil, err
	}
	diff, err := stages.SaveDiff(ctx, a.Lead, c.Base, c.Head)
	if err != nil {
		return nil, err
	}
	checks, err := phases.Step(a.Lead, stages.ChecksKey, func() (stages.Checks, error) { return a.runChecks(ctx, job.Stage, c) })
	if err != nil {
		return nil, err
	}
	var notes strings.Builder
	for _, block := range observations(a.State()) {
		if !block.Empty() {
			fmt.Fprintf(&notes, "%s:\n- %s\n", block.Caption, strings.Join(block.Items, "\n- "))
		}
	}
	fmt.Fprintf(&notes, "The executor's own account, which is only a claim:\n%s", executionOf(a.State()).Summary)
	return []prompts.Attachment{diff, checks.Attachment(), {Title: "What else okstra saw", Text: notes.String()}}, nil
}

func (a attempt) runChecks(ctx context.Context, stage schemas.Stage, c change) (all stages.Checks, err error) {
	// run runs checks on commit, with files as they are at the head.
	run := func(name, commit string, files []string, checks stages.Checks) error {
		return stages.OnBench(ctx, a.Lead, name, commit, func(bench git.Repo) error {
			if len(files) > 0 {
				if err := bench.CheckoutPaths(ctx, c.Head, files); err != nil {
					return err
				}
			}
			if err := a.SetUp(ctx, "setup-"+name, bench.Dir); err != nil {
				return err
			}
			ran, err := checks.Run(ctx, a.Lead, name, bench.Dir)
			all = append(all, ran...)
			return err
		})
	}
	for i, step := range stages.RedSteps(stage) {
		red := stages.Checks{{Kind: stages.Red, Command: step.Command, Stage: stage.Number}}
		if err := run(fmt.Sprintf("red%d", i+1), c.Base, step.Files, red); err != nil {
			return nil, err
		}
	}
	err = run("head", c.Head, nil, checksAtHead(stage, a.Config))
	return all, err
}

// discrepancies lists where the executor's last word on a command is not what the lead saw at the head.
func discrepancies(claims []schemas.ClaimedCheck, checks stages.Checks) []string {
	claimed := map[string]schemas.PassFail{}
	for _, claim := range claims {
		claimed[text.Line(claim.Command)] = claim.Result
	}
	var found []string
	for _, check := range checks {
		command := text.Line(check.Command)
		claim := claimed[command]
		if claim == "" || check.Kind == stages.Red || check.Advisory || check.Result == stages.Inconclusive {
			continue
		}
		if (claim == schemas.Pass) != (check.Result == stages.Passed) {
			found = append(found, fmt.Sprintf("the executor claimed %s for `%s`, and it %s when okstra ran it", claim, command, check.Result))
			delete(claimed, command)
		}
	}
	return found
}
