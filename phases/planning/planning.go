// Package planning is the task type that writes a plan, and has the planners vote on it.
//
//	findings ─▶ draft ─▶ checks ─▶ vote ─▶ one rewrite ─▶ vote on what changed ─▶ questions
package planning

import (
	"context"
	_ "embed"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude, Edit: checkEdit,
		Steps:   []run.AnyStep{inputsStep, unfoundStep, termsStep, roundStep(firstRound), roundStep(lastRound)},
		Choices: []schemas.Choice{wholePlan},
		Answers: []func() *schemas.Schema{schemas.For[schemas.Draft[schemas.Plan]], schemas.For[schemas.Design], schemas.For[schemas.PlanBallot]},
		Spared:  func(_, votes int) int { return votes },
		Extra: func(planners int) (fewest, most int) {
			if planners < fewestVoters {
				return 0, 1
			}
			return planners, 1 + planners + 2 + planners // a design and a vote; then a rewrite of both, and a vote on that
		},
	}
}

// admit writes the direction into the request, so that the run keeps it whatever is picked later.
func admit(_ context.Context, a *lead.Admission) error {
	options := a.Request.Options
	if strings.TrimSpace(options[earlier.DirectionOption]) == "" {
		options[earlier.DirectionOption] = earlier.Direction(a.History)
	}
	if options[earlier.DirectionOption] != "" {
		return nil
	}
	// A task that was made to be planned is a direction that the operator has picked already.
	if made, err := a.Home.Store.Task(a.Request.Task); err == nil && made.Suggested == route.Planning && len(a.History) == 0 {
		options[earlier.DirectionOption] = "Make the change that the brief describes."
		return nil
	}
	task := "--task " + a.Request.Task
	if len(a.History) == 0 && a.Request.Brief != "" { // a refused brief makes no task
		task = "'your brief'"
	}
	return run.Refuse(schemas.AwaitingInput, "planning needs a direction, and none has been picked\n"+
		"compare some and pick one: okstra run %s %s\nor name one yourself: okstra run %s %[2]s --direction 'how to do it'",
		route.OptionSelection, task, route.Planning)
}

func conduct(ctx context.Context, l *lead.Lead) error {
	snapshot, err := l.SnapshotProjects(ctx)
	if err != nil {
		return err
	}
	in, err := lead.Do(l, inputsStep, func() (inputs, error) { return inputsOf(ctx, l, snapshot) })
	if err != nil {
		return err
	}
	draft, err := write(ctx, l, in)
	if err != nil {
		return err
	}
	if draft == nil {
		return refusedPlan(l.State())
	}
	plan, err := review{l, in}.hold(ctx, draft.Body)
	if err != nil {
		return err
	}
	return raiseQuestions(ctx, l, in, plan)
}

// write has the plan drafted. To meet objections alone takes no new findings, so the writer starts from the previous plan.
func write(ctx context.Context, l *lead.Lead, in inputs) (*schemas.Draft[schemas.Plan], error) {
	if in.Addressing {
		return lead.Write(ctx, l, in.rewriting(in.Previous.Plan, in.addressed()))
	}
	attachments := in.attachments()
	if err := lead.Analyse[schemas.Analysis](ctx, l, lead.Everyone(lead.Assignment{Attachments: attachments})); err != nil {
		return nil, err
	}
	// What the writer takes from the findings comes before the same planners as the plan's items, so a lean run votes only then.
	terms := schemas.VoteTerms{Lean: l.State().Lean && !skipsVote(l)}
	if err := l.Try(ctx, lead.Case{Terms: terms, Attachments: attachments, InDoubt: func(schemas.Finding) bool { return false }}); err != nil {
		return nil, err
	}
	check := func(draft schemas.Draft[schemas.Plan]) []string { return in.faults(draft.Body) }
	return lead.Write(ctx, l, lead.Writing[schemas.Plan]{Attachments: attachments, Check: check})
}

// refusedPlan blocks the run if the writer's last word was a plan with faults. Any other failure leaves the usual report from the votes.
func refusedPlan(s run.State) error {
	d, _ := s.Latest(run.WriterID)
	if len(d.Faults) == 0 {
		return nil
	}
	return run.Refuse(schemas.Blocked, "The plan went back to its writer once, and is refused:\n- %s", say.Join(d.Faults, "\n- "))
}
