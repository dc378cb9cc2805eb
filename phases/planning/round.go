package planning

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"okstra/internal/cite"
	"okstra/internal/run"
	"okstra/phases"
	"okstra/schemas"
)

// An askedItem is a plan item with nothing that tells how the count stands.
type askedItem struct {
	ID    string `json:"id"`
	Stage int    `json:"stage,omitempty"`
	Text  string `json:"text"`
}

func asked(item schemas.PlanItem) askedItem { return askedItem{item.ID, item.Stage, item.Text} }

type roundInput struct {
	Round int         `json:"round"`
	Items []askedItem `json:"items"`
}

// round has the planners vote on items, and returns them with the votes, as journaled.
func (r review) round(ctx context.Context, round int, plan schemas.Plan, items []schemas.PlanItem) ([]schemas.PlanItem, error) {
	if len(items) == 0 {
		return nil, nil
	}
	key, input := roundStep(round).Key, roundInput{Round: round}
	for _, item := range items {
		input.Items = append(input.Items, asked(item))
	}
	answers, err := phases.Gather(ctx, r.lead, phases.Batch[schemas.PlanBallot]{
		Key: key, Step: schemas.StepPlanVote, Workers: r.lead.State().Active(run.RoleAnalyser),
		Announce: run.PlanRoundOpened{Round: round, Items: len(items)},
		Assign:   phases.Everyone(phases.Assignment{Duty: "plan-vote", Data: input, Attachments: slices.Concat(r.aims(), attachPlan("The plan", plan))}),
	})
	if err != nil {
		return nil, err
	}
	return phases.Do(r.lead, roundStep(round), func() ([]schemas.PlanItem, error) {
		s, files := r.lead.State(), r.lead.Files()
		ballots := map[string]schemas.PlanBallot{}
		for _, answer := range answers {
			ballots[answer.Worker.ID] = answer.Value
		}
		batch, _ := s.Batch(key)
		for _, voter := range batch.Workers {
			d, _ := s.Latest(voter)
			for i, item := range items {
				v := schemas.PlanVote{Worker: voter, Round: round, PlanOpinion: opinionOn(item, ballots[voter], d.Reason)}
				v.Reproduced = v.Verdict == schemas.Disagree && reproduces(files, v.Probe)
				items[i].Votes = append(items[i].Votes, v)
			}
		}
		return items, nil
	})
}

// opinionOn is a verification error where the ballot has no valid vote on item.
func opinionOn(item schemas.PlanItem, ballot schemas.PlanBallot, failure string) schemas.PlanOpinion {
	for _, opinion := range slices.Backward(ballot.Votes) {
		if opinion.ID == item.ID && opinion.Verdict.Counts() {
			return opinion
		}
	}
	return schemas.PlanOpinion{ID: item.ID, Verdict: schemas.VerificationError, Reason: cmp.Or(failure, "it gave no vote on this item")}
}

// reproduces reports whether the lead finds what a probe asserts. What it cannot look at proves nothing.
func reproduces(files *cite.Tree, p schemas.Probe) bool {
	switch p.Kind {
	case schemas.ProbePathExists, schemas.ProbePathAbsent:
		exists, inside := files.Exists(p.Path)
		return filled(p.Path) && inside && exists == (p.Kind == schemas.ProbePathExists)
	case schemas.ProbeLiteralPresent, schemas.ProbeLiteralAbsent:
		contains, readable := files.Contains(p.Path, p.Literal)
		return filled(p.Literal) && readable && contains == (p.Kind == schemas.ProbeLiteralPresent)
	case schemas.ProbeCitationsDiffer:
		words := func(e schemas.Evidence) string { return strings.Join(strings.Fields(e.Quote), "") }
		both := files.CheckAll(p.Citations)
		return len(both) == 2 && both[0].Holds() && both[1].Holds() && words(both[0]) != words(both[1])
	default:
		return false
	}
}
