package proof

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"okstra/internal/code/source"
	"okstra/internal/code/testscan"
	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
)

// A lineage says which of the tests that run now stand for an old one.
type lineage struct {
	// running are all that are not skipped, and fresh those of them that the base does not have.
	running map[testoutput.ID]bool
	fresh   []testoutput.ID
	names   renaming
	swaps   []swap
	// bearers counts the old tests of each own name. One that several have, such as "works", identifies none.
	bearers map[string]int
	found   map[testoutput.ID][]testoutput.ID
}

// A swap is an edit, with the parts of its words.
type swap struct {
	*edit
	from, to map[string]bool
}

func (j *jury) lineage(old observation, now []testoutput.Test, names renaming) lineage {
	l := lineage{running: map[testoutput.ID]bool{}, names: names, bearers: map[string]int{}, found: map[testoutput.ID][]testoutput.ID{}}
	for _, t := range old.Report.Tests {
		l.bearers[ownName(t.Name)]++
	}
	before := setOf(list.Map(old.Report.Tests, idOf))
	// What a narrowed run did not reach is not new for that.
	suites := setOf(list.Map(old.Report.Tests, func(t testoutput.Test) string { return t.Suite }))
	files := setOf(list.Map(j.pieces, func(p *piece) string { return p.Path }))
	for _, t := range now {
		if t.Status != testoutput.Skip && !l.running[t.ID] {
			if l.running[t.ID] = true; !before[t.ID] && (j.line == j.whole || suites[t.Suite] || files[t.File]) {
				l.fresh = append(l.fresh, t.ID)
			}
		}
	}
	for _, e := range j.edits {
		l.swaps = append(l.swaps, swap{e, setOf(partsOf(e.removed)), setOf(partsOf(e.put))})
	}
	return l
}

// partsOf splits at all but letters and digits, since runners put other signs in a name than its source has.
func partsOf(words string) []string {
	return strings.FieldsFunc(words, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// heirs returns the test itself if it still runs, and else those that have its name in another place, or another name in its place.
func (l lineage) heirs(id testoutput.ID) []testoutput.ID {
	if l.running[id] {
		return []testoutput.ID{id}
	}
	if heirs, known := l.found[id]; known {
		return heirs
	}
	name := l.names.in(id.Name)
	l.found[id] = list.Where(l.fresh, func(heir testoutput.ID) bool {
		if id.Name == "" {
			return heir.Suite == id.Suite
		}
		return heir.Name == id.Name || heir.Name == name || ownName(heir.Name) == ownName(id.Name) && l.bearers[ownName(id.Name)] < 2 && !strings.ContainsAny(id.Name, "[/") || l.replaces(id.Name, heir.Name)
	})
	return l.found[id]
}

// replaces reports whether one edit puts the name heir in place of old, and keeps at least half of the values around it.
// If most of the name stays, the first value is enough: that is what the test tries, and the others are what it expected.
// A new test that stands elsewhere, or tries other values, is no successor.
func (l lineage) replaces(old, heir string) bool {
	oldParts, newParts := partsOf(old), partsOf(heir)
	given := list.Where(oldParts, func(part string) bool { return !slices.Contains(newParts, part) })
	taken := list.Where(newParts, func(part string) bool { return !slices.Contains(oldParts, part) })
	if len(given) == 0 {
		given = partsOf(ownName(old))
	}
	hasAll := func(set map[string]bool, parts []string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !set[part] })
	}
	written := list.Where(l.swaps, func(s swap) bool { return hasAll(s.from, given) })
	if len(written) == 0 { // the runner makes the name up, from values or a count
		group := func(name string) string { return name[:max(strings.LastIndex(name, " > "), 0)] }
		return ownName(old) == ownName(heir) && group(old) == group(heir)
	}
	return slices.ContainsFunc(written, func(s swap) bool {
		besideName := func(lines string, name []string) []string {
			return list.Where(value().FindAllString(lines, -1), func(v string) bool { return len(partsOf(v)) == 0 || !hasAll(setOf(name), partsOf(v)) })
		}
		values, now := besideName(s.removed, oldParts), besideName(s.put, newParts)
		sameInput := len(values) > 0 && len(now) > 0 && values[0] == now[0] && len(partsOf(now[0])) > 1 && beginAlike(ownName(old), ownName(heir))
		kept := list.Where(values, func(v string) bool { return strings.Contains(s.put, v) })
		return !s.deletes() && hasAll(s.to, taken) && (2*len(kept) >= len(values) || sameInput)
	})
}

