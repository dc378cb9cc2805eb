package finalverification

import (
	"fmt"
	"slices"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// A result is a verification, with all that it was made from.
type result struct {
	ledger.Verification
	evidence  gate.Evidence
	judgement gate.Judgement
	notes     schemas.AcceptanceNotes
	inventory inventory
	rollbacks []string
	// recheck is set for a run that took its review and its notes from an earlier one.
	recheck *ledger.Recheck
}

// judge puts the run's evidence before the gate. The report writer's notes can add conditions and risks, and lift nothing.
func judge(s run.State) (r result, err error) {
	sc, err := scopeStep.Result(s)
	if err != nil {
		return r, err
	}
	if r.Subject, err = ledger.SubjectStep.Result(s); err != nil {
		return r, err
	}
	if r.evidence, err = evidenceOf(s, sc); err != nil {
		return r, err
	}
	if r.recheck, err = ledger.RecheckStep.Optional(s); err != nil {
		return r, err
	}
	inv, err := inventoryStep.Optional(s)
	if err != nil {
		return r, err
	} else if inv != nil {
		r.inventory = *inv
	}
	if o, notes, drafted := lead.Drafted[schemas.AcceptanceNotes](s); drafted {
		r.notes, r.Account = notes, o.Summary
	} else if r.recheck != nil {
		r.notes, r.Account, r.evidence.Review = r.recheck.Notes, r.recheck.Summary, r.recheck.ReviewIn(s)
	}
	r.weigh(s, sc)
	return r, nil
}

func (r *result) weigh(s run.State, sc scope) {
	j := gate.Judge(r.evidence)
	risks, unowned := risksOf(r.notes, j)
	r.Ran, r.Waived, r.Warnings = j.Ran, sc.waived(j.Waived), slices.Concat(sc.warnings(j.Risks...), j.Warnings, r.inventory.warnings(), unowned)
	r.judgement, r.Checks, r.Causes, r.Failures, r.Blocking = j, ledger.Lines(r.evidence.Checks), j.Failures, ledger.Lines(j.Failures), j.Holding
	r.Conditions, r.ResidualRisks = withAnswers(s, r.notes.Conditions), slices.Concat(r.notes.ResidualRisks, j.Risks)
	r.Blockers, r.Risks, r.rollbacks = blockersOf(r.Verification, r.notes), risks, sc.rollbacks()
	for _, f := range j.Undecided {
		r.Conditions = append(r.Conditions, schemas.ReleaseCondition{Statement: fmt.Sprintf("You decide whether %s holds: %s", f.ID, f.Title), BlocksRelease: true})
	}
	for i, requirement := range sc.Requirements {
		t := sc.trace(requirement, r.Commit)
		t.Test, t.Verdict = j.Standings[i].Test, j.Standings[i].Verdict
		r.Trail = append(r.Trail, t)
	}
	if r.Verdict = j.Acceptance(r.Conditions); r.Verdict != gate.Blocked {
		r.Ran = gate.AsAccepted(r.Ran)
	}
}

func evidenceOf(s run.State, sc scope) (gate.Evidence, error) {
	e, err := proof.Evidence(s, "")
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
	if e.Review = gate.ReviewOf(s); ledger.IsWorkflow1(s) {
		ledger.Workflow1Acceptance(&e)
	}
	return e, nil
}

// waived returns what was waived in earlier runs, and then what was here, each once.
func (sc scope) waived(here []gate.Waived) (all []gate.Waived) {
	for _, record := range sc.Records {
		all = append(all, record.Waived...)
	}
	for _, w := range slices.Concat(sc.Waived, here) {
		if !slices.ContainsFunc(all, func(known gate.Waived) bool { return known.Hit == w.Hit && known.What == w.What }) {
			all = append(all, w)
		}
	}
	return all
}

// trace returns a requirement's trail as far as its commits.
func (sc scope) trace(r schemas.Coverage, commit string) ledger.Trace {
	for _, record := range sc.Records {
		if i := slices.IndexFunc(record.Trail, func(t ledger.Trace) bool { return t.Requirement == r.ID }); i >= 0 && record.Stage == r.Stage {
			return record.Trail[i]
		}
	}
	return ledger.Trace{Requirement: r.ID, Statement: r.Statement, Commits: []string{ledger.Short(commit)}}
}
