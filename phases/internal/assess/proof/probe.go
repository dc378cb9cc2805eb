package proof

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"okstra/internal/code/source"
	"okstra/internal/config"
	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
	"okstra/schemas"
)

const (
	// leastSpare is always there for the trials that cannot change the proof, and mostSpare is the most that they get.
	leastSpare, mostSpare = time.Second, 3 * time.Minute
	// A probe names this many of the telling tests.
	mostTelling = 20
)

// A lab runs the tests of one change on other code than the head's.
type lab struct {
	prover
	ctx context.Context //nolint:containedctx // a lab lasts for one step
	err error
	// all are the commands that may run tests, and witnesses those of them that fail on the old code.
	all, witnesses []witness
	// builds says that an earlier command may build the code for the tests. The runner sees to a stale build unless that lies in a
	// build cache, which it trusts. So deep, which runs those commands again on each altered tree, may be needed.
	builds, deep bool
	// checks is how long the head's commands took, and suite those that may run tests. last is the latest trial's time, and spent all that the lab has run.
	checks, suite, last, spent time.Duration
}

// probe finds out how the tests bear on a change whose checks have passed.
func (r prover) probe(ctx context.Context, asked gate.Demand, ran gate.Checks) (gate.Probe, error) {
	s, err := r.split(ctx)
	if err != nil {
		return gate.Probe{}, err
	}
	l := &lab{prover: r, ctx: ctx}
	p := l.probe(s, asked, ran)
	for i, t := range p.Trials {
		p.Trials[i].Mutant, p.Trials[i].Before, p.Trials[i].After = r.Redact(t.Mutant), r.Redact(t.Before), r.Redact(t.After)
	}
	if p.Bearing == gate.Blind {
		lines := list.Map(l.all, func(w witness) string { return w.whole.Line })
		p.Cause = r.Redact(toolchain.WhyUnseen(r.Store.Root(), lines, p.About, os.Environ()))
	}
	p.About = list.Map(p.About, r.Redact)
	return p, l.err
}

func (l *lab) probe(s split, asked gate.Demand, ran gate.Checks) gate.Probe {
	w := l.work(s.Product)
	if w.idle() && (len(s.Harness) == 0 || len(s.Tests)+len(s.Inline) == 0) {
		return gate.Probe{Bearing: gate.Idle}
	}
	if l.gather(ran); l.Proven || len(l.all) == 0 || l.Kind == schemas.Prose || l.Kind == schemas.TestsOnly {
		return gate.Probe{Bearing: gate.Untried}
	}
	tests := l.patches(slices.Concat(s.Tests, list.Map(s.Inline, func(c source.Change) string { return c.Path })))
	x := &search{work: w, run: l.run, mutates: asked.Mutation != gate.MutationOff && l.Kind != schemas.Refactor}
	x.Hunks, x.said = len(w.production), l.said(s, tests)
	byHarness := l.runOld(s, tests, x)
	switch {
	case len(l.witnesses) == 0 && w.idle():
		return gate.Probe{Bearing: gate.Idle, Old: x.Old}
	case byHarness:
		x.Bearing = gate.Unproved
		if slices.ContainsFunc(l.witnesses, func(w witness) bool { return len(w.telling) > 0 }) && !x.namesAny(s.Harness) && !namesNewEntry(tests, l.patches(s.Harness)) {
			x.Bearing = gate.Shown
		}
	case w.idle():
		x.Bearing = gate.Idle
	case len(l.witnesses) == 0, l.Kind == schemas.Refactor && x.Old != gate.Caught:
		if x.Old == gate.Survived && l.Kind != schemas.Refactor {
			x.noteLoose(w.production)
		}
		l.look(x, asked.Break)
	default:
		l.search(x, asked)
	}
	return x.Probe
}

// entry matches the name of a manifest's key or a Makefile's target.
var entry = text.Pattern(`^\s*"?([\w.-]+(?::[\w.-]+)*)"?\s*[:=]`)

// namesNewEntry reports whether tests name a script or a target that harness adds. On the old one they would only miss it.
func namesNewEntry(tests, harness []*source.Patch) bool {
	names := map[string]bool{}
	for _, p := range harness {
		had := wordsOf(p.Old)
		for line := range strings.Lines(p.AddedTests()) {
			for word := range wordsOf(entry().FindString(line)) {
				names[word] = names[word] || !had[word]
			}
		}
	}
	return slices.ContainsFunc(tests, func(p *source.Patch) bool { return source.Mentions(p.AddedTests(), names) })
}

