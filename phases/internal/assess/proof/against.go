package proof

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/toolchain/lint"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
	"okstra/schemas"
)

// checkHead runs the checks at the head, and finds out whether each failure is chance, the base's or the change's. Red are the new tests on the old code.
func (r prover) checkHead(ctx context.Context, red gate.Checks) (gate.Checks, error) {
	checks := r.AtHead(r.Config)
	ran, err := r.checkEach(ctx, r.at(r.Head), checks, func(gate.Check) reruns { return once })
	for i := 0; i < len(ran) && err == nil; i++ {
		if ran[i].Result == gate.Failed && !ran[i].Advisory {
			ran[i], err = r.settle(ctx, checks[i], r.command(checks[i].Command, r.at(r.Head), linesOf(checks[:i])), red)
		}
	}
	return ran, err
}

// on describes one of the head's commands on another tree. Of those before it, only the ones that may build something are run.
func (r prover) on(tree runner.Tree, line string) runner.Command {
	var before []string
	for _, c := range r.AtHead(r.Config) {
		if c.Command == line {
			break
		}
		if kinds := lint.Of(r.qaNames()[c.Command], c.Command); c.Kind != gate.Green && !c.Advisory && (len(kinds) == 0 || slices.Contains(kinds, lint.Types) && !slices.Contains(kinds, lint.Tests)) {
			before = append(before, c.Command)
		}
	}
	return r.command(line, tree, before)
}

// attempt is [prover.observe] on a tree that need not be sound. If that cannot be set up, the command has not run.
func (r prover) attempt(ctx context.Context, c runner.Command, n reruns) (observation, error) {
	o, err := r.observe(ctx, c, n)
	if refusal, refused := errors.AsType[run.Refusal](err); refused && refusal.Status == schemas.Blocked {
		o.Failure, o.Reason, err = schemas.FailureNotRun, r.Redact(refusal.Message), nil
	}
	return o, err
}

// settle returns the record of a check that failed when it was first run.
func (r prover) settle(ctx context.Context, c gate.Check, head runner.Command, red gate.Checks) (gate.Check, error) {
	now, err := r.observe(ctx, head, once)
	if err != nil {
		return c, err
	}
	mayBeOld, err := r.mayBeOld(ctx, c, now, red)
	base, was := r.on(r.at(r.Base), c.Command), observation{}
	if mayBeOld && err == nil {
		if was, err = r.attempt(ctx, base, once); err == nil && was.failed() && (len(now.Failing) == 0 || len(now.newSince(was)) < len(now.Failing)) {
			was, err = r.attempt(ctx, base, toProve)
		}
	}
	if err == nil && (len(now.Failing) == 0 || len(now.newSince(was)) > 0) {
		now, err = r.observe(ctx, head, r.patience(ctx, c, was, now))
	}
	if err != nil {
		return c, err
	}
	if c, err = r.record(ctx, c, head.Tree, now); err != nil || !now.failed() || !was.failed() {
		return c, err
	}
	if c.Failing, c.AlreadyRed = sortOut(c.Failing, was); len(c.Failing) > 0 || len(now.Failing) == 0 && len(was.Failing) > 0 {
		return c, nil
	}
	// It fails on both sides. That is the base's fault only as far as nothing can be hidden behind it.
	excused := now.onlyOldTests(was) || onlyOldFaults(c, was, now)
	if steps := shell.Steps(head.Line); len(steps) > 1 {
		return r.settleSteps(ctx, c, steps, head, base, excused)
	}
	return r.ofBase(c, was, now, excused), nil
}

