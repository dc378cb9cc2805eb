package vote

import (
	"cmp"
	"slices"

	"okstra/internal/run/stance"
	"okstra/schemas"
)

// judge gives f its class, ruling, severity and weight.
func judge(f schemas.Finding, count sides, rules Rules) schemas.Finding {
	shown := shownBy(f, count, rules.Terms.ChecksFirst)
	unvoted := rules.Terms.BlockingOnly && f.Severity == schemas.Minor
	f.Class = count.class(true)
	withdrawn := !slices.ContainsFunc(count.agree, func(s stance.Stand) bool { return s.Author })
	switch {
	case shown == reproduced:
		if f.Ruling = schemas.RulingReproduced; f.Class != schemas.FullConsensus && f.Class != schemas.PartialConsensus {
			f.Class = schemas.Reproduced
		}
	case withdrawn:
		f.Class, f.Ruling = schemas.WorkerUnique, schemas.RulingWithdrawn
	case shown == failsOnBaseToo && f.Class == schemas.WorkerUnique:
		f.Class = schemas.Contested
	}
	if f.Class == schemas.WorkerUnique {
		return f
	}
	if rules.Terms.Subject != schemas.SubjectRequirements {
		f = weigh(f, count, shown, rules.Terms.Subject)
	}
	switch {
	case f.Ruling != "":
	// Where no gate weighs findings, severity only says how central one is, and nobody would be asked.
	case f.Uncited() && f.Weight != "" && f.Severity != schemas.Minor && (f.Class != schemas.Contested || shown == failsOnBaseToo):
		f.Ruling = schemas.RulingUncited
	case shown == ownCheckPassed && !f.Uncited():
		f.Ruling = schemas.RulingCheckPassed
	}
	if !rules.Final && !unvoted && open(f, shown, rules.Terms.Subject) {
		f.Class = ""
	}
	return f
}

// open reports whether another round could change what follows from f.
func open(f schemas.Finding, shown showing, subject schemas.Subject) bool {
	switch {
	case f.Class == schemas.Unverified:
		return true
	case subject == schemas.SubjectChange && !f.MayBlock():
		return false
	default:
		return f.Class == schemas.Contested || shown == ownCheckPassed || (subject == schemas.SubjectChange && f.Weight == schemas.WeightSplit)
	}
}

// A showing is what a finding's checks come to. A later one outweighs an earlier.
type showing int

const (
	nothingShown showing = iota
	ownCheckPassed
	// failsOnBaseToo may be an older fault, code that the base lacks, or a broken check. It is so too for one that cannot run there.
	failsOnBaseToo
	reproduced
)

func shownBy(f schemas.Finding, count sides, checksFirst bool) showing {
	shown := nothingShown
	for _, c := range f.Checks {
		switch {
		case c.Disputed != "":
		case c.Proves():
			shown = reproduced
		case c.Result.Failed() && (c.OnBase.Failed() || checksFirst):
			shown = max(shown, failsOnBaseToo)
		case c.Result.Failed():
			shown = reproduced
		case c.Result.Passed() && slices.ContainsFunc(count.agree, func(s stance.Stand) bool { return s.Author && s.Worker == c.Worker }):
			shown = max(shown, ownCheckPassed)
		}
	}
	return shown
}

// weigh gives f the gravest severity that at least half of the workers give it, and says whether most of them hold that it counts.
// To disagree is to call it harmless, unless a check fails. One that names no severity takes it as raised.
func weigh(f schemas.Finding, count sides, shown showing, subject schemas.Subject) schemas.Finding {
	raised, excuse := f.Severity, subject.Excuse()
	var severities []schemas.Severity
	var counting, excusing int
	for _, stand := range slices.Concat(count.agree, count.disagree) {
		severity, excused := raised, false
		for _, v := range stand.Votes {
			severity, excused = cmp.Or(v.Severity, severity), excused || (excuse != "" && v.Relevance == excuse)
		}
		denied := stand.Against() && shown < failsOnBaseToo
		switch {
		case denied:
			severity = schemas.Minor
		case stand.Against(), shown >= failsOnBaseToo && rank(severity) < rank(raised):
			severity = raised
		}
		severities = append(severities, severity)
		if subject == schemas.SubjectChange && len(f.Proofs()) > 0 {
			excused = false
		}
		if excused {
			excusing++
		} else if !denied && (subject != schemas.SubjectChange || severity != schemas.Minor) {
			counting++
		}
	}
	slices.SortStableFunc(severities, func(a, b schemas.Severity) int { return cmp.Compare(rank(b), rank(a)) })
	if voted := severities[(len(severities)-1)/2]; rank(voted) != rank(raised) {
		f.Severity, f.RaisedAs = voted, cmp.Or(raised, schemas.Major)
	}
	switch {
	case excuse == "":
		return f
	case 2*counting > len(severities):
		f.Weight = schemas.WeightFull
		return f
	case 2*counting == len(severities):
		f.Weight = schemas.WeightSplit
	default:
		f.Weight = schemas.WeightNone
	}
	if excusing > 0 {
		f.Relevance = excuse
	}
	return f
}

// rank takes a missing severity for major, since only a minor finding merely advises.
func rank(s schemas.Severity) int { return gravity(cmp.Or(s, schemas.Major)) }
