// Package koreantest finds English that is left in the Korean reports of a project.
package koreantest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"okstra/internal/lang"
	"okstra/internal/lang/say"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
)

// Check draws the report and the questions of every run under root in Korean. It fails for each text with
// English in it that nobody but okstra wrote, and returns the task types that it saw. With byID, this okstra began the tasks.
func Check(t testing.TB, root string, byID bool) (types []string) {
	t.Helper()
	// Commands, quotes, the tokens of verdicts and proofs, and anything with a digit or a path's punctuation in it are no prose.
	typed := regexp.MustCompile("`[^`]*`|\"[^\"]*\"|\\b(okstra [a-z]+|git|gh|sh|go|grep|test|exit) [ -~]*|^(\\(\\d+\\) )?[a-z-]+: |[!-~]*(\\d|\\w[-_./:=#@]\\w|--|/)[!-~]*|\\b[A-Z]+\\b|입증: (shown|kept|none)")
	word := regexp.MustCompile(`[A-Za-z]{2,}`)
	st := store.Open(root)
	for _, task := range st.Tasks() {
		history, err := st.History(task.Key)
		if err != nil {
			t.Fatal(err)
		}
		others := writtenByOthers(history)
		for _, s := range history {
			types = append(types, s.Type)
			checkStored(t, s, byID)
			reader, seen := report.For(s, lang.Korean), map[string]bool{}
			check := func(drawn string) string {
				for line := range strings.SplitSeq(drawn, "\n") {
					left := word.FindAllString(typed.ReplaceAllString(others.Replace(line), " "), -1)
					if left = slices.DeleteFunc(left, stays); len(left) > 0 && !seen[line] {
						t.Errorf("%s: %q is English in: %s", s.Ref, left, line)
					}
					seen[line] = true
				}
				return drawn
			}
			reader.Lay(s.Report()).Reworded(check)
			for _, c := range s.Clarifications {
				c = reader.Question(c)
				check(strings.Join(append([]string{c.Statement, c.Checked, c.Why}, c.Options...), "\n"))
			}
		}
	}
	return types
}

// checkStored fails unless a task that this okstra began is drawn by ids alone, each of which the run's own journal has.
func checkStored(t testing.TB, s run.State, byID bool) {
	t.Helper()
	if s.SaidByID != byID {
		t.Errorf("%s: SaidByID is %v", s.Ref, s.SaidByID)
	}
	stored := map[string]bool{}
	for _, sentence := range s.Said {
		stored[sentence.English()] = true
	}
	if lacking := say.Behind([]any{s.Notices, s.Reason, s.Clarifications, s.Outcome}, stored); byID && lacking != nil {
		t.Errorf("%s: its journal lacks %q", s.Ref, lacking)
	}
}

// stays reports whether word is a name: of a program, a config key, a task type, or a branch of the fixtures.
func stays(word string) bool {
	return slices.Contains(schemas.Lenses(), word) || slices.Contains(strings.Fields("okstra qa mutation git gh bubblewrap Landlock main origin mine done fix review implementation command Go Python JavaScript TypeScript Rust"), word)
}

// writtenByOthers blanks the briefs of a task, its names, and the texts in its workers' answers.
func writtenByOthers(history []run.State) *strings.Replacer {
	var texts []string
	for _, s := range history {
		texts = append(texts, s.Title, s.Brief, s.Report().Verdict)
		for _, w := range s.Workers {
			texts = append(texts, w.ID, w.Provider)
		}
		if s.Approval != nil {
			texts = append(texts, s.Approval.By)
		}
		for _, c := range s.Clarifications {
			texts = append(texts, c.Answer)
		}
		for _, d := range s.Dispatches {
			var key any
			for answer := json.NewDecoder(strings.NewReader(string(d.Answer))); ; {
				token, err := answer.Token()
				if err != nil {
					break
				}
				// One word in lower case may be a key or a token, which must not hide a label.
				if text, ok := token.(string); ok && (strings.Contains(text, " ") || text != "" && text[0] < 'a' || slices.Contains([]any{"name", "success", "boundary", "failure"}, key)) {
					texts = append(texts, text)
				}
				key = token
			}
		}
	}
	var lines []string
	for _, text := range texts {
		for line := range strings.SplitSeq(text, "\n") {
			if line = strings.TrimSuffix(strings.TrimSpace(line), "."); len(line) > 2 {
				lines = append(lines, line)
			}
		}
	}
	slices.SortFunc(lines, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, line := range lines {
		pairs = append(pairs, line, "0")
	}
	return strings.NewReplacer(pairs...)
}