// mayBeOld reports whether the base could account for a failed check. A command that was chosen for the work must
// at least pass some test, one that names new tests must mend one, and a stage's must have failed when that was built.
func (r prover) mayBeOld(ctx context.Context, c gate.Check, now observation, red gate.Checks) (bool, error) {
	line := c.Command
	if c.Command = r.Redact(line); c.Kind == gate.Conformance || r.isQA(c) {
		return c.Kind != gate.Conformance, nil
	}
	mendsNothing := slices.ContainsFunc(red, func(old gate.Check) bool {
		return old.Command == c.Command && !slices.ContainsFunc(old.Failing, func(t testoutput.Test) bool { return !now.names(t.ID) })
	})
	if len(now.Failing) == 0 || now.passes() == 0 && now.Report.Named || mendsNothing {
		return false, nil
	}
	built := r.PassedAt[c.Stage]
	if built == "" {
		return true, nil
	}
	if _, gone := r.repo.Resolve(ctx, built+"^{commit}"); gone != nil {
		return false, ctx.Err()
	}
	then, err := r.attempt(ctx, r.on(r.at(built), line), once)
	return len(now.newSince(then)) == 0, err
}

// patience is greater for what the base, or the project's record, shows to fail by chance.
func (r prover) patience(ctx context.Context, c gate.Check, was, now observation) reruns {
	known, _ := r.known(ctx) // the demand warns of a record that cannot be read
	suspect := func(t testoutput.Test) bool { return slices.Contains(was.Flaky, t.ID) }
	recorded := func(k gate.Known) bool { return k.NamesFlaky(r.Redact(c.Command), now.Output) }
	if was.ByChance && len(now.Failing) == 0 || slices.ContainsFunc(now.Failing, suspect) || slices.ContainsFunc(known, recorded) {
		return ofFlaky
	}
	return toBlock
}

// newSince returns the tests that fail, and did not before.
func (o observation) newSince(was observation) []testoutput.Test {
	fresh, _ := sortOut(o.Failing, was)
	return fresh
}

func sortOut(failing []testoutput.Test, was observation) (broken []testoutput.Test, alreadyRed []testoutput.ID) {
	for _, t := range failing {
		if was.names(t.ID) {
			alreadyRed = append(alreadyRed, t.ID)
		} else {
			broken = append(broken, t)
		}
	}
	return broken, alreadyRed
}

// onlyOldTests reports whether the tests that failed before account for all of a failure. A run that stopped early accounts for nothing.
func (o observation) onlyOldTests(was observation) bool {
	sameExit := o.ExitCode == was.ExitCode || o.ExitCode == 0 || o.ExitCode == o.Report.Counts.Failed
	return len(o.Failing) > 0 && was.accountsForAll(o.Failing) && !o.Report.Cut && sameExit && o.unnamed() <= was.unnamed() && !o.findsMoreFaults(was)
}

// unnamed counts the failures that have no name of their own, as when two tests share one.
func (o observation) unnamed() int {
	return max(o.Report.Counts.Failed-len(list.Where(o.Report.Tests, isFailure)), 0)
}

// onlyOldFaults reports whether a linter names faults on old lines alone, and in no file more than it did.
func onlyOldFaults(c gate.Check, was, now observation) bool {
	return c.Faults != nil && c.Faults.All > 0 && c.Faults.New == 0 && !c.ByExitCode && now.byExitCode() && now.ExitCode == was.ExitCode && !now.findsMoreFaults(was)
}

func (o observation) findsMoreFaults(was observation) bool {
	more := map[string]int{}
	for _, f := range lint.Faults(strings.Join(was.aside(), "\n")) {
		more[f.File]--
	}
	return slices.ContainsFunc(lint.Faults(strings.Join(o.aside(), "\n")), func(f lint.Fault) bool {
		more[f.File]++
		return more[f.File] > 0
	})
}

// aside returns the lines of output that are neither a test's own nor a warning among the tests, with no checkout's folder in them.
func (o observation) aside() []string {
	said := map[string]bool{}
	for _, t := range o.Report.Tests {
		for line := range strings.Lines(t.Said) {
			said[strings.TrimSpace(line)] = true
		}
	}
	output := text.Clean(o.Output)
	if o.Dir != "" {
		output = strings.ReplaceAll(output, o.Dir+"/", "")
	}
	if !o.byExitCode() {
		output = compilerWarning().ReplaceAllString(output, "")
	}
	return slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool {
		return said[strings.TrimSpace(line)] || !o.byExitCode() && strings.Contains(line, "Warning")
	})
}

