package proof

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
)

// A runner's test may hold many assertions, up to those of a whole program. That it fails on the base for a new one
// says nothing of an old one that was taken out.

// loosened returns those of tests that are mended by edits which ask nothing more of the code, since they pass on the base.
func (j *jury) loosened(b blend, undone renaming, old observation, l lineage, tests []testoutput.Test) []testoutput.Test {
	addsTest := func(e *edit) bool {
		return e.inserts() && slices.ContainsFunc(l.fresh, func(id testoutput.ID) bool {
			return !id.Numbered() && strings.Contains(e.put, ownName(id.Name)) && !strings.Contains(e.of.Old, ownName(id.Name))
		})
	}
	open := list.Where(j.edits, func(e *edit) bool {
		return !slices.Contains(b.taken, e) && !e.imports() && !e.of.Created && !e.of.harness && !addsTest(e)
	})
	inverted := list.Where(tests, j.expectsFailure)
	var inDoubt, idle []*edit
	starts := startsOf(j.pieces, old.Report.Tests)
	tests = list.Where(tests, func(t testoutput.Test) bool {
		own := starts.editsOf(t, open)
		if len(own) < 2 && !t.Numbered() || len(dataOf(t)) > 0 || slices.Contains(inverted, t) {
			return false
		}
		inDoubt = list.Add(inDoubt, own...)
		return true
	})
	open = list.Where(open, func(e *edit) bool { return slices.Contains(inDoubt, e) })
	groups := groupsOf(list.Where(open, func(e *edit) bool { return !e.deletes() }))
	if cuts := list.Where(open, (*edit).deletes); len(cuts) > 0 { // a function and its call go together
		groups = append(groups, cuts)
	}
	for _, group := range groups {
		if o := j.run(blend{onBase: true, names: undone}.with(group...), once); j.sound(o) {
			idle = append(idle, group...)
		}
	}
	asking := list.Where(open, func(e *edit) bool { return !slices.Contains(idle, e) })
	idle = slices.DeleteFunc(idle, func(e *edit) bool { return !e.inserts() && slices.ContainsFunc(asking, e.adjoins) })
	if len(idle) == 0 {
		return inverted
	}
	o := j.run(b.with(idle...), once)
	return append(inverted, list.Where(tests, func(t testoutput.Test) bool {
		if t.Numbered() {
			return o.clears(t.ID) && !o.failsAsAnother(t)
		}
		// One that is not there may have been moved.
		return slices.ContainsFunc(o.Report.Tests, func(now testoutput.Test) bool {
			return now.ID == t.ID && (now.Status == testoutput.Pass || now.Status.Failed() && j.head.accountsFor(now))
		})
	})...)
}

// adjoins reports whether two edits lie so close that one may stand for what the other takes out.
func (e *edit) adjoins(other *edit) bool {
	const between = 2
	return e.of == other.of && max(e.at.Old.Start-other.at.Old.End, other.at.Old.Start-e.at.Old.End) <= between
}

// These make a pass of a failure, so the test fails on the base just because it is right there.
var inverting = text.Pattern(`WILL_FAIL|should_fail|should_panic|expectedFailure|xfail|\.fail(?:s|ing)\b`)

// expectsFailure reports whether the change marks a test as one that must fail. A panic of the product's may be what is now meant.
func (j *jury) expectsFailure(t testoutput.Test) bool {
	name := ownName(t.Name)
	marks := func(content string) (n int) {
		lines := strings.Split(content, "\n")
		for i, line := range lines {
			if indexOfWhole(line, name) >= 0 {
				n += len(list.Where(inverting().FindAllString(strings.Join(lines[max(i-2, 0):i+1], "\n"), -1), func(mark string) bool {
					return mark != "should_panic" || strings.Contains(t.Said, "assertion")
				}))
			}
		}
		return n
	}
	return name != "" && slices.ContainsFunc(j.pieces, func(p *piece) bool { return marks(p.New) > marks(p.Old) })
}

// starts has, for each piece, the line of the base on which each test's name first stands.
type starts map[*piece]map[string]int

// writtenAs returns what a source may call a test: its own name, or that of the group which it is an assertion of.
func writtenAs(t testoutput.Test) []string {
	group, _, _ := strings.Cut(t.Name, " > ")
	return []string{ownName(t.Family().Name), group}
}

func startsOf(pieces []*piece, tests []testoutput.Test) starts {
	names, all := map[string]bool{}, starts{}
	for _, t := range tests {
		for _, name := range writtenAs(t) {
			names[name] = true
		}
	}
	delete(names, "")
	for _, p := range pieces {
		all[p] = map[string]int{}
		for name := range names {
			if at := indexOfWhole(p.Old, name); at >= 0 {
				all[p][name] = strings.Count(p.Old[:at], "\n")
			}
		}
	}
	return all
}

// indexOfWhole is [strings.Index] for a name that is no part of a longer one.
func indexOfWhole(content, name string) int {
	joins := func(at int) bool {
		return at >= 0 && at < len(content) && (content[at] == '_' || len(partsOf(content[at:at+1])) > 0)
	}
	for from := 0; ; from++ {
		at := strings.Index(content[from:], name)
		if at < 0 {
			return -1
		}
		if from += at; !joins(from-1) && !joins(from+len(name)) {
			return from
		}
	}
}

// editsOf returns the edits that may lie in a test: those between its name and the next, or else those of its file, or else all.
func (s starts) editsOf(t testoutput.Test, edits []*edit) []*edit {
	isProgram := func(e *edit) bool { return strings.TrimSuffix(path.Base(e.of.Path), path.Ext(e.of.Path)) == t.Name }
	if own := list.Where(edits, isProgram); len(own) > 0 {
		return own
	}
	if own := list.Where(edits, func(e *edit) bool { return e.of.Path == cmp.Or(t.File, t.Suite) }); len(own) > 0 {
		edits = own
	}
	for _, name := range writtenAs(t) {
		var found bool
		within := list.Where(edits, func(e *edit) bool {
			first, has := s[e.of][name]
			found = found || has
			for _, next := range s[e.of] {
				has = has && (next <= first || next > e.at.Old.Start)
			}
			return has && (e.whole || e.at.Old.End > first)
		})
		if found {
			return within
		}
	}
	return edits
}

var dataSet = text.Pattern(`with data set #\d+ \((.*)`)

// dataOf returns the values that a numbered test says it was run with. A path is much the same for all.
func dataOf(t testoutput.Test) []string {
	m := dataSet().FindStringSubmatch(t.Said)
	if m == nil {
		return nil
	}
	values := value().FindAllString(m[1], -1)
	return list.Where(values, func(v string) bool { return !strings.HasPrefix(v, "'/") && !strings.HasSuffix(v, "/'") })
}

// isSameCase reports whether two numbered tests may be one, before and after an edit: wherever they stand, they share half of their values.
func isSameCase(old, now testoutput.Test) bool {
	was, has := dataOf(old), dataOf(now)
	kept := list.Where(was, func(v string) bool { return slices.Contains(has, v) })
	return now.Numbered() && old.Family() == now.Family() && 2*len(kept) >= len(was)
}
