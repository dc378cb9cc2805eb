// Package search finds tasks by what their briefs, findings and reports say.
package search

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
)

// An excerpt is about this many bytes, and starts at most this many words before the match.
const (
	longestExcerpt = 160
	wordsBefore    = 4
)

// A Match is the best place in one task that holds what was asked for.
type Match struct {
	// Run is zero for a match in the task's key or title.
	Run run.Ref `json:"run,omitzero"`
	// Where is "title", "brief", "summary", the id of a finding or a question, or the title of a report's section.
	Where string `json:"where"`
	// Excerpt is one line, and safe to draw.
	Excerpt string `json:"excerpt"`
}

// Task returns the first passage of a task that holds every word of query, in any case: its key and title,
// then its runs from the newest. A run that cannot be read is passed over.
func Task(st *store.Store, task store.Task, query string) (Match, bool) {
	words := strings.Fields(fold(query))
	if holds(task.Key+" "+task.Title, words) {
		return Match{Where: "title", Excerpt: text.Head(text.Line(task.Title), longestExcerpt)}, true
	}
	for _, r := range slices.Backward(task.Runs) {
		state, err := st.Load(r.Ref)
		if err != nil {
			continue
		}
		for _, part := range passages(state.Report()) {
			if passage := strings.Join(part[1:], " "); holds(passage, words) {
				return Match{Run: r.Ref, Where: text.Line(part[0]), Excerpt: excerpt(passage, words[0])}, true
			}
		}
	}
	return Match{}, false
}

func fold(s string) string { return strings.ToLower(norm.NFC.String(s)) }

func holds(passage string, words []string) bool {
	passage = fold(passage)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(passage, word) })
}

func excerpt(passage, word string) string {
	words := strings.Fields(text.Clean(passage))
	if at := slices.IndexFunc(words, func(w string) bool { return holds(w, []string{word}) }); at > wordsBefore {
		words = append([]string{"…"}, words[at-wordsBefore:]...)
	}
	return text.Line(text.Head(strings.Join(words, " "), longestExcerpt))
}

// passages lists each part of a report as its name followed by its texts, the most telling first.
func passages(r schemas.Report) (parts [][]string) {
	for _, f := range r.Findings {
		part := []string{f.ID, f.Title, f.Detail}
		for _, e := range f.Evidence {
			part = append(part, e.Path, e.Quote)
		}
		parts = append(parts, part)
	}
	parts = append(parts, []string{"summary", r.Summary})
	for _, section := range r.Sections {
		for _, b := range section.Blocks {
			part := append([]string{section.Title, b.Text, b.Code}, b.Items...)
			if b.Table != nil {
				part = append(part, slices.Concat(b.Table.Rows...)...)
			}
			parts = append(parts, part)
		}
	}
	if r.Plan != nil {
		for _, stage := range r.Plan.Plan.Stages {
			parts = append(parts, []string{"plan", stage.Title})
		}
	}
	for _, c := range r.Clarifications {
		parts = append(parts, []string{c.ID, c.Statement, c.Answer})
	}
	return append(parts, []string{"brief", r.Brief})
}
