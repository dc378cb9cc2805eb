package review

import (
	"slices"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/blockers"
	"okstra/schemas"
)

// A result is a review's verdict, with all that it was made from.
type result struct {
	gate.Judgement
	subject  subject
	evidence gate.Evidence
	allowed  bool
	read     string
	// upheld are the findings that the vote or the operator holds true.
	upheld []schemas.Finding
	// earlier is the number of the review that fates are from, or 0.
	earlier int
	fates   []fate
	// posted is the address of the review on the pull request.
	posted string
}

// judge puts the run's evidence before the gate.
func judge(s run.State) (r result, err error) {
	if r.subject, err = subjectStep.Result(s); err != nil {
		return r, err
	}
	if r.allowed, err = allowedStep.Result(s); err != nil {
		return r, err
	}
	if r.read, err = readStep.Result(s); err != nil {
		return r, err
	}
	if r.evidence, err = proof.Evidence(s, ""); err != nil {
		return r, err
	}
	earlier, err := earlierStep.Result(s)
	if err != nil {
		return r, err
	}
	if posted, err := postedStep.Optional(s); err != nil {
		return r, err
	} else if posted != nil {
		r.posted = *posted
	}
	var answers []answer
	for _, a := range lead.Answers[answer](s, lead.AnalyseKey) {
		answers = append(answers, a.Value)
	}
	if len(answers) == 0 {
		return r, lead.NoAnswer(s, lead.AnalyseKey)
	}
	r.earlier, r.fates = earlier.Run, fatesOf(earlier, s.Findings, answers)
	s.Findings = r.withEarlierWaivers(s.Findings)
	r.evidence.Review = gate.ReviewOf(s)
	r.carryBlockers(s)
	r.upheld = s.Upheld()
	r.Judgement = gate.Judge(r.evidence)
	return r, nil
}

// withEarlierWaivers keeps a waiver for a finding that is raised again in the same words.
func (r result) withEarlierWaivers(findings []schemas.Finding) []schemas.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if old, again := r.fateOf(f); again && f.Waiver == nil && sameTitle(old.earlierFinding, f) {
			findings[i].Waiver = old.Waiver
		}
	}
	return findings
}

// carryBlockers adds to the review the earlier blockers that nobody raised again, and nothing has mended.
func (r result) carryBlockers(s run.State) {
	review := r.evidence.Review
	for i, f := range r.fates {
		if f.state != unraised || !f.Blocks {
			continue
		}
		if c, _ := s.Asked(f.questionKey()); c.Disposition == schemas.AsAcceptRisk && len(c.Picked) == 0 {
			r.fates[i].Waiver = &schemas.Waiver{Finding: f.ID, Reason: c.Answer, By: "the answer to " + c.ID}
		}
		blocker := blockers.Blocker{ID: f.ID, Title: f.Title, Detail: f.Detail, Evidence: f.Evidence}
		if w := r.fates[i].Waiver; w != nil {
			review.Waived = append(review.Waived, gate.Waived{What: blocker.String(), Waiver: gate.Waiver{Hit: f.ID, Reason: w.Reason, AcknowledgedBy: w.By}})
		} else {
			review.Holding = append(review.Holding, blocker)
		}
	}
}

// fateOf returns the earlier finding that f raises again.
func (r result) fateOf(f schemas.Finding) (fate, bool) {
	i := slices.IndexFunc(r.fates, func(old fate) bool { return old.now == f.ID })
	if i < 0 {
		return fate{}, false
	}
	return r.fates[i], true
}

// wasPosted reports whether an earlier review left f on the pull request.
func (r result) wasPosted(f schemas.Finding) bool {
	old, again := r.fateOf(f)
	return again && old.Posted && sameTitle(old.earlierFinding, f)
}
