// Package shell reads shell commands, to tell what they run from what they only mention.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Calls returns the words of each program that script runs, with the program's
// base name first. It sees through `sh -c`, env, sudo and the like.
func Calls(script string) [][]string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return unwrap(strings.Fields(script))
	}
	var calls [][]string
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			words := make([]string, len(call.Args))
			for i, word := range call.Args {
				words[i] = literal(word.Parts)
			}
			calls = append(calls, unwrap(words)...)
		}
		return true
	})
	return calls
}

// literal returns a word without its quotes. What is only known when it runs becomes "_".
func literal(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			word.WriteString(strings.ReplaceAll(p.Value, `\"`, `"`))
		case *syntax.SglQuoted:
			word.WriteString(p.Value)
		case *syntax.DblQuoted:
			word.WriteString(literal(p.Parts))
		default:
			word.WriteString("_")
		}
	}
	return word.String()
}

func unwrap(words []string) [][]string {
	if len(words) == 0 {
		return nil
	}
	words[0] = path.Base(words[0])
	switch rest := words[1:]; words[0] {
	case "sh", "bash", "zsh", "dash":
		takesScript := func(w string) bool {
			return strings.HasPrefix(w, "-") && !strings.HasPrefix(w, "--") && strings.HasSuffix(w, "c")
		}
		if i := slices.IndexFunc(rest, takesScript); i >= 0 && i+1 < len(rest) {
			return Calls(rest[i+1])
		}
	case "eval":
		return Calls(strings.Join(rest, " "))
	case "env", "sudo", "command", "exec", "nohup", "nice", "timeout", "xargs", "npx":
		isProgram := func(w string) bool {
			return w != "" && !strings.ContainsAny(w[:1], "-0123456789") && !strings.Contains(w, "=")
		}
		if i := slices.IndexFunc(rest, isProgram); i >= 0 {
			return unwrap(rest[i:])
		}
	}
	return [][]string{words}
}