// gather finds the commands that may run tests. The runner has their results.
func (l *lab) gather(ran gate.Checks) {
	atHead := l.AtHead(l.Config)
	var before []string
	for i, c := range atHead {
		command := l.command(c.Command, l.at(l.Head), linesOf(atHead[:i]))
		took := l.Runner.Took(l.ctx, command)
		l.checks += took
		passed := slices.ContainsFunc(ran.With(gate.Passed), func(done gate.Check) bool {
			return done.Kind != gate.Red && done.Command == l.Redact(c.Command) && !done.OnlyRed()
		})
		if !passed || c.Kind == gate.QA && !l.mayRunTests(c.Command) {
			continue
		}
		l.suite += took
		head := l.observed(l.observe(l.ctx, command, once))
		// Of what came before, only a command that named no tests can be a build.
		command.After = slices.Clone(before)
		if l.all = append(l.all, witness{whole: command, head: head, line: command.Line}); head.byExitCode() && c.Kind != gate.Green {
			before = append(before, command.Line)
		}
	}
	l.builds = slices.ContainsFunc(l.all, func(w witness) bool { return len(w.whole.After) > 0 })
}

func (l *lab) observed(o observation, err error) observation {
	l.err = cmp.Or(l.err, err)
	return o
}

// said returns what the change's tests say, with the commands that are given for them.
func (l *lab) said(s split, tests []*source.Patch) string {
	texts := list.Map(l.Tests, func(t Test) string { return t.Command })
	for _, p := range slices.Concat(tests, l.patches(s.Harness)) {
		texts = append(texts, p.AddedTests())
	}
	return strings.Join(texts, "\n")
}

// runOld runs the tests on the old code, and keeps the commands that fail there.
func (l *lab) runOld(s split, tests []*source.Patch, x *search) (byHarness bool) {
	promised := list.Map(l.promised(), func(t Test) string { return l.narrowed(runner.Command{Line: t.Command}).Line })
	candidates := list.Where(l.all, func(w witness) bool {
		return slices.Contains(promised, w.whole.Line) || len(promised) == 0 && !w.head.byExitCode()
	})
	if len(candidates) == 0 && len(promised) == 0 {
		candidates = l.all
	}
	added := wordsOf(x.said)
	for _, w := range candidates {
		own := testsIn(w.head.Report, tests)
		line, after, n := w.narrowed(own), w.whole.After, once // each trial that follows confirms the failure
		byFile, ok := testoutput.OnlyFiles(w.whole.Line, list.Map(tests, func(p *source.Patch) string { return p.Path }))
		if ok && own != nil && len(s.Harness) == 0 && !slices.ContainsFunc(tests, func(p *source.Patch) bool { return p.Deleted }) {
			line = byFile
		}
		if len(promised) > 0 {
			line, after, n = w.whole.Line, nil, toProve
		} else if len(x.code) == 0 {
			n = toProve
		}
		if fresh := w.newAmong(own, added); len(promised) == 0 && l.failAlone(s, w, fresh, n) {
			line, own = w.narrowed(fresh), fresh
		}
		tree, red, harness, err := l.onRed(l.ctx, s, line, after, n)
		if line != w.whole.Line && err == nil && red.Failure != schemas.FailureNotRun && !red.hung() && (!red.reports(own) || line != byFile && red.passesWithout(own)) {
			line = w.whole.Line
			tree, red, harness, err = l.onRed(l.ctx, s, line, after, n)
		}
		if l.err = cmp.Or(l.err, err); err != nil {
			return false
		}
		l.last = l.Runner.Took(l.ctx, runner.Command{Line: line, Tree: tree})
		l.spent += l.last
		if line != w.whole.Line { // no other test was asked for
			asked := setOf(own)
			w.head.Report.Tests = list.Where(w.head.Report.Tests, func(t testoutput.Test) bool { return asked[t.ID] })
		}
		if line != w.whole.Line && len(red.Failing) == 0 && red.passes() > 0 && !red.Report.Cut {
			red.ExitCode = 0 // a limit on coverage, or a part of the line that is left with no test
		}
		if red.hung() && l.Kind == schemas.Refactor { // no trial would tell that from a slow build
			continue
		}
		x.hung = x.hung || red.hung()
		w.tell(red, added)
		if w.head = l.observed(l.observe(l.ctx, w.whole, once)); w.old == gate.Caught || w.old == gate.Dropped {
			w.line, byHarness = w.narrowed(w.telling), byHarness || harness
			l.witnesses, x.Telling = append(l.witnesses, w), append(x.Telling, w.telling...)
		}
		if rank := []gate.Fate{"", gate.Survived, gate.Dropped, gate.Caught}; slices.Index(rank, w.old) > slices.Index(rank, x.Old) {
			x.Old = w.old
		}
	}
	x.Telling = x.Telling[:min(len(x.Telling), mostTelling)]
	return byHarness
}

// failAlone reports whether some new tests fail on the old code with none around them, which spares the others of their files.
func (l *lab) failAlone(s split, w witness, fresh []testoutput.ID, n reruns) bool {
	line := w.narrowed(fresh)
	if line == w.whole.Line {
		return false
	}
	_, red, _, err := l.onRed(l.ctx, s, line, w.whole.After, n)
	l.err = cmp.Or(l.err, err)
	return w.fateOfOld(red) == gate.Caught && (red.hung() || red.reports(fresh))
}

