// Package world tests okstra against what it does not control: workers that misbehave,
// the operator's tmux, paths and repository, and input past its limits.
package world

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestMain(m *testing.M) {
	// Many of these tests only sit out a grace period, so more can run at once than there are cores. -parallel overrides this.
	_ = flag.Set("test.parallel", "6")
	rig.Main(m)
}

const (
	configFile = ".config/okstra/config.yaml"
	// pendingBrief pauses a run before any worker starts, with the question C-001.
	pendingBrief = "---\nreporter-confirmations: pending\n---\nit breaks"
	// anyAnswer is valid at every step of an error analysis.
	anyAnswer = `{"findings":[],"votes":[],"summary":"Nothing."}`
	// sayAnswer is the line with which a shell script gives it.
	sayAnswer = "echo '" + anyAnswer + "'\n"
)

func analysis(flags ...string) []string {
	return append([]string{"run", "error-analysis", rig.Brief, "--task", "shop/bug"}, flags...)
}

// inPane is the command line of a plain analysis, for a tmux pane.
func inPane(flags ...string) []string {
	return append([]string{rig.Binary}, analysis(append(flags, "--plain")...)...)
}

func home(t *testing.T, p *rig.Project) gittest.Repo { return gittest.At(t, p.Home) }

// declare adds a provider to the operator's config.
func declare(t *testing.T, p *rig.Project, name, settings string) {
	t.Helper()
	h := home(t, p)
	h.Write(gittest.Files{configFile: h.Read(configFile) + fmt.Sprintf("  %s: {%s}\n", name, settings)})
}

// provide adds a provider that is a shell script.
func provide(t *testing.T, p *rig.Project, name, script string) {
	t.Helper()
	home(t, p).Write(gittest.Files{name + ".sh": script})
	declare(t, p, name, fmt.Sprintf("command: [sh, %q]", filepath.Join(p.Home, name+".sh")))
}

// fakeClaude puts a shell script called claude on PATH.
func fakeClaude(t *testing.T, p *rig.Project, script string) {
	t.Helper()
	home(t, p).Write(gittest.Files{"bin/claude": "#!/bin/sh\nhead -n 1 >/dev/null\n" + script})
	p.Env = append(p.Env, "PATH="+filepath.Join(p.Home, "bin")+":"+os.Getenv("PATH"))
}

// claudeResult is the line with which a fake claude gives its final event.
const claudeResult = `echo '{"type":"result","is_error":false,"structured_output":` + anyAnswer + "}'\n"

// holdAnalysis has the scripted analysers wait, until release is called or they are ended.
func holdAnalysis(p *rig.Project) (release func()) {
	released := make(chan struct{})
	p.Script(func(c *rig.Call) any {
		answer := rig.Diagnose(c)
		select {
		case <-released:
		case <-c.Gone:
		}
		return answer
	})
	return func() { close(released) }
}

func worker(t *testing.T, p *rig.Project, id string) schemas.WorkerReport {
	t.Helper()
	for _, w := range p.Show().Workers {
		if w.ID == id {
			return w
		}
	}
	t.Fatalf("the report has no worker %s", id)
	return schemas.WorkerReport{}
}

// tree returns what is below dir: each file's content, and each link's target.
func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, dir+"/")
		switch {
		case err != nil:
		case entry.Type().IsRegular():
			data, _ := os.ReadFile(path)
			files[name] = string(data)
		case !entry.IsDir():
			files[name], _ = os.Readlink(path)
		}
		return nil // a live run renames files under our feet
	})
	must(t, err)
	return files
}

func need(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("SKIPPED: %s is not installed", program)
	}
	return path
}

func needLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("SKIPPED: this needs Linux")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
