package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Values returns each value that script gives a variable: before a command, with export or env, or within `sh -c`.
func Values(script, name string) (values []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return assigned(strings.Fields(script), name)
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			if n.Name != nil && n.Name.Value == name && n.Value != nil {
				values = append(values, literal(n.Value.Parts))
			}
		case *syntax.CallExpr:
			values = append(values, passedOn(wordsOf(n), name)...)
		}
		return true
	})
	return values
}

// passedOn returns the values that a call hands to the program or script which it wraps.
func passedOn(words []string, name string) (values []string) {
	for i, word := range words {
		switch rest := words[i+1:]; {
		case word == "env" || word == "cross-env" || word == "make":
			values = append(values, assigned(rest, name)...)
		case isShell(word):
			if script, ok := inlineScript(rest); ok {
				return append(values, Values(script, name)...)
			}
		}
	}
	return values
}

func assigned(words []string, name string) (values []string) {
	for _, word := range words {
		if value, ok := strings.CutPrefix(word, name+"="); ok {
			values = append(values, value)
		}
	}
	return values
}
