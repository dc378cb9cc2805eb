//go:build soak

package testoutput

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite testdata/captures")

// A trial is skipped if the program that its name begins with is not installed. For Node 22, link that as node22.
var needs = map[string]string{"unittest": "python3", "node20": "node", "minitest": "rake", "maven": "mvn"}

// probes say whether the rest of what a program's trials need is there.
var probes = map[string]string{
	"pytest": "pytest --version 2>&1 | grep -qE ' (9|[1-9][0-9])[.]' && pytest --help | grep -q numprocesses",
	"mvn":    "test -d /usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin/2.22.3",
	"gradle": "test -f /usr/share/java/junit4.jar",
	"pnpm":   "command -v mocha",
	"turbo":  "command -v mocha",
}

func TestRealRunners(t *testing.T) {
	for _, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			program, _, _ := strings.Cut(c.name, "-")
			if other := needs[program]; other != "" {
				program = other
			}
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(err)
			}
			if probe := probes[program]; probe != "" && exec.Command("sh", "-c", probe).Run() != nil {
				t.Skipf("`%s` fails", probe)
			}
			t.Parallel()
			root := t.TempDir()
			unpack(t, testdata(t, "projects/"+c.project), root)
			report, capture := runForReal(t, root, c.line, !c.plain)
			if *update {
				if err := os.WriteFile("testdata/captures/"+c.name+".txt", []byte(capture), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if expect(t, report, c.want...); c.only == "" || t.Failed() {
				return
			}
			test := report.Tests[slices.IndexFunc(report.Tests, func(t Test) bool { return t.Name == c.only })]
			line, ok := Only(c.line, report, []ID{test.ID})
			if !ok {
				t.Fatal("it cannot be narrowed")
			}
			narrowed, capture := runForReal(t, root, line, true)
			if !slices.ContainsFunc(narrowed.Tests, func(t Test) bool { return t.ID == test.ID && t.Status == test.Status }) ||
				c.not != "" && slices.ContainsFunc(narrowed.Tests, func(t Test) bool { return t.Name == c.not && t.Status != Skip }) {
				t.Errorf("%s ran %q:\n%s", line, describe(narrowed), capture)
			}
		})
	}
}

var (
	// The runners' own frames, and what describes the machine.
	noise = regexp.MustCompile(`(?m)(?s:<properties>.*?</properties>)| hostname="[^"]*"|^\s*(?:at )?.*(?:\(node:|at node:|/node_modules/|/rustc/|org\.(?:junit|gradle|apache)\.|java\.base/)[^"<\n]*\n`)
	// The start of the tree's path, in a line that the runner has cut short.
	clipped = regexp.MustCompile(`/[\w/]*/TestReal[\w-]*\.\.\.`)
	// Where a runner is installed.
	installed = regexp.MustCompile(`/(?:tmp|root|home|Users|opt|dev|private|var)/[\w./@+-]*?/(node_modules|lib|bin|src)/`)
)

func runForReal(t *testing.T, root, line string, name bool) (Report, string) {
	t.Helper()
	run := prepare(t, root, line, name)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", run.Shell)
	cmd.Dir, cmd.Env = root, slices.Concat(os.Environ(), run.Env, []string{"RUST_BACKTRACE=0", "TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1", "npm_config_update_notifier=false"})
	output, _ := cmd.CombinedOutput() // its exit code is read
	feed(run.Reader, string(output))
	report := run.Finish(cmd.ProcessState.ExitCode())

	capture := fmt.Sprintf("exit %d: %s\n%s", cmd.ProcessState.ExitCode(), line, output)
	for _, dir := range []string{root, run.Scratch} {
		for i, file := range surveyOf(dir).writtenSince(run.before) {
			if content, _ := os.ReadFile(filepath.Join(dir, file)); dir != "" && strings.Contains(string(content), "<testsuite") {
				capture = fmt.Sprintf("%s\n-- report-%d.xml --\n%s\n", capture, i, content)
			}
		}
	}
	if capture = strings.ReplaceAll(capture, run.root, "/tree"); run.Scratch != "" {
		capture = strings.ReplaceAll(capture, run.Scratch, "/hooks")
	}
	capture = clipped.ReplaceAllString(capture, "/tree...")
	capture = installed.ReplaceAllString(capture, "/usr/$1/")
	return report, noise.ReplaceAllStringFunc(capture, func(s string) string {
		if strings.Contains(s, hookMark) || strings.Contains(s, `{"`) || strings.Contains(s, "<") && !strings.HasPrefix(s, "<properties>") {
			return s
		}
		return ""
	})
}
