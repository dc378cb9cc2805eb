package phases

import (
	"fmt"
	"slices"

	"okstra/internal/disk"
	"okstra/internal/run"
	"okstra/schemas"
)

// Verify counts a concluded run's votes again and applies its gates again, from the
// journal alone. It lists where the journal's own results, or report.json, say otherwise.
func (e *Engine) Verify(s run.State) ([]string, error) {
	taskType, err := e.Type(s.Type)
	if err != nil {
		return nil, err
	}
	if s.Outcome == nil {
		return nil, run.Refuse(schemas.Blocked, "run %s has no report to verify. %s", s.Ref, s.Next().Rationale)
	}
	recorded := s.Report()
	recorded.Status = s.Outcome.Status

	s.Findings = recount(s, true)
	s.Outcome = new(taskType.outcome(s))
	recounted := s.Report()
	recounted.Status = s.Outcome.Status

	differences := compare("the journal", recorded, recounted)
	stored, err := disk.ReadJSON[schemas.Report](e.Store.Dir(s.Ref).Report("json"))
	if err != nil {
		return append(differences, err.Error()), nil
	}
	return append(differences, compare("report.json", stored, recounted)...), nil
}

func compare(source string, got, want schemas.Report) []string {
	var differences []string
	differ := func(what string, got, want any) {
		if !sameJSON(got, want) {
			differences = append(differences, fmt.Sprintf("%s: %s has %.200s, and the recount gives %.200s", what, source, JSON(got), JSON(want)))
		}
	}
	differ("the number of findings", len(got.Findings), len(want.Findings))
	for _, f := range want.Findings {
		var other schemas.Finding
		if i := slices.IndexFunc(got.Findings, func(g schemas.Finding) bool { return g.ID == f.ID }); i >= 0 {
			other = got.Findings[i]
		}
		differ(f.ID+" class", other.Class, f.Class)
		differ(f.ID+" sources", other.Sources, f.Sources)
		differ(f.ID+" votes", other.Votes, f.Votes)
		differ(f.ID+" evidence", other.Evidence, f.Evidence)
	}
	differ("status", got.Status, want.Status)
	differ("verdict", got.Verdict, want.Verdict)
	differ("next phase", got.Next.Phase, want.Next.Phase)
	differ("next status", got.Next.Status, want.Next.Status)
	if got.Plan != nil && want.Plan != nil {
		differ("plan digest", got.Plan.Plan.Digest(), want.Plan.Digest)
		differ("plan items", got.Plan.Items, want.Plan.Items)
		differ("plan gate", got.Plan.Gate, want.Plan.Gate)
		differ("plan approval", got.Plan.Approved, want.Plan.Approved)
	} else {
		differ("having a plan", got.Plan != nil, want.Plan != nil)
	}
	return differences
}
