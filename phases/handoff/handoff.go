// Package handoff is the task type that ships verified work in the way that the operator picks. It has no workers.
//
// Every question comes before any effect, so skipping or cancelling changes nothing.
package handoff

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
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
	releaseStep   = run.Step[release]{Key: "release", Since: 2}
	partsStep     = run.Step[parts]{Key: "parts", Since: 2}
	selectionStep = run.Step[selection]{Key: "selection", Since: 2}
	advisedStep   = run.Step[string]{Key: "advised-base", Since: 2}
	layerStep     = run.Step[layer]{Key: "layer", Since: 2}
	collectorStep = run.Step[collector]{Key: "collector", Since: 3}
	tidyStep      = run.Step[[]string]{Key: "worktrees-kept", Since: 2}
	endingStep    = run.Step[ending]{Key: "ending"}
)

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude, Publish: assess.SaveWaivers,
		Steps: slices.Concat(publish.Steps(), publish.StackSteps(), assess.Steps(), []run.AnyStep{
			releaseStep, partsStep, selectionStep, advisedStep, layerStep, collectorStep, tidyStep, endingStep, ledger.Shipments,
		}),
		Choices: append(slices.Concat(publish.Choices(), assess.Choices()), oneForTask, oneForStage, stackThem, pickSome, onlyThis, collectThem),
	}
}

// An ending is what became of a handoff.
type ending struct {
	publish.Result
	Next schemas.Next `json:"next"`
}

// A handoff is one run's shipping of verified work.
type handoff struct {
	*lead.Lead
	release
	// parts is empty for work that is no stage of a plan.
	parts parts
}

func conduct(ctx context.Context, l *lead.Lead) error {
	_, err := lead.Do(l, endingStep, func() (ending, error) {
		e, err := handOff(ctx, l)
		if s, stopped := errors.AsType[publish.Stop](err); stopped && ctx.Err() == nil {
			return ending{publish.Result{Verdict: refused, Summary: l.Redact(s.Why)}, lead.Ready(s.Mend, "The handoff was refused, and this can mend the cause.")}, nil
		}
		return e, err
	})
	return err
}

func handOff(ctx context.Context, l *lead.Lead) (e ending, err error) {
	h := handoff{Lead: l}
	if l.Option(run.RecheckOption) != "" {
		return h.recheck(ctx)
	}
	if h.release, err = lead.Do(l, releaseStep, func() (release, error) { return h.findRelease(ctx) }); err != nil {
		return e, err
	}
	if h.LandedIn != "" {
		return h.landed(alreadyIn(h.LandedIn), h.Stages), nil
	}
	if len(h.Stages) > 0 {
		if h.parts, err = lead.Do(l, partsStep, func() (parts, error) { return h.findParts(ctx) }); err != nil {
			return e, err
		}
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
		return h.ending(p.Unchanged(publish.Skipped), nil), nil
	case action.Took(publish.ActionLocal):
		return h.checkOut(ctx, p)
	case publish.Pushes(action):
		return h.push(ctx, p)
	default:
		return e, publish.Stopf(route.Handoff, "The answer %q names no action, so nothing was done.", action.Answer)
	}
}

// checkOut gives the operator what was verified, or a collector of the stages that --stage lists.
func (h handoff) checkOut(ctx context.Context, p *publish.Publisher) (e ending, err error) {
	stages := h.Stages
	if listed, _ := listOf(h.Option("stage")); len(listed) > 0 && h.asOne(listed).Way == together { // admission has read it
		if err := h.parts.obstacle(listed); err != nil {
			return e, err
		}
		pieces, err := h.pieces(ctx, selection{together, listed})
		if err != nil {
			return e, err
		}
		if len(pieces) == 0 {
			return h.landed(alreadyIn(h.Trunk), listed), nil
		}
		if p, err = publish.New(ctx, h.Lead, pieces[0].work); err != nil {
			return e, err
		}
		stages = listed
	}
	result, err := p.CheckOut(ctx)
	if err == nil && len(stages) > 1 {
		result.Merges, err = h.merges(ctx, p.Base, p.Commit)
	}
	return h.ending(result, stages), err
}

func (h handoff) push(ctx context.Context, p *publish.Publisher) (e ending, err error) {
	picked, err := lead.Do(h.Lead, selectionStep, func() (selection, error) { return h.choose(ctx) })
	if err != nil {
		return e, err
	}
	switch picked.Way {
	case nothing:
		return h.ending(p.Unchanged(publish.Cancelled), nil), nil
	case oneByOne:
		return ending{publish.Result{
			Verdict: byStage, Shipment: ledger.Shipment{ByStage: true, Left: h.Stages},
			Summary: "Nothing was changed. Each stage gets a pull request of its own, once its own commit is verified.",
		}, lead.Ready(route.FinalVerification, say.F("Stage %d comes first.", h.Stages[0]))}, nil
	case stacked, together:
		return h.pushPieces(ctx, p, picked)
	default:
		return h.pushAsVerified(ctx, p)
	}
}

