package cite

import (
	"strings"

	"okstra/internal/code/diff"
	"okstra/internal/secret"
)

// A Change is a diff under review. The zero value changes nothing, and trees may share one.
type Change struct {
	// files holds each file under its old and its new path.
	files map[string]diff.File
}

// ChangeOf reads a unified diff.
func ChangeOf(unified string) Change {
	c := Change{files: map[string]diff.File{}}
	for _, f := range diff.Parse(unified) {
		if _, taken := c.files[f.OldPath]; !taken && !f.Copied {
			c.files[f.OldPath] = f
		}
		c.files[f.Path()] = f
	}
	delete(c.files, "")
	return c
}

// endingIn returns the one changed path whose last parts are name, or "".
func (c Change) endingIn(name string) string {
	var only string
	for path := range c.files {
		if strings.HasSuffix(path, "/"+name) {
			if only != "" {
				return ""
			}
			only = path
		}
	}
	return only
}

// removedFrom returns as much of the old file as its diff shows.
func removedFrom(f diff.File, redactor secret.Scanner) *file {
	var lines []line
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			if l.Sign != diff.Added {
				lines = append(lines, line{number: l.Old, text: redactor.Redact(l.Text), removed: l.Sign == diff.Removed})
			}
		}
	}
	return newFile(lines, true)
}