// look breaks the changed code, to learn whether tests that tell nothing see it at all.
func (l *lab) look(x *search, files []string) {
	x.Bearing, l.witnesses = gate.Untold, l.all
	if len(files) > 0 && l.deepening(x, func() bool { return x.try(broken(files)) == gate.Survived }) {
		x.Bearing, x.About = gate.Blind, files
	}
}

// deepening does trials, and reports what that returns. If the tests noticed none of them, they may run what was built before: it then does them again.
func (l *lab) deepening(x *search, trials func() bool) (unsettled bool) {
	unsettled = trials()
	if unsettled && l.builds && len(x.Trials) > 0 && !slices.ContainsFunc(x.Trials, func(t gate.Trial) bool { return t.Fate != gate.Survived }) {
		l.deep, x.Trials = true, nil
		for i := range l.witnesses {
			l.witnesses[i].usual = 0 // it had no build in it
		}
		unsettled = trials()
	}
	return unsettled
}

func (l *lab) search(x *search, asked gate.Demand) {
	x.names = source.NewNames(patchesOf(x.code), []string{x.said})
	l.deepening(x, func() bool {
		x.Bearing, x.About = x.bearing()
		return x.Bearing != gate.Shown
	})
	switch x.Bearing {
	case gate.Unbuilt:
		x.About = []string{l.witnesses[0].whole.Line}
	case gate.Shown, gate.Unproved:
		x.About = nil
	default:
	}
	if x.Bearing != gate.Shown && (x.Bearing != gate.Missed || asked.Mutation != gate.MutationStrict) {
		return
	}
	// A careful person runs the suite, and the new tests before and after. The trials add a quarter to that, so that
	// with okstra's own work it comes to no more than half as much again.
	spare := min(max((l.suite+2*l.last)*5/4-l.suite-l.spent, leastSpare), mostSpare)
	until := l.spent + cmp.Or(l.Config.MutationTime, spare)
	x.affords = func() bool { return asked.Mutation != gate.MutationOff && l.spent+l.last <= until }
	var strict func() bool
	if l.Config.Mutation == config.MutationStrict {
		strict = func() bool { return l.Config.MutationTime == 0 || l.spent <= until }
	} else if l.Unplanned && l.Config.MutationTime == 0 && spare == leastSpare {
		x.mutates = false // more of them could only add a warning, which is not worth going over the aim
	}
	x.further(strict)
}

func whyOf(kind gate.TrialKind) string {
	switch kind {
	case gate.Remarked:
		return ""
	case gate.Undone:
		return "meant to fail: okstra undid the change, or a part of it"
	case gate.Broken:
		return "meant to fail: okstra broke the changed code"
	default:
		return "meant to fail: okstra put a fault into the code"
	}
}

// run runs the witnesses on an alteration, until one catches it.
func (l *lab) run(a alteration) gate.Fate {
	tree := l.at(l.Head)
	if tree.Altered = a.files; l.deep || len(a.restored) > 0 {
		tree.Altered, tree.Written, tree.From, tree.Paths = nil, a.files, l.Base, a.restored
	}
	fate, spent := gate.Survived, l.spent
	defer func() { l.last = l.spent - spent }()
	for i := 0; i < len(l.witnesses) && l.err == nil; i++ {
		w := &l.witnesses[i]
		c := runner.Command{Line: w.line, Tree: tree, After: w.whole.After, Why: whyOf(a.Kind), Limit: w.limit(l.checks), Busy: w.busy(l.checks)}
		if a.Kind == gate.Broken && l.trips(*w, c) {
			return gate.Caught
		}
		if a.Kind == gate.Remarked && w.line != w.whole.Line {
			if o := l.observed(l.attempt(l.ctx, c, once)); !o.reports(w.telling) || w.fate(o) != gate.Survived { // a test may need those before it
				w.line, w.usual = w.whole.Line, 0
				c.Line, c.Limit, c.Busy = w.line, w.limit(l.checks), 0
			}
		}
		o := l.observed(l.attempt(l.ctx, c, once))
		if a.again && w.fate(o) == gate.Caught {
			o = l.observed(l.attempt(l.ctx, c, toProve))
		}
		took := l.Runner.Took(l.ctx, c)
		if l.spent += took; o.passed() {
			w.usual = max(w.usual, took)
		}
		own := w.fate(o)
		switch {
		case a.Kind == gate.Remarked && !o.ended():
			fate = gate.Dropped
		case own == gate.Caught, a.Kind == gate.Broken && (own == gate.Dropped || len(o.Failing) > len(w.head.Failing)), len(a.restored) > 0 && w.fateOfOld(o) == gate.Caught:
			return gate.Caught
		case own == gate.Dropped:
			fate = own
		}
	}
	if l.err != nil {
		return gate.Dropped
	}
	return fate
}
