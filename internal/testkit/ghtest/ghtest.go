// Package ghtest is a test double for GitHub's CLI: a `gh` to put on PATH, which remembers what it was asked.
package ghtest

import (
	_ "embed"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"okstra/internal/forge"
	"okstra/internal/testkit/gittest"
)

//go:embed gh.sh
var script string

// A Double is a gh that is logged in and starts with no pull requests.
type Double struct {
	Dir   string // the folder to put first on PATH
	files gittest.Repo
}

// New makes a double for a child process, whose PATH the caller sets.
func New(t testing.TB) Double {
	t.Helper()
	files := gittest.At(t, t.TempDir())
	files.Write(gittest.Files{"gh": script, "calls": ""})
	return Double{Dir: files.Dir, files: files}
}

// Install makes a double and puts it on this process's PATH.
func Install(t testing.TB) Double {
	t.Helper()
	d := New(t)
	t.Setenv("PATH", d.Path())
	return d
}

// Path is this process's PATH with the double first.
func (d Double) Path() string { return d.Dir + string(os.PathListSeparator) + os.Getenv("PATH") }

// LogOut makes every later call fail for want of a login.
func (d Double) LogOut() { d.files.Write(gittest.Files{"logged-out": ""}) }

// RefuseCreate makes `gh pr create` fail with message.
func (d Double) RefuseCreate(message string) { d.files.Write(gittest.Files{"refusal": message}) }

// Calls returns the arguments of each call so far.
func (d Double) Calls() [][]string {
	var calls [][]string
	for call := range strings.SplitSeq(d.files.Read("calls"), "\x00\x1e") {
		if call != "" {
			calls = append(calls, strings.Split(call, "\x00"))
		}
	}
	return calls
}

// PRs returns the pull requests that were opened, in order.
func (d Double) PRs() []forge.NewPR {
	var prs []forge.NewPR
	for {
		dir := filepath.Join("pr", strconv.Itoa(len(prs)+1))
		if _, err := os.Stat(filepath.Join(d.Dir, dir)); err != nil {
			return prs
		}
		field := func(name string) string { return d.files.Read(filepath.Join(dir, name)) }
		prs = append(prs, forge.NewPR{Base: field("base"), Head: field("head"), Title: field("title"), Body: field("body"), Draft: field("draft") != ""})
	}
}
