package assess

import (
	"cmp"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/questions"
	"okstra/phases/lead"
	"okstra/schemas"
)

// stakeStep names, before each round, the changes whose findings are voted on.
var stakeStep = run.Step[[]string]{Key: "assess/stake"}

// HangsOnVote reports whether what becomes of the undecided findings could alter the verdict.
func (a Assessment) HangsOnVote() bool { return len(a.Holding) == 0 && len(a.Undecided) > 0 }

// voteOn has the findings' checks run first, and a vote held only where it can alter a verdict or the pick.
func (b Brief) voteOn(l *lead.Lead, p Policy) lead.Case {
	atStake := b.Contenders
	if atStake == nil {
		atStake = func(s run.State) ([]string, error) {
			// A policy that waits for undecided findings acts on each, whatever the verdict.
			a, err := Of(s, b.About[0])
			if err != nil || !a.HangsOnVote() && p.Undecided != questions.Pause {
				return nil, err
			}
			return b.About, nil
		}
	}
	return lead.Case{
		Terms:       schemas.VoteTerms{Subject: schemas.SubjectChange, Base: b.Base, BlockingOnly: p.Attempt > 0, ChecksFirst: true, Lean: p.Attempt == 0 && l.State().Lean},
		Attachments: slices.Concat(b.Attachments, b.ForVoters), Owed: list.Map(b.Owed, owedFinding),
		AtStake: func(key string, counted run.State) ([]string, error) {
			return lead.Do(l, stakeStep.For(key), func() ([]string, error) { return atStake(counted) })
		},
	}
}

// owedFinding is the lead's own, since the worker that raised it need not be in this run.
func owedFinding(b gate.Blocker) schemas.Finding {
	return schemas.Finding{
		ID: b.ID, Title: b.Title, Detail: b.Detail, Severity: cmp.Or(b.Severity, schemas.Major),
		Evidence: list.Map(b.Evidence, func(c schemas.Citation) schemas.Evidence { return schemas.Evidence{Citation: c} }),
		Checks: list.Map(b.Checks, func(c schemas.ClaimCheck) schemas.CheckRun {
			return schemas.CheckRun{Finding: b.ID, Worker: run.LeadID, ClaimCheck: c, Owed: true}
		}),
	}
}

// Dispute has the checks of those of owed that an author disputes voted on, should they fail. A dispute needs a reason.
func Dispute(l *lead.Lead, attempt int, owed []gate.Blocker, disputes []schemas.Dispute) error {
	var disputed []run.CheckDisputed
	for _, d := range disputes {
		b, named := list.Find(owed, func(b gate.Blocker) bool { return strings.EqualFold(b.ID, strings.TrimSpace(d.ID)) })
		if !named || strings.TrimSpace(d.Reason) == "" {
			continue
		}
		for _, check := range b.Checks {
			disputed = append(disputed, run.CheckDisputed{ClaimCheck: check, Reason: d.Reason})
		}
	}
	return l.Dispute(BatchKey(attempt), disputed)
}
