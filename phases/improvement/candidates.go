package improvement

import (
	"cmp"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A candidate is a finding that the operator may make a task of.
type candidate struct {
	ID       string                    `json:"id,omitempty"`
	Finding  string                    `json:"finding"`
	Title    string                    `json:"title"`
	Lens     schemas.Lens              `json:"lens"`
	Severity schemas.Severity          `json:"severity"`
	Effort   schemas.ImprovementEffort `json:"effort"`
	Next     schemas.ImprovementStart  `json:"next"`
	Class    schemas.Class             `json:"class"`
	// Sources name workers, so they are left out of what the report writer is shown.
	Sources []string `json:"sources,omitempty"`
	// Evidence holds the citations that check out and lie inside the scope.
	Evidence []schemas.Citation `json:"evidence"`

	upheld bool
}

// eligible returns the findings that may be candidates, and why each of the others may not.
func eligible(s run.State, sc scan) (candidates []candidate, leftOut []string) {
	claims := map[string]schemas.Improvement{}
	for _, answer := range lead.Answers[schemas.ImprovementScan](s, lead.AnalyseKey) {
		for _, claim := range answer.Value.Findings {
			claims[s.Raised[len(claims)].ID] = claim // findings are raised in this very order
		}
	}
	for _, f := range s.Findings {
		c := sc.candidate(f, claims)
		var why string
		switch {
		case f.Rejected():
			why = "it was rejected"
		case len(c.Evidence) == 0:
			why = "it has no evidence inside the scope"
		case !sc.admits(c.Lens):
			why = say.F("its lens, %s, was not asked for", c.Lens)
		default:
			candidates = append(candidates, c)
			continue
		}
		leftOut = append(leftOut, say.F("%s %s: %s", f.ID, f.Title, why))
	}
	return candidates, leftOut
}

// admits is true of no lens too, since a worker may leave it out.
func (sc scan) admits(lens schemas.Lens) bool {
	return lens == "" || slices.Contains(sc.Lenses, string(lens))
}

// candidate takes lens, effort and next type from the first of f's authors who looked through a lens of the scan.
func (sc scan) candidate(f schemas.Finding, claims map[string]schemas.Improvement) candidate {
	claim := claims[f.ID]
	for _, id := range f.Merged {
		if !sc.admits(claim.Lens) {
			claim = claims[id]
		}
	}
	if claim.Lens == "" && len(sc.Lenses) == 1 {
		claim.Lens = schemas.Lens(sc.Lenses[0])
	}
	c := candidate{
		Finding: f.ID, Title: f.Title, Severity: f.Severity, Class: f.Class, Sources: f.Sources, upheld: f.Upheld(),
		Lens: claim.Lens, Effort: claim.Effort, Next: cmp.Or(claim.Next, schemas.StartWithRequirements),
	}
	for _, e := range f.Evidence {
		if !e.Invented() && sc.Holds(e.Citation) {
			c.Evidence = append(c.Evidence, e.Citation)
		}
	}
	return c
}

// shortlist returns the best of the eligible findings, as many as the scan allows. Those that were
// upheld come first whatever the report writer ranks, and those that it did not rank go by severity.
func shortlist(s run.State, sc scan, ranking []string) (candidates []candidate, leftOut []string) {
	candidates, leftOut = eligible(s, sc)
	rank := func(c candidate) int {
		f, _ := s.Finding(c.Finding)
		if i := slices.IndexFunc(ranking, f.Is); i >= 0 {
			return i
		}
		return len(ranking) + slices.Index([]schemas.Severity{schemas.Critical, schemas.Major, schemas.Minor, ""}, c.Severity)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(rank(a), rank(b)) })
	upheld := func(c candidate) bool { return c.upheld }
	candidates = append(list.Where(candidates, upheld), slices.DeleteFunc(slices.Clone(candidates), upheld)...)
	kept := min(len(candidates), sc.Most)
	for _, c := range candidates[kept:] {
		leftOut = append(leftOut, say.F("%s %s: %s", c.Finding, c.Title, say.F("it ranks below the first %d", sc.Most)))
	}
	return candidates[:kept], leftOut
}
