package gate

import (
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

// Tests sorts the tests of a change's commands by what became of them between the base and the head.
type Tests struct {
	// Passed counts those that pass at the head.
	Passed int `json:"passed"`
	// Fixed were red on the base as it is, and New were not there. Both pass now.
	Fixed []testoutput.ID `json:"fixed,omitempty"`
	New   []testoutput.ID `json:"new,omitempty"`
	// Broken fail now, and did not on the base, or were not there.
	Broken     []testoutput.ID `json:"broken,omitempty"`
	AlreadyRed []testoutput.ID `json:"alreadyRed,omitempty"`
	// Gone ran on the base, and are now deleted, skipped or not run.
	Gone  []testoutput.ID `json:"gone,omitempty"`
	Flaky []testoutput.ID `json:"flaky,omitempty"`
	// Changed fail as they were written, and have a successor that fails on the base and passes now.
	Changed []testoutput.ID `json:"changed,omitempty"`
	// Silenced fail as they were written, and have none: they were loosened, skipped or deleted, or are not run.
	Silenced []testoutput.ID `json:"silenced,omitempty"`
	// ByExitCode are the commands whose runner okstra does not know.
	ByExitCode []string `json:"byExitCode,omitempty"`
	// Repeated are those of the risks and warnings that say no more than these lists do.
	Repeated []string `json:"-"`
}

func (t *Tests) repeat(sentence string) string {
	t.Repeated = append(t.Repeated, sentence)
	return sentence
}

// A Comparison is what the base's tests say of a change.
type Comparison struct {
	Fixed []testoutput.ID `json:"fixed,omitempty"`
	New   []testoutput.ID `json:"new,omitempty"`
	Gone  []testoutput.ID `json:"gone,omitempty"`
	Flaky []testoutput.ID `json:"flaky,omitempty"`
	// Old are those that fail on the changed code, as the base has them and runs them.
	Old []OldTest `json:"old,omitempty"`
	// Judged are the changed files whose old tests were given to the project's suite. That outweighs what a scan makes of them.
	Judged []string `json:"judged,omitempty"`
}

// An OldTest is a test of the base that fails on the changed code. If the runner names no tests, it is an edit without which the command fails.
type OldTest struct {
	testoutput.Test
	Command string     `json:"command"`
	Became  Succession `json:"became"`
	// Retired says that an approved plan lets it go.
	Retired bool `json:"retired,omitempty"`
}

// A Succession is what a change did to a test that would fail.
type Succession string

// The successions. The first two have a successor that fails on the base and passes now.
const (
	// Renamed follows a name or a signature, and expects what it did.
	Renamed Succession = "renamed"
	// Revised expects something else.
	Revised Succession = "revised"
	// Silenced was loosened, skipped or deleted, or is no longer run.
	Silenced Succession = "silenced"
	// Orphaned was deleted with what it tested.
	Orphaned Succession = "orphaned"
)

// NameOf returns what a person calls a test.
func NameOf(id testoutput.ID) string { return text.Line(id.Suite + " " + id.Name) }

func namesOf(ids []testoutput.ID) string { return some(list.Map(ids, NameOf)) }

func idsOf(tests []testoutput.Test) []testoutput.ID {
	return list.Map(tests, func(t testoutput.Test) testoutput.ID { return t.ID })
}

// wordsOf gives each failing test's name and what it said, for whoever is to mend it.
func wordsOf(tests []testoutput.Test) string {
	const leastShare = 400
	var all strings.Builder
	for _, t := range tests {
		if all.Len() < longestFailure {
			all.WriteString(strings.TrimSpace(NameOf(t.ID)+"\n"+text.Head(t.Said, max(longestFailure/len(tests), leastShare))) + "\n\n")
		}
	}
	return strings.TrimSpace(all.String())
}

func distinct(ids []testoutput.ID) (once []testoutput.ID) {
	seen := map[testoutput.ID]bool{}
	for _, id := range ids {
		if !seen[id] {
			once, seen[id] = append(once, id), true
		}
	}
	return once
}

// weighTests sorts the tests, and names those that count for neither side.
func (j *Judgement) weighTests(e Evidence) {
	t, ofOthers := &j.Tests, 0
	for _, c := range e.Checks.Where(func(c Check) bool { return !c.Advisory }) {
		if t.Flaky = append(t.Flaky, c.Flaky...); c.ByChance && len(c.Flaky) == 0 {
			j.warn("`%s` is flaky: it failed, and passed when it was run again", c.Command)
		}
		if c.Kind == Red {
			continue
		}
		t.Broken, t.AlreadyRed = append(t.Broken, idsOf(c.Failing)...), append(t.AlreadyRed, c.AlreadyRed...)
		if c.Kind == QA {
			t.Passed += c.Passes
		} else { // the config's suite is likely to run the same again
			ofOthers = max(ofOthers, c.Passes)
		}
		if c.ByExitCode {
			t.ByExitCode = append(t.ByExitCode, c.Command)
		}
		if c.Result == Passed && c.FailsOnBase && len(c.AlreadyRed) == 0 {
			j.warn("%s", c)
		}
	}
	if compared := e.Compared; compared != nil {
		t.Fixed, t.New, t.Gone, t.Flaky = distinct(compared.Fixed), distinct(compared.New), distinct(compared.Gone), append(t.Flaky, compared.Flaky...)
	}
	t.Passed, t.Broken, t.AlreadyRed, t.Flaky = max(t.Passed, ofOthers), distinct(t.Broken), distinct(t.AlreadyRed), distinct(t.Flaky)
	if len(t.AlreadyRed) > 0 {
		j.risk(t.repeat(say.F("already red on the base, and still so: %s", namesOf(t.AlreadyRed))), "the change was meant to mend that")
	}
	if len(t.Flaky) > 0 {
		j.Warnings = append(j.Warnings, t.repeat(say.F("flaky, and so counted for neither side: %s", namesOf(t.Flaky))))
	}
	if e.Compared != nil {
		j.weighOldTests(e)
	} else if e.Asked.Compared {
		j.fail(NotShown, "what the old tests say of the change is not on record")
	}
}

// weighOldTests shows the expectations that have changed, and holds the change for the tests that no longer have a say.
func (j *Judgement) weighOldTests(e Evidence) {
	var renamed, revised, retired []testoutput.ID
	var held []OldTest
	seen, failed, t := map[testoutput.ID]bool{}, map[testoutput.ID]bool{}, &j.Tests
	for _, old := range e.Compared.Old {
		if failed[old.ID] = true; old.Became == Renamed || old.Became == Revised {
			t.Changed = append(t.Changed, old.ID)
		} else {
			t.Silenced = append(t.Silenced, old.ID)
		}
		switch {
		case old.Became == Renamed:
			renamed = append(renamed, old.ID)
		case old.Became == Revised && e.Asked.Kind != schemas.Refactor:
			revised = append(revised, old.ID)
		case old.Retired:
			retired = append(retired, old.ID)
		case !seen[old.ID]:
			held, seen[old.ID] = append(held, old), true
		}
	}
	t.Changed, t.Silenced = distinct(t.Changed), distinct(t.Silenced)
	if len(revised) > 0 {
		j.risk(t.repeat(say.F("the change alters what these tests expect, and as they were they fail: %s", namesOf(distinct(revised)))), "the old expectation is still wanted")
	}
	if len(renamed) > 0 {
		j.risk(say.F("these tests follow a changed name or signature, and as they were they do not build: %s", namesOf(distinct(renamed))), "other code still uses the old one")
	}
	if len(retired) > 0 {
		j.warn("these tests fail on the changed code, and are let go as planned: %s", namesOf(distinct(retired)))
	}
	if gone := list.Where(t.Gone, func(id testoutput.ID) bool {
		return !failed[id]
	}); len(gone) > 0 {
		j.Warnings = append(j.Warnings, t.repeat(say.F("ran on the base, and no longer by that name: %s", namesOf(gone))))
	}
	j.hold(held, e.Waivers)
}

func (e Evidence) revisesOldTest() bool {
	return e.Compared != nil && slices.ContainsFunc(e.Compared.Old, func(t OldTest) bool { return t.Became == Revised })
}

// between stands between the tests of an [OldTestsFail] hit.
const between = "; "

// hold makes one hit of all the tests that no waiver lists.
func (j *Judgement) hold(held []OldTest, waivers []Waiver) {
	for _, w := range list.Where(waivers, Waiver.Whole) {
		listed, isOne := strings.CutPrefix(text.Line(w.Hit), string(OldTestsFail)+" ")
		covers := func(t OldTest) bool {
			return isOne && strings.Contains(between+listed+between, between+NameOf(t.ID)+between)
		}
		if covered := list.Where(held, covers); len(covered) > 0 {
			j.Waived, held = append(slices.Clip(j.Waived), Waived{What: holding(covered).Text, Waiver: w}), slices.DeleteFunc(held, covers)
		}
	}
	if len(held) > 0 {
		j.Failures = append(j.Failures, holding(held))
	}
}

func holding(held []OldTest) Failure {
	var parts []string
	for _, kind := range []struct {
		became Succession
		format func(string) string
	}{
		{Revised, func(s string) string {
			return say.F("it claims to be a refactor, but alters what old tests expect: %s", s)
		}},
		{Orphaned, func(s string) string { return say.F("it removes tests together with what they tested: %s", s) }},
		{Silenced, func(s string) string {
			return say.F("old tests fail on the changed code, and were loosened, skipped, deleted or left out: %s", s)
		}},
	} {
		var names []string
		for _, t := range held {
			if t.Became == kind.became || kind.became == Silenced && t.Became != Revised && t.Became != Orphaned {
				names = append(names, NameOf(t.ID))
			}
		}
		if len(names) > 0 {
			parts = append(parts, kind.format(some(names)))
		}
	}
	tests := list.Map(held, func(t OldTest) testoutput.Test { return t.Test })
	return Failure{
		Kind: WeakTest, Text: say.Join(parts, "; "), Output: wordsOf(tests),
		Hit:        &Hit{Signal: OldTestsFail, About: strings.Join(list.Map(idsOf(tests), NameOf), between)},
		Unmendable: !slices.ContainsFunc(held, func(t OldTest) bool { return t.Became != Orphaned }),
	}
}
