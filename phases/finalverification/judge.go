package finalverification

import (
	"cmp"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A result is a verification, with all that it was made from.
type result struct {
	ledger.Verification
	assessed  assess.Assessment
	notes     schemas.AcceptanceNotes
	inventory inventory
	rollbacks []string
}

// judge makes a verification of the run's assessment. The report writer's notes can add conditions and risks, and lift nothing.
func judge(s run.State) (r result, err error) {
	sc, err := scopeStep.Result(s)
	if err != nil {
		return r, err
	}
	if r.Subject, err = ledger.SubjectStep.Result(s); err != nil {
		return r, err
	}
	if r.assessed, err = assess.Of(s, ""); err != nil {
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
	} else if kept := r.assessed.Kept; kept != nil {
		r.notes, r.Account = kept.Notes, kept.Summary
	}
	r.weigh(s, sc)
	return r, nil
}

func (r *result) weigh(s run.State, sc scope) {
	j := r.assessed.Judgement
	risks, unowned := risksOf(r.notes, j)
	r.Proof = j.Proof
	r.Ran, r.Waived, r.Warnings = j.Ran, sc.waived(j.Waived), slices.Concat(sc.warnings(j.Risks...), j.Warnings, r.inventory.warnings(), unowned)
	r.Checks, r.Causes, r.Failures, r.Blocking = ledger.Lines(r.assessed.Evidence.Checks), j.Failures, ledger.Lines(j.Failures), j.Holding
	r.Conditions, r.ResidualRisks = withAnswers(s, r.notes.Conditions), slices.Concat(r.notes.ResidualRisks, j.Risks)
	r.Blockers, r.Risks, r.rollbacks = blockersOf(r.Verification, r.notes), risks, sc.rollbacks()
	for _, f := range j.Undecided {
		r.Conditions = append(r.Conditions, schemas.ReleaseCondition{Statement: say.F("You decide whether %s holds: %s", f.ID, f.Title), BlocksRelease: true})
	}
	for i, requirement := range r.assessed.Terms.Requirements {
		t := sc.trace(requirement, r.Commit)
		t.Test, t.Verdict = j.Standings[i].Test, j.Standings[i].Verdict
		r.Trail = append(r.Trail, t)
	}
	if r.Verdict = j.Acceptance(r.Conditions); r.Verdict != gate.Blocked {
		r.Ran = gate.AsAccepted(r.Ran)
	}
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

// blockersOf gives all that blocks a severity, and the task type that can mend it. The writer may send a finding further back.
func blockersOf(v ledger.Verification, notes schemas.AcceptanceNotes) (all []ledger.Obstacle) {
	menders := []string{route.Implementation, route.Planning, route.OptionSelection, route.ErrorAnalysis}
	if len(v.Stages) == 0 { // the operator's own branch has no stage to reopen
		menders = []string{route.ErrorAnalysis, route.Planning, route.OptionSelection}
	}
	for _, cause := range v.Causes {
		o := ledger.Obstacle{What: cause.Text, Severity: schemas.Major, MendedBy: menders[0]}
		if cause.Kind == gate.CheckInconclusive {
			o.MendedBy = route.FinalVerification
		}
		all = append(all, o)
	}
	for _, b := range v.Blocking {
		o := ledger.Obstacle{What: b.String(), Severity: cmp.Or(b.Severity, schemas.Major), MendedBy: menders[0]}
		if i := slices.IndexFunc(notes.MendIn, func(m schemas.Mending) bool { return m.Finding == b.ID && slices.Contains(menders, m.Phase) }); i >= 0 {
			o.MendedBy = notes.MendIn[i].Phase
		}
		all = append(all, o)
	}
	return all
}

// theOperator owns a risk that nobody else is named for.
const theOperator = "the operator"

// risksOf gives each residual risk an owner, and says what would make it a blocker. Warnings name those of which the writer did not.
func risksOf(notes schemas.AcceptanceNotes, j gate.Judgement) (risks []ledger.Risk, warnings []string) {
	for i, statement := range notes.ResidualRisks {
		var terms schemas.RiskTerms
		if i < len(notes.RiskTerms) {
			terms = schemas.RiskTerms{Owner: text.Line(notes.RiskTerms[i].Owner), BlocksIf: text.Line(notes.RiskTerms[i].BlocksIf)}
		}
		if terms.Owner == "" || terms.BlocksIf == "" {
			warnings = append(warnings, say.F("the report writer did not say who owns residual risk %d, or what would make it a blocker", i+1))
		}
		risks = append(risks, ledger.Risk{Statement: statement, Owner: cmp.Or(terms.Owner, theOperator), BlocksIf: terms.BlocksIf})
	}
	for _, statement := range j.Risks {
		risks = append(risks, ledger.Risk{Statement: statement, Owner: theOperator, BlocksIf: j.BlocksIf[statement]})
	}
	return risks, warnings
}
