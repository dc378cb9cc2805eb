// Package earlier reads what a task's earlier runs settled on the way to a plan.
package earlier

import (
	"slices"
	"strconv"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/route"
	"okstra/prompts"
	"okstra/schemas"
)

// DirectionOption is the flag with which the operator names a direction.
const DirectionOption = "direction"

// What the task types before planning leave for later runs.
var (
	Discovery = run.Product[schemas.RequestAnalysis]{Name: "requirements", Type: route.Requirements}
	Selection = run.Product[schemas.Selection]{Name: "selection", Type: route.OptionSelection}
)

// Requirements returns those of the task's latest discovery that has any.
func Requirements(h run.History) []schemas.StatedRequirement {
	for _, s := range slices.Backward(h) {
		if discovery, ok := Discovery.Of(s); ok && len(discovery.Requirements) > 0 {
			return discovery.Requirements
		}
	}
	return nil
}

// Direction returns the last one picked, planned or found to be the only one, or "". A selection that ended with no pick puts the earlier ones in doubt.
func Direction(h run.History) string {
	for _, s := range slices.Backward(h) {
		switch discovery, _ := Discovery.Of(s); {
		case discovery.Direction != "":
			return discovery.Direction
		case s.Type == route.Planning:
			return s.Request.Options[DirectionOption]
		case s.Type == route.OptionSelection && s.Outcome != nil:
			selection, _ := Selection.Of(s)
			picked, _ := list.Find(selection.Directions, func(d schemas.Direction) bool { return d.ID == selection.Picked })
			return strings.TrimSpace(picked.Title + "\n\n" + picked.Detail)
		}
	}
	return ""
}

// Cause returns the leading cause of the task's latest error analysis, if the vote upheld it.
func Cause(h run.History) string {
	s, _ := h.Latest(route.ErrorAnalysis)
	diagnosis, ok := Diagnoses.Of(s)
	if !ok || s.Outcome.Verdict != CauseFound {
		return ""
	}
	leading, _ := list.Find(diagnosis.Causes, func(c schemas.Cause) bool { return c.ID == diagnosis.LeadingCause })
	return leading.Statement
}

// Diagnoses is the product of error analysis.
var Diagnoses = run.Product[schemas.Diagnosis]{Name: "diagnosis", Type: route.ErrorAnalysis}

// CauseFound is the verdict of an error analysis whose leading cause holds.
const CauseFound = "cause-found"

var (
	sourceID  = text.Pattern(`\b(?:ES|C)-\d+\b`)
	place     = text.Pattern("([^\\s`'\"(),;]+):(\\d+)")
	quotation = text.Pattern("\"([^\"]+)\"|“([^”]+)”|`([^`]+)`|(?:^|\\s)'(.+)'")
	briefMark = text.Pattern(`(?i)^\W*(?:the )?brief\W+`)
)

// A quote of fewer bytes would be found in any brief.
const shortestQuote = 8

// Unsourced says of each requirement whose source does not check out why not. A source is an end state,
// a quote of the brief, an answered question or a line of the project. One with no source rests on its findings.
func Unsourced(s run.State, files *cite.Tree, requirements []schemas.StatedRequirement) (doubts []string) {
	b, _ := brief.Parse(s.Brief) // it was admitted
	for _, r := range requirements {
		if strings.TrimSpace(r.Source) != "" && !sourceHolds(s, b, files, r.Source) {
			doubts = append(doubts, say.F("%s may be invented: its source, %.120q, is no end state, quote of the brief, answered question or line of the project.", r.ID, r.Source))
		}
	}
	return doubts
}

// Sourced reports whether words name such a source.
func Sourced(s run.State, files *cite.Tree, words string) bool {
	b, _ := brief.Parse(s.Brief) // it was admitted
	return sourceHolds(s, b, files, words)
}

func sourceHolds(s run.State, b brief.Brief, files *cite.Tree, given string) bool {
	for _, id := range sourceID().FindAllString(given, -1) {
		c, asked := s.Clarification(id)
		if (asked && c.Answer != "" && c.Status != schemas.Obsolete) || slices.ContainsFunc(b.EndStates(), func(e brief.EndState) bool { return e.ID == id }) {
			return true
		}
	}
	for _, at := range place().FindAllStringSubmatch(given, -1) {
		if line, err := strconv.Atoi(at[2]); err == nil && !files.Check(schemas.Citation{Path: at[1], Line: line}).Invented() {
			return true
		}
	}
	return slices.ContainsFunc(quotes(given), func(quote string) bool { return strings.Contains(brief.Plain(b.Trusted()), quote) })
}