// beginAlike reports whether two names differ only in their last quarter.
func beginAlike(a, b string) bool { return strings.HasPrefix(b, a[:len(a)-len(a)/4]) }

// succeed asks of each test that fails in b whether its successor fails on the base.
func (j *jury) succeed(b blend, old observation, suspects []testoutput.Test) {
	all := blend{onBase: true, names: j.vocabulary().renaming(j.edits).undone()}.with(j.edits...)
	red := j.run(all, once)
	now := j.head.Report.Tests
	if !j.head.Report.Named {
		now = slices.Concat(list.Where(red.Failing, func(t testoutput.Test) bool { return t.Name != "" }), list.Where(suspects, func(t testoutput.Test) bool {
			return !slices.ContainsFunc(j.scanned(blend{}.with(j.edits...)), func(h testscan.Hit) bool { return h.Test == ownName(t.Name) })
		}))
	}
	l := j.lineage(old, now, b.names)
	var loosened []testoutput.Test
	// prove takes out the suspects with a successor that fails in a blend, each time that it is run.
	prove := func(in blend) {
		proved := func(o observation) func(testoutput.Test) bool {
			return func(t testoutput.Test) bool {
				heirs := l.heirs(t.ID)
				return slices.ContainsFunc(o.Failing, func(f testoutput.Test) bool {
					// A suite that crashes may do so for any of the edits, which are then tried one by one.
					isHeir := slices.ContainsFunc(heirs, func(heir testoutput.ID) bool {
						return f.ID == heir || f.Name == "" && f.Suite == heir.Suite && (t.Name == "" || t.Status == testoutput.Unbuilt)
					})
					if t.Numbered() && f.Name != "" {
						isHeir = isSameCase(t, f)
					}
					return isHeir && (f.Status == testoutput.Fail || t.Status == testoutput.Unbuilt) && !j.isNamesake(t, f)
				})
			}
		}
		if slices.ContainsFunc(suspects, proved(j.run(in, once))) {
			o := j.run(in, toProve)
			j.Flaky = list.Add(j.Flaky, o.Flaky...)
			revised := list.Where(suspects, proved(o))
			suspects = slices.DeleteFunc(suspects, proved(o))
			weak := j.loosened(b, all.names, old, l, revised)
			j.add(gate.Revised, list.Where(revised, func(t testoutput.Test) bool { return !slices.Contains(weak, t) })...)
			loosened = append(loosened, weak...)
		}
	}
	if j.suspectsWholeSuite(old) && j.unbuilt(old) { // what the head has of such a suite is all that can be built
		for _, t := range j.lost(blend{names: b.names}.with(j.edits...), j.head) {
			j.add(t.Became, t.Test)
		}
	}
	prove(all)
	// New tests of new code may keep the successors from building on the base. Those are then tried without them.
	hidden := func(t testoutput.Test) bool {
		if t.Numbered() && !red.names(testoutput.ID{Suite: t.Suite}) && slices.ContainsFunc(red.Report.Tests, func(r testoutput.Test) bool { return r.Family() == t.Family() && r.Status != testoutput.Unbuilt }) {
			return false
		}
		return slices.ContainsFunc(l.heirs(t.ID), func(heir testoutput.ID) bool { return !red.clears(heir) })
	}
	if red.Report.Cut {
		named := j.lineage(old, j.head.Report.Tests, b.names) // these are enough, even if some tests have no name
		crashing := list.Where(suspects, func(t testoutput.Test) bool { return hidden(t) && j.crashesBase(b, all.names, t, named.heirs(t.ID)) })
		j.add(gate.Revised, crashing...)
		suspects = slices.DeleteFunc(suspects, func(t testoutput.Test) bool { return slices.Contains(crashing, t) })
	}
	if slices.ContainsFunc(suspects, hidden) {
		prove(blend{onBase: true, names: all.names}.with(list.Where(j.edits, func(e *edit) bool { return !e.inserts() && !e.of.harness && !e.imports() })...))
	}
	if doubtful := list.Where(suspects, hidden); len(doubtful) > 0 {
		_, o := j.explain(b, all.names, func(o observation) bool {
			return slices.ContainsFunc(doubtful, func(t testoutput.Test) bool {
				return slices.ContainsFunc(l.heirs(t.ID), o.fails) && !slices.ContainsFunc(o.Failing, func(f testoutput.Test) bool { return j.isNamesake(t, f) })
			})
		})
		mended := func(t testoutput.Test) bool {
			return hidden(t) && slices.ContainsFunc(l.heirs(t.ID), o.clears) && !o.failsAsAnother(t)
		}
		j.add(gate.Revised, list.Where(suspects, mended)...)
		suspects = slices.DeleteFunc(suspects, mended)
	}
	if suspects = append(suspects, loosened...); len(suspects) == 0 {
		return
	}
	if was := j.onBase(); slices.ContainsFunc(suspects, func(t testoutput.Test) bool { return was.fails(t.ID) }) {
		j.base = new(j.observed(j.attempt(j.ctx, j.onTree(j.at(j.Base)), toProve)))
	}
	if !slices.ContainsFunc(j.suspects(old), func(t testoutput.Test) bool { return slices.Contains(suspects, t) }) {
		return
	}
	old = j.run(b, toBlock)
	j.Flaky = list.Add(j.Flaky, old.Flaky...)
	left := observation{Failing: j.suspects(old)}
	j.add(gate.Silenced, list.Where(suspects, func(t testoutput.Test) bool { return left.names(t.ID) })...)
}

