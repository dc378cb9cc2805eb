package proof

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"okstra/internal/code/source"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
)

const whyRed = "meant to fail: the new tests, without the change"

// A witness is a test command that passes at the head, with what it did on the old code.
type witness struct {
	// whole is the command at the head, and head what it showed. line is narrowed to the telling tests, if it can be.
	whole runner.Command
	head  observation
	line  string
	old   gate.Fate
	// telling are the tests that pass now and did not on the old code. With none, the runner does not say, and any failure counts.
	telling []testoutput.ID
	// usual is how long line took to build and pass on an altered tree, once it has.
	usual time.Duration
}

// limit is when a trial counts as hanging: after a few times as long as all the checks took, or many times its usual time.
func (w witness) limit(checks time.Duration) time.Duration {
	return 20*time.Second + min(3*checks, cmp.Or(10*w.usual, 3*checks))
}

// leastBusy is how long tests may compute on other code before they count as spinning, beyond what they take with the change.
const leastBusy = 10 * time.Second

// busy ends a trial that spins well before its limit. Until one has passed, it is not known what building an altered tree takes.
func (w witness) busy(checks time.Duration) time.Duration {
	if w.usual == 0 {
		return 0
	}
	return leastBusy + min(3*checks, checks+5*w.usual)
}

// runRed runs a promised test on the old code.
func (r prover) runRed(ctx context.Context, test Test) (gate.Check, error) {
	s, err := r.split(ctx)
	if err != nil {
		return gate.Check{}, err
	}
	tree, o, _, err := r.onRed(ctx, s, test.Command, nil, toProve)
	if err != nil {
		return gate.Check{}, err
	}
	c, err := r.record(ctx, test.as(gate.Red), tree, o)
	if o.Failure == "" && notStarted(o.ExitCode) && c.Result == gate.Inconclusive { // the change may bring the program, as the head will show
		c.Result, c.Reason = gate.Passed, say.F("%s, before any test could run", say.F("exit code %d", o.ExitCode))
	}
	return c, err
}

// onRed runs line on the red tree. If it passes there, the harness may be what was mended: it then reports whether line fails with the old one.
func (r prover) onRed(ctx context.Context, s split, line string, after []string, n reruns) (tree runner.Tree, o observation, byHarness bool, err error) {
	observe := func(tree runner.Tree) (observation, error) {
		c := r.narrowed(runner.Command{Line: line, Tree: tree, After: after, Why: whyRed})
		// The change may be what mends a test that never ends, or the set-up.
		if c.Limit = r.hangsAfter(ctx, r.inOrder(r.at(r.Head), r.AtHead(r.Config))...); len(r.promised()) == 0 {
			c.Busy = c.Limit - leastHang + leastBusy // a slow build that is taken for a hang can only cost such a change its proof
			return r.attempt(ctx, c, n)
		}
		return r.observe(ctx, c, n)
	}
	tree = r.redTree(s)
	if o, err = observe(tree); err != nil || !o.passed() || len(s.Harness) == 0 || len(s.Tests)+len(s.Inline) == 0 {
		return tree, o, false, err
	}
	if len(r.promised()) == 0 && len(r.work(s.Product).code) > 0 { // it would cost a set-up, and is unlikely
		return tree, o, false, nil
	}
	s.Harness = nil
	again, err := observe(r.redTree(s))
	if err != nil || !again.failed() || (witness{head: o}).fateOfOld(again) != gate.Caught {
		return tree, o, false, err
	}
	return r.redTree(s), again, true, nil
}

const leastHang = time.Minute

// hangsAfter is a few times as long as the slowest of commands took, which have run.
func (r prover) hangsAfter(ctx context.Context, commands ...runner.Command) (limit time.Duration) {
	for _, c := range commands {
		limit = max(limit, leastHang+5*r.Runner.Took(ctx, c))
	}
	return limit
}

// lacking is how compilers, interpreters and shells say that something is not there, or cannot be read. It is for runners that name no tests.
var lacking = text.Pattern(`(?im)undefined (?:reference|symbol|subroutine|method|local variable|function)|implicit declaration|cannot find symbol|undeclared|is not (?:defined|a function)` +
	`|^\S+[:(]\d+(?:[:,]\d+)?\)?: (?:fatal )?error\b|syntax ?error|parse error|bad substitution|no rule to make target|missing script|: (?:command )?not found$|no such file|can(?:not|'t) (?:open|locate|load)` +
	`|^(?:Name|Import|ModuleNotFound|Indentation)Error|^AttributeError: (?:module|type object) |uninitialized constant|attempt to call a nil value`)

// fate says what the tests did on other code than the head's.
func (w witness) fate(o observation) gate.Fate {
	fresh := list.Where(o.Failing, func(t testoutput.Test) bool { return !w.head.names(t.ID) })
	telling := setOf(w.telling)
	judges := func(t testoutput.Test) bool { return t.Status == testoutput.Fail }
	switch {
	case o.hung():
		return gate.Caught
	case !o.ended():
		return gate.Dropped
	case slices.ContainsFunc(fresh, func(t testoutput.Test) bool { return judges(t) && (len(telling) == 0 || telling[t.ID] || t.Name == "") }):
		return gate.Caught
	case slices.ContainsFunc(fresh, func(t testoutput.Test) bool { return !judges(t) }), len(fresh) > 0 && o.Report.Cut:
		return gate.Dropped
	case !o.failed(), len(o.Failing) > 0:
		return gate.Survived
	case o.Report.Counts.Failed > w.head.Report.Counts.Failed:
		return gate.Caught
	case o.byExitCode() && !w.head.byExitCode(), o.Report.Unloaded, o.Report.Tool != "", lacking().MatchString(o.Output):
		return gate.Dropped
	default:
		return gate.Caught
	}
}