// quotes returns the ways to read a source as words that were quoted.
func quotes(given string) []string {
	found := []string{brief.Plain(briefMark().ReplaceAllString(given, ""))}
	for _, match := range quotation().FindAllStringSubmatch(given, -1) {
		found = append(found, brief.Plain(strings.Join(match[1:], "")))
	}
	return slices.DeleteFunc(found, func(quote string) bool { return len(quote) < shortestQuote || quote == "the brief" })
}

// Carries reports whether a requirement's source is an end state, by its id or by its words.
func Carries(r schemas.StatedRequirement, state brief.EndState) bool {
	return slices.Contains(sourceID().FindAllString(r.Source, -1), state.ID) || slices.ContainsFunc(quotes(r.Source), func(quote string) bool {
		return strings.Contains(brief.Plain(state.Statement), quote) || strings.Contains(quote, brief.Plain(state.Statement))
	})
}

// EndStates lists the brief's end states with their ids, for the writer of requirements.
func EndStates(s run.State) []prompts.Attachment {
	b, _ := brief.Parse(s.Brief) // it was admitted
	rows := list.Map(b.EndStates(), func(state brief.EndState) string { return state.ID + ": " + state.Statement })
	if len(rows) == 0 {
		return nil
	}
	return []prompts.Attachment{{Title: "The brief's end states; each needs a requirement that has its id as the source", Text: strings.Join(rows, "\n")}}
}

// SplitVerdict is that of a discovery whose request goes on in child tasks.
const SplitVerdict = "split"

// Doubted is [Unsourced] for a task that may be the child of a split. A model wrote such a task's brief, so to quote that
// proves nothing: the words must go back to the request that was split, or have been added since.
func Doubted(st *store.Store, s run.State, files *cite.Tree, requirements []schemas.StatedRequirement) []string {
	return doubted(s, ancestors(st, s.Task), files, requirements)
}

// A split is a run that made a task, with the brief that it wrote for it.
type split struct {
	run.State
	wrote string
}

// ancestors returns the splits that a task comes from, the nearest first.
func ancestors(st *store.Store, task string, below ...string) []split {
	below = append(below, task)
	for _, other := range st.Tasks() {
		for _, summary := range other.Runs {
			if summary.Verdict != SplitVerdict || slices.Contains(below, other.Key) {
				continue
			}
			parent, err := st.Load(summary.Ref)
			if err != nil || parent.Outcome == nil {
				continue
			}
			for _, child := range parent.Outcome.FollowUps {
				if child.Task == task {
					return append([]split{{parent, child.Title + "\n" + child.Brief}}, ancestors(st, other.Key, below...)...)
				}
			}
		}
	}
	return nil
}

func doubted(s run.State, splits []split, files *cite.Tree, requirements []schemas.StatedRequirement) (doubts []string) {
	if len(splits) == 0 {
		return Unsourced(s, files, requirements)
	}
	b, _ := brief.Parse(s.Brief) // it was admitted
	grounded := s
	grounded.Brief = ground(s, splits, files)
	for _, r := range requirements {
		traced := r
		traced.Source = sourceID().ReplaceAllStringFunc(r.Source, func(id string) string {
			if i := slices.IndexFunc(b.EndStates(), func(e brief.EndState) bool { return e.ID == id }); i >= 0 {
				return "“" + b.EndStates()[i].Statement + "”"
			}
			return id
		})
		if own := Unsourced(s, files, []schemas.StatedRequirement{r}); own != nil {
			doubts = append(doubts, own...)
		} else if Unsourced(grounded, files, []schemas.StatedRequirement{traced}) != nil {
			doubts = append(doubts, say.F("%s may be invented: its source, %.120q, was written when %s was split, and is not in that request.", r.ID, r.Source, splits[0].Task))
		}
	}
	return doubts
}

// ground returns the words of a task that go back to a person: those of its brief that no split wrote,
// its parent's ground and answers, and those of its parent's requirements whose sources hold.
func ground(s run.State, splits []split, files *cite.Tree) string {
	if len(splits) == 0 {
		b, _ := brief.Parse(s.Brief) // it was admitted
		return b.Trusted()
	}
	parent := splits[0]
	words := slices.DeleteFunc(strings.Split(s.Brief, "\n"), func(line string) bool { return strings.Contains(brief.Plain(parent.wrote), brief.Plain(line)) })
	words = append(words, ground(parent.State, splits[1:], files))
	for _, c := range parent.Clarifications {
		words = append(words, c.Answer)
	}
	discovery, _ := Discovery.Of(parent.State)
	for _, r := range discovery.Requirements {
		if doubted(parent.State, splits[1:], files, []schemas.StatedRequirement{r}) == nil {
			words = append(words, r.Statement)
		}
	}
	return brief.Plain(strings.Join(words, "\n")) // as one line, which no reader of briefs takes for a row or a heading
}
