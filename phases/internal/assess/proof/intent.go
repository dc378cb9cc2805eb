package proof

import (
	"regexp"
	"slices"

	"okstra/internal/code/testscan"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// An Intent is what an approved plan lets a change do. Work with no plan has none.
type Intent struct {
	// Files are those that it may touch.
	Files   []string
	Retires []schemas.Retirement
}

// Add takes in a stage of a plan. A file that is to be deleted takes its tests with it.
func (in *Intent) Add(plan schemas.Plan, stage schemas.Stage) {
	in.Retires = append(in.Retires, stage.Retires...)
	for _, step := range stage.Steps {
		in.Files = append(in.Files, step.Files...)
	}
	for _, file := range plan.Files {
		if in.Files = append(in.Files, file.Path); file.Action == schemas.FileDelete {
			in.Retires = append(in.Retires, schemas.Retirement{File: file.Path})
		}
	}
}

func (in Intent) retires(h testscan.Hit) bool {
	return slices.ContainsFunc(in.Retires, func(r schemas.Retirement) bool {
		inFile := ledger.Covers([]string{r.File}, h.File)
		if r.Test == "" {
			return inFile
		}
		return r.Test == h.Test && (inFile || r.File == "")
	})
}

// mayBringTools reports whether the change may add a tool to the project.
func (in Intent) mayBringTools() bool { return slices.ContainsFunc(in.Files, isManifest) }

func (in Intent) writesPartOf(command string) bool {
	return slices.ContainsFunc(in.Files, func(file string) bool {
		found, _ := regexp.MatchString(`(^|\W)`+regexp.QuoteMeta(file)+`($|\W)`, command)
		return found
	})
}

var manifest = text.Pattern(`(^|/)(package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|go\.(mod|sum)|Cargo\.(toml|lock)|` +
	`pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.lock|requirements[\w-]*\.txt|(GNU)?[Mm]akefile)$`)

// isManifest reports whether a file says which tools and libraries a project has.
func isManifest(file string) bool { return manifest().MatchString(file) }
