package lead

import (
	"fmt"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

// A Recount is what came of counting a concluded run again, from its journal alone.
type Recount struct {
	// Differences lists where the journal's own results, or report.json, say otherwise.
	Differences []string
	// Limit, if set, says what could not be done again.
	Limit string
}

// Recount counts a concluded run's votes again and, if its workflow is the current one, applies its gates again.
func (t TaskType) Recount(st *store.Store, s run.State) (r Recount, err error) {
	if s.Outcome == nil {
		return r, run.Refuse(schemas.Blocked, "run %s has no report to verify. %s", s.Ref, s.Next().Rationale)
	}
	recorded := ConcludedReport(s)
	s.Findings = recount(s, true)
	if s.Workflow == t.Number() {
		s.Outcome = new(t.outcome(s))
	} else {
		r.Limit = fmt.Sprintf("It was run by workflow %d, and this okstra has the gates of workflow %d: its votes were counted again, "+
			"and its verdict was only held against report.json.", s.Workflow, t.Number())
	}
	recounted := ConcludedReport(s)
	r.Differences = compare("the journal", recorded, recounted)
	if stored, err := disk.ReadJSON[schemas.Report](st.Dir(s.Ref).Report("json")); err != nil {
		r.Differences = append(r.Differences, err.Error())
	} else {
		r.Differences = append(r.Differences, compare("report.json", stored, recounted)...)
	}
	return r, nil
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
		other, _ := list.Find(got.Findings, func(g schemas.Finding) bool { return g.ID == f.ID })
		differ(f.ID+" class", other.Class, f.Class)
		differ(f.ID+" ruling", other.Ruling, f.Ruling)
		differ(f.ID+" severity", other.Severity, f.Severity)
		differ(f.ID+" weight", other.Weight, f.Weight)
		differ(f.ID+" checks", other.Checks, f.Checks)
		differ(f.ID+" waiver", other.Waiver, f.Waiver)
		differ(f.ID+" sources", other.Sources, f.Sources)
		differ(f.ID+" votes", other.Votes, f.Votes)
		differ(f.ID+" evidence", other.Evidence, f.Evidence)
	}
	differ("status", got.Status, want.Status)
	differ("verdict", got.Verdict, want.Verdict)
	differ("next phase", got.Next.Phase, want.Next.Phase)
	differ("next status", got.Next.Status, want.Next.Status)
	if got.Plan != nil && want.Plan != nil {
		differ("plan digest", got.Plan.Digest, want.Plan.Digest)
		differ("plan content", got.Plan.Plan, want.Plan.Plan)
		differ("plan items", got.Plan.Items, want.Plan.Items)
		differ("plan gate", got.Plan.Gate, want.Plan.Gate)
		differ("plan approval", got.Plan.Approved, want.Plan.Approved)
	} else {
		differ("having a plan", got.Plan != nil, want.Plan != nil)
	}
	return differences
}
