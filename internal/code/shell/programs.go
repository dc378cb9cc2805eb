package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// inert are the programs that run no file which they are given, or find around them.
var inert = strings.Fields(`: [ test true false exit return break continue shift set unset read echo printf cd pwd wait sleep date
	cat cut head tail tr sort uniq wc grep egrep cmp diff basename dirname ls mkdir mktemp touch rm mv cp tee ps expr printenv curl jq
	git git-lfs git-secrets gitleaks trufflehog ggshield talisman`)

// RunsNoCode reports whether a shell script is seen to run nothing but itself and [inert] programs of the PATH. In doubt it does run code.
func RunsNoCode(script string) bool {
	if first, _, _ := strings.Cut(script, "\n"); strings.HasPrefix(first, "#!") && !slices.ContainsFunc(strings.Fields(first[2:]), isShell) {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	known, harmless := slices.Clone(inert), true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			known = append(known, node.Name.Value)
		case *syntax.Assign: // these choose what a harmless name runs
			harmless = harmless && (node.Name == nil || !strings.HasSuffix(node.Name.Value, "PATH") && !strings.HasPrefix(node.Name.Value, "GIT_"))
		case *syntax.CallExpr:
			words := wordsOf(node)
			if len(words) > 0 && words[0] == "exec" {
				words = words[1:]
			}
			if len(words) > 0 && !slices.Equal(words[:min(2, len(words))], []string{"command", "-v"}) {
				program, verb := Verb(words)
				harmless = harmless && slices.Contains(known, words[0]) && (program != "git" || slices.Contains(inertGit, verb))
			}
		}
		return harmless
	})
	return harmless
}

var inertGit = strings.Fields(`lfs secrets branch cat-file config describe diff diff-tree for-each-ref grep hash-object log ls-files ls-remote ls-tree
	merge-base remote rev-list rev-parse show show-ref status symbolic-ref verify-commit fetch`)
