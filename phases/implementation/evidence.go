package implementation

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"okstra/internal/diff"
	"okstra/internal/text"
	"okstra/phases/internal/checks"
	"okstra/phases/internal/shipping"
	"okstra/phases/internal/worktree"
	"okstra/prompts"
	"okstra/schemas"
)

const mostPlaceholders = 50

// A change is what a stage's branch holds, as the lead reads it.
type change struct {
	Base    string            `json:"base"`
	Head    string            `json:"head"`
	Commits []shipping.Commit `json:"commits,omitempty"`
	Files   []string          `json:"files,omitempty"`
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
		c.Commits = append(c.Commits, shipping.Commit{ID: commit.ID, Subject: subject, Files: files})
		if fault := messageFault(commit.Subject + "\n" + commit.Body); fault != "" && !commit.Merge {
			c.BadMessages = append(c.BadMessages, fmt.Sprintf("%s %q %s", shipping.Short(commit.ID), subject, fault))
		}
	}
	if c.Files, err = a.project.DiffNames(ctx, base, head); err != nil {
		return c, err
	}
	planned := plannedPaths(schemas.Plan{}, a.stage)
	c.Outside = slices.DeleteFunc(slices.Clone(c.Files), func(file string) bool { return covers(planned, file) })
	unified, err := a.project.Diff(ctx, base, head)
	c.Placeholders = placeholders(a.Redact(unified))
	return c, err
}

// covers reports whether file is one of paths, or in a folder among them.
func covers(paths []string, file string) bool {
	return slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(file+"/", path.Clean(p)+"/") })
}

var (
	conventional = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z]+(\([^)\n]+\))?!?: \S`) })
	placeholder  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(TODO|FIXME|TBD|XXX)\b|(?i:\bnot (yet )?implemented\b)|NotImplementedError|\b(todo|unimplemented)!\(`)
	})
)

func messageFault(message string) string {
	switch {
	case !conventional().MatchString(message):
		return "is not in Conventional Commits form"
	case strings.Contains(message, ".okstra/"):
		return "names an okstra path"
	default:
		return ""
	}
}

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
				found = append(found, file.Path()+": "+text.Head(content, 160))
			}
		}
	}
	return found
}

// gatherEvidence runs the lead's own checks, and returns all that a verifier needs to see.
func (a attempt) gatherEvidence(ctx context.Context, c change) ([]prompts.Attachment, error) {
	if err := a.Enter("check"); err != nil {
		return nil, err
	}
	saved, err := worktree.SaveDiff(ctx, a.Lead, c.Base, c.Head)
	if err != nil {
		return nil, err
	}
	checked := checks.ForStage(a.stage)
	checked.Base, checked.Head = c.Base, c.Head
	e, err := checks.Run(ctx, a.Lead, checked)
	if err != nil {
		return nil, err
	}
	execution := executionOf(a.State())
	e.Claims = execution.Checks
	var notes strings.Builder
	for _, block := range observations(c, e) {
		if !block.Empty() {
			fmt.Fprintf(&notes, "%s:\n- %s\n", block.Caption, strings.Join(block.Items, "\n- "))
		}
	}
	fmt.Fprintf(&notes, "The executor's own account, which is only a claim:\n%s", execution.Summary)
	return []prompts.Attachment{saved, checks.Attachment(e.Checks), {Title: "What else okstra saw", Text: notes.String()}}, nil
}
