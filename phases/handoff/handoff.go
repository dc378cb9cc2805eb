// Package handoff is the task type that ships a verified commit in the way that the operator picks. It has no workers.
//
// Every question comes before any effect, so skipping or cancelling changes nothing.
package handoff

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"okstra/internal/gh"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/phases/internal/shipping"
	"okstra/phases/internal/worktree"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// A verdict is how a handoff ended.
type verdict string

const (
	opened     verdict = "pr-opened"
	updated    verdict = "pr-updated"
	pushed     verdict = "pushed"
	checkedOut verdict = "checked-out"
	skipped    verdict = "skipped"
	cancelled  verdict = "cancelled"
	byStage    verdict = "stage-by-stage"
	refused    verdict = "refused"
)

var (
	releaseStep        = run.Step[release]{Key: "release"}
	checkoutIntentStep = run.Step[string]{Key: "checkout/intent"}
	openPRStep         = run.Step[pull]{Key: "pr/before"}
	basesStep          = run.Step[[]string]{Key: "bases"}
	probeStep          = run.Step[probe]{Key: "probe"}
	draftStep          = run.Step[draft]{Key: "draft"}
	pushIntentStep     = run.Step[string]{Key: "push/intent"}
	pushStep           = run.Step[bool]{Key: "push"}
	prIntentStep       = run.Step[gh.NewPR]{Key: "pr/intent"}
	prStep             = run.Step[pull]{Key: "pr"}
	endingStep         = run.Step[ending]{Key: "ending"}
)

// Type returns the task type.
func Type() phases.TaskType {
	return phases.TaskType{
		Profile: phases.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude,
		Steps: []run.AnyStep{
			releaseStep, checkoutIntentStep, openPRStep, basesStep, probeStep, draftStep, pushIntentStep, pushStep, prIntentStep, prStep, endingStep, shipping.Shipments,
		},
		Choices: []schemas.Choice{actionPush, actionLocal, actionSkip, oneForTask, oneForStage, textAccept, textCancel},
		Answers: func() []*schemas.Schema { return nil },
	}
}

// An ending is what became of a handoff.
type ending struct {
	shipping.Shipment
	Verdict verdict `json:"verdict"`
	Summary string  `json:"summary"`
	// ToDo is what is left to the operator's own hands, and Command one way to do it.
	ToDo    string       `json:"toDo,omitempty"`
	Command string       `json:"command,omitempty"`
	Text    string       `json:"text,omitempty"`
	Next    schemas.Next `json:"next"`
}

// A stop is a handoff that cannot go on, with the task type that can mend the cause.
type stop struct{ mend, why string }

func (s stop) Error() string { return s.why }

func stopf(mend, format string, args ...any) error { return stop{mend, fmt.Sprintf(format, args...)} }

// A handoff is one run's shipping of one verified commit.
type handoff struct {
	*phases.Lead
	repo git.Repo
	release
}

func conduct(ctx context.Context, l *phases.Lead) error {
	_, err := phases.Do(l, endingStep, func() (ending, error) {
		e, err := handOff(ctx, l)
		if s, stopped := errors.AsType[stop](err); stopped && ctx.Err() == nil {
			return ending{Verdict: refused, Summary: l.Redact(s.why), Next: phases.Ready(s.mend, "The handoff was refused, and this can mend the cause.")}, nil
		}
		return e, err
	})
	return err
}

func handOff(ctx context.Context, l *phases.Lead) (e ending, err error) {
	h := handoff{Lead: l, repo: worktree.Project(l.Store)}
	if h.release, err = phases.Do(l, releaseStep, func() (release, error) { return h.findRelease(ctx) }); err != nil {
		return e, err
	}
	if err := l.Enter("choose"); err != nil {
		return e, err
	}
	switch action, err := h.askAction(ctx); {
	case err != nil:
		return e, err
	case action.Took(actionSkip):
		return h.unchanged(skipped), nil
	case action.Took(actionLocal):
		return h.checkOut(ctx)
	case !action.Took(actionPush):
		return e, stopf(route.Handoff, "The answer %q names no action, so nothing was done.", action.Answer)
	}
	if whole, err := h.askWhole(ctx); err != nil || !whole {
		return ending{
			Verdict: byStage, Shipment: shipping.Shipment{ByStage: true, Left: h.Stages},
			Summary: "Nothing was changed. Each stage gets a pull request of its own, once its own commit is verified.",
			Next:    phases.Ready(route.FinalVerification, fmt.Sprintf("Stage %d comes first.", h.Stages[0])),
		}, err
	}
	return h.publish(ctx)
}

func (h handoff) unchanged(v verdict) ending {
	return ending{
		Verdict: v, Summary: fmt.Sprintf("Nothing was changed. The verified work stays on branch %s.", h.Branch),
		Shipment: shipping.Shipment{Branch: h.Branch, Commit: h.Commit, Left: slices.Concat(h.Unshipped, h.Unbuilt), ByStage: h.ByStage},
		Next:     phases.Ready(schemas.Done, "To ship it later: okstra run release-handoff --task "+h.State().Task),
	}
}

// shipped returns the ending of a handoff that went through, which leads on to any stages that are left.
func (h handoff) shipped(v verdict, summary string) ending {
	left := slices.DeleteFunc(slices.Clone(h.Unshipped), func(n int) bool { return slices.Contains(h.Stages, n) })
	e := ending{Verdict: v, Summary: summary, Next: phases.Ready(schemas.Done, "The work is handed off."), Shipment: shipping.Shipment{
		Branch: h.Branch, Commit: h.Commit, Shipped: h.Stages, Left: slices.Concat(left, h.Unbuilt), ByStage: h.Scope != shipping.All,
	}}
	slices.Sort(e.Left)
	switch still := fmt.Sprintf("Still to ship: %s.", shipping.Name(e.Left...)); {
	case len(left) > 0:
		e.Next = phases.Ready(route.FinalVerification, still)
	case len(h.Unbuilt) > 0:
		e.Next = phases.Ready(route.Implementation, still)
	}
	return e
}

func conclude(s run.State) run.Outcome {
	e, err := endingStep.Result(s)
	if err != nil {
		return phases.Lacking(s, err)
	}
	o := run.Outcome{Status: schemas.Completed, Conclusion: schemas.Conclusion{
		Verdict: string(e.Verdict), Summary: e.Summary, Next: e.Next, Commit: e.Commit,
	}}
	if e.Verdict == refused {
		o.Status = schemas.Blocked
		return o
	}
	if e.ToDo != "" {
		o.Summary += "\n\n" + e.ToDo
		o.Next.Rationale += " To open the pull request with gh:\n" + e.Command
	}
	left := schemas.Block{Caption: "Still to ship"}
	if len(e.Left) > 0 {
		left.Text = shipping.Name(e.Left...)
	}
	o.Body = phases.JSON(e.Shipment)
	o.Sections = []schemas.Section{{Title: "Handoff", Blocks: []schemas.Block{
		{Caption: "Branch", Text: e.Branch}, {Caption: "Pull request", Text: e.PR}, {Caption: "To open it", Code: e.Command}, left,
		{Caption: "Its text", Code: e.Text},
	}}}
	return o
}
