package claimcheck

import (
	"fmt"
	"strconv"
	"strings"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

// longestOutput is how much of a check's output goes on into findings, and so into reports and prompts, in bytes.
const longestOutput = 4 << 10

// Shortened returns c with only the end of its output.
func Shortened(c schemas.CheckRun) schemas.CheckRun {
	short := func(r *schemas.CheckResult) *schemas.CheckResult {
		if r == nil {
			return nil
		}
		return &schemas.CheckResult{NotRun: r.NotRun, ExitCode: r.ExitCode, Output: text.Tail(r.Output, longestOutput)}
	}
	c.Result, c.OnBase = short(c.Result), short(c.OnBase)
	return c
}

// Listing shows all that checks would write and run.
func Listing(s run.State, checks []schemas.CheckRun) string {
	parts := make([]string, len(checks))
	for i, c := range checks {
		about := c.Finding
		if f, ok := s.Finding(c.Finding); ok {
			about += " " + text.Line(f.Title)
		}
		// The command comes first, so that a small screen shows it without scrolling.
		body := "$ " + c.Command
		for _, file := range c.Files {
			body += "\n--- " + file.Path + "\n" + strings.TrimRight(file.Content, "\n")
		}
		if fault := faultOf(c.ClaimCheck); fault != "" {
			body = "(not run: " + fault + ")"
		}
		parts[i] = fmt.Sprintf("From %s, on %s\n%s", c.Worker, about, visible(body))
	}
	return strings.Join(parts, "\n\n")
}

// visible spells out the characters that a screen would hide or act on, since what is not shown has not been agreed to.
func visible(s string) string {
	var out strings.Builder
	for _, r := range s {
		if r == '\n' || r == '\t' || strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
