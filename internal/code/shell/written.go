package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Word is one word of a call without its quotes, and the byte of the script before which it ends.
type Word struct {
	Text string
	To   int
}

// Written returns the calls of a script as they stand in it, for a caller that edits them, and whether
// one that fails keeps the next from running. It leaves out those whose output the script takes as a value.
func Written(script string) (calls [][]Word, chained bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.BinaryCmd:
			chained = chained || n.Op == syntax.AndStmt
		case *syntax.CallExpr:
			var call []Word
			for _, word := range n.Args {
				call = append(call, Word{literal(word.Parts), int(word.End().Offset())})
			}
			if len(call) > 0 {
				calls = append(calls, call)
				chained = chained || len(call) > 1 && call[0].Text == "set" && strings.HasPrefix(call[1].Text, "-e")
			}
			return false
		}
		return true
	})
	return calls, chained
}
