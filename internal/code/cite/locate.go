package cite

import (
	"fmt"
	"os"
	"path/filepath"

	"okstra/internal/secret"
	"okstra/schemas"
)

// Locate returns the file and line of a citation in the first of trees that still has the
// quoted code, wherever in the file that has moved, or else in the first that has the file.
func Locate(trees []string, c schemas.Citation) (path string, line int, err error) {
	for _, tree := range trees {
		file := filepath.Join(tree, c.Path)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(c.Path) {
			continue
		}
		if e := In(tree, "", secret.Scanner{}).Check(c); e.Holds() {
			return file, e.Line, nil
		}
		if path == "" {
			path = file
		}
	}
	if path == "" {
		return "", 0, fmt.Errorf("%s is not a file of the checkout or of the task's worktrees any more; the finding shows the code as it was", c.Path)
	}
	return path, c.Line, nil
}
