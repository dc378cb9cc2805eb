package implementation

import (
	"path"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// An account is what the executor says of its own work, held against the files that it changed. It decides nothing.
type account struct {
	// Said is what it gave, and Missing what it left out.
	Said, Missing []string
}

// accountOf is empty for a run with no executor.
func accountOf(s run.State, c change) account {
	job, err := assignmentStep.Result(s)
	if err != nil {
		return account{}
	}
	files := c.Files
	if job.Fix != nil {
		files = c.filesSince(job.Fix.Head)
	}
	return holdAccount(executionOf(s), files, c.Outside)
}

// filesSince returns the files of the change that a commit after head touches.
func (c change) filesSince(head string) []string {
	later := c.Commits[slices.IndexFunc(c.Commits, func(commit ledger.Commit) bool { return commit.ID == head })+1:]
	return slices.DeleteFunc(slices.Clone(c.Files), func(file string) bool {
		return !slices.ContainsFunc(later, func(commit ledger.Commit) bool { return slices.Contains(commit.Files, file) })
	})
}

func holdAccount(e schemas.Execution, files, outside []string) (a account) {
	var unconfirmed []string
	for _, point := range [][2]string{
		{"conventions", e.Conventions}, {"function length", e.Confirmed.Length}, {"names", e.Confirmed.Names},
		{"comments", e.Confirmed.Comments}, {"build and tests", e.Confirmed.Tests}, {"litter", e.Confirmed.Litter},
	} {
		if evidence := text.Line(point[1]); evidence == "" {
			unconfirmed = append(unconfirmed, point[0])
		} else {
			a.Said = append(a.Said, say.F("%s: %s", point[0], evidence))
		}
	}
	if len(e.Covered) > 0 {
		a.Said = append(a.Said, say.F("files read over: %s", strings.Join(e.Covered, ", ")))
	}
	var unread, unexplained []string
	for _, file := range files {
		if !slices.ContainsFunc(e.Covered, func(covered string) bool { return path.Clean(covered) == file }) {
			unread = append(unread, file)
		}
		i := slices.IndexFunc(e.Outside, func(edit schemas.OutsideEdit) bool {
			return path.Clean(edit.Path) == file && text.Line(edit.Reason) != ""
		})
		switch {
		case !slices.Contains(outside, file):
		case i < 0:
			unexplained = append(unexplained, file)
		default:
			a.Said = append(a.Said, say.F("%s is outside the plan: %s", file, text.Line(e.Outside[i].Reason)))
		}
	}
	a.miss("the executor gave no evidence for: %s", unconfirmed)
	a.miss("the executor does not say that it read over: %s", unread)
	a.miss("the executor gave no reason for editing: %s", unexplained)
	return a
}

func (a *account) miss(format string, what []string) {
	if len(what) > 0 {
		a.Missing = append(a.Missing, say.F(format, text.Head(say.Join(what, ", "), 400)))
	}
}
