package rig

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// Doubling returns a project whose one worker, alpha, makes double.sh double, and in each revision has it greet once more.
// Also, if set, sees the worker's tree after that.
func Doubling(t testing.TB, also func(*Call)) *Project {
	t.Helper()
	p := New(t, gittest.Files{"double.sh": "echo $1\n"})
	p.Configure("workers: [alpha]")
	p.Script(func(c *Call) any {
		if c.Step != schemas.StepExecute {
			return map[string]any{"findings": []any{}}
		}
		tree := gittest.At(t, c.Dir)
		test, revision := "double_test.sh", strconv.Itoa(len(strings.Fields(tree.Git("ls-tree", "--name-only", "HEAD"))))
		switch {
		case !strings.Contains(c.Prompt, "What is asked for now"), strings.Contains(tree.Read("double.sh"), "<<<<<<<"):
			tree.Write(gittest.Files{"double.sh": "echo $(($1 * 2))\n", test: `[ "$(sh double.sh 2)" = 4 ]` + "\n"})
		default:
			test = "greet" + revision + "_test.sh"
			tree.Write(gittest.Files{"greet.sh": "echo " + revision + "\n", test: fmt.Sprintf("[ \"$(sh greet.sh)\" -ge %s ]\n", revision)})
		}
		if also != nil {
			also(c)
		}
		return map[string]any{
			"summary": "Mend it.", "cause": "It was amiss.", "commitMessage": "fix: mend it",
			"test": map[string]any{"command": "sh " + test, "files": []string{test}},
		}
	})
	return p
}
