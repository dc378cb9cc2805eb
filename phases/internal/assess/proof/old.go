package proof

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/code/source"
	"okstra/internal/code/testscan"
	"okstra/internal/list"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
	"okstra/schemas"
)

// A jury has the base's tests judge the changed code, one command at a time.
//
//	old tests, new code ─▶ pass ─────────────────────────────────────────▶ nothing to say
//	        │ do not build: take just the edits that they need (adapt.go) ─▶ renamed
//	        ▼ fail
//	does a successor fail on the base? (successor.go) ─▶ yes: revised; no: silenced
type jury struct {
	prover
	ctx    context.Context //nolint:containedctx // a jury lasts for one step
	err    error
	split  split
	pieces []*piece
	edits  []*edit
	gate.Comparison

	// whole is the command, and line what is run of it. head is what it did at the head, and base what line did on the base, once that is needed.
	whole, line string
	head        observation
	base        *observation
}

func (r prover) newJury(ctx context.Context) (*jury, error) {
	s, err := r.split(ctx)
	if err != nil {
		return nil, err
	}
	files, _ := r.files() // the split was made from them
	j := &jury{prover: r, ctx: ctx, split: s, pieces: piecesOf(s, files)}
	for _, p := range j.pieces {
		j.edits = append(j.edits, p.edits...)
	}
	return j, nil
}

// compare finds out what became of the base's tests. Nothing more is run for a change whose own checks have failed.
func (r prover) compare(ctx context.Context, ran gate.Checks) (gate.Comparison, error) {
	j, err := r.newJury(ctx)
	if err != nil {
		return gate.Comparison{}, err
	}
	onlyAdds := !slices.ContainsFunc(j.pieces, func(p *piece) bool { return p.harness || !testscan.OnlyAdds(p.testsAlone()) })
	onlyCreates := !slices.ContainsFunc(j.pieces, func(p *piece) bool { return !p.Created })
	stopped, covered := slices.ContainsFunc(ran, gate.Check.Stops), map[testoutput.ID]bool{}
	checks := r.AtHead(r.Config)
	for _, isSuite := range []bool{true, false} { // the config's commands go first, and may leave nothing for the others
		for i, c := range checks {
			if c.Advisory || c.Kind == gate.Conformance || slices.Contains(linesOf(QA(r.Config)), c.Command) != isSuite {
				continue
			}
			j.whole, j.line, j.base = c.Command, c.Command, nil
			if j.head = j.atHead(r.command(c.Command, r.at(r.Head), linesOf(checks[:i])), ran); !j.head.ended() || !j.hasTestsBeyond(covered) {
				continue
			}
			known := !j.head.byExitCode() && !j.head.Report.Cut
			_, isApart := j.filesApart(j.pieces)
			if stopped || len(j.pieces) == 0 || (onlyAdds || onlyCreates && isApart) && known || !isSuite && !j.mayHaveOldTests() {
				j.name(observation{})
			} else if old, judged := j.judge(); judged {
				j.name(old)
				j.noteJudged(old, isSuite)
			}
		}
	}
	return j.Comparison, j.err
}

// testsAlone returns the change to a piece, less that to the product around its tests.
func (p *piece) testsAlone() source.Change {
	c := p.Change
	if p.inline {
		c.Edits = list.Map(p.edits, func(e *edit) source.Edit { return e.at })
	}
	return c
}

// atHead returns the run of a check that the verdict rests on. The runner has it.
func (j *jury) atHead(c runner.Command, ran gate.Checks) observation {
	n := once
	if slices.ContainsFunc(ran, func(done gate.Check) bool {
		return done.Kind != gate.Red && done.Command == j.Redact(j.whole) && done.ByChance
	}) {
		n = ofFlaky // it stops at the run that passed
	}
	return j.observed(j.observe(j.ctx, c, n))
}

func (j *jury) observed(o observation, err error) observation {
	j.err = cmp.Or(j.err, err)
	return o
}

