package report

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/schemas"
)

// Foreign returns a test for whether a text is one of texts, or one of their lines.
func Foreign(texts []string) func(string) bool {
	all := map[string]bool{}
	for _, s := range texts {
		all[bare(s)] = true
		if strings.Contains(s, "\n") {
			for line := range strings.SplitSeq(s, "\n") {
				all[bare(line)] = true
			}
		}
	}
	return func(s string) bool {
		s = bare(s)
		id, rest, _ := strings.Cut(s, " ")
		return all[s] || all[rest] && itemID().MatchString(id)
	}
}

var itemID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z]+-\d+$`) })

// bare is s less what the lead may do to a text that it takes over: it joins the lines, and drops or adds a full stop.
func bare(s string) string {
	if strings.Contains(s, "  ") || strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		s = strings.Join(strings.Fields(s), " ")
	}
	return strings.TrimSuffix(strings.TrimSpace(s), ".")
}

// foreignTexts lists what users, workers and the project put into a run. None of it is ever looked up in the catalogue.
func foreignTexts(s run.State) []string {
	texts := slices.Concat([]string{s.Title, s.Brief, s.Task, s.Type, s.Next().Phase, s.Request.Directive}, slices.Collect(maps.Values(s.Request.Options)))
	for _, note := range s.Notes {
		texts = append(texts, note.Text)
	}
	for _, w := range s.Workers {
		texts = append(texts, w.ID, w.Provider, w.Model)
	}
	for _, d := range s.Dispatches {
		texts = appendStrings(texts, d.Answer, isProse)
	}
	for _, f := range s.Findings {
		texts = append(texts, f.Title, f.Detail)
		for _, v := range f.Votes {
			texts = appendReason(texts, v.Verdict, v.Reason)
		}
		for _, c := range f.Checks {
			texts = appendStrings(texts, asJSON(c), isProse)
		}
	}
	for _, w := range s.Waivers {
		texts = append(texts, w.Reason, w.By)
	}
	for _, c := range s.Clarifications {
		if len(c.Picked) == 0 {
			texts = append(texts, c.Answer)
		}
		texts = append(texts, namesAmong(c)...)
		if c.Inherited && mayBeAWorkers(c) {
			texts = appendStrings(texts, asJSON(c.Question), isProse)
		}
	}
	if p := s.Plan(); p != nil { // the operator may have edited it, and its votes may be those of an earlier run
		texts = appendStrings(texts, asJSON(p.Plan), isProse)
		for _, item := range p.Items {
			for _, v := range item.Votes {
				texts = appendReason(texts, v.Verdict, v.Reason)
			}
		}
	}
	if conclusion, ok := s.SoFar(); ok { // it has what the run took from git and from earlier runs, among the lead's own sentences
		taken := []string{"branch", "trunk", "base", "path", "file", "files", "scope", "command", "title", "statement", "subject"}
		var body map[string]json.RawMessage
		_ = json.Unmarshal(conclusion.Body, &body) // a run may have none
		delete(body, "risks")                      // a risk is the lead's own, or in an answer of this run
		texts = appendStrings(texts, asJSON(body), func(key, value string) bool {
			_, quoted, framed := strings.Cut(value, ": ") // the lead may have put words of its own before a title
			return slices.Contains(taken, key) && !isCaption(conclusion.Sections, value) && (!framed || !slices.Contains(texts, quoted))
		})
	}
	return texts
}

// mayBeAWorkers reports whether c has the shape of a question that a worker or a brief asked. Only in a fix does one lapse with its report.
func mayBeAWorkers(c schemas.Clarification) bool {
	return c.Form == schemas.FormFree && len(c.OptionIDs) == 0 && (c.Scope == schemas.ScopeTask || c.Origin == "fix")
}

// namesAmong returns the options of c that are a branch or a folder: single words, but for those that are their own id.
func namesAmong(c schemas.Clarification) []string {
	if len(c.OptionIDs) == 0 && c.Form == schemas.FormOne { // the release stored okstra's own choices without ids
		return nil
	}
	return list.Where(c.Options, func(option string) bool {
		return !strings.Contains(option, " ") && !slices.Contains(c.OptionIDs, option)
	})
}

// appendReason adds the reason of a vote, unless the lead gave it in place of one that did not come.
func appendReason(texts []string, verdict schemas.Verdict, reason string) []string {
	if verdict == schemas.VerificationError {
		return texts
	}
	return append(texts, reason)
}

func isCaption(sections []schemas.Section, s string) bool {
	return slices.ContainsFunc(sections, func(section schemas.Section) bool {
		return section.Title == s || slices.ContainsFunc(section.Blocks, func(b schemas.Block) bool { return b.Caption == s })
	})
}

// isProse reports whether a value is in a worker's own words, and not one of okstra's tokens that it picked.
func isProse(key, value string) bool {
	picked := []string{
		"severity", "verdict", "relevance", "kind", "status", "result", "blocks", "fixability", "handling", "blockedBy", "exemption",
		"action", "lens", "effort", "confidence", "origin", "category", "stand",
	}
	return key != "notRun" && (strings.Contains(value, " ") || !slices.Contains(picked, key))
}

func asJSON(value any) []byte {
	data, _ := json.Marshal(value) // it was read from JSON
	return data
}

// appendStrings adds the strings that data has, at any depth, and that are wanted.
func appendStrings(texts []string, data []byte, wanted func(key, value string) bool) []string {
	var walk func(key string, value any)
	walk = func(key string, value any) {
		switch value := value.(type) {
		case string:
			if wanted(key, value) {
				texts = append(texts, value)
			}
		case []any:
			for _, item := range value {
				walk(key, item)
			}
		case map[string]any:
			for key, item := range value {
				walk(key, item)
			}
		}
	}
	var value any
	if json.Unmarshal(data, &value) == nil {
		walk("", value)
	}
	return texts
}
