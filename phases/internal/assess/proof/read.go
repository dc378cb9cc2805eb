package proof

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"okstra/internal/code/diff"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/internal/toolchain/lint"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
)

var qaResult = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*QA-RESULT:\s*(PASS|FAIL)\b`) })

// A check's record keeps this much of the end of its output. The lead's log has the rest.
const longestOutput = 6 << 10

// at describes a commit, set up as the config says.
func (r prover) at(commit string) runner.Tree {
	return runner.Tree{Commit: commit, Base: r.Base, Setup: r.Config.Worktree}
}

// checkAll runs checks on one tree, in order but for those that need not wait, and reads what each shows. A failure is run again before it proves or blocks.
func (r prover) checkAll(ctx context.Context, tree runner.Tree, checks gate.Checks) (gate.Checks, error) {
	return r.checkEach(ctx, tree, checks, func(c gate.Check) reruns {
		if c.Kind == gate.Red {
			return toProve
		}
		return toBlock
	})
}

func (r prover) checkEach(ctx context.Context, tree runner.Tree, checks gate.Checks, again func(gate.Check) reruns) (gate.Checks, error) {
	ran, commands := slices.Clone(checks), r.inOrder(tree, checks)
	ahead := runner.NewAhead(ctx)
	defer ahead.Stop()
	if !r.inOneLine(checks) {
		ahead.Run(r.Runner, commands...)
	}
	for i, c := range checks {
		o, err := r.observe(ctx, commands[i], again(c))
		if err == nil {
			ran[i], err = r.record(ctx, c, tree, o)
		}
		if err != nil {
			return nil, err
		}
	}
	return ran, nil
}

func (r prover) command(line string, tree runner.Tree, after []string) runner.Command {
	command := runner.Command{Line: line, Tree: tree, After: after}
	if tree.Commit == r.Base {
		command.Trusted = linesOf(QA(r.Config))
	}
	return r.narrowed(command)
}

// A check's record has the words of this many failing tests, and the names of all.
const mostSaid = 20

// record returns c, which has not been run, with what o shows.
func (r prover) record(ctx context.Context, c gate.Check, tree runner.Tree, o observation) (_ gate.Check, err error) {
	line, reading := c.Command, o.Report.Reading
	if c.Kind == gate.Red {
		reading = o.Report.RedReading
	}
	c.Command, c.ExitCode, c.Output = r.Redact(line), o.ExitCode, text.Tail(o.Output, longestOutput)
	c.Tests = reading(o.ExitCode)
	c.Failing, c.Flaky, c.ByChance, c.Passes = slices.Clone(o.Failing), o.Flaky, o.ByChance, o.passes()
	for i := mostSaid; i < len(c.Failing); i++ {
		c.Failing[i].Said = ""
	}
	c.ByExitCode = o.ended() && o.byExitCode() && c.Kind != gate.Conformance && r.mayRunTests(line)
	if c.Result, c.Reason = read(c.Kind, o, c.Tests); c.Tests.Outcome == testoutput.ToolMissing {
		c.Reason = say.F("%s. %s", c.Reason, strings.TrimSuffix(toolchain.Remedy(ctx, r.Store.Root(), c.Tests.Missing, r.Redact(r.Config.Worktree.Setup)), "."))
	}
	c.Unreported = unreported(c.Proves, o.Output)
	if c.Faults, err = r.countFaults(ctx, c, line, tree, o.Result); c.Faults != nil {
		c.Reason = say.F("%s; %s", c.Reason, say.F("faults: %d, on new lines: %d", c.Faults.All, c.Faults.New))
	}
	return c, err
}

// passes counts the tests that passed, by name or by the runner's own total.
func (o observation) passes() int {
	return max(o.Report.Counts.Passed, len(list.Where(o.Report.Tests, func(t testoutput.Test) bool { return t.Status == testoutput.Pass })))
}

// mayRunTests reports whether a command is anything but a linter, a type check or a check of the format.
func (r prover) mayRunTests(line string) bool {
	kinds := lint.Of(r.qaNames()[line], line)
	return len(kinds) == 0 || slices.Contains(kinds, lint.Tests)
}

func linesOf(checks gate.Checks) (lines []string) {
	for _, c := range checks {
		lines = append(lines, c.Command)
	}
	return lines
}

// notStarted reports whether an exit code is the shell's own, for a program that it cannot find or run.
func notStarted(exitCode int) bool { return exitCode == 126 || exitCode == 127 }

// read says what the result of a command shows, and why.
func read(kind gate.Kind, r observation, tests testoutput.Reading) (gate.Result, string) {
	exit := say.F("exit code %d", r.ExitCode)
	switch {
	case kind == gate.Red && r.hung():
		return gate.Passed, "they never end without the change"
	case r.Failure != "":
		return gate.Inconclusive, r.Reason
	case tests.Outcome == testoutput.ToolMissing:
		return gate.Inconclusive, say.F("%s: %s was not found", exit, tests.Missing)
	case notStarted(r.ExitCode):
		return gate.Inconclusive, say.F("%s: the shell could not start it", exit)
	case kind == gate.Red:
		return readRed(r, exit, tests.Outcome)
	case r.failed() && r.ExitCode == 0:
		return gate.Failed, say.F("%s, but it reports a failed test", exit)
	case r.failed():
		return gate.Failed, exit
	case kind == gate.Conformance:
		return readConformance(r.Output)
	default:
		return gate.Passed, exit
	}
}

func readRed(o observation, exit string, outcome testoutput.Outcome) (gate.Result, string) {
	switch {
	case o.ByChance:
		return gate.Failed, "they failed once by chance, and then passed without the change"
	case !o.failed() && outcome == testoutput.NoTests:
		return gate.Failed, "no test ran: each is skipped, or the command finds none"
	case !o.failed():
		return gate.Failed, "they already pass without the change"
	case outcome == testoutput.NotBuilt || outcome == testoutput.NoTests:
		return gate.Passed, say.F("%s, before any test could run", exit)
	default:
		return gate.Passed, exit
	}
}

func readConformance(output string) (gate.Result, string) {
	switch said := qaResult().FindAllStringSubmatch(output, -1); {
	case len(said) == 0:
		return gate.Failed, "it printed no QA-RESULT line"
	case slices.ContainsFunc(said, func(match []string) bool { return match[1] == "FAIL" }):
		return gate.Failed, "QA-RESULT: FAIL"
	}
	for _, line := range requirementLine().FindAllStringSubmatch(output, -1) {
		if line[2] == "FAIL" {
			return gate.Failed, text.Head(strings.TrimSpace(line[0]), longestRequirementLine)
		}
	}
	return gate.Passed, "QA-RESULT: PASS"
}

const longestRequirementLine = 200

var requirementLine = text.Pattern(`(?m)^\s*REQ ([^\s:]+):\s*(PASS|FAIL)\b.*`)

// unreported returns those of the requirements that output has no REQ line for.
func unreported(ids []string, output string) []string {
	lines := requirementLine().FindAllStringSubmatch(output, -1)
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return slices.ContainsFunc(lines, func(line []string) bool { return line[1] == id })
	})
}

// qaNames returns the config's name for each of its commands.
func (r prover) qaNames() map[string]string {
	names := map[string]string{}
	for _, qa := range r.Config.QA {
		names[qa.Command] = qa.Name
	}
	return names
}

// unconfigured returns the kinds of check that nothing at the head is. A command that runs new tests needs no name to be one.
func (r prover) unconfigured() []lint.Kind {
	return slices.DeleteFunc(lint.Missing(linesOf(r.AtHead(r.Config)), r.qaNames()), func(kind lint.Kind) bool { return kind == lint.Tests && len(r.Tests) > 0 })
}

// countFaults reads the output of a linter or a type check at the head. It returns nil for any other
// command, and for one that failed without naming a place.
func (r prover) countFaults(ctx context.Context, c gate.Check, line string, tree runner.Tree, result runner.Result) (*lint.Count, error) {
	kinds := lint.Of(r.qaNames()[line], line)
	counted := slices.Contains(kinds, lint.Linter) || slices.Contains(kinds, lint.Types)
	if !counted || tree.Commit != r.Head || c.Kind == gate.Red || c.Result == gate.Inconclusive || c.Tests.Outcome == testoutput.Failed || len(c.Failing) > 0 {
		return nil, nil
	}
	unified, err := r.repo.Diff(ctx, r.Base, r.Head)
	if err != nil {
		return nil, err
	}
	added := map[string][]int{}
	for _, file := range diff.Parse(unified) {
		for _, line := range file.Lines(diff.Added) {
			added[file.Path()] = append(added[file.Path()], line.New)
		}
	}
	if count := lint.CountIn(result.Output, result.Dir, added); count.All > 0 || c.Result == gate.Passed {
		return &count, nil
	}
	return nil, nil
}
