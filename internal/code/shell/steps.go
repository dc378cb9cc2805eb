package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Steps returns the commands that script joins with &&, or script alone if it is anything else.
func Steps(script string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) != 1 || strings.Contains(script, "<<") {
		return []string{script}
	}
	var steps func(*syntax.Stmt) []string
	steps = func(s *syntax.Stmt) []string {
		if and, ok := s.Cmd.(*syntax.BinaryCmd); ok && and.Op == syntax.AndStmt && !s.Background {
			return append(steps(and.X), steps(and.Y)...)
		}
		return []string{strings.TrimSuffix(script[s.Pos().Offset():s.End().Offset()], ";")}
	}
	return steps(file.Stmts[0])
}
