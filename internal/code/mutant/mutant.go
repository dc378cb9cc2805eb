// Package mutant makes small faults in the tokens that a change adds, for its tests to catch.
package mutant

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/text"
)

const (
	// Limit is the most mutants that one change gets.
	Limit = 10
	// mostLines are looked at, of those near a name and again of the others.
	mostLines = 2000
	// reach is how many lines after a name are taken to belong to it.
	reach = 25
)

// A Mutant changes one token, or empties one function.
type Mutant struct {
	ID   string // as in `cart.py:3 == -> !=`; a second of its kind on the line ends in #2
	File string
	Line int
	source.Span
	To string
	// Before and After are the whole line, trimmed.
	Before, After string
	// Slight marks a fault that good tests may well miss.
	Slight bool
}

// Make picks up to [Limit] mutants, the most telling first, and spread over the files and lines. It favours the code that follows names.
func Make(patches []source.Patch, names map[string]bool) (mutants []Mutant) {
	var all []candidate
	left := map[bool]int{true: mostLines, false: mostLines}
	for _, p := range patches {
		if adapter, known := adapterOf(p.Family()); known && len(p.Hunks) > 0 && (left[false] > 0 || len(names) > 0 && left[true] > 0) {
			all = append(all, candidates(p, adapter, names, left)...)
		}
	}
	for len(all) > 0 && len(mutants) < Limit {
		best := slices.MinFunc(all, func(a, b candidate) int { return slices.Compare(a.cost(mutants), b.cost(mutants)) })
		mutants = append(mutants, best.Mutant)
		all = slices.DeleteFunc(all, func(c candidate) bool { return c.ID == best.ID })
	}
	return mutants
}

type candidate struct {
	Mutant
	rank rank
}

// cost is lower for a better rank, a file and a line with fewer mutants, and then for a greater distance from them.
func (c candidate) cost(taken []Mutant) []int {
	const perFile, perLine = 1, 4
	cost, nearest := int(c.rank), math.MaxInt
	for _, m := range taken {
		if m.File != c.File {
			continue
		}
		cost += perFile
		nearest = min(nearest, max(m.Line-c.Line, c.Line-m.Line))
		if m.Line == c.Line {
			cost += perLine
		}
	}
	return []int{cost, -nearest}
}

// An addedLine is one of a hunk, blanked and as written.
type addedLine struct {
	number, offset int
	code, text     string
	hunk           source.Edit
}

func addedLines(p source.Patch, code string) (lines []addedLine) {
	hunks, n, offset := p.Hunks, 0, 0
	for blanked := range strings.Lines(code) {
		for len(hunks) > 0 && hunks[0].New.End <= n {
			hunks = hunks[1:]
		}
		if len(hunks) > 0 && hunks[0].New.Holds(n) {
			lines = append(lines, addedLine{n + 1, offset, blanked, p.New[offset : offset+len(blanked)], hunks[0]})
		}
		n, offset = n+1, offset+len(blanked)
	}
	return lines
}

func candidates(p source.Patch, a adapter, names map[string]bool, left map[bool]int) (found []candidate) {
	seen, old := map[string]int{}, map[source.Edit]map[string]bool{}
	named := -reach
	for _, added := range addedLines(p, mutable(p.Change)) {
		if source.Mentions(added.code, names) {
			named = added.number
		}
		near := added.number-named < reach
		if left[near]--; left[near] < 0 || a.inert().MatchString(added.code) || bookkeeping().MatchString(added.code) {
			continue
		}
		if old[added.hunk] == nil {
			old[added.hunk] = phrases(p, a, added.hunk)
		}
		l := newLine(a, added.code, added.text)
		for i, token := range l.tokens {
			to, rank, ok := l.mutate(i)
			if !ok || old[added.hunk][l.phrase(i)] {
				continue
			}
			m := Mutant{File: p.Path, Line: added.number, Span: source.Span{Start: added.offset + token.Start, End: added.offset + token.End}, To: to, Slight: rank == slight}
			m.Before, m.After = strings.TrimSpace(l.text), strings.TrimSpace(l.text[:token.Start]+to+l.text[token.End:])
			m.ID = spaceRun().ReplaceAllString(fmt.Sprintf("%s:%d %s -> %s", m.File, m.Line, token.Of(l.code), cmp.Or(to, "nothing")), `"…"`)
			if seen[m.ID]++; seen[m.ID] > 1 {
				m.ID += fmt.Sprintf(" #%d", seen[m.ID])
			}
			if len(names) > 0 && !near {
				rank += far
			}
			found = append(found, candidate{m, rank})
		}
	}
	return found
}

// phrases returns each token that a hunk removes, with its neighbours. One that is put back so has not changed.
func phrases(p source.Patch, a adapter, hunk source.Edit) map[string]bool {
	all := map[string]bool{}
	removed := p.Removed(hunk)
	for _, written := range removed[:min(len(removed), mostLines)] {
		l := newLine(a, p.Blank(written), written)
		for i := range l.tokens {
			all[l.phrase(i)] = true
		}
	}
	return all
}

func (l line) phrase(i int) string {
	var words []string
	for _, t := range l.tokens[max(i-1, 0):min(i+2, len(l.tokens))] {
		words = append(words, t.Of(l.text))
	}
	return strings.Join(words, " ")
}

var spaceRun = text.Pattern("[\"'`] +[\"'`]")