// hasTestsBeyond reports whether the command may run a test that none before it has, and notes its tests in covered.
func (j *jury) hasTestsBeyond(covered map[testoutput.ID]bool) bool {
	if j.head.byExitCode() {
		return j.mayRunTests(j.whole)
	}
	beyond := !j.head.Report.Named || len(j.head.Report.Tests) == 0 || slices.ContainsFunc(j.pieces, func(p *piece) bool { return p.harness })
	for _, t := range j.head.Report.Tests {
		beyond, covered[t.ID] = beyond || !covered[t.ID], true
	}
	return beyond
}

// mayHaveOldTests reports whether a command that was chosen for this work ran any test before it.
func (j *jury) mayHaveOldTests() bool {
	if !slices.ContainsFunc(j.pieces, func(p *piece) bool { return !p.Created }) ||
		slices.ContainsFunc(j.pieces, func(p *piece) bool { return p.Created && shell.Mentions(j.whole, p.Path) }) {
		return false
	}
	return j.onBase().passed() || j.onBase().passes() > 0
}

const (
	whyOld  = "may fail: the old tests, on the changed code"
	whyHeir = "may fail: the edited tests, without the change"
)

// onTree describes the command on a tree, narrowed as far as it is.
func (j *jury) onTree(tree runner.Tree) runner.Command {
	c := j.on(tree, j.whole)
	if j.line != j.whole {
		c.Line = j.line
	}
	return c
}

func (j *jury) run(b blend, n reruns) observation {
	if j.err != nil {
		return observation{}
	}
	c := j.onTree(j.tree(b, j.pieces))
	if c.Trusted, c.Why = nil, whyOld; b.onBase {
		c.Why = whyHeir
	}
	c.Limit = j.hangsAfter(j.ctx, j.on(j.at(j.Head), j.whole), j.on(j.at(j.Base), j.whole))
	return j.observed(j.attempt(j.ctx, c, n))
}

func (j *jury) onBase() observation {
	if j.base == nil {
		j.base = new(j.observed(j.attempt(j.ctx, j.onTree(j.at(j.Base)), once)))
	}
	return *j.base
}

// judge returns what the old tests did, or false if they could say nothing.
func (j *jury) judge() (old observation, judged bool) {
	var b blend
	if old = j.firstRun(); j.sound(old) {
		return old, true
	}
	if j.unbuilt(old) || len(j.suspects(old)) == 0 {
		if was := j.onBase(); !was.passed() && (was.passes() == 0 || was.Report.Cut) {
			return old, false
		}
	}
	if j.unbuilt(old) {
		b, old = j.adapt(old)
	}
	switch suspects := j.suspects(old); {
	case j.sound(old):
	case len(suspects) > 0:
		j.succeed(b, old, suspects)
	case old.Failure != "" && old.Failure != schemas.FailureNotRun:
		j.add(gate.Silenced, testoutput.Test{ID: testoutput.ID{Name: j.Redact(j.whole)}, Said: old.Reason})
	case !j.onBase().passed():
		return old, false
	default:
		j.succeedByExitCode(b)
	}
	return old, true
}

// apart are the runners that give each file or package a process of its own, so that an edit to one cannot sway the tests of another.
var apart = []string{"go test", "jest", "vitest", "node --test"}

// filesApart returns the command for just those pieces, if each is a file of tests that can sway no other.
func (j *jury) filesApart(pieces []*piece) (string, bool) {
	return testoutput.OnlyFiles(j.whole, list.Map(pieces, func(p *piece) string { return p.Path }))
}

