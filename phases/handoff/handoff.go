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

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/shipping"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// The verdicts of a handoff that published nothing, besides those of skipping and cancelling.
const (
	byStage publish.Verdict = "stage-by-stage"
	refused publish.Verdict = "refused"
)

var (
	releaseStep = run.Step[release]{Key: "release", Since: 2}
	endingStep  = run.Step[ending]{Key: "ending"}
)

// Type returns the task type.
func Type() phases.TaskType {
	return phases.TaskType{
		Profile: phases.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude,
		Steps: append(publish.Steps(), releaseStep, endingStep, shipping.Shipments), Choices: append(publish.Choices(), oneForTask, oneForStage),
		Answers: func() []*schemas.Schema { return nil },
	}
}

// An ending is what became of a handoff.
type ending struct {
	publish.Result
	Next schemas.Next `json:"next"`
}

// A handoff is one run's shipping of one verified commit.
type handoff struct {
	*phases.Lead
	release
}

func conduct(ctx context.Context, l *phases.Lead) error {
	_, err := phases.Do(l, endingStep, func() (ending, error) {
		e, err := handOff(ctx, l)
		if s, stopped := errors.AsType[publish.Stop](err); stopped && ctx.Err() == nil {
			return ending{publish.Result{Verdict: refused, Summary: l.Redact(s.Why)}, phases.Ready(s.Mend, "The handoff was refused, and this can mend the cause.")}, nil
		}
		return e, err
	})
	return err
}

func handOff(ctx context.Context, l *phases.Lead) (e ending, err error) {
	h := handoff{Lead: l}
	if h.release, err = phases.Do(l, releaseStep, func() (release, error) { return h.findRelease(ctx) }); err != nil {
		return e, err
	}
	p, err := publish.New(ctx, l, h.work())
	if err != nil {
		return e, err
	}
	if err := l.Enter("choose"); err != nil {
		return e, err
	}
	switch action, err := h.askAction(ctx, p); {
	case err != nil:
		return e, err
	case action.Took(publish.ActionSkip):
		return h.ending(p.Unchanged(publish.Skipped)), nil
	case action.Took(publish.ActionLocal):
		result, err := p.CheckOut(ctx)
		return h.ending(result), err
	case action.Took(publish.ActionPush):
		return h.push(ctx, p)
	default:
		return e, publish.Stopf(route.Handoff, "The answer %q names no action, so nothing was done.", action.Answer)
	}
}

func (h handoff) push(ctx context.Context, p *publish.Publisher) (e ending, err error) {
	if whole, err := h.askWhole(ctx); err != nil || !whole {
		return ending{publish.Result{
			Verdict: byStage, Shipment: shipping.Shipment{ByStage: true, Left: h.Stages},
			Summary: "Nothing was changed. Each stage gets a pull request of its own, once its own commit is verified.",
		}, phases.Ready(route.FinalVerification, fmt.Sprintf("Stage %d comes first.", h.Stages[0]))}, err
	}
	proposal, err := p.Propose(ctx, publish.AskBase)
	if err != nil {
		return e, err
	}
	words, err := p.AskText(ctx, proposal)
	if err != nil {
		return e, err
	}
	result, err := p.Push(ctx, proposal, words)
	return h.ending(result), err
}

// ending adds to a result the stages that are left, and the way on to them.
func (h handoff) ending(result publish.Result) ending {
	if result.Verdict == publish.Skipped || result.Verdict == publish.Cancelled {
		result.Left, result.ByStage = slices.Concat(h.Unshipped, h.Unbuilt), h.ByStage
		return ending{result, phases.Ready(schemas.Done, "To ship it later: okstra run release-handoff --task "+h.State().Task)}
	}
	left := slices.DeleteFunc(slices.Clone(h.Unshipped), func(n int) bool { return slices.Contains(h.Stages, n) })
	result.Shipped, result.Left, result.ByStage = h.Stages, slices.Concat(left, h.Unbuilt), h.Scope != shipping.All
	slices.Sort(result.Left)
	switch still := fmt.Sprintf("Still to ship: %s.", shipping.Name(result.Left...)); {
	case len(left) > 0:
		return ending{result, phases.Ready(route.FinalVerification, still)}
	case len(h.Unbuilt) > 0:
		return ending{result, phases.Ready(route.Implementation, still)}
	default:
		return ending{result, phases.Ready(schemas.Done, "The work is handed off.")}
	}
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
	o.Body, o.Sections = phases.JSON(e.Shipment), []schemas.Section{e.Section()}
	return o
}