func (h handoff) pushAsVerified(ctx context.Context, p *publish.Publisher) (e ending, err error) {
	defer func() {
		if stop, _ := errors.AsType[publish.Stop](err); stop.Landed {
			e, err = h.landed(stop.Why, h.Stages), nil
		}
	}()
	proposal, err := p.Propose(ctx, h.askBase)
	if err != nil {
		return e, err
	}
	words, err := p.AskText(ctx, proposal)
	if err != nil {
		return e, err
	}
	result, err := p.Push(ctx, proposal, words)
	if err != nil || result.Verdict == publish.Cancelled {
		return h.ending(result, nil), err
	}
	result.Shipped = h.Stages
	if err := h.link(ctx, p, result.AllPushes()); err != nil {
		return e, err
	}
	return h.pushed(ctx, result, p.Base, h.Stages, nil)
}

// askBase recommends the branch of an earlier stage that the work builds on, while that is not merged.
func (h handoff) askBase(ctx context.Context, p *publish.Publisher) (_ string, err error) {
	p.Advised, err = lead.Do(h.Lead, advisedStep, func() (string, error) {
		if len(h.parts.beneath(h.Stages)) == 0 {
			return "", nil
		}
		trunk := p.Published(ctx, strings.TrimPrefix(h.Trunk, p.Remote+"/"))
		if trunk.Branch == "" {
			return "", ctx.Err()
		}
		onto, err := h.onto(ctx, p, h.Stages, trunk, nil)
		if onto == trunk {
			return "", err
		}
		return onto.Branch, err
	})
	if err != nil {
		return "", err
	}
	return publish.AskBase(ctx, p)
}

// pushed is the ending of a run that pushed stages from base on, and found that others had landed. After the task's last it tidies up.
func (h handoff) pushed(ctx context.Context, result publish.Result, base string, stages, landed []int) (e ending, err error) {
	if len(stages) > 1 && len(result.Pushes) < 2 {
		if result.Merges, err = h.merges(ctx, base, result.Commit); err != nil {
			return e, err
		}
	}
	stages = slices.Concat(stages, landed)
	e = h.ending(result, stages)
	stillHere := func(p part) bool { return p.Pushed.Branch == "" && !p.Landed && !slices.Contains(stages, p.Stage) }
	if len(h.parts) == 0 || len(e.Left) > 0 || slices.ContainsFunc(h.parts, stillHere) {
		return e, nil
	}
	said, err := h.tidy(ctx)
	e.Summary = say.F("%s\n\n%s", e.Summary, said)
	return e, err
}

func alreadyIn(branch string) string {
	return say.F("Branch %s already has this work, so there is nothing to hand off.", branch)
}

// landed is the ending of a run that finds its stages, or all of its work, in the base already.
func (h handoff) landed(summary string, stages []int) ending {
	return h.ending(publish.Done(h.Branch, h.Commit, summary), stages)
}

// ending adds to a result the stages that it shipped, those that are left, and the way on to them.
func (h handoff) ending(result publish.Result, shipped []int) ending {
	if result.Verdict == publish.Skipped || result.Verdict == publish.Cancelled {
		result.Left, result.ByStage = slices.Concat(h.Unshipped, h.Unbuilt), h.ByStage
		return ending{result, lead.Ready(schemas.Done, say.F("To ship it later: okstra run release-handoff --task %s", h.State().Task))}
	}
	left := slices.DeleteFunc(slices.Clone(h.Unshipped), func(n int) bool { return slices.Contains(shipped, n) })
	result.Shipped, result.Left, result.ByStage = shipped, slices.Concat(left, h.Unbuilt), h.Scope != ledger.All
	slices.Sort(result.Left)
	switch still := say.F("Still to ship: %s.", ledger.Name(result.Left...)); {
	case len(left) > 0 && len(result.Pushes) > 0 && h.parts.after(shipped).obstacle(left) == nil:
		return ending{result, lead.Ready(route.Handoff, still)}
	case len(left) > 0:
		return ending{result, lead.Ready(route.FinalVerification, still)}
	case len(h.Unbuilt) > 0:
		return ending{result, lead.Ready(route.Implementation, still)}
	default:
		return ending{result, lead.Ready(schemas.Done, "The work is handed off.")}
	}
}

func conclude(s run.State) run.Outcome {
	e, err := endingStep.Result(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	o := run.Outcome{Status: schemas.Completed, Conclusion: schemas.Conclusion{
		Verdict: string(e.Verdict), Summary: e.Summary, Next: e.Next, Commit: e.Commit,
	}}
	a, unmerged := assess.Of(s, collectorName)
	if unmerged == nil {
		o.Diff = assess.DiffFile(collectorName)
	}
	if unmerged == nil && s.Request.Options[run.RecheckOption] != "" {
		if o.Verdict, o.Sections = string(a.Verdict), []schemas.Section{a.Section()}; a.Verdict != gate.Pass {
			o.Status = schemas.Blocked
		}
		return o
	}
	if e.Verdict == refused {
		if o.Status = schemas.Blocked; len(e.Pushes) == 0 {
			return o
		}
	}
	if e.ToDo != "" {
		o.Summary = say.F("%s\n\n%s", o.Summary, e.ToDo)
	}
	if strings.TrimSpace(e.Command) != "" {
		o.Next.Rationale = say.F("%s %s", o.Next.Rationale, say.F("To open the pull request:\n%s", e.Command))
	}
	o.Body, o.Sections = lead.JSON(e.Shipment), []schemas.Section{e.Section()}
	return o
}