// firstRun runs the old tests as they were written: if it can, only those of the suites that the change edits.
func (j *jury) firstRun() observation {
	report := j.head.Report
	if _, isApart := j.filesApart(j.pieces); isApart && j.base == nil {
		if line, ok := j.filesApart(list.Where(j.pieces, func(p *piece) bool { return !p.Created })); ok {
			j.line = line
			if old := j.run(blend{}, once); old.passed() && !old.byExitCode() {
				return old
			}
			j.line = j.whole // a successor may lie in any file
		}
	}
	plain := !slices.ContainsFunc(j.pieces, func(p *piece) bool { return p.harness || p.Deleted || !p.Created && len(testsOf(p.Path, p.Old)) == 0 })
	if plain && report.Named && len(report.Runners) == 1 && slices.Contains(apart, report.Runners[0]) {
		var suites []testoutput.ID
		for _, id := range testsIn(report, j.patches(list.Map(j.pieces, func(p *piece) string { return p.Path }))) {
			suites = list.Add(suites, testoutput.ID{Suite: id.Suite})
		}
		others := slices.ContainsFunc(report.Tests, func(t testoutput.Test) bool { return !slices.Contains(suites, testoutput.ID{Suite: t.Suite}) })
		if line, ok := testoutput.Only(j.whole, report, suites); ok && len(suites) > 0 && others && j.base == nil {
			j.line = line
			if old := j.run(blend{}, once); old.ended() && !old.byExitCode() && len(old.Report.Tests) > 0 {
				return old
			}
			j.line = j.whole
		}
	}
	return j.run(blend{}, once)
}

// suspects returns the tests that fail for the change, as far as is known. One whose subtest fails is left out.
func (j *jury) suspects(o observation) []testoutput.Test {
	parents := map[testoutput.ID]bool{}
	for _, t := range o.Failing {
		for i := range t.Name {
			if t.Name[i] == '/' {
				parents[testoutput.ID{Suite: t.Suite, Name: t.Name[:i]}] = true
			}
		}
	}
	return list.Where(o.Failing, func(t testoutput.Test) bool {
		mended := j.base != nil && (j.base.accountsFor(t) || j.base.names(testoutput.ID{Suite: t.Suite})) && j.head.clears(t.ID)
		return !parents[t.ID] && !mended && !j.head.accountsFor(t) && !slices.Contains(j.head.Flaky, t.ID)
	})
}

// sound reports whether a run has nothing against the change. Where every test passes and no script has changed,
// what else the command does, such as measuring coverage, is no matter for the old tests.
func (j *jury) sound(o observation) bool {
	if !o.failed() || o.byExitCode() || o.Report.Cut || len(j.suspects(o)) > 0 {
		return o.passed()
	}
	scripted := slices.ContainsFunc(j.pieces, func(p *piece) bool { return !p.Created && isScript(p.Change) })
	return len(o.Failing) > 0 || o.Report.Counts.Failed == 0 && o.passes() > 0 && !scripted && !o.Report.Unloaded
}

// add puts tests on record, with the file that holds each and whether the plan lets it go.
func (j *jury) add(became gate.Succession, tests ...testoutput.Test) {
	for _, t := range tests {
		name := ownName(t.Name)
		if p, found := list.Find(j.pieces, func(p *piece) bool { return name != "" && !p.harness && strings.Contains(p.Old, name) }); found && t.File == "" {
			t.File = p.Path
		}
		if len(j.Old) >= mostSaid || became == gate.Renamed {
			t.Said = ""
		}
		family, _, _ := strings.Cut(t.Name, "/")
		retired := slices.ContainsFunc([]string{t.Name, name, family}, func(name string) bool { return j.Intent.retires(cmp.Or(t.File, t.Suite), name) })
		j.Old = append(j.Old, gate.OldTest{Test: t, Command: j.Redact(j.whole), Became: became, Retired: retired})
	}
}

// ownName returns a test's name as its source has it: without the groups around it, or the values that it is run with.
func ownName(name string) string {
	name, _, _ = strings.Cut(name, "[")
	for _, between := range []string{" > ", " › ", "::"} {
		if i := strings.LastIndex(name, between); i >= 0 {
			name = name[i+len(between):]
		}
	}
	if !strings.Contains(name, " ") {
		name, _, _ = strings.Cut(name, "/")
		name = name[strings.LastIndexByte(name, '.')+1:]
	}
	return name
}