// failsAsAnother reports whether a numbered test may still fail, under the number that an edit has moved it to.
func (o observation) failsAsAnother(t testoutput.Test) bool {
	return t.Numbered() && slices.ContainsFunc(o.Failing, func(f testoutput.Test) bool { return f.Family() == t.Family() })
}

// crashesBase reports whether one edit mends t, and on the base ends the run just where the heir's result is due.
// The crash is then that heir's failure. It says nothing for the tests behind it.
func (j *jury) crashesBase(b blend, undone renaming, t testoutput.Test, heirs []testoutput.ID) bool {
	edits := list.Where(j.edits, func(e *edit) bool {
		return !e.inserts() && !e.deletes() && !e.of.harness && slices.ContainsFunc(writtenAs(t), func(name string) bool { return strings.Contains(e.of.Old, name) })
	})
	crashed := func(o observation) bool {
		return o.failed() && o.Report.Cut && !lacking().MatchString(text.Tail(o.Output, longestOutput/4)) && j.onBase().accountsForAll(o.Failing) && j.onBase().clears(t.ID)
	}
	return slices.ContainsFunc(edits[:min(len(edits), mostGroups)], func(e *edit) bool {
		alone := blend{onBase: true, names: undone}.with(e)
		if !crashed(j.run(alone, once)) {
			return false
		}
		was, now := j.run(alone, toProve), j.run(b.with(e), once)
		reached := setOf(list.Map(was.Report.Tests, idOf))
		due, found := list.Find(now.Report.Tests, func(t testoutput.Test) bool { return !reached[t.ID] })
		return crashed(was) && found && due.Status == testoutput.Pass && slices.Contains(heirs, due.ID)
	})
}

// mostGroups bounds the runs on the base that it takes to sort the edits.
const mostGroups = 8

