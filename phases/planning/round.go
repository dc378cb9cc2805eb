package planning

import (
	"context"
	"slices"
	"strings"

	"okstra/phases/lead"

	"okstra/internal/code/cite"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/prompts"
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
	ids, step := idsOf(items), roundStep(round)
	opinions, err := lead.Round[schemas.PlanBallot, schemas.PlanOpinion]{
		Key: step.Key, Step: schemas.StepPlanVote, Voters: r.lead.State().Active(run.RoleAnalyser),
		Announce: run.PlanRoundOpened{Round: round, Items: len(items)},
		Asked:    func(string) []string { return ids },
		Assign: func(_ string, ids []string) lead.Assignment {
			onBallot := list.Where(items, func(item schemas.PlanItem) bool { return slices.Contains(ids, item.ID) })
			input := roundInput{Round: round, Items: list.Map(onBallot, asked)}
			return lead.Assignment{Duty: "plan-vote", Data: input, Attachments: slices.Concat(r.aims(), attachPlan("The plan", plan), blockedIsNoFault(plan))}
		},
		Read: func(_ string, ballot schemas.PlanBallot) map[string]schemas.PlanOpinion {
			return validOpinions(ballot, ids)
		},
		Missing: func(id, reason string) schemas.PlanOpinion {
			return schemas.PlanOpinion{ID: id, Verdict: schemas.VerificationError, Reason: reason}
		},
	}.Hold(ctx, r.lead)
	if err != nil {
		return nil, err
	}
	return lead.Do(r.lead, step, func() ([]schemas.PlanItem, error) {
		files := r.lead.Files()
		for _, voter := range r.lead.State().Workers {
			for _, opinion := range opinions[voter.ID] {
				v := schemas.PlanVote{Worker: voter.ID, Round: round, PlanOpinion: opinion}
				v.Reproduced = v.Verdict == schemas.Disagree && reproduces(files, v.Probe)
				item := &items[slices.Index(ids, opinion.ID)]
				item.Votes = append(item.Votes, v)
			}
		}
		return items, nil
	})
}

func blockedIsNoFault(plan schemas.Plan) []prompts.Attachment {
	if !slices.ContainsFunc(needs(plan), func(input schemas.DesignInput) bool { return input.Status == schemas.InputBlocked }) {
		return nil
	}
	return attach("Blocked design inputs", "The operator is asked about each, so that one is blocked is no fault. Disagree only if it has a safe default after all.")
}

func validOpinions(ballot schemas.PlanBallot, asked []string) map[string]schemas.PlanOpinion {
	valid := map[string]schemas.PlanOpinion{}
	for _, opinion := range ballot.Votes {
		if opinion.ID == firstNoVariationItem && slices.Contains(asked, noVariationItem) {
			opinion.ID = noVariationItem
		}
		// A voter's own verification-error counts for nothing, and is kept for its reason.
		if opinion.Verdict.Counts() || (opinion.Verdict == schemas.VerificationError && !valid[opinion.ID].Verdict.Counts()) {
			valid[opinion.ID] = opinion
		}
	}
	return valid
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
