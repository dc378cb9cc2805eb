package world

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// letters is a line of shell that prints n letters, and no line end.
func letters(n int) string { return fmt.Sprintf("head -c %d /dev/zero | tr '\\0' x\n", n) }

func TestALongBriefReachesWorkersAndTheReportWhole(t *testing.T) {
	t.Parallel()
	for name, brief := range map[string]string{
		"many lines": "# 결제 오류\n" + strings.Repeat("장바구니가 비면 500 <b>*error*</b> `|`\n", 2<<20/45) + "the end",
		"one line":   strings.Repeat("x", 2<<20),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := rig.Shop(t)
			p.Pipe(brief, "run", "error-analysis", "--brief", "-").Want(0)
			rig.Contains(t, "the prompt", p.Calls()[0].Prompt, brief)
			rig.Contains(t, "the report", p.Show().Brief, brief)
			p.Okstra("verify").Want(0)
		})
	}
}

func TestALongOutputLineWorks(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	provide(t, p, "wordy", letters(20<<20)+sayAnswer)
	fakeClaude(t, p, `printf '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"'`+"\n"+letters(20<<20)+`echo '"}]}}'`+"\n"+claudeResult)
	p.Okstra(analysis("--workers", "wordy,claude", "--repro", letters(20<<20)+"echo the end; false")...).Want(0,
		"worker=wordy status=completed", "worker=claude status=completed")
	dir := gittest.At(t, p.RunDir(p.Show()))
	rig.Contains(t, "the log", dir.Read("workers/wordy.log"), "[cut: a long line]")
	rig.Contains(t, "the prompt", dir.Read("prompts/analyse.wordy.1.md"), "[cut: ", "the end")
	for name, content := range tree(t, dir.Dir) {
		if len(content) > 200_000 {
			t.Errorf("%s has %d bytes", name, len(content))
		}
	}
}

func TestAFloodIsCutInBoundedMemory(t *testing.T) {
	t.Parallel()
	needLinux(t)
	const flood, mostKB = 100_000_000, 70_000
	for name, tc := range map[string]struct{ script, log, reason string }{
		"lines":     {script: fmt.Sprintf("yes %s | head -c %d\n", strings.Repeat("x", 999), flood), log: "[cut: older lines of this log]"},
		"one line":  {script: "{ " + letters(flood) + "} >&2\n", log: "[cut: a long line]"},
		"an answer": {script: `printf '{"findings":[],"pad":"'` + "\n" + letters(flood) + `echo '"}'` + "\n", reason: "4.0 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := rig.Shop(t)
			p.Env = append(p.Env, "GOGC=") // as a user has it
			provide(t, p, "flood", `[ -e "$HOME/status" ] && exit 1`+"\n"+tc.script+`cat /proc/$PPID/status >"$HOME/status"`+"\n")
			p.Okstra(analysis("--workers", "flood")...).Want(1)
			peak, _ := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(home(t, p).Read("status"))[1])
			dir := gittest.At(t, p.RunDir(p.Show()))
			log := dir.Read("workers/flood.log")
			if peak > mostKB || len(log) > 8_000_000 {
				t.Errorf("the launcher took %d KB, and the log has %d bytes", peak, len(log))
			}
			rig.Contains(t, "the log", log, tc.log)
			rig.Contains(t, "the journal", dir.Read("journal.jsonl"), tc.reason)
		})
	}
}

func TestAnAnswerWithEndlessListsIsRefused(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Step == schemas.StepReport:
			return rig.Diagnosis(slices.Repeat([]schemas.Question{{Statement: "Why?", Blocks: schemas.BlocksNothing}}, 51)...)
		case c.Worker == "gamma":
			return schemas.Analysis{Findings: slices.Repeat([]schemas.Claim{rig.Claim("1", "again")}, 1001)}
		}
		return rig.Diagnose(c)
	})
	p.Okstra(analysis("--workers", "alpha,beta,gamma")...).Want(0, "the limit is 1000", "the limit is 50")
	rig.Equal(t, "findings", len(p.Show().Findings), 2)
}

// shell runs script with okstra as $0, as the project's operator.
func shell(t *testing.T, p *rig.Project, script string) (int, string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script, rig.Binary)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.Cwd, p.Env, &syscall.SysProcAttr{Setsid: true}
	output, _ := cmd.CombinedOutput() // the exit code tells
	return cmd.ProcessState.ExitCode(), string(output)
}

func TestEndlessInputIsRefused(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Pipe(pendingBrief, "run", "error-analysis", "--brief", "-", "--task", "bug").Want(3)
	for _, tc := range [][2]string{
		{`"$0" run error-analysis --brief /dev/zero`, "/dev/zero: larger than the limit of 8 MB"},
		{`yes | "$0" run error-analysis --brief -`, "stdin: larger than the limit of 8 MB"},
		{`"$0" run error-analysis --brief .`, "is a directory"},
		{`"$0" run error-analysis --brief "$0"`, "okstra: "},
		{`yes | "$0" answer bug C-001 -`, "256 KB"},
		{`yes '#' | head -c 300000 >.okstra/config.yaml; "$0" run error-analysis x`, "config.yaml: larger than the limit of 256 KB"},
		{`ln -sf /dev/zero .okstra/config.yaml; "$0" run error-analysis x`, "config.yaml: is not a regular file"},
	} {
		code, output := shell(t, p, tc[0])
		rig.Equal(t, "the exit code of "+tc[0], code, 2)
		rig.Contains(t, "the output of "+tc[0], output, tc[1])
	}
	rig.Equal(t, "dispatches", len(p.Calls()), 0)
}

func TestCtrlCEndsTheWaitForInput(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	pipe := filepath.Join(p.Home, "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	console := p.Start("run", "error-analysis", "--brief", pipe)
	var writer *os.File
	tmuxtest.Poll(t, "okstra to open the brief", func() bool {
		writer, _ = os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return writer != nil
	})
	defer writer.Close()
	console.Signal(syscall.SIGINT)
	tmuxtest.Poll(t, "okstra to end", func() bool { return syscall.Kill(console.Pid(), 0) != nil })
	console.Wait().Want(130)
	rig.Equal(t, "dispatches", len(p.Calls(schemas.StepAnalyse)), 0)
}
