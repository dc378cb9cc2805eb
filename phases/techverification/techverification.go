// Package techverification is the task type that tests facts by experiment. It never approves a direction.
package techverification

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/workspace"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

var factsStep = run.Step[[]fact]{Key: "facts"}

//go:embed profile.yaml
var profile string

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude, Steps: []run.AnyStep{factsStep, rerunsStep},
		Answers: []func() *schemas.Schema{schemas.For[schemas.Trials], schemas.For[schemas.Draft[schemas.TrialReading]]},
	}
}

// A fact is frozen before any worker starts: none can add one, or reword it to fit a result.
type fact struct {
	ID        string `json:"id"`
	Statement string `json:"statement"`
	Test      string `json:"test,omitempty"`
}

func openFacts(h run.History, named string) []fact {
	latest, _ := h.Latest(route.OptionSelection)
	selection, _ := earlier.Selection.Of(latest) // with none, only the named fact is open
	open := selection.Facts
	if named != "" {
		open = append(open, schemas.OpenFact{Statement: named})
	}
	facts := make([]fact, len(open))
	for i, f := range open {
		facts[i] = fact{fmt.Sprintf("TV-%03d", i+1), f.Statement, f.Test}
	}
	return facts
}

func admit(_ context.Context, a *lead.Admission) error {
	if _, compared := a.History.Latest(route.OptionSelection); !compared { // a task that starts here says in its brief what to test
		a.Request.Options["fact"] = cmp.Or(a.Request.Options["fact"], a.Brief.Text)
	}
	if len(openFacts(a.History, a.Request.Options["fact"])) == 0 {
		return run.Refuse(schemas.AwaitingInput, "task %s has no open fact to test\nname one: okstra run %s --task %[1]s --fact 'what must be true'",
			a.Request.Task, a.Request.Type)
	}
	return nil
}

func conduct(ctx context.Context, l *lead.Lead) error {
	snapshot, err := l.Snapshot(ctx)
	if err != nil {
		return err
	}
	facts, err := lead.Do(l, factsStep, func() ([]fact, error) { return openFacts(l.History, l.Option("fact")), nil })
	if err != nil {
		return err
	}
	checks, err := experiment(ctx, l, snapshot, facts)
	// A run that is only paused needs its trees again.
	if refusal, _ := errors.AsType[run.Refusal](err); err == nil || refusal.Status == schemas.Blocked {
		if err := discard(ctx, l); err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	if err := l.RunChecks(ctx, list.Map(checks, repeat.check)); err != nil {
		return err
	}
	results := []prompts.Attachment{{Title: "The experiments", Text: transcript(judge(l.State(), facts))}}
	if err := l.Converge(ctx, schemas.VoteTerms{}, results...); err != nil {
		return err
	}
	_, err = lead.Write(ctx, l, lead.Writing[schemas.TrialReading]{Attachments: results})
	return err
}

// experimenters includes those who are out, since the operator may bring one back.
func experimenters(l *lead.Lead) []run.Worker {
	return slices.DeleteFunc(slices.Clone(l.State().Workers), func(w run.Worker) bool { return w.Role != run.RoleAnalyser })
}

// experiment has the workers test the facts, and returns their experiments as checks for okstra to run again.
func experiment(ctx context.Context, l *lead.Lead, snapshot workspace.Snapshot, facts []fact) ([]repeat, error) {
	for _, w := range experimenters(l) {
		if err := equip(ctx, l, snapshot, w.ID); err != nil {
			return nil, err
		}
	}
	input := struct {
		Facts []fact `json:"facts"`
	}{facts}
	err := lead.Analyse[schemas.Trials](ctx, l, func(w run.Worker) lead.Assignment {
		return lead.Assignment{Data: input, Writable: &lead.WritableTree{Dir: l.ScratchDir(w.ID)}}
	})
	if err != nil {
		return nil, err
	}
	return lead.Do(l, rerunsStep, func() ([]repeat, error) {
		// A run of workflow 1 that has gone on to the vote has no trees left to take the files from.
		if _, err := os.Stat(l.ScratchDir(experimenters(l)[0].ID)); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return reruns(ctx, l, snapshot, facts), nil
	})
}

// equip gives a worker a writable copy of the snapshot, set up as the config says.
func equip(ctx context.Context, l *lead.Lead, snapshot workspace.Snapshot, worker string) error {
	dir, project := l.ScratchDir(worker), l.Workspace()
	clone := func() (bool, error) {
		return true, project.Make(ctx, dir, snapshot.Tree().Content())
	}
	_, err := lead.Do(l, lead.ScratchStep.For(worker), clone)
	if _, gone := os.Stat(dir); err == nil && gone != nil { // the state folder was deleted, or the project is a copy
		_, err = clone()
	}
	if err != nil {
		return err
	}
	return l.Runner.SetUp(ctx, "setup-"+worker, dir, l.Config.Worktree)
}

func discard(ctx context.Context, l *lead.Lead) (err error) {
	for _, w := range experimenters(l) {
		err = errors.Join(err, l.Workspace().Discard(ctx, l.ScratchDir(w.ID)))
	}
	return err
}
