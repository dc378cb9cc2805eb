package schemas

import (
	"slices"
	"strings"
)

// synonyms has a line for each value of an enum that models have other words for, with the value first.
// "medium" is major, since a doubt must not make a finding advisory.
const synonyms = `critical blocker blocking fatal severe highest p0
major high medium moderate important p1 p2
minor low lowest nit nitpick trivial info informational suggestion p3
agree agreed agrees
disagree disagreed disagrees
supplement supplemented supplements
pass passed passes
fail failed fails failure
met satisfied fulfilled
unmet not-met unsatisfied unfulfilled
create created add added new
modify modified edit edited update updated change changed
delete deleted remove removed
small low
large high`

// valueFor returns the one of values that word stands for.
func valueFor(word string, values []string) (string, bool) {
	spelling := func(s string) string {
		return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(s, "_", " ")), "-"))
	}
	meanings := []string{spelling(word)}
	for line := range strings.Lines(synonyms) {
		if words := strings.Fields(line); slices.Contains(words[1:], meanings[0]) {
			meanings = append(meanings, words[0])
		}
	}
	for _, meaning := range meanings {
		if i := slices.IndexFunc(values, func(v string) bool { return spelling(v) == meaning }); i >= 0 {
			return values[i], true
		}
	}
	return "", false
}
