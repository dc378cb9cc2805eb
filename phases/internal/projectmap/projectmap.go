// Package projectmap hands workers the project's newest accepted map, so that each need not draw its own.
package projectmap

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/route"
	"okstra/phases/internal/scope"
	"okstra/prompts"
)

// Accepted is the verdict of an analysis that the operator has accepted.
const Accepted = "accepted"

// Every worker pays for the hint, so it is cut to these sizes, in bytes.
const (
	longestHint  = 4 << 10
	longestEntry = 240
)

// body is what a hint takes of a project analysis.
type body struct {
	Within scope.Scope
	Parts  []part
}

type part struct {
	Title   string
	Entries []entry
}

type entry struct {
	Name, Statement string
	Places          []string
	Uncertain       bool
}

// Newest returns the run of the newest accepted map. One that cannot be read is passed over.
func Newest(st *store.Store) (run.State, bool) {
	var maps []run.Summary
	for _, task := range st.Tasks() {
		maps = append(maps, list.Where(task.Runs, func(r run.Summary) bool { return r.Type == route.ProjectAnalysis && r.Verdict == Accepted })...)
	}
	slices.SortFunc(maps, func(a, b run.Summary) int { return b.Started.Compare(a.Started) })
	for _, r := range maps {
		if s, err := st.Load(r.Ref); err == nil {
			return s, true
		}
	}
	return run.State{}, false
}

// Hint words the map of s for a prompt. Exact says that it saw the very files that the worker sees.
func Hint(s run.State, exact bool) prompts.Attachment {
	freshness, advice := "stale", "The code may have changed since it was drawn."
	if exact {
		freshness, advice = "exact", "It was drawn from this very code."
	}
	drawn, _ := run.Product[body]{Type: route.ProjectAnalysis}.Of(s)
	if !drawn.Within.Whole() {
		advice += fmt.Sprintf(" It covers only %s.", text.Head(drawn.Within.String(), longestEntry))
	}
	hint := advice + " Use it to find your way. It is never evidence: read and cite the files themselves.\n"
	return prompts.Attachment{Title: fmt.Sprintf("A map of the project (%s)", freshness), Text: hint + outline(drawn.Parts, longestHint-len(hint))}
}

// outline lists the entries that were upheld. When they do not fit, each part keeps equally many of its first.
func outline(parts []part, room int) string {
	const cut = "- (more are left out)\n"
	longest, lines := 0, make([][]string, len(parts))
	for i, p := range parts {
		for _, e := range p.Entries {
			if !e.Uncertain {
				line := fmt.Sprintf("%s [%s]: %s", e.Name, strings.Join(e.Places[:min(len(e.Places), 2)], ", "), e.Statement)
				lines[i] = append(lines[i], "- "+text.Head(text.Line(line), longestEntry)+"\n")
			}
		}
		longest = max(longest, len(lines[i]))
	}
	for most := min(longest, room/len("- : []\n")); most > 0; most-- {
		var out strings.Builder
		for i, entries := range lines {
			if len(entries) > 0 {
				fmt.Fprintf(&out, "\n%s\n%s", parts[i].Title, strings.Join(entries[:min(len(entries), most)], ""))
			}
			if len(entries) > most {
				out.WriteString(cut)
			}
		}
		if out.Len() <= room {
			return out.String()
		}
	}
	return ""
}
