package released

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

// An output is what a script may rely on in one command's result.
type output struct {
	Code int
	// Lines are the keys of its JSON, or its checkpoints in order.
	Lines []string
}

// outputs has an output for each command line.
type outputs map[string]output

func TestJSONKeepsItsKeys(t *testing.T) {
	p := first.upgraded(t)
	p.wantKeysKept(p.jsonOutputs(firstJSONCommands()))
}

func (p *project) wantKeysKept(today outputs) {
	for command, released := range stored[outputs](p.t, p.release, "json.json") {
		rig.Equal(p.t, "the exit code of "+command, today[command].Code, released.Code)
		for _, key := range released.Lines {
			if !slices.Contains(today[command].Lines, key) {
				p.t.Errorf("okstra %s no longer prints %s", command, key)
			}
		}
	}
}

func TestAScriptSeesTheReleasedCheckpointsAndExitCodes(t *testing.T) {
	t.Parallel()
	today := first.copied(t).ship("shop/shipped-again")
	for command, released := range stored[outputs](t, first, "progress.json") {
		wantCheckpointsKept(t, command, today[command], released)
	}
}

func wantCheckpointsKept(t *testing.T, command string, today, released output) {
	t.Helper()
	rig.Equal(t, "the exit code of "+command, today.Code, released.Code)
	rest := today.Lines
	for _, line := range released.Lines {
		at := slices.Index(rest, line)
		if at < 0 {
			t.Errorf("okstra %s no longer prints %q in its place:\n%s", command, line, strings.Join(today.Lines, "\n"))
			return
		}
		rest = rest[at+1:]
	}
}

func TestAScriptCanAnswerANewQuestionInTheReleasedWords(t *testing.T) {
	t.Parallel()
	p := first.copied(t)
	p.Script(divided(t))
	for task, c := range map[string]struct{ answer, verdict string }{
		"shop/holds": {"It holds", "blocked"}, "shop/does-not-hold": {"It does not hold", "accepted"},
	} {
		p.reviewBranch(task).Want(3)
		p.Okstra("answer", task, "C-001", c.answer).Want(0)
		report := p.Show(task)
		rig.Equal(t, "the pick", report.Clarifications[0].Picked, []string{c.answer})
		rig.Equal(t, "the verdict", report.Verdict, c.verdict)
	}
}

func TestEveryReleasedConfigKeyIsRead(t *testing.T) {
	t.Parallel()
	p := first.copied(t)
	p.Write(gittest.Files{".okstra/config.yaml": gittest.At(t, "testdata").Read("config.yaml")})
	p.Okstra("trust").Want(0, "sh test.sh", "sh qa.sh setup", ".env", "/bin/cat")
	p.run(errorAnalysis, "shop/configured", rig.Brief, "--dry-run", "--json").Want(0, `"small"`, `"large"`, `"gamma"`, `"delta"`, `"pty"`)

	p.Write(gittest.Files{".okstra/config.yaml": gittest.At(t, second.path()).Read("config.yaml")})
	p.Okstra("trust").Want(0, "sh test.sh", "sh qa.sh setup", ".env", "/bin/cat", "--acp", "--mcp", "../web", "run-checks")
	p.run(errorAnalysis, "shop/configured", rig.Brief, "--dry-run", "--json").Want(0, `"small"`, `"large"`, `"gamma"`, `"delta"`, `"pty"`, `"low"`)
}

func firstJSONCommands() [][]string {
	commands := [][]string{
		{"list"}, {"list", "shop/shipped"}, {"list", "shop/open-finding"}, {"list", "shop/waiting-plan"}, {"stats"}, {"worktrees"},
		{"run", errorAnalysis, "it breaks", "--critic", "gamma", "--budget", "5", "--dry-run"}, {"run", "--task", "shop/approved-plan", "--dry-run"},
	}
	for _, c := range interruptions {
		commands = append(commands, []string{"show", c.task})
	}
	return commands
}

// jsonOutputs runs each command with --json, and then the doctor.
func (p *project) jsonOutputs(commands [][]string) outputs {
	all := outputs{}
	record := func(args ...string) {
		args = append(slices.Clip(args), "--json")
		result, keys := p.Okstra(args...), map[string]bool{}
		addKeys(keys, "", decoded[any](p.t, result.Stdout))
		all[strings.Join(args, " ")] = output{result.Code, slices.Sorted(maps.Keys(keys))}
	}
	for _, args := range commands {
		record(args...)
	}
	p.Env = append(p.Env, "PATH="+onlyGit(p.t)) // the doctor starts each agent CLI that it finds
	record("doctor")
	return all
}

func addKeys(keys map[string]bool, path string, value any) {
	switch value := value.(type) {
	case nil:
		keys[path] = true
	case map[string]any:
		keys[path] = true
		for key, inner := range value {
			addKeys(keys, path+"."+key, inner)
		}
	case []any:
		keys[path] = true
		for _, inner := range value {
			addKeys(keys, path+"[]", inner)
		}
	default:
		keys[path], keys[fmt.Sprintf("%s as %T", path, value)] = true, true
	}
}

func onlyGit(t *testing.T) string {
	t.Helper()
	git, err := exec.LookPath("git")
	must(t, err)
	dir := t.TempDir()
	must(t, os.Symlink(git, filepath.Join(dir, "git")))
	return dir
}

// ship takes a new task from its diagnosis to a pull request, as a script would.
func (p *project) ship(task string) outputs {
	all := outputs{}
	for _, args := range [][]string{
		{"run", errorAnalysis, "--task", task, rig.Brief, "--critic", "gamma"},
		{"run", optionSelection, "--task", task},
		{"answer", task, "C-001", "1"},
		{"run", planning, "--task", task},
		{"run", implementation, "--task", task},
		{"approve", task},
		{"run", "--task", task},
		{"run", finalVerification, "--task", task},
		{"run", handoff, "--task", task, "--action", "push", "--base", "main", "--pr-text", "accept"},
		{"verify", task},
		{"resume", task},
		{"run", "no-such-type", "--task", task},
	} {
		result := p.Okstra(args...)
		all[strings.ReplaceAll(strings.Join(args, " "), task, "TASK")] = output{result.Code, steady(result.Checkpoints(), task)}
	}
	return all
}

// steady leaves out of checkpoints what hangs on timing or is prose: who came first, the counts, and a question's words.
func steady(checkpoints []string, task string) (lines []string) {
	varying := regexp.MustCompile(`(worker=)\S+|(=)\d+|(user-confirm C-\d+ ).*`)
	for _, line := range checkpoints {
		line = varying.ReplaceAllString(strings.ReplaceAll(line, task, "TASK"), "$1$2$3*")
		if !slices.Contains(lines, line) && !strings.HasPrefix(line, "phase-5-poll ") {
			lines = append(lines, line)
		}
	}
	return lines
}
