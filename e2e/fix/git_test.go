package fix

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"okstra/internal/testkit/gittest"
)

// A process costs more than most of what okstra asks of git, and on macOS far more.
func TestAFixStartsFewGitProcesses(t *testing.T) {
	// The aim is 100. Checking a draft while others write, four checkouts side by side and the reviewers' trees take about 30 more.
	const most = 140
	p := newProject(t)
	p.Configure("workers: [alpha, beta]\nmutation-time: 1h")
	p.script(wordy, right, nil)
	p.Env = append(p.Env, "GIT_TRACE2="+filepath.Join(p.Home, "trace"), "GIT_TRACE2_BRIEF=1")
	p.fix("--action", "skip").Want(0)

	// Only okstra's own commands begin with this option.
	started := regexp.MustCompile(`(?m)^start \S*git --no-pager .*$`).FindAllString(gittest.At(t, p.Home).Read("trace"), -1)
	t.Log(len(started), "git processes")
	if len(started) == 0 || len(started) > most {
		commands := regexp.MustCompile(` -c \S+`).ReplaceAllString(strings.Join(started, "\n"), "")
		t.Errorf("%d git processes, of at most %d:\n%s", len(started), most, commands)
	}
}
