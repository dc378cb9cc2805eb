package mutant

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/text"
)

// mostEmptied bounds the functions that [Emptied] takes.
const mostEmptied = 3

// An emptier finds a function's header, which ends in its list of parameters unless it has no body. It puts leave after the start of the body.
type emptier struct {
	header, body func() *regexp.Regexp
	leave        string
}

var (
	braceBody = text.Pattern(`^[^;\n]*?\s*\{`)
	endBody   = text.Pattern(`^[^;\n=]*(?:\n|;)`)
	emptiers  = map[source.Family]emptier{
		// A recovered panic returns the zero values of any signature.
		source.Family(source.Go):     {text.Pattern(`^func (?:\([^)]*\) )?(\w+)(?:\[[^\]]*\])?\(`), text.Pattern(`^[^;\n]*? \{`), " defer func() { _ = recover() }(); panic(0);"},
		source.Family(source.Rust):   {text.Pattern(`\bfn (\w+)(?:<[^(]*>)?\(`), braceBody, " return Default::default();"},
		source.Family(source.Python): {text.Pattern(`\bdef (\w+)\(`), text.Pattern(`^[^\n]*: *\r?\n(?:\s*\n)*[ \t]+`), ""},
		source.Family(source.JavaScript): {
			text.Pattern(`(?:\bfunction |^\s*(?:(?:async|static|public|private) )*|\b(?:const|let) )(\w+)(?: = (?:async )?)?(?:<[^(]*>)?\(`), text.Pattern(`^[^;\n]*? \{`), " return;"},
		source.Braces: {text.Pattern(`^\s*(?:[\w:<>\[\],?]+[ *&]+)+([\w:]+)\(`), braceBody, " if (1 > 0) return 0;"},
		source.PHP:    {text.Pattern(`\bfunction (\w+)\(`), braceBody, " return;"},
		source.Shell:  {text.Pattern(`^\s*(?:function )?([\w:-]+) ?\(`), braceBody, " return 0;"},
		source.Perl:   {text.Pattern(`^\s*sub (\w+)`), braceBody, " return;"},
		source.Ruby:   {text.Pattern(`^\s*def (?:self\.)?(\w+[?!]?)\(?`), endBody, "return; "},
		source.Lua:    {text.Pattern(`\bfunction ([\w.:]+) ?\(`), text.Pattern(`^\s`), "do return end "},
	}
)

// Emptied makes new functions return at once, with nothing. Those among names come first.
func Emptied(patches []source.Patch, names map[string]bool) []Mutant {
	var named, others []Mutant
	for _, p := range patches {
		e, known := emptiers[p.Family()]
		if !known || len(p.Hunks) == 0 || len(named) >= mostEmptied || len(others) >= mostEmptied && len(names) == 0 {
			continue
		}
		code := mutable(p.Change)
		for _, l := range addedLines(p, code) {
			mentions := source.Mentions(l.code, names)
			if len(named) >= mostEmptied || !mentions && len(others) >= mostEmptied {
				continue
			}
			if m, ok := e.empty(p, code, l); ok && mentions {
				named = append(named, m)
			} else if ok {
				others = append(others, m)
			}
		}
	}
	all := slices.Concat(named, others)
	return all[:min(len(all), mostEmptied)]
}

func (e emptier) empty(p source.Patch, code string, l addedLine) (Mutant, bool) {
	if p.Created && l.number == 1 && p.Family() == source.Shell { // the script is its own function
		m := Mutant{ID: p.Path + ":1 emptied", File: p.Path, Line: 1, To: "exit 0; ", Before: p.Path, After: p.Path + " ends at once"}
		if strings.HasPrefix(l.text, "#!") {
			m.Span = source.Span{Start: len(l.text), End: len(l.text)}
		}
		return m, m.Start < len(code)
	}
	at := e.header().FindStringSubmatchIndex(l.code)
	if at == nil {
		return Mutant{}, false
	}
	name, after := l.code[at[2]:at[3]], l.offset+at[1]
	if code[after-1] == '(' {
		after = source.Closing(code, after-1)
	}
	opening := e.body().FindString(code[after:min(len(code), after+400)])
	if opening == "" || among(name, "if for foreach while switch catch main init") || after+len(opening) >= len(code) {
		return Mutant{}, false
	}
	m := Mutant{ID: fmt.Sprintf("%s:%d %s emptied", p.Path, l.number, name), File: p.Path, Line: l.number, To: e.leave, Before: name, After: name + " returns at once"}
	m.Span = source.Span{Start: after + len(opening), End: after + len(opening)}
	switch returns := strings.Fields(l.code[:at[2]]); {
	case p.Family() == source.Family(source.Python): // the body may start with a statement that needs a line of its own
		m.To = "return\n" + opening[strings.LastIndex(opening, "\n")+1:]
	case p.Family() == source.Braces && returns[len(returns)-1] == "void":
		m.To = " if (1 > 0) return;"
	}
	return m, true
}
