package optionselection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/run/stance"
	"okstra/internal/text"
	"okstra/schemas"
)

const (
	worstScore = 1
	bestScore  = 5
	// voteWeight is the part of 100 that goes by the share of workers who hold a candidate feasible. The criteria have the rest.
	voteWeight = 20
)

var criteria = []struct {
	name   string
	weight int
	of     func(schemas.Scores) int
}{
	{"Correctness", 25, func(s schemas.Scores) int { return s.Correctness }},
	{"Fit", 20, func(s schemas.Scores) int { return s.Fit }},
	{"Simplicity", 15, func(s schemas.Scores) int { return s.Simplicity }},
	{"Testability", 10, func(s schemas.Scores) int { return s.Testability }},
	{"Reversibility", 10, func(s schemas.Scores) int { return s.Reversibility }},
}

// nothing matches the ways in which a writer says that a list is empty.
var nothing = text.Pattern(`(?i)^[\s.-]*(none|nothing|n/a)?[\s.]*$`)

// faults keeps the writer from dropping a candidate, or adding one of its own.
func (t terms) faults(findings []schemas.Finding, c schemas.Comparison) []string {
	var faults []string
	for _, f := range findings {
		if _, assessed := assessment(f, c); !assessed && !f.Rejected() {
			faults = append(faults, fmt.Sprintf("body.candidates has no entry for %s, which the vote did not reject", f.ID))
		}
	}
	for i, a := range c.Candidates {
		at := fmt.Sprintf("body.candidates[%d]", i)
		switch about := slices.IndexFunc(findings, func(f schemas.Finding) bool { return f.Is(a.Finding) }); {
		case about < 0:
			faults = append(faults, fmt.Sprintf("%s is about %.40q, which is no finding's id", at, a.Finding))
		case findings[about].Rejected(): // it cannot be picked, so its scores are not worth a repair
			continue
		}
		for _, id := range a.Covers {
			if !slices.ContainsFunc(t.Requirements, func(r schemas.StatedRequirement) bool { return r.ID == id }) {
				faults = append(faults, fmt.Sprintf("%s covers %.40q, which is no requirement's id", at, id))
			}
		}
		for _, criterion := range criteria {
			if score := criterion.of(a.Scores); score < worstScore || score > bestScore {
				faults = append(faults, fmt.Sprintf("%s.scores.%s must be from %d to %d", at, strings.ToLower(criterion.name), worstScore, bestScore))
			}
		}
	}
	return faults
}

func assessment(f schemas.Finding, c schemas.Comparison) (schemas.Assessment, bool) {
	return list.Find(c.Candidates, func(a schemas.Assessment) bool { return f.Is(a.Finding) })
}

// rank returns the candidates best first: those that can be picked before the rest, upheld before undecided, then by score.
func (t terms) rank(findings []schemas.Finding, c schemas.Comparison) []schemas.Direction {
	directions := make([]schemas.Direction, len(findings))
	for i, f := range findings {
		d := schemas.Direction{Title: f.Title, Detail: f.Detail, Class: f.Class}
		d.Assessment, _ = assessment(f, c)
		d.Finding, d.Flaws = f.ID, t.flaws(f, d.Assessment, c.Facts)
		stands := stance.On(f)
		d.Feasible, d.Infeasible = len(list.Where(stands, stance.Stand.For)), len(list.Where(stands, stance.Stand.Against))
		d.Score = score(d)
		directions[i] = d
	}
	slices.SortFunc(directions, func(a, b schemas.Direction) int {
		return cmp.Or(cmp.Compare(tier(a), tier(b)), cmp.Compare(b.Score, a.Score), cmp.Compare(a.Finding, b.Finding))
	})
	for i := range directions {
		directions[i].ID = fmt.Sprintf("D-%03d", i+1)
	}
	return directions
}

func (t terms) flaws(f schemas.Finding, a schemas.Assessment, facts []schemas.OpenFact) []string {
	if f.Rejected() {
		return []string{"it was withdrawn or voted down, or cites only what does not exist"}
	}
	var flaws []string
	for _, r := range t.Requirements {
		if !slices.Contains(a.Covers, r.ID) {
			flaws = append(flaws, say.F("it does not meet %s", r.ID))
		}
	}
	for _, extra := range a.Exceeds {
		if !nothing().MatchString(extra) {
			flaws = append(flaws, say.F("it goes beyond the requirements: %s", extra))
		}
	}
	for _, fact := range facts {
		if slices.ContainsFunc(fact.Findings, f.Is) {
			flaws = append(flaws, say.F("it hangs on an untested fact: %s", fact.Statement))
		}
	}
	return flaws
}

func score(d schemas.Direction) int {
	weighted := 0
	for _, criterion := range criteria {
		weighted += criterion.weight * criterion.of(d.Scores)
	}
	return weighted/bestScore + voteWeight*d.Feasible/max(d.Feasible+d.Infeasible, 1)
}

func upheld(d schemas.Direction) bool { return schemas.Finding{Class: d.Class}.Upheld() }

func tier(d schemas.Direction) int {
	switch {
	case len(d.Flaws) > 0:
		return 2
	case !upheld(d):
		return 1
	default:
		return 0
	}
}

func valid(directions []schemas.Direction) []schemas.Direction {
	return slices.DeleteFunc(slices.Clone(directions), func(d schemas.Direction) bool { return len(d.Flaws) > 0 })
}

// owedVotes lists the candidates that have no flaw but a missing vote on whether they are feasible, each with who owes it.
func owedVotes(s run.State, directions []schemas.Direction) (lines []string) {
	for _, d := range valid(directions) {
		f, _ := s.Finding(d.Finding)
		var owing []string
		for _, w := range s.Workers {
			if stand := stance.Of(f, w.ID); w.Role == run.RoleAnalyser && !stand.For() && !stand.Against() {
				owing = append(owing, w.ID)
			}
		}
		if len(owing) > 0 {
			lines = append(lines, say.F("%s: no feasibility vote from %s", option(d).Label, strings.Join(owing, ", ")))
		}
	}
	return lines
}
