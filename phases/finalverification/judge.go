package finalverification

import (
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/phases/internal/blockers"
	"okstra/phases/internal/checks"
	"okstra/phases/internal/gate"
	"okstra/phases/internal/shipping"
	"okstra/schemas"
)

// A result is a verification, with all that it was made from.
type result struct {
	shipping.Verification
	evidence  gate.Evidence
	judgement gate.Judgement
}

// judge puts the run's evidence before the gate. The report writer's notes can add conditions and risks, and lift nothing.
func judge(s run.State, notes schemas.AcceptanceNotes) (r result, err error) {
	sc, err := scopeStep.Result(s)
	if err != nil {
		return r, err
	}
	if r.Subject, err = shipping.SubjectStep.Result(s); err != nil {
		return r, err
	}
	if r.evidence, err = evidenceOf(s, sc); err != nil {
		return r, err
	}
	j := gate.Judge(r.evidence)
	r.judgement, r.Checks, r.Causes, r.Failures, r.Blocking = j, shipping.Lines(r.evidence.Checks), j.Failures, shipping.Lines(j.Failures), j.Holding
	r.Conditions, r.ResidualRisks = withAnswers(s, notes.Conditions), slices.Concat(notes.ResidualRisks, j.Risks)
	for _, f := range j.Undecided {
		r.Conditions = append(r.Conditions, schemas.ReleaseCondition{Statement: fmt.Sprintf("You decide whether %s holds: %s", f.ID, f.Title), BlocksRelease: true})
	}
	for i, requirement := range sc.Requirements {
		t := sc.trace(requirement, r.Commit)
		t.Test, t.Verdict = j.Standings[i].Test, j.Standings[i].Verdict
		r.Trail = append(r.Trail, t)
	}
	r.Verdict = j.Acceptance(r.Conditions)
	return r, nil
}

func evidenceOf(s run.State, sc scope) (gate.Evidence, error) {
	e, err := checks.Evidence(s, "")
	if err != nil {
		return e, err
	}
	supports, err := supportStep.Result(s)
	if err != nil {
		return e, err
	}
	for _, r := range sc.Requirements {
		e.Requirements = append(e.Requirements, gate.Requirement{Coverage: r, Support: supports[r.ID]})
	}
	holding, undecided := blockers.Weigh(s)
	e.Review = &gate.Review{Holding: holding, Undecided: undecided}
	shipping.Workflow1Acceptance(&e)
	return e, nil
}

// trace returns a requirement's trail as far as its commits.
func (sc scope) trace(r schemas.Coverage, commit string) shipping.Trace {
	for _, record := range sc.Records {
		if i := slices.IndexFunc(record.Trail, func(t shipping.Trace) bool { return t.Requirement == r.ID }); i >= 0 && record.Stage == r.Stage {
			return record.Trail[i]
		}
	}
	return shipping.Trace{Requirement: r.ID, Statement: r.Statement, Commits: []string{shipping.Short(commit)}}
}
