package mutant

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/text"
)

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
