package brief

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/text"
)

const (
	// BackgroundTitle heads what okstra adds to the brief of a follow-up, which asks for nothing.
	BackgroundTitle = "Left by an earlier task"

	mostWants   = 30
	longestWant = 600
)

var (
	// A short line that is bold or ends in a colon serves as a heading.
	titleLine  = text.Pattern(`^(?:\*\*([^*]{1,40})\*\*:?|([^:]{1,40}):)$`)
	endTitle   = text.Pattern(`(?i)^\W*(?:\d+\W+)?(?:desired |target )?end[- ]?states?\b`)
	wantTitle  = text.Pattern(`(?i)^\W*(?:\d+\W+)?(?:requirements?|acceptance|done when|definition of done|goals?|expected|요구 ?사항|완료 조건)(?:\W|$)`)
	otherTitle = text.Pattern(`(?i)out of scope|non-?goals?|not in scope|reproduc|checklist|` + BackgroundTitle)
	endID      = text.Pattern("^[*_`[]*(ES-\\d+)[]*_`:.) –—-]*")
	obligation = text.Pattern(`(?i)\b(?:must|should|shall|needs? to|has to|have to)\b`)
	sentence   = text.Pattern(`(?s).+?(?:[.!?](?:\s+|$)|$)`)
)

// A passage is a paragraph or a list item, with the title that it stands under.
type passage struct {
	title, words string
	listed       bool
}

// passages leaves out rows, additions and open questions, none of which the reporter has asked for.
func (b Brief) passages() (all []passage) {
	var title string
	var open bool
	inRow := linesOf(b.Rows)
	for l := range lines(askedFor(b.withQuotations())) {
		words := text.Line(l.words)
		switch match := titleLine().FindStringSubmatch(words); {
		case strings.Trim(words, "-=*_# ") == "" || placeholder().MatchString(words) || inRow[l.Number] || l.part == additionsPart || l.part == questionsPart:
			open = false
		case l.Level > 0:
			title, open = l.Title, false
		case match != nil && !l.listed:
			title, open = strings.Join(match[1:], ""), false
		case !l.listed && open:
			all[len(all)-1].words += " " + words
		default:
			all, open = append(all, passage{title, words, l.listed}), true
		}
	}
	return all
}

func linesOf(rows []Row) map[int]bool {
	numbers := map[int]bool{}
	for _, row := range rows {
		for n := row.Line; n <= row.Last; n++ {
			numbers[n] = true
		}
	}
	return numbers
}

// under returns the list items under a title that fits, or its paragraphs if it has no list.
func under(all []passage, title *regexp.Regexp) (found []string) {
	for _, p := range all {
		hasList := slices.ContainsFunc(all, func(other passage) bool { return other.title == p.title && other.listed })
		if title.MatchString(p.title) && p.listed == hasList {
			found = append(found, p.words)
		}
	}
	return found
}

// An EndState is one item under the brief's "End state" heading.
type EndState struct {
	ID        string `json:"id"`
	Statement string `json:"statement"`
}

// EndStates returns the brief's end states. One that the brief does not number gets the next number that is free.
func (b Brief) EndStates() (states []EndState) {
	items := under(b.passages(), endTitle())
	taken := map[string]bool{}
	for _, item := range items {
		state := EndState{Statement: item}
		if match := endID().FindStringSubmatch(item); match != nil && !taken[match[1]] {
			state, taken[match[1]] = EndState{ID: match[1], Statement: item[len(match[0]):]}, true
		}
		states = append(states, state)
	}
	for i, n := 0, 1; i < len(states); i++ {
		for ; states[i].ID == ""; n++ {
			if id := fmt.Sprintf("ES-%03d", n); !taken[id] {
				states[i].ID = id
			}
		}
	}
	return states
}

// Wants returns what the brief asks for, in its own words: its end states, then what it lists as required.
// With neither, they are its sentences that say what must be, or else its opening.
func (b Brief) Wants() (wants []string) {
	for _, state := range b.EndStates() {
		wants = append(wants, state.Statement)
	}
	all := slices.DeleteFunc(b.passages(), func(p passage) bool { return otherTitle().MatchString(p.title) })
	if wants = append(wants, under(all, wantTitle())...); len(wants) == 0 {
		wants = b.inProse(all)
	}
	if len(wants) > mostWants {
		wants = append(wants[:mostWants-1], fmt.Sprintf("The %d further points that the brief lists.", len(wants)-mostWants+1))
	}
	for i, want := range wants {
		wants[i] = text.Head(want, longestWant)
	}
	return wants
}

func (b Brief) inProse(all []passage) []string {
	var opening string
	var wants []string
	for _, p := range all {
		opening = cmp.Or(opening, p.words)
		for _, words := range sentence().FindAllString(p.words, -1) {
			if words = strings.TrimSpace(words); obligation().MatchString(words) && !strings.HasSuffix(words, "?") && p.words != opening {
				wants = append(wants, words)
			}
		}
	}
	if len(all) > 0 && all[0].title != "" && partOf(all[0].title) != sourcePart && len(wants) > 0 && !obligation().MatchString(opening) {
		return wants // under a title, the opening is only the background
	}
	return append([]string{cmp.Or(opening, b.Title)}, wants...)
}

var (
	valuesTitle = text.Pattern(`(?i)\bexpected values\b|기대 ?값`)
	codeSpan    = text.Pattern("`([^`]+)`")
)

// An Expectation is a setting that a file of the project is to have, such as "replicas: 3".
type Expectation struct {
	File    string `json:"file"`
	Setting string `json:"setting"`
}

// Expectations reads the items under an "Expected values" heading. Each names a file and then its settings,
// all in backticks, or a file, a colon and one setting.
func (b Brief) Expectations() (all []Expectation) {
	for _, item := range under(b.passages(), valuesTitle()) {
		spans := codeSpan().FindAllStringSubmatch(item, -1)
		if len(spans) > 1 {
			for _, span := range spans[1:] {
				all = append(all, Expectation{spans[0][1], span[1]})
			}
		} else if file, setting, ok := strings.Cut(strings.ReplaceAll(item, "`", ""), ": "); ok && !strings.Contains(file, " ") {
			all = append(all, Expectation{file, setting})
		}
	}
	return all
}
