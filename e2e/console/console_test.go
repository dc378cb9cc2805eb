// Package console tests the console as an operator meets it: the real binary, in real tmux, by keystrokes.
package console

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m, rig.Race()) }

const task = "shop/bug"

// A desk is an operator's terminal, open on a project.
type desk struct {
	*tmuxtest.Pane
	t       *testing.T
	project *rig.Project
	server  *tmuxtest.Server
	pidFile string
	// seen has the screens that were waited for. They are logged after a failure, so that its message comes first.
	seen []string
}

// sit returns a desk of the smallest size that every screen must suit, at the shop.
func sit(t *testing.T) *desk {
	t.Helper()
	return sitAt(t, 80, 24)
}

func sitAt(t *testing.T, width, height int) *desk {
	t.Helper()
	t.Parallel()
	p := rig.Shop(t)
	p.Configure("workers: [alpha, beta]\nteardown: clean")
	server := p.Tmux(width, height)
	d := &desk{Pane: server.Console, t: t, project: p, server: server, pidFile: filepath.Join(p.Home, "pid")}
	t.Cleanup(func() { t.Log("\n" + strings.Join(d.seen, "\n\n")) })
	return d
}

func (d *desk) okstra(args ...string) {
	d.t.Helper()
	d.Start(append([]string{"sh", "-c", `echo $$ >"$0"; exec "$@"`, d.pidFile, rig.Binary}, args...)...)
}

func (d *desk) analyse(flags ...string) {
	d.t.Helper()
	d.okstra(append([]string{"run", "error-analysis", rig.Brief, "--task", task}, flags...)...)
}

func (d *desk) signal(signal syscall.Signal) {
	d.t.Helper()
	saved, _ := os.ReadFile(d.pidFile)
	pid, err := strconv.Atoi(strings.TrimSpace(string(saved)))
	if err == nil {
		err = syscall.Kill(pid, signal)
	}
	if err != nil {
		d.t.Fatal(err)
	}
}

// see waits until all of texts are on screen at once.
func (d *desk) see(texts ...string) string {
	d.t.Helper()
	screen := d.WaitUntil(strings.Join(texts, " and "), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
	d.seen = append(d.seen, screen)
	return screen
}

// press presses a key, and waits for what it is to bring.
func (d *desk) press(key string, texts ...string) string {
	d.t.Helper()
	d.Keys(key)
	return d.see(texts...)
}

// quit leaves a console that has no live run.
func (d *desk) quit(code int) {
	d.t.Helper()
	d.Keys("q")
	d.exits(code)
}

func (d *desk) exits(code int) {
	d.t.Helper()
	if got := d.WaitExit(); got != code {
		d.t.Errorf("okstra exited with %d, want %d:\n%s", got, code, d.History())
	}
}

// hold keeps the workers of a step busy, once they have spoken, until release is called.
func (d *desk) hold(step schemas.Step, script func(*rig.Call) any) (release func()) {
	released := make(chan struct{})
	d.project.Script(func(c *rig.Call) any {
		answer := script(c)
		if c.Step == step {
			select {
			case <-released:
			case <-c.Gone:
			}
		}
		return answer
	})
	return sync.OnceFunc(func() { close(released) })
}

// asking is a diagnosis whose writer has blocking questions.
func asking(statements ...string) func(*rig.Call) any {
	var questions []schemas.Question
	for _, statement := range statements {
		questions = append(questions, schemas.Question{
			Statement: statement, Options: []string{"Europe", "Asia"}, Recommended: "Europe", Why: "Most orders come from there.", Blocks: schemas.BlocksNextPhase,
		})
	}
	return func(c *rig.Call) any {
		if c.Step == schemas.StepReport {
			return rig.Diagnosis(questions...)
		}
		return rig.Diagnose(c)
	}
}

// What is on screen while the analysers work, once a question or a plan listens, and when the run is over.
const (
	working   = "working on the analyse step"
	listening = "enter send"
	deciding  = "a approve · r revise"
	completed = "✓ completed"
)