// noteJudged lists the files whose old tests have had their say. Where a runner names too few to tell, the config's suite is taken to run them.
func (j *jury) noteJudged(old observation, isSuite bool) {
	var ran []string
	for _, t := range slices.Concat(old.Report.Tests, j.baseIfRun().Report.Tests) {
		ran = append(ran, t.Name)
	}
	names := strings.Join(ran, "\n")
	for _, p := range j.pieces {
		named := slices.ContainsFunc(testsOf(p.Path, p.Old), func(name string) bool { return strings.Contains(names, name) })
		failed := slices.ContainsFunc(j.Old, func(t gate.OldTest) bool { return t.File == p.Path })
		if named || failed || isSuite && !j.head.byExitCode() && !j.head.Report.Named {
			j.Judged = list.Add(j.Judged, p.Path)
		}
	}
}

// testsOf names the tests in a file, if it is of a language that is scanned.
func testsOf(file, content string) []string {
	return testscan.Scan([]source.Change{{Path: file, New: content}}).NewTests
}

// baseIfRun returns what the command did on the base, if that costs nothing.
func (j *jury) baseIfRun() observation {
	if c := j.on(j.at(j.Base), j.whole); j.Runner.Took(j.ctx, c) > 0 {
		return j.observed(j.attempt(j.ctx, c, once))
	} else if j.base != nil {
		return *j.base
	}
	return observation{}
}

// name sorts the tests that pass at the head, and finds those that are gone. It goes by the base, if that has been run, and else by the old tests.
func (j *jury) name(old observation) {
	was, head := j.baseIfRun(), j.head.Report
	for _, t := range was.Failing {
		if j.head.clears(t.ID) && t.Status == testoutput.Fail && j.failsAgain(t.ID) {
			j.Fixed = append(j.Fixed, t.ID)
		}
	}
	if !was.Report.Named {
		was = old
	}
	before, suites := map[testoutput.ID]testoutput.Status{}, map[string]bool{}
	for _, t := range was.Report.Tests {
		before[t.ID], suites[t.Suite] = t.Status, t.Name != "" || suites[t.Suite]
	}
	var added []string
	for _, p := range j.pieces {
		added = append(added, testscan.Scan([]source.Change{p.Change}).NewTests...)
	}
	isAdded, listed := setOf(added), was.Report.Named && !was.Report.Cut
	for _, t := range head.Tests {
		reached := listed && (t.Suite != "" && suites[t.Suite] || j.line == j.whole && !was.fails(t.ID))
		if t.Status == testoutput.Pass && t.Name != "" && before[t.ID] == "" && (reached || isAdded[ownName(t.Name)] || j.isWritten(t)) {
			j.New = append(j.New, t.ID)
		}
		if t.Status != testoutput.Skip {
			delete(before, t.ID)
		}
	}
	for _, t := range was.Report.Tests {
		if status := before[t.ID]; head.Named && !head.Cut && t.Name != "" && status != "" && status != testoutput.Skip && !j.head.fails(t.ID) {
			j.Gone = append(j.Gone, t.ID)
		}
	}
}

// isWritten reports whether the change brings a test's file, or, if the runner names none, its name in quotes.
func (j *jury) isWritten(t testoutput.Test) bool {
	if t.Suite != "" || t.File != "" {
		return slices.ContainsFunc(j.pieces, func(p *piece) bool { return p.Created && p.Path == t.File })
	}
	has := func(content string) bool {
		content = strings.ReplaceAll(content, `\`, "")
		return strings.Contains(content, t.Name+`"`) || strings.Contains(content, t.Name+"'")
	}
	return slices.ContainsFunc(j.pieces, func(p *piece) bool { return has(p.New) }) && !slices.ContainsFunc(j.pieces, func(p *piece) bool { return has(p.Old) })
}

// failsAgain confirms a failure on the base, and notes a test that it shows to be flaky.
func (j *jury) failsAgain(id testoutput.ID) bool {
	c := j.on(j.at(j.Base), j.whole)
	if j.Runner.Took(j.ctx, c) == 0 {
		c = j.onTree(c.Tree)
	}
	was := j.observed(j.attempt(j.ctx, c, toProve))
	j.Flaky = list.Add(j.Flaky, was.Flaky...)
	return was.names(id)
}
