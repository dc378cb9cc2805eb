// Package shell reads shell commands, to tell what they run from what they only mention.
package shell

import (
	"path"
	"slices"
	"strings"

	"okstra/internal/list"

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
		if statement, ok := node.(*syntax.Stmt); ok {
			calls = append(calls, callsOf(statement)...)
		}
		return true
	})
	return calls
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash"}, path.Base(program))
}

func callsOf(statement *syntax.Stmt) [][]string {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	words := wordsOf(call)
	calls := unwrap(words)
	for _, redirect := range statement.Redirs {
		if redirect.Hdoc != nil && len(words) > 0 && isShell(words[0]) {
			calls = append(calls, Calls(literal(redirect.Hdoc.Parts))...)
		}
	}
	return calls
}

func wordsOf(call *syntax.CallExpr) []string {
	return list.Map(call.Args, func(word *syntax.Word) string { return literal(word.Parts) })
}

var unescaper = strings.NewReplacer(`\"`, `"`, `\$`, `$`, "\\`", "`", `\\`, `\`)

// literal returns a word without its quotes. What is only known when it runs becomes "_".
func literal(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			word.WriteString(unescaper.Replace(p.Value))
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
	switch program, rest := words[0], words[1:]; {
	case isShell(program):
		if script, ok := inlineScript(rest); ok {
			return Calls(script)
		}
	case program == "eval":
		return Calls(strings.Join(rest, " "))
	case program == "command" && (slices.Contains(rest, "-v") || slices.Contains(rest, "-V")): // it only looks a name up
	case slices.Contains([]string{"env", "sudo", "command", "exec", "nohup", "nice", "timeout", "xargs", "npx"}, program):
		if wrapped := wrappedCall(rest); len(wrapped) > 0 {
			return unwrap(wrapped)
		}
	}
	return [][]string{words}
}

// inlineScript returns the script in a shell's arguments, which is the first operand after a -c.
func inlineScript(args []string) (string, bool) {
	inline := false
	for _, arg := range args {
		if inline && !strings.HasPrefix(arg, "-") {
			return arg, true
		}
		inline = inline || (strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c"))
	}
	return "", false
}

// wrappedCall skips a wrapper's own flags, numbers and variables.
func wrappedCall(args []string) []string {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-u", arg == "-g", arg == "-C":
			i++
		case arg != "" && !strings.ContainsAny(arg[:1], "-0123456789") && !strings.Contains(arg, "="):
			return args[i:]
		}
	}
	return nil
}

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

// forbidden lists what no worker may run, by what it does. Each entry is a
// program, its first operands, and any flag that must be present too.
var forbidden = map[string][]string{
	"pushes": {"git push", "git send-pack", "git subtree push", "gh pr create", "gh pr merge", "glab mr create", "glab mr merge"},
	"publishes": {
		"npm publish", "pnpm publish", "yarn publish", "cargo publish", "poetry publish", "uv publish", "twine upload",
		"gem push", "docker push", "gh release create", "glab release create", "goreleaser release",
	},
	"deploys": {
		"kubectl apply", "kubectl delete", "helm install", "helm upgrade", "terraform apply", "terraform destroy", "pulumi up",
		"make deploy", "npm run deploy", "mvn deploy", "fly deploy", "vercel deploy", "firebase deploy", "serverless deploy",
		"cdk deploy", "wrangler deploy", "gcloud app deploy", "gcloud run deploy",
	},
	"rewrites history": {"git rebase", "git filter-branch", "git filter-repo", "git commit --amend", "git reset --hard", "git update-ref"},
}

// Forbidden says what script does that no worker may do, or returns "".
func Forbidden(script string) string {
	for _, call := range Calls(script) {
		if idle(call) {
			continue
		}
		for deed, patterns := range forbidden {
			if slices.ContainsFunc(patterns, func(pattern string) bool { return matches(call, strings.Fields(pattern)) }) {
				return deed
			}
		}
	}
	return ""
}

// idle reports whether a flag keeps call from doing its deed.
func idle(call []string) bool {
	return slices.ContainsFunc(call, func(word string) bool {
		return slices.Contains([]string{"--dry-run", "--help", "--abort", "--quit", "--show-current-patch"}, word) || (word == "-n" && call[0] == "git" && slices.Contains(call, "push"))
	})
}

func matches(call, pattern []string) bool {
	operands := operands(call)
	for i, want := range pattern {
		if strings.HasPrefix(want, "-") {
			// A hard reset to where HEAD is drops edits, but no commit.
			staysPut := want == "--hard" && (len(operands) == i || operands[i] == "HEAD")
			return slices.Contains(call, want) && !staysPut
		}
		if i >= len(operands) || operands[i] != want {
			return false
		}
	}
	return true
}

// Verb returns the program of a call and its subcommand, if it has one.
func Verb(call []string) (program, verb string) {
	kept := slices.DeleteFunc(operands(call), func(word string) bool { return strings.HasPrefix(word, "+") }) // as in cargo +nightly
	kept = append(kept, "", "")
	return kept[0], kept[1]
}

// operands returns call without its flags, and without the values of those that commonly come before a subcommand.
func operands(call []string) []string {
	var kept []string
	for i := 0; i < len(call); i++ {
		switch word := call[i]; {
		case slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "-n", "--namespace", "--context", "--prefix"}, word):
			i++
		case !strings.HasPrefix(word, "-"):
			kept = append(kept, word)
		}
	}
	return kept
}
