package shell

import (
	"path"
	"slices"
	"strings"
)

// Mentions reports whether one of script's words is the path of file.
func Mentions(script, file string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(script, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|<>()'\"`=:,@", r) }), func(word string) bool {
		return path.Clean(word) == file
	})
}

// RunsScript reports whether script starts file as a program, or gives it to a shell to run.
func RunsScript(script, file string) bool {
	return Mentions(script, file) && slices.ContainsFunc(Calls(script), func(words []string) bool {
		if words[0] == path.Base(file) {
			return true
		}
		operand := slices.IndexFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }) + 1
		reads := isShell(words[0]) || words[0] == "." || words[0] == "source"
		return reads && operand > 0 && path.Clean(words[operand]) == file && !slices.Contains(words[:operand], "-n")
	})
}