var (
	complaint = text.Pattern(`(?i)fail|error|not ok|assert|panic|exception|expected|^\S+\.\w+[:(]\d`)
	figures   = text.Pattern(`0x[0-9a-f]+|\d+|/tmp/\S*`)
	// Where rustc, gcc or clang is to fail for one, it says "error" instead.
	compilerWarning = text.Pattern(`(?m)^warning: .*\n *--> .*|^\S+ warning: .*\[-W.*`)
)

// A check's record has this many of the complaints that the base does not make.
const mostComplaints = 10

// complaintsSince returns the lines that tell of a failure and that were not there before, but for their numbers.
// They decide no verdict, and only keep the waiver of an old failure from covering a new one.
func (o observation) complaintsSince(was observation) (fresh []string) {
	old := map[string]int{}
	for _, line := range was.aside() {
		old[figures().ReplaceAllString(line, "")]++
	}
	for _, line := range o.aside() {
		key := figures().ReplaceAllString(line, "")
		if old[key]--; old[key] < 0 && len(fresh) < mostComplaints && complaint().MatchString(line) {
			fresh = append(fresh, text.Head(strings.TrimSpace(line), longestRequirementLine))
		}
	}
	return fresh
}

// ofBase marks a check that fails on the base too. Unless it is excused, only the operator can let it through, and only if it is one of theirs.
func (r prover) ofBase(c gate.Check, was, now observation, excused bool) gate.Check {
	switch {
	case excused:
		c.Result, c.FailsOnBase = gate.Passed, true
	case r.isQA(c):
		c.FailsOnBase = true
		if c.Complaints = now.complaintsSince(was); len(c.Complaints) > 0 {
			c.Complained = text.Digest(figures().ReplaceAllString(strings.Join(c.Complaints, "\n"), ""))
		}
	}
	return c
}

// The exit code of [keepGoing] has a bit for each step, and stays clear of the shell's own codes.
const mostSteps = 6

// keepGoing returns a line that runs each step, whatever became of those before. It also returns the steps that its bits stand for.
func keepGoing(steps []string) (string, []string) {
	if len(steps) > mostSteps {
		steps = append([]string{strings.Join(steps[:len(steps)-mostSteps+1], " && ")}, steps[len(steps)-mostSteps+1:]...)
	}
	var line strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&line, "{ %s; } || failed=$((failed + %d)); ", step, 1<<i)
	}
	return "failed=0; " + line.String() + "exit $failed", steps
}

// settleSteps runs the steps of `a && b` that the base's failure keeps from running.
func (r prover) settleSteps(ctx context.Context, c gate.Check, steps []string, head, base runner.Command, excused bool) (gate.Check, error) {
	head.Line, steps = keepGoing(steps)
	base.Line = head.Line
	was, err := r.attempt(ctx, base, once)
	if err != nil {
		return c, err
	}
	now, err := r.observe(ctx, head, once)
	if err == nil && (now.ExitCode&^was.ExitCode != 0 || len(now.newSince(was)) > 0) {
		now, err = r.observe(ctx, head, toBlock)
	}
	if err != nil || !now.ended() || !was.ended() {
		return r.ofBase(c, was, now, false), err
	}
	c.Failing, c.AlreadyRed = sortOut(now.Failing, was)
	c.Passes, c.Flaky = now.passes(), list.Add(c.Flaky, now.Flaky...)
	if fresh := now.ExitCode &^ was.ExitCode; fresh != 0 || len(c.Failing) > 0 {
		if step := bits.TrailingZeros(uint(fresh)); step < len(steps) {
			c.Reason = say.F("`%s` fails, and does not on the base", r.Redact(steps[step]))
		}
		c.Output = text.Tail(now.Output, longestOutput)
		return c, nil
	}
	// Where several steps fail, it is not known which of them the tests account for.
	accounted := bits.OnesCount(uint(now.ExitCode)) <= 1 || len(now.Report.Runners) > 1 || len(lint.Faults(strings.Join(now.aside(), "\n"))) > 0
	return r.ofBase(c, was, now, excused && accounted && was.accountsForAll(now.Failing) && !now.Report.Cut && !now.findsMoreFaults(was)), nil
}
