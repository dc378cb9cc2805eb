// Package translate cuts a report into passages for a worker to translate, checks what comes back, and keeps it beside the report.
// Code blocks never leave okstra, so they cannot change.
package translate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"okstra/internal/lang"
	"okstra/internal/report"
	"okstra/internal/report/page"
	"okstra/internal/text"
	"okstra/schemas"
)

// Step is that of the one dispatch, and the name of its duty.
const Step schemas.Step = "translate"

// A Passage is one text of a report, with the strings in it that must stay as they are.
type Passage struct {
	ID   int      `json:"id"`
	Text string   `json:"text"`
	Keep []string `json:"keep,omitempty"`
}

// An Answer is what the worker gives.
type Answer struct {
	Passages []Translated `json:"passages" main:"true"`
}

// Translated is a passage in the other language.
type Translated struct {
	ID   int    `json:"id"`
	Text string `json:"text"`
}

// fixed finds what no language changes.
var fixed = text.Pattern(strings.Join([]string{
	"`[^`\n]+`", `"(?:[^"\\\n]|\\.)+"`, `“[^”\n]+”`,
	`https?://[^\s)]*[\w/]`,
	`\bokstra (?:run|answer|approve|fix|revise|resume|waive|watch|recheck|stage)\b(?: --?[a-z-]+| [\w.]+[/-][\w./-]*\w| [a-z]+ \d+)+`,
	`\b[A-Z]{1,3}(?:-[A-Za-z]+)*-[A-Z]?\d+(?:[.-]\w+)*`,                                       // F-001, P-Prep-S1-access
	`\B--[a-z][a-z-]*[a-z]`,                                                                   // a flag
	`[\w.-]*(?:/[\w.-]+)*\w\.[a-z][a-z0-9]{1,4}\b(?::\d+(?:-\d+)?)?(?:\(\))?`,                 // a file, perhaps with a line
	`[\w.-]*(?:/[\w.-]*\w){2,}`,                                                               // a longer path, or a branch
	`\b[\w.]+\(\)`, `\b[A-Za-z0-9]+_\w+`, `\b[a-z]{2,}[A-Z]\w*`, `\b[A-Z][a-z]+[A-Z][a-z]\w*`, // names in code
	`\b[0-9a-f]{7,64}\b`, `\$(?:[A-Za-z_]\w*|[#@?])`,
	`^(?:ID|(?:[\d.]+[hmskM])+)$`, // a cell with a time or a count of tokens
	`\b(?:PASS|FAIL|RED|AGREE|DISAGREE|SUPPLEMENT|DEFEND|WITHDRAW)\b`,
}, "|"))

// tokens lists the names of r that no pattern tells from words.
func tokens(r schemas.Report) []string {
	names := []string{r.Task}
	for _, w := range r.Workers {
		names = append(names, w.ID, w.Model)
	}
	for _, f := range r.FollowUps {
		names = append(names, f.Task)
	}
	// A token of one word, such as "blocked", is a word of prose too, and stays only in the verdict's own line.
	compound := []string{r.TaskType, r.Verdict, string(r.Status), r.Next.Phase}
	for _, f := range r.Findings {
		compound = append(compound, string(f.Class))
	}
	return append(names, slices.DeleteFunc(compound, func(token string) bool { return !strings.Contains(token, "-") })...)
}

// Passages lists the texts of d, which is r laid out, that have anything to translate. Each is there once.
func Passages(d report.Document, r schemas.Report) []Passage {
	var passages []Passage
	names, seen := tokens(r), map[string]bool{}
	d.Reworded(func(s string) string {
		if seen[s] {
			return s
		}
		seen[s] = true
		p := Passage{ID: len(passages) + 1, Text: strings.TrimSpace(text.Clean(s))}
		mark, _, _ := page.Marked(p.Text) // it says pass or fail without a word
		for _, kept := range slices.Concat([]string{mark}, fixed().FindAllString(p.Text, -1), names, verdictIn(p.Text, r)) {
			if holds(p.Text, kept) && !slices.Contains(p.Keep, kept) {
				p.Keep = append(p.Keep, kept)
			}
		}
		if strings.ContainsFunc(p.prose(), unicode.IsLetter) {
			passages = append(passages, p)
		}
		return s
	})
	return passages
}

// verdictIn returns r's verdict and status if s is the line that states them.
func verdictIn(s string, r schemas.Report) []string {
	if mark, rest, _ := page.Marked(s); mark == page.StatusMark(r.Status) && r.Verdict != "" && strings.HasPrefix(rest, r.Verdict) {
		return []string{r.Verdict, string(r.Status)}
	}
	return nil
}

// IsIn reports whether p's script shows that it is in language already.
func (p Passage) IsIn(language lang.Language) bool {
	prose := strings.ReplaceAll(p.prose(), "okstra", "")
	return language == lang.Korean && !strings.ContainsFunc(prose, func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Hangul, r) })
}

// prose returns p without what stays.
func (p Passage) prose() string {
	prose := fixed().ReplaceAllString(p.Text, " ")
	for _, kept := range p.Keep {
		prose = strings.ReplaceAll(prose, kept, " ")
	}
	return prose
}

// holds reports whether kept is in s, and not as a part of a longer name: F-0012 does not hold F-001.
// Letters of other scripts may touch it, as Korean particles do.
func holds(s, kept string) bool {
	inName := func(r rune) bool { return r == '_' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	for at := 0; kept != ""; at++ {
		i := strings.Index(s[at:], kept)
		if i < 0 {
			break
		}
		at += i
		before, _ := utf8.DecodeLastRuneInString(s[:at])
		after, _ := utf8.DecodeRuneInString(s[at+len(kept):])
		runsOn := inName(before) && inName(rune(kept[0])) || inName(after) && inName(rune(kept[len(kept)-1]))
		if !runsOn {
			return true
		}
	}
	return false
}

// Faults names each passage that a lacks, and each string that it lost.
func (a Answer) Faults(passages []Passage) []string {
	const most = 20
	var faults []string
	texts := a.Of(passages)
	for _, p := range passages {
		translated := texts[p.Text]
		if translated == "" {
			faults = append(faults, fmt.Sprintf("passage %d is missing", p.ID))
		} else if lost := slices.DeleteFunc(slices.Clone(p.Keep), func(kept string) bool { return holds(translated, kept) }); len(lost) > 0 {
			faults = append(faults, fmt.Sprintf("passage %d lost %s", p.ID, strings.Join(lost, ", ")))
		}
	}
	if len(faults) > most {
		return append(faults[:most], fmt.Sprintf("and %d more passages are missing or lost something", len(faults)-most))
	}
	return faults
}

// Of returns the translations that a has of passages, by their text.
func (a Answer) Of(passages []Passage) map[string]string {
	byID, texts := map[int]string{}, map[string]string{}
	for _, t := range a.Passages {
		byID[t.ID] = strings.TrimSpace(text.Clean(t.Text))
	}
	for _, p := range passages {
		if translated := byID[p.ID]; translated != "" {
			texts[p.Text] = translated
		}
	}
	return texts
}

// Apply returns d with texts in place of the passages that they translate.
func Apply(d report.Document, texts map[string]string) report.Document {
	return d.Reworded(func(s string) string {
		if translated, ok := texts[strings.TrimSpace(text.Clean(s))]; ok {
			return translated
		}
		return s
	})
}