// fateOfOld is [witness.fate] for the old code.
func (w witness) fateOfOld(o observation) gate.Fate {
	const cannotExecute = 126
	switch {
	case o.Failure != "" && !o.hung():
		return ""
	case o.ExitCode == cannotExecute:
		return gate.Caught
	default:
		return w.fate(o)
	}
}

// tell takes in what the command did on the old code. Added is the text that the change adds to tests.
func (w *witness) tell(red observation, added map[string]bool) {
	if w.old = w.fateOfOld(red); w.old != gate.Caught && w.old != gate.Dropped {
		return
	}
	onOld := map[testoutput.ID]testoutput.Status{}
	for _, t := range red.Report.Tests {
		onOld[t.ID] = t.Status
	}
	for _, t := range red.Failing {
		if t.Name != "" && w.head.clears(t.ID) && (t.Status == testoutput.Fail || w.old == gate.Dropped) {
			w.telling = append(w.telling, t.ID)
		}
	}
	if len(w.telling) > 0 && w.old == gate.Caught {
		return
	}
	var unreached, named []testoutput.ID
	for _, t := range w.head.Report.Tests {
		if t.Status == testoutput.Pass && onOld[t.ID] == "" {
			if unreached = append(unreached, t.ID); isIn(t, added) {
				named = append(named, t.ID)
			}
		}
	}
	if len(named) == 0 && len(w.telling) == 0 {
		named = unreached
	}
	w.telling = append(w.telling, named...)
}

// isIn reports whether the words of a text hold the name of a test. One that is a sentence may begin with those of the groups around it.
func isIn(t testoutput.Test, words map[string]bool) bool {
	name, _, _ := strings.Cut(t.Family().Name, "[")
	var own []string
	for _, word := range source.Words(name) {
		own = append(own, word)
	}
	last := 1
	if strings.Contains(name, " ") {
		last = 3
	}
	return len(own) > 0 && !slices.ContainsFunc(own[max(len(own)-last, 0):], func(word string) bool { return !words[word] })
}

func wordsOf(texts ...string) map[string]bool {
	words := map[string]bool{}
	for _, text := range texts {
		for _, word := range source.Words(text) {
			words[word] = true
		}
	}
	return words
}

// Narrowing stops at this many files, or tests.
const mostNarrowed = 200

// testsIn returns those of a report's tests that lie in files, or nil unless each file has some. Any test may read one that has none.
func testsIn(report testoutput.Report, files []*source.Patch) (ids []testoutput.ID) {
	if len(files) > mostNarrowed {
		return nil
	}
	taken := map[testoutput.ID]bool{}
	for _, p := range list.Where(files, func(p *source.Patch) bool { return !p.Deleted }) {
		stem := strings.TrimSuffix(path.Base(p.Path), path.Ext(p.Path))
		own := list.Where(report.Tests, func(t testoutput.Test) bool {
			return t.File == p.Path || t.Suite == p.Path || t.File == "" && slices.Contains(strings.Split(t.Suite, "."), stem)
		})
		if words := wordsOf(p.New); len(own) == 0 && p.IsCode() {
			own = list.Where(report.Tests, func(t testoutput.Test) bool { return t.Name != "" && isIn(t, words) })
		}
		if len(own) == 0 {
			return nil
		}
		for _, t := range own {
			if !taken[t.ID] {
				ids, taken[t.ID] = append(ids, t.ID), true
			}
		}
	}
	return ids
}

// A run for the new tests alone may have to be followed by one for their files, so it must spare this many tests, and most of them.
const leastSpared = 15

// newAmong returns those of own whose names the change adds, if they are few enough to be worth a run of their own.
func (w witness) newAmong(own []testoutput.ID, added map[string]bool) []testoutput.ID {
	isOwn := setOf(own)
	fresh := list.Where(w.head.Report.Tests, func(t testoutput.Test) bool { return isOwn[t.ID] && t.Name != "" && isIn(t, added) })
	if spared := len(own) - len(fresh); spared < leastSpared || spared < 3*len(fresh) {
		return nil
	}
	return list.Map(fresh, idOf)
}

// narrowed returns the witness's command for some of its tests, or the whole one.
func (w witness) narrowed(ids []testoutput.ID) string {
	if len(ids) > 0 && len(ids) <= mostNarrowed {
		if line, ok := testoutput.Only(w.whole.Line, w.head.Report, ids); ok {
			return line
		}
	}
	return w.whole.Line
}

// reports says whether a narrowed run did get to the tests that it was meant for.
func (o observation) reports(ids []testoutput.ID) bool {
	wanted := setOf(ids)
	return o.Report.Unloaded || o.unbuilt() || slices.ContainsFunc(o.Report.Tests, func(t testoutput.Test) bool { return wanted[t.ID] }) ||
		!o.Report.Named && o.passes() > 0
}

// passesWithout reports whether a narrowed run passed, and left out one of the tests that it was meant for.
func (o observation) passesWithout(ids []testoutput.ID) bool {
	ran := setOf(list.Map(o.Report.Tests, idOf))
	return o.passed() && o.Report.Named && slices.ContainsFunc(ids, func(id testoutput.ID) bool { return id.Name != "" && !ran[id] })
}