// explain sorts the edits into those that ask more of the code, since they fail on the base, and the others.
// It returns b with the former, and what that does. If it passes, nothing had to be loosened.
func (j *jury) explain(b blend, undone renaming, fails func(observation) bool) (blend, observation) {
	open := list.Where(j.edits, func(e *edit) bool { return !slices.Contains(b.taken, e) })
	imports, created := list.Where(open, (*edit).imports), list.Where(open, func(e *edit) bool { return e.of.Created && !e.of.harness })
	v := j.vocabulary()
	for _, group := range groupsOf(list.Where(open, func(e *edit) bool {
		asksNothing := e.deletes() && (e.whole || e.of.harness) || e.of.harness && (j.bringsNewTest(e) || !j.head.byExitCode())
		return !e.imports() && !e.of.Created && !asksNothing
	})) {
		alone := blend{onBase: true, names: undone}.with(group...)
		o := j.run(alone, once)
		if own := list.Where(imports, func(e *edit) bool { return e.of == group[0].of }); j.unbuilt(o) && len(own) > 0 {
			alone = alone.with(own...)
			o = j.run(alone, once)
		}
		usesProduct := func(e *edit) bool {
			return source.Mentions(undone.in(e.put), v.fresh) || !e.inserts() && source.Mentions(e.put, v.now) && !e.losesValues()
		}
		if j.unbuilt(o) && slices.ContainsFunc(group, usesProduct) || !j.unbuilt(o) && fails(o) && fails(j.run(alone, toProve)) {
			b = b.with(group...)
		}
	}
	o := j.run(b, once)
	for _, more := range [][]*edit{imports, created, list.Where(open, func(e *edit) bool { return e.inserts() && !e.of.harness })} {
		// An edit that asks more may need a new import, fixture or helper. Only the last could also switch a test off.
		needs := j.unbuilt(o) || !j.sound(o) && len(more) > 0 && (more[0].imports() || slices.ContainsFunc(b.taken, j.bringsNewTest))
		if needs && len(more) > 0 {
			b = b.with(more...)
			o = j.run(b, once)
		}
	}
	return b, o
}

// groupsOf gives each edit a group of its own, or if they are many each file, or else all of them one.
func groupsOf(edits []*edit) (groups [][]*edit) {
	for i, e := range edits {
		if len(edits) <= mostGroups || i == 0 || e.of != edits[i-1].of {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], e)
	}
	if len(groups) > mostGroups {
		return [][]*edit{edits}
	}
	return groups
}

// succeedByExitCode is [jury.succeed] for a command that fails in b and names no test. Edits stand in for the tests.
func (j *jury) succeedByExitCode(b blend) {
	if j.sound(j.run(b, toBlock)) {
		return
	}
	explained, o := j.explain(b, b.names.undone(), observation.failed)
	if !j.sound(o) {
		o = j.run(explained, toBlock)
	}
	became := gate.Revised
	edits := list.Where(explained.taken, func(e *edit) bool { return !slices.Contains(b.taken, e) && !e.imports() && !e.of.Created })
	if !j.sound(o) {
		became, edits = gate.Silenced, list.Where(j.edits, func(e *edit) bool { return !slices.Contains(explained.taken, e) })
	}
	// Of several edits, those that replace or remove something are the likelier.
	if cutting := list.Where(edits, func(e *edit) bool { return !e.inserts() }); len(cutting) > 0 {
		edits = cutting
	}
	tests := list.Map(edits, j.asTest)
	if len(tests) == 0 {
		tests = append(tests, testoutput.Test{ID: testoutput.ID{Name: j.Redact(j.whole)}})
	}
	tests[0].Said = text.Tail(cmp.Or(strings.TrimSpace(o.Output), o.Reason), longestOutput/4)
	j.add(became, tests...)
}

// asTest names an edit by its file and its first line, which outlast a rebase.
func (j *jury) asTest(e *edit) testoutput.Test {
	const longest = 60
	t := testoutput.Test{ID: testoutput.ID{Suite: e.of.Path}, File: e.of.Path}
	if line, _, _ := strings.Cut(cmp.Or(strings.TrimSpace(e.removed), strings.TrimSpace(e.put)), "\n"); !e.whole {
		t.Name = "(" + text.Head(j.Redact(text.Line(line)), longest) + ")"
	}
	return t
}
