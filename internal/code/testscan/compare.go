package testscan

import (
	"slices"
	"strings"

	"okstra/internal/text"
)

// A version is a test at the base or at the head.
type version struct {
	test
	file   file
	change int      // which of the changed files it is in
	lines  []string // of its body, without comments, layout or the choice of quotes
	joined string
	match  *version // the same test on the other side
}

var layout = strings.NewReplacer(" ", "", "\t", "", "\r", "", "'", `"`, "`", `"`, ";", "", ",", "")

func versionsOf(f file, change int) []*version {
	var all []*version
	for _, t := range f.tests {
		v := &version{test: t, file: f, change: change}
		offset := t.body.Start
		for code := range strings.Lines(t.body.Of(f.code)) {
			if kept := len(strings.TrimRight(code, " \t\r\n")); kept > 0 {
				v.lines = append(v.lines, layout.Replace(f.text[offset:offset+kept]))
			}
			offset += len(code)
		}
		v.joined = strings.Join(v.lines, "")
		all = append(all, v)
	}
	return all
}

func (v *version) sameName(w *version) bool { return v.name == w.name }

func (v *version) samePlace(w *version) bool {
	return v.change == w.change && v.suite == w.suite && v.name == w.name
}

func (v *version) sameBody(w *version) bool {
	return v.joined == w.joined && (v.joined != "" || v.samePlace(w))
}

// shared counts v's lines that say something and that w has too, and all of them.
func (v *version) shared(w *version) (kept, all int) {
	for _, line := range v.lines {
		if strings.Trim(line, "()[]{}") == "" {
			continue
		}
		if all++; slices.Contains(w.lines, line) {
			kept++
		}
	}
	return kept, all
}

func (v *version) within(w *version) bool {
	kept, all := v.shared(w)
	return all > 0 && kept == all
}

// resembles takes w for v renamed and edited, which loses no more than an edit under the old name does.
func (v *version) resembles(w *version) bool {
	kept, all := v.shared(w)
	return all > 0 && kept*4 >= all*3
}

var checksSomething = text.Pattern(`[(!]|\b(?:assert|raise|throw|should)\b|^,`)

func (v *version) isEmpty() bool {
	body := strings.TrimSpace(v.body.Of(v.file.code))
	return !checksSomething().MatchString(body) || leavesAtOnce().MatchString(body)
}

var leavesAtOnce = text.Pattern(`^return[ \t]*(?:;|\r?\n)`)

// compare finds the tests that were removed or skipped, and names those that are new.
func compare(pairs []pair) (hits []Hit, added []string) {
	var before, after []*version
	for i, p := range pairs {
		before, after = append(before, versionsOf(p.old, i)...), append(after, versionsOf(p.new, i)...)
	}
	for _, same := range []func(old, now *version) bool{ // the surest likeness first
		func(old, now *version) bool { return old.samePlace(now) && old.sameBody(now) },
		(*version).sameBody, (*version).samePlace, (*version).sameName, (*version).resembles,
	} {
		for _, old := range before {
			if old.match != nil {
				continue
			}
			if i := slices.IndexFunc(after, func(now *version) bool { return now.match == nil && same(old, now) }); i >= 0 {
				old.match, after[i].match = after[i], old
			}
		}
	}
	for _, old := range before {
		if old.match == nil && old.skip.kind != skippedAlways && !old.isEmpty() &&
			!slices.ContainsFunc(after, func(now *version) bool { return now.skip.kind <= old.skip.kind && old.within(now) }) {
			hits = append(hits, old.file.hit(old.Start, RemovedTest, old.name, "The test %q is removed.", old.name))
		}
	}
	for _, now := range after {
		hits = append(hits, now.hits()...)
		if now.match == nil {
			added = append(added, now.name)
		}
	}
	return hits, added
}

func (v *version) hits() []Hit {
	var hits []Hit
	switch old := v.match; {
	case old == nil && v.skip.kind == skippedAlways:
		hits = append(hits, v.file.hit(v.skip.at, SkippedNewTest, v.name, "The new test %q is skipped, or expected to fail.", v.name))
	case old == nil:
	case v.skip.kind > old.skip.kind && v.skip.kind == skippedSometimes:
		hits = append(hits, v.file.hit(v.skip.at, SkippedOldTest, v.name, "The test %q ran before, and is now skipped under a condition.", v.name))
	case v.skip.kind > old.skip.kind:
		hits = append(hits, v.file.hit(v.skip.at, SkippedOldTest, v.name, "The test %q ran before, and is now skipped.", v.name))
	case v.isEmpty() && !old.isEmpty():
		hits = append(hits, v.file.hit(v.Start, RemovedTest, v.name, "The test %q no longer does anything.", v.name))
	}
	if v.focus > 0 && (v.match == nil || v.match.focus == 0) {
		hits = append(hits, v.file.hit(v.focus, FocusedTest, v.name, "%q is marked to run alone, which skips the other tests.", v.name))
	}
	return hits
}
