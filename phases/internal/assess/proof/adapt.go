package proof

import (
	"maps"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/code/testscan"
	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/internal/toolchain/lint"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

// One test that does not build may keep a whole package from running, and so hide another that fails. The old tests
// are therefore given those of the change's edits that they need in order to build, and no others.

// mostAdaptations bounds the runs that this takes.
const mostAdaptations = 6

// unbuilt reports whether a run lacked something: a name, a file, a tool or a set-up.
func (j *jury) unbuilt(o observation) bool {
	if !o.ended() {
		return o.Failure == "" || o.Failure == schemas.FailureNotRun
	}
	if suspects := j.suspects(o); len(suspects) > 0 {
		return slices.ContainsFunc(suspects, func(t testoutput.Test) bool { return t.Status == testoutput.Unbuilt })
	}
	return o.failed() && len(o.Failing) == 0 && (o.Report.Unloaded || o.Report.Tool != "" || o.byExitCode() && (!j.head.byExitCode() || lacking().MatchString(o.Output)))
}

// A vocabulary is the words of the changed product: those that it has now, those that it gave up, and those that are new.
type vocabulary struct{ now, lost, fresh map[string]bool }

func (j *jury) vocabulary() vocabulary {
	var was, now []string
	for _, p := range j.patches(j.split.Product) {
		old, code := p.Old, p.New
		if p.ChangesInlineTests() {
			old, code = source.WithoutTests(old), source.WithoutTests(code)
		}
		name := strings.TrimSuffix(p.Path, path.Ext(p.Path))
		if !p.Created && p.IsCode() {
			was = append(was, name, p.Blank(old))
		}
		if !p.Deleted && p.IsCode() {
			now = append(now, name, p.Blank(code))
		}
	}
	v := vocabulary{now: wordsOf(now...), lost: wordsOf(was...), fresh: wordsOf(now...)}
	maps.DeleteFunc(v.fresh, func(word string, _ bool) bool { return v.lost[word] || !mayBeName(word) })
	maps.DeleteFunc(v.lost, func(word string, _ bool) bool { return v.now[word] || !mayBeName(word) })
	return v
}

var keywords = setOf(strings.Fields(`and assert const def else false False for from func function import let nil None not null return self this true True var`))

func mayBeName(word string) bool { return len(word) > 2 && !keywords[word] }

// moves reports whether e gives up a word that the product did, or takes up one that is new there.
func (v vocabulary) moves(e *edit) bool {
	return source.Mentions(e.removed, v.lost) || source.Mentions(e.put, v.fresh)
}

// renaming finds the names that the tests swap as the product did.
func (v vocabulary) renaming(edits []*edit) renaming {
	names := renaming{}
	words := func(line string) (all []string) {
		for _, word := range source.Words(line) {
			all = append(all, word)
		}
		return all
	}
	for _, e := range list.Where(edits, func(e *edit) bool { return !e.whole }) {
		removed, put := strings.Split(e.removed, "\n"), strings.Split(e.put, "\n")
		for i := range min(len(removed), len(put)) {
			old, now := words(removed[i]), words(put[i])
			for k := 0; k < len(old) && len(old) == len(now); k++ {
				if v.lost[old[k]] && v.now[now[k]] && (names[old[k]] == "" || !v.fresh[names[old[k]]]) {
					names[old[k]] = now[k]
				}
			}
		}
	}
	return names
}

// adapt returns the nearest thing to the old tests that builds, and what that did. It notes the tests which that mended, and those which it lost.
func (j *jury) adapt(asWritten observation) (b blend, o observation) {
	v := j.vocabulary()
	b.names, o = v.renaming(j.edits), asWritten
	if len(b.names) > 0 {
		o = j.run(b, once)
	}
	for n := 0; n < mostAdaptations && j.unbuilt(o); n++ {
		needed := j.needed(b, o, v)
		if len(needed) == 0 {
			break
		}
		b = b.with(needed...)
		o = j.run(b, once)
	}
	if j.unbuilt(o) && (!o.ended() || len(j.suspects(o)) == 0) {
		return b, o
	}
	became := gate.Renamed
	if slices.ContainsFunc(b.taken, (*edit).losesValues) {
		became = gate.Revised
	}
	lost := j.lost(b, o)
	mended := list.Where(j.suspects(asWritten), func(t testoutput.Test) bool {
		return !o.fails(t.ID) && !slices.ContainsFunc(lost, func(gone gate.OldTest) bool { return gone.ID == t.ID || t.Name == "" && len(o.Report.Tests) == 0 })
	})
	if len(asWritten.Failing) == 0 {
		for _, p := range j.pieces {
			if content, _ := b.content(p); content != p.kept && !p.Created && !p.harness {
				mended = append(mended, testoutput.Test{ID: testoutput.ID{Suite: p.Path}, File: p.Path})
			}
		}
	}
	if len(lost) == 0 || len(b.names) > 0 || slices.ContainsFunc(b.taken, func(e *edit) bool { return !e.deletes() && !e.imports() }) {
		j.add(became, mended...)
	}
	for _, t := range lost {
		j.add(t.Became, t.Test)
	}
	return b, o
}

// needed returns the edits to take next, by the surest sign that there is of any.
func (j *jury) needed(b blend, o observation, v vocabulary) []*edit {
	complaints := o.Reason + "\n" + o.Output
	if unbuilt := list.Where(j.suspects(o), func(t testoutput.Test) bool { return t.Status == testoutput.Unbuilt }); len(unbuilt) > 0 && !j.suspectsWholeSuite(o) {
		complaints = strings.Join(list.Map(unbuilt, func(t testoutput.Test) string { return t.Said }), "\n")
	}
	missing := wordsOf(complaints)
	maps.DeleteFunc(missing, func(word string, _ bool) bool { return !v.lost[word] })
	blamed := j.blamed(b, complaints)
	involved := func(p *piece) bool {
		return len(blamed[p]) > 0 || slices.ContainsFunc(b.taken, func(e *edit) bool { return e.of == p })
	}
	for _, sign := range []func(*edit) bool{
		func(e *edit) bool {
			removed := b.names.in(e.removed)
			return source.Mentions(removed, missing) || slices.ContainsFunc(blamed[e.of], func(line string) bool { return strings.Contains(removed, line) })
		},
		func(e *edit) bool { return e.imports() && involved(e.of) },
		func(e *edit) bool { return e.of.harness && v.moves(e) && !j.bringsNewTest(e) },
		func(e *edit) bool {
			return !e.of.harness && (e.of.Created || e.imports() || e.inserts() && involved(e.of))
		},
		func(e *edit) bool { return !e.of.harness && v.moves(e) },
		// Only a runner that names its tests can show that a harness has left none out.
		func(e *edit) bool { return e.of.harness && j.head.Report.Named && j.onBase().Report.Named },
	} {
		if edits := list.Where(j.edits, func(e *edit) bool { return !slices.Contains(b.taken, e) && sign(e) }); len(edits) > 0 {
			return edits
		}
	}
	return nil
}

func (j *jury) suspectsWholeSuite(o observation) bool {
	return slices.ContainsFunc(j.suspects(o), func(t testoutput.Test) bool { return t.Name == "" })
}

// blamed returns the lines of each piece that complaints point at.
func (j *jury) blamed(b blend, complaints string) map[*piece][]string {
	blamed, written := map[*piece][]string{}, j.tree(b, j.pieces).Written
	faults := lint.Faults(complaints)
	for _, p := range j.pieces {
		content, isWritten := written[p.Path]
		if !isWritten {
			content, _ = b.content(p)
		}
		lines := strings.Split(content, "\n")
		for _, f := range faults {
			if isIt := strings.HasSuffix("/"+p.Path, "/"+f.File) || strings.HasSuffix(f.File, "/"+p.Path); isIt && f.Line > 0 && f.Line <= len(lines) && strings.TrimSpace(lines[f.Line-1]) != "" {
				blamed[p] = append(blamed[p], strings.TrimSpace(lines[f.Line-1]))
			}
		}
	}
	return blamed
}

// bringsNewTest reports whether an edit of the harness names a new file of tests, which no old test can need.
func (j *jury) bringsNewTest(e *edit) bool {
	return slices.ContainsFunc(j.pieces, func(p *piece) bool {
		name := strings.TrimSuffix(path.Base(p.Path), path.Ext(p.Path))
		return p.Created && !p.harness && strings.Count(e.put, name) > strings.Count(e.removed, name)
	})
}

var value = text.Pattern(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\b\d[\w.]*|\b(?i:true|false|nil|none|null)\b`)

// losesValues reports whether an edit of a test does more than change names, and pass more.
func (e *edit) losesValues() bool {
	if e.whole || e.deletes() || e.imports() || e.of.harness {
		return false
	}
	now := setOf(value().FindAllString(e.put, -1))
	return slices.ContainsFunc(value().FindAllString(e.removed, -1), func(v string) bool { return !now[v] })
}

// lost returns the tests that ran on the base, and that the edits which b takes have done away with.
func (j *jury) lost(b blend, o observation) (lost []gate.OldTest) {
	if len(b.taken) == 0 {
		return nil
	}
	if was := j.onBase(); was.Report.Named && o.Report.Named && !o.Report.Cut && j.head.Report.Named {
		lines := j.lineage(was, slices.Concat(o.Report.Tests, j.head.Report.Tests), b.names)
		skipped := func(id testoutput.ID) bool {
			return slices.ContainsFunc(o.Report.Tests, func(t testoutput.Test) bool { return t.ID == id })
		}
		for _, t := range was.Report.Tests {
			if t.Status != testoutput.Pass || t.Name == "" || o.fails(t.ID) || len(lines.heirs(t.ID)) > 0 {
				continue
			}
			became := gate.Orphaned
			if skipped(t.ID) || !slices.ContainsFunc(b.taken, func(e *edit) bool { return !e.of.harness }) {
				became = gate.Silenced
			}
			lost = append(lost, gate.OldTest{Test: t, Became: became})
		}
		return lost
	}
	for _, h := range j.scanned(b) {
		became := gate.Silenced
		if h.Signal == testscan.RemovedTest {
			became = gate.Orphaned
		}
		lost = append(lost, gate.OldTest{Test: testoutput.Test{ID: testoutput.ID{Suite: h.File, Name: j.Redact(h.Test)}, File: h.File}, Became: became})
	}
	return lost
}

// scanned returns the tests that b removes or skips, going by their source.
func (j *jury) scanned(b blend) []testscan.Hit {
	changes := list.Map(j.pieces, func(p *piece) source.Change {
		content, _ := b.content(p)
		return source.Change{Path: p.Path, Old: b.names.in(p.Old), New: content}
	})
	return list.Where(testscan.Scan(changes).Hits, func(h testscan.Hit) bool { return h.Signal.Retires() })
}
