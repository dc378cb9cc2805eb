package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Mentions reports whether one of script's words is the path of file.
func Mentions(script, file string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(script, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|<>()'\"`=:,@", r) }), func(word string) bool {
		return path.Clean(word) == file
	})
}

// RunsScript reports whether script starts file as a program, or gives it to a shell to run, and takes its word.
// A program whose output is examined is being tested, and does not count.
func RunsScript(script, file string) bool {
	if !Mentions(script, file) {
		return false
	}
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	examines := func(words []string) bool { return slices.Contains([]string{"grep", "diff", "cmp"}, words[0]) }
	var calls [][]string
	syntax.Walk(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			return false
		case *syntax.BinaryCmd:
			return node.Op != syntax.Pipe || !slices.ContainsFunc(callsOf(node.Y), examines)
		case *syntax.Stmt:
			calls = append(calls, callsOf(node)...)
		}
		return true
	})
	return slices.ContainsFunc(calls, func(words []string) bool {
		operand := slices.IndexFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }) + 1
		return words[0] == path.Base(file) || isShell(words[0]) && operand > 0 && path.Clean(words[operand]) == file && !slices.Contains(words[:operand], "-n")
	})
}
