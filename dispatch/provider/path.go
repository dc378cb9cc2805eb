package provider

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// isShimDir reports whether dir holds cmux's wrappers of the agent CLIs. They are
// there when the CLI is not, unset its API key, and add hooks.
func isShimDir(dir string) bool {
	app, inBundle := strings.CutSuffix(filepath.Clean(dir), ".app/Contents/Resources/bin")
	return inBundle && strings.HasPrefix(filepath.Base(app), "cmux") || slices.Contains(strings.Split(dir, "/"), "cmux-cli-shims")
}

func splitPath() (plain, shims []string) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if isShimDir(dir) {
			shims = append(shims, dir)
		} else {
			plain = append(plain, dir)
		}
	}
	return plain, shims
}

// find returns the path of a program, past any shim of it.
func find(program string) (string, error) {
	if strings.Contains(program, "/") {
		return exec.LookPath(program)
	}
	plain, _ := splitPath()
	for _, dir := range slices.DeleteFunc(plain, func(dir string) bool { return !filepath.IsAbs(dir) }) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

// shimsLast is the environment in which a wrapper script finds the real CLI too.
func shimsLast() []string {
	plain, shims := splitPath()
	if len(shims) == 0 {
		return nil
	}
	return []string{"PATH=" + strings.Join(append(plain, shims...), string(filepath.ListSeparator))}
}
