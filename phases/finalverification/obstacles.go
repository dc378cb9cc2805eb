package finalverification

import (
	"cmp"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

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
