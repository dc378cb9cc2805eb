// Package mutant makes small faults in the lines that a change adds, for its tests to catch.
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

// Limit is the most mutants that one change gets.
const Limit = 10

// A Mutant changes one token.
type Mutant struct {
	ID     string `json:"id"` // as in `cart.py:3 == -> !=`; a second of its kind on the line ends in #2
	File   string `json:"file"`
	Line   int    `json:"line"`
	Offset int    `json:"offset"`
	From   string `json:"from"`
	To     string `json:"to"`
	// Before and After are the whole line, trimmed.
	Before string `json:"before"`
	After  string `json:"after"`
}

// Apply returns the content that m was made from, with m's change.
func (m Mutant) Apply(content string) (string, error) {
	if m.Offset < 0 || m.Offset > len(content) || !strings.HasPrefix(content[m.Offset:], m.From) {
		return "", fmt.Errorf("mutant %s was made from another version of the file", m.ID)
	}
	return content[:m.Offset] + m.To + content[m.Offset+len(m.From):], nil
}

// A Set is the mutants of one change.
type Set struct {
	Mutants    []Mutant `json:"mutants,omitempty"`    // the most telling first
	NotChecked []string `json:"notChecked,omitempty"` // production files in a language that has no adapter
}

// Make picks up to [Limit] mutants, spread over the files and lines. The same changes give the same mutants, in any order.
func Make(changes []source.Change) Set {
	var set Set
	var all []candidate
	for _, c := range slices.SortedFunc(slices.Values(changes), func(a, b source.Change) int { return cmp.Compare(a.Path, b.Path) }) {
		switch {
		case c.Role() != source.Production || len(c.Added) == 0:
		case source.LanguageOf(c.Path) == source.Unsupported:
			set.NotChecked = append(set.NotChecked, c.Path)
		default:
			all = append(all, candidates(c)...)
		}
	}
	for len(all) > 0 && len(set.Mutants) < Limit {
		best := slices.MinFunc(all, func(a, b candidate) int { return slices.Compare(a.cost(set.Mutants), b.cost(set.Mutants)) })
		set.Mutants = append(set.Mutants, best.Mutant)
		all = slices.DeleteFunc(all, func(c candidate) bool { return c.ID == best.ID })
	}
	return set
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

func candidates(c source.Change) []candidate {
	adapter := adapterOf(source.LanguageOf(c.Path))
	added := map[int]bool{}
	for _, number := range c.Added {
		added[number] = true
	}
	var found []candidate
	seen := map[string]int{}
	number, end := 0, 0
	for blanked := range strings.Lines(mutable(c)) {
		start := end
		number, end = number+1, end+len(blanked)
		if !added[number] || adapter.inert().MatchString(blanked) || bookkeeping().MatchString(blanked) {
			continue
		}
		l := newLine(adapter, blanked, c.New[start:end])
		for i, token := range l.tokens {
			to, rank, ok := l.mutate(i)
			if !ok {
				continue
			}
			m := Mutant{File: c.Path, Line: number, Offset: start + token.Start, From: token.Of(l.text), To: to, Before: strings.TrimSpace(l.text)}
			m.After = strings.TrimSpace(l.text[:token.Start] + to + l.text[token.End:])
			m.ID = fmt.Sprintf("%s:%d %s -> %s", m.File, m.Line, token.Of(l.code), cmp.Or(to, "nothing"))
			m.ID = spaceRun().ReplaceAllString(m.ID, `"…"`)
			if seen[m.ID]++; seen[m.ID] > 1 {
				m.ID += fmt.Sprintf(" #%d", seen[m.ID])
			}
			found = append(found, candidate{m, rank})
		}
	}
	return found
}

var spaceRun = text.Pattern("[\"'`] +[\"'`]")

// mostEmptied bounds the functions that [Emptied] takes.
const mostEmptied = 3

var (
	goFunction     = text.Pattern(`(?m)^func (?:\([^)]*\) )?(\w+)(?:\[[^\]]*\])?\(`)
	rustFunction   = text.Pattern(`\bfn (\w+)(?:<[^(]*>)?\(`)
	pythonFunction = text.Pattern(`\bdef (\w+)\(`)
	scriptFunction = text.Pattern(`(?m)(?:\bfunction |^\s*(?:(?:async|static|public|private) )*|\b(?:const|let) )(\w+)(?: = (?:async )?)?(?:<[^(]*>)?\(`)

	braceBody  = text.Pattern(`^[^;\n]*? \{`)
	pythonBody = text.Pattern(`^[^\n]*: *\r?\n(?:\s*\n)*[ \t]+`)
)

// Emptied makes new functions return at once, with nothing. It is for a change in which [Make] finds no token to change.
func Emptied(changes []source.Change) []Mutant {
	var all []Mutant
	for _, c := range slices.SortedFunc(slices.Values(changes), func(a, b source.Change) int { return cmp.Compare(a.Path, b.Path) }) {
		if c.Role() == source.Production && source.LanguageOf(c.Path) != source.Unsupported {
			all = append(all, emptied(c)...)
		}
	}
	return all[:min(len(all), mostEmptied)]
}

func emptied(c source.Change) (found []Mutant) {
	language := source.LanguageOf(c.Path)
	header, body, leave := scriptFunction, braceBody, " return;"
	switch language {
	case source.Go: // a recovered panic returns the zero values of any signature
		header, leave = goFunction, " defer func() { _ = recover() }(); panic(0);"
	case source.Rust:
		header, leave = rustFunction, " return Default::default();"
	case source.Python:
		header, body = pythonFunction, pythonBody
	default:
	}
	code := mutable(c)
	for _, at := range header().FindAllStringSubmatchIndex(code, -1) {
		name, line, after := code[at[2]:at[3]], source.LineAt(code, at[2]), source.Closing(code, at[1]-1)
		opening := body().FindString(code[after:])
		if opening == "" || !slices.Contains(c.Added, line) || among(name, "if for while switch catch main init") {
			continue
		}
		m := Mutant{ID: fmt.Sprintf("%s:%d %s emptied", c.Path, line, name), File: c.Path, Line: line, Offset: after + len(opening), To: leave}
		if language == source.Python { // the body may start with a statement that needs a line of its own
			m.To = "return\n" + opening[strings.LastIndex(opening, "\n")+1:]
		}
		m.Before, m.After = name, name+" returns at once"
		found = append(found, m)
	}
	return found
}
