// Package vote counts: findings and votes in, classes and gates out.
// It reads no clock, file or process, so anyone with the journal can count again.
package vote

import (
	"cmp"
	"slices"
	"strings"

	"okstra/internal/run/stance"
	"okstra/schemas"
)

// Rules are what a count depends on besides the findings and the votes.
type Rules struct {
	Adversarial bool
	// Final says that no round is to come, so nothing stays in the queue.
	Final bool
	// Providers maps each worker to its provider.
	Providers map[string]string
	// Terms, if set, has severities, authors' replies and checks count too. Without it only verdicts do, as in runs stored before those.
	Terms *schemas.VoteTerms
	// Checks are those that have been run, or refused.
	Checks []schemas.CheckRun
}

// Tally merges and classes findings. Each of raised has one author, and they come in the order of their ids.
func Tally(raised []schemas.Finding, votes []schemas.Vote, rules Rules) []schemas.Finding {
	groups := stance.Merge(raised, votes)
	if rules.Terms != nil && rules.Terms.ChecksFirst {
		groups = foldSettled(groups, rules)
	}
	findings := make([]schemas.Finding, len(groups))
	for i, group := range groups {
		f, count := merged(group.Parts), countSides(group.Stands)
		f.Providers = count.providers(rules)
		if rules.Terms == nil {
			f.Class = count.class(rules.Final || (rules.Adversarial && count.refuted()))
		} else {
			f = judge(withChecks(f, rules.Checks), count, rules)
		}
		findings[i] = f
	}
	return findings
}

// foldSettled makes one of the proved findings that one check or one mend settles, since no voter will say so.
// On lean terms it does so too for blocking ones that have no check, or each author would vote on its own twin.
func foldSettled(groups []stance.Group, rules Rules) (folded []stance.Group) {
	var proved []schemas.Finding // one for each of folded, which is empty unless others may join it
	for _, group := range groups {
		f := withChecks(merged(group.Parts), rules.Checks)
		mayBeTwin := rules.Terms.Lean && f.Severity != schemas.Minor && len(f.Checks) == 0
		if len(f.Proofs()) == 0 && !mayBeTwin {
			folded, proved = append(folded, group), append(proved, schemas.Finding{})
			continue
		}
		i := slices.IndexFunc(proved, func(other schemas.Finding) bool { return settledTogether(other, f) })
		if i < 0 {
			folded, proved = append(folded, group), append(proved, f)
			continue
		}
		folded[i].Parts = slices.Concat(folded[i].Parts, group.Parts)
		whole := merged(folded[i].Parts)
		folded[i].Stands = stance.On(whole)
		proved[i].Checks = slices.Concat(proved[i].Checks, f.Checks)
	}
	return folded
}

// settledTogether reports whether one check proves both findings, or two workers have each found a fault of the same line.
// A worker that raises two on one line holds them to differ.
func settledTogether(a, b schemas.Finding) bool {
	if a.ID == "" || a.Candidate != b.Candidate {
		return false
	}
	if slices.ContainsFunc(a.Proofs(), func(c schemas.ClaimCheck) bool { return slices.ContainsFunc(b.Proofs(), c.Same) }) {
		return true
	}
	x, y := a.Citations(), b.Citations()
	return a.Authors[0] != b.Authors[0] && len(x) > 0 && len(y) > 0 && x[0].Line > 0 && x[0].Path == y[0].Path && x[0].Line == y[0].Line
}

// merged returns parts as one finding, under the first one's id and words.
func merged(parts []schemas.Finding) schemas.Finding {
	f := parts[0]
	f.Authors, f.Sources, f.Checks, f.Evidence, f.Votes = nil, nil, nil, []schemas.Evidence{}, []schemas.Vote{}
	for i, p := range parts {
		if !slices.Contains(f.Authors, p.Authors[0]) {
			f.Authors = append(f.Authors, p.Authors[0])
		}
		f.Sources = append(f.Sources, p.Sources...)
		f.Votes, f.Checks = append(f.Votes, p.Votes...), append(f.Checks, p.Checks...)
		if i > 0 {
			f.Merged = append(f.Merged, p.ID)
		}
		if gravity(p.Severity) > gravity(f.Severity) {
			f.Severity = p.Severity
		}
		f.Evidence = withEvidence(f.Evidence, p.Evidence)
	}
	slices.SortStableFunc(f.Votes, func(a, b schemas.Vote) int { return cmp.Compare(a.Round, b.Round) })
	for _, v := range f.Votes {
		f.Evidence = withEvidence(f.Evidence, v.Evidence)
	}
	return f
}

func withEvidence(all, more []schemas.Evidence) []schemas.Evidence {
	for _, e := range more {
		if !slices.ContainsFunc(all, func(seen schemas.Evidence) bool { return seen.Citation == e.Citation }) {
			all = append(all, e)
		}
	}
	return all
}

// withChecks gathers the checks of f's votes with its own, and gives each the result that it has.
func withChecks(f schemas.Finding, ran []schemas.CheckRun) schemas.Finding {
	for i, v := range f.Votes {
		if !v.Check.IsZero() {
			f.Checks = append(f.Checks, schemas.CheckRun{Finding: v.Finding, Worker: v.Worker, Round: v.Round, ClaimCheck: v.Check})
		}
		f.Votes[i].Check = schemas.ClaimCheck{}
	}
	for i, c := range f.Checks {
		for _, r := range ran {
			if r.Is(c) {
				f.Checks[i].Result, f.Checks[i].OnBase, f.Checks[i].PassesOn = r.Result, r.OnBase, r.PassesOn
			} else if r.Disputed != "" && r.Same(c.ClaimCheck) {
				f.Checks[i].Disputed = r.Disputed
			}
		}
	}
	return f
}

