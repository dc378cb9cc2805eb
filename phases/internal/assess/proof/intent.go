package proof

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/code/testscan"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// An Intent is what the operator was told that a change would do, by its plan or its brief.
type Intent struct {
	// Statements each say one thing. Files are those that it may touch, and Deleted those that it is to delete.
	Statements     []string
	Files, Deleted []string
}

// Add takes in a stage of a plan.
func (in *Intent) Add(plan schemas.Plan, stage schemas.Stage) {
	in.Statements = append(in.Statements, stage.Title, stage.ExitContract)
	for _, step := range stage.Steps {
		in.Statements = append(in.Statements, step.Action+" ("+strings.Join(step.Files, " ")+")")
		in.Files = append(in.Files, step.Files...)
	}
	for _, file := range plan.Files {
		in.Statements = append(in.Statements, fmt.Sprintf("%s %s (%s)", file.Summary, file.Details, file.Path))
		if in.Files = append(in.Files, file.Path); file.Action == schemas.FileDelete {
			in.Deleted = append(in.Deleted, file.Path)
		}
	}
}

const retiring = `(?i)\b(remov|delet|drop|skip|retir|replac|renam)(e|es|ed|s|ped|ping|ing)?\b`

var (
	retires      = text.Pattern(retiring)
	retiresTests = text.Pattern(retiring + `( \S+){0,4} tests?\b`)
	negates      = text.Pattern(`(?i)\b(not|never|no|without|don't)( \S+)? (remov|delet|drop|skip|retir|replac|renam)`)
)

// retires reports whether a test was meant to go: its file was to be deleted, or a statement says so of it or of its file's tests.
func (in Intent) retires(h testscan.Hit) bool {
	return ledger.Covers(in.Deleted, h.File) || slices.ContainsFunc(in.Statements, func(s string) bool {
		byName := h.Test != "" && names(s, h.Test) && retires().MatchString(s)
		byFile := names(s, h.File) && retiresTests().MatchString(s)
		return (byName || byFile) && !negates().MatchString(s)
	})
}

// names reports whether statement has name, and not as a part of a longer one.
func names(statement, name string) bool {
	found, _ := regexp.MatchString(`(^|\W)`+regexp.QuoteMeta(name)+`($|\W)`, statement)
	return found
}

// brings reports whether the change is to add a tool to the project.
func (in Intent) brings(tool string) bool {
	return slices.ContainsFunc(in.Statements, func(s string) bool {
		return names(s, tool) && slices.ContainsFunc(in.Files, func(file string) bool { return isManifest(file) && names(s, file) })
	})
}

func (in Intent) writesPartOf(command string) bool {
	return slices.ContainsFunc(in.Files, func(file string) bool { return names(command, file) })
}

var manifest = text.Pattern(`(^|/)(package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|go\.(mod|sum)|Cargo\.(toml|lock)|` +
	`pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.lock|requirements[\w-]*\.txt|(GNU)?[Mm]akefile)$`)

// isManifest reports whether a file says which tools and libraries a project has.
func isManifest(file string) bool { return manifest().MatchString(file) }