func gravity(s schemas.Severity) int {
	return slices.Index([]schemas.Severity{schemas.Minor, schemas.Major, schemas.Critical}, s)
}

// sides is who stands where on one finding. Nobody is on both.
type sides struct{ agree, disagree []stance.Stand }

func countSides(all []stance.Stand) sides {
	var s sides
	for _, stand := range all {
		if stand.For() {
			s.agree = append(s.agree, stand)
		} else if stand.Against() {
			s.disagree = append(s.disagree, stand)
		}
	}
	return s
}

// refuted reports whether some counter-evidence checks out.
func (s sides) refuted() bool {
	for _, stand := range s.disagree {
		for _, v := range stand.Votes {
			if v.Verdict == schemas.Disagree && slices.ContainsFunc(v.CounterEvidence, schemas.Evidence.Holds) {
				return true
			}
		}
	}
	return false
}

// class is empty for a finding that stays in the queue, which none does when the count is final.
func (s sides) class(final bool) schemas.Class {
	agree, disagree := len(s.agree), len(s.disagree)
	switch {
	case disagree == 0 && agree >= 2:
		return schemas.FullConsensus
	case disagree > 0 && agree > disagree:
		return schemas.PartialConsensus
	case agree < disagree:
		return schemas.WorkerUnique
	case !final:
		return ""
	case disagree == 0:
		return schemas.Unverified
	default:
		return schemas.Contested
	}
}

func (s sides) providers(rules Rules) int {
	distinct := map[string]bool{}
	for _, stand := range s.agree {
		if provider, isWorker := rules.Providers[stand.Worker]; isWorker { // the lead raises owed findings, and is none
			distinct[provider] = true
		}
	}
	return len(distinct)
}

// RequirementItem starts the id of each plan item that ties a requirement to a step.
const RequirementItem = "P-Req-"

// Standing returns each voter's last valid vote on a plan item, in the order of the voters' ids.
func Standing(item schemas.PlanItem) []schemas.PlanVote {
	return stance.Last(item.Votes, func(v schemas.PlanVote) (string, int, schemas.Verdict) { return v.Worker, v.Round, v.Verdict })
}

// Objections returns the standing votes against a plan item.
func Objections(item schemas.PlanItem) []schemas.PlanVote {
	return slices.DeleteFunc(Standing(item), func(v schemas.PlanVote) bool { return v.Verdict.Agrees() })
}

// ClassOf counts the votes on a plan item.
func ClassOf(item schemas.PlanItem) schemas.ItemClass {
	valid, objections := len(Standing(item)), Objections(item)
	against := len(objections)
	switch {
	case valid >= 2 && 2*against > valid:
		return schemas.ItemMajorityDisagree
	case slices.ContainsFunc(objections, func(v schemas.PlanVote) bool { return decisive(item, v) }):
		return schemas.ItemReproduced
	case valid >= 2 && 2*against == valid:
		return schemas.ItemContested
	case against > 0:
		return schemas.ItemDissent
	case valid >= 2:
		return schemas.ItemAgreed
	default:
		return schemas.ItemUnverified
	}
}

// decisive reports whether an objection is enough by itself: it is about a plain fact, and the lead has seen that fact too.
func decisive(item schemas.PlanItem, v schemas.PlanVote) bool {
	factual := v.Kind == schemas.ObjectionContradiction || v.Kind == schemas.ObjectionRollback ||
		(v.Kind == schemas.ObjectionUncovered && strings.HasPrefix(item.ID, RequirementItem))
	return factual && v.Reproduced
}

// Fails reports whether the vote went against a plan item. A tie does not.
func Fails(item schemas.PlanItem) bool {
	class := ClassOf(item)
	return class == schemas.ItemMajorityDisagree || class == schemas.ItemReproduced
}

// Rewritable reports whether a plan item failed or tied, over objections that a planner can mostly meet alone.
func Rewritable(item schemas.PlanItem) bool {
	objections := Objections(item)
	fixable := 0
	for _, v := range objections {
		if v.Fixability != schemas.NeedsUserInput {
			fixable++
		}
	}
	return (Fails(item) || ClassOf(item) == schemas.ItemContested) && 2*fixable > len(objections)
}

// Gate is what the vote on a whole plan comes to. Each of rounds holds the items that it asked about, with its own votes.
// A failed item blocks unless it is waived.
func Gate(rounds [][]schemas.PlanItem, items []schemas.PlanItem, waived func(schemas.PlanItem) bool) schemas.Gate {
	silent := func(round []schemas.PlanItem) bool {
		return len(round) > 0 && !slices.ContainsFunc(round, func(item schemas.PlanItem) bool { return len(Standing(item)) > 0 })
	}
	switch {
	case slices.ContainsFunc(rounds, silent):
		return schemas.GateAborted
	case slices.ContainsFunc(items, func(item schemas.PlanItem) bool { return Fails(item) && !waived(item) }):
		return schemas.GateBlocked
	case slices.ContainsFunc(items, func(item schemas.PlanItem) bool { return len(Objections(item)) > 0 }):
		return schemas.GateWithDissent
	default:
		return schemas.GatePassed
	}
}
