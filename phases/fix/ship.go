package fix

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// The options that the question has besides those of publishing, and one for each other candidate that passed.
var (
	askForChange = schemas.Choice{ID: "change", Label: "change: ask the workers for a change"}
	goBack       = schemas.Choice{ID: "back", Label: "back: ask for nothing"}
)

func takeInstead(c judged) schemas.Choice {
	return schemas.Choice{ID: "take-" + c.ID, Label: say.F("take-%s: look at candidate %[1]s instead", c.ID)}
}

// ship asks what is to become of the picked candidate, until the answer is one that ends the run.
func (f *fixer) ship(ctx context.Context, c judged) error {
	_, err := lead.Do(f.Lead, endingStep, func() (publish.Ending, error) {
		for {
			result, next, err := f.offer(ctx, c)
			if stop, stopped := errors.AsType[publish.Stop](err); stopped && ctx.Err() == nil {
				return stop.Ending(f.Lead), nil
			}
			if err != nil || next == nil {
				return publish.Ending{Result: result}, err
			}
			if c = *next; len(f.State().Violations) > 0 {
				return publish.Ending{}, nil
			}
			if err := f.keep(ctx, c, true); err != nil {
				return publish.Ending{}, err
			}
		}
	})
	return err
}

// offer asks once. It returns what became of c, or else the candidate to ask about next.
func (f *fixer) offer(ctx context.Context, c judged) (result publish.Result, next *judged, err error) {
	turn := strconv.Itoa(f.keeps)
	if err := f.SayInterim(turn, f.withResult(c)); err != nil {
		return result, nil, err
	}
	if err := f.Enter("choose"); err != nil {
		return result, nil, err
	}
	p, err := f.publisher(ctx, c)
	if err != nil {
		return result, nil, err
	}
	others, err := f.alternatives(c)
	if err != nil {
		return result, nil, err
	}
	result, answer, err := p.Offer(ctx, f.question(ctx, turn, c, others, p))
	if err == nil && answer.Took(askForChange) {
		c, err = f.changed(ctx, turn, c)
		return result, &c, err
	}
	for _, other := range others {
		if answer.Took(takeInstead(other)) {
			next = &other
		}
	}
	return result, next, err
}

// alternatives returns the other candidates of c's attempt that passed, and differ from it.
func (f *fixer) alternatives(c judged) (others []judged, err error) {
	ranked, err := rankAttempt(f.State(), c.attempt)
	for _, other := range ranked {
		if other.SameAs != c.SameAs && other.Verdict == gate.Pass {
			others = append(others, other)
		}
	}
	return others, err
}

// question is the one modal.
func (f *fixer) question(ctx context.Context, turn string, c judged, others []judged, p *publish.Publisher) publish.Offer {
	s := f.State()
	o := publish.Offer{
		Turn: turn, Action: f.Option("action"), Diff: c.Diff, Compare: matrix.Of(s, c.attempt).Table(), Lines: standingOf(s, c),
		Statement: say.F("Candidate %s passed. What is to be done with branch %s?", c.ID, p.Branch),
		Local:     publish.ActionLocal, More: append(list.Map(others, takeInstead), askForChange),
		Unasked: func(proposal publish.Proposal) (bool, string, error) { return f.unasked(ctx, c, p, proposal) },
	}
	if p.Create {
		o.After = append(o.After, say.F("Your checkout is on that branch, so push and local move it forward."))
	}
	if f.origin.Goal.Own != nil {
		o.After = append(o.After, say.F("Your own files are as they were. Before you pick local, commit or stash what is uncommitted."))
	}
	return o
}

// changed asks for the operator's words, and returns the candidate that carries them out, or c if none does.
func (f *fixer) changed(ctx context.Context, turn string, c judged) (judged, error) {
	answer, err := f.Ask(ctx, schemas.Clarification{
		Key: "change/" + turn, Scope: schemas.ScopeRun,
		Question: schemas.Question{Statement: say.F("What should change in candidate %s? The workers start from it, and their work is checked and reviewed again.", c.ID)},
	}.Offering(goBack), questions.Pause)
	if err != nil || answer.Took(goBack) || strings.EqualFold(strings.TrimSpace(answer.Answer), goBack.ID) {
		return c, err
	}
	best, passed, err := f.pursue(ctx, goal{Start: c.Head, From: c.Head, Change: answer.Answer, Earlier: c.goal.Earlier.after(c.candidate, f.State())})
	if err != nil || passed {
		return best, err
	}
	return c, f.Notice("The change that you asked for in %s did not pass, so candidate %s stands: %s.", answer.ID, c.ID, cmp.Or(against(best), "no worker made it"))
}

func (f *fixer) publisher(ctx context.Context, c judged) (*publish.Publisher, error) {
	k, err := nth(keptStep, f.keeps).Result(f.State())
	if err != nil {
		return nil, err
	}
	r := recordOf(f.State(), f.origin, c, k)
	return publish.New(ctx, f.Lead, publish.Work{
		Branch: k.Branch, Base: f.origin.Base, Commit: c.Head, Trunk: f.origin.Trunk, Story: publish.StoryOf(f.State(), r.Fix), Create: k.Still != "",
		Checks: r.Binding(),
		Gate: func(ctx context.Context) error {
			if err := worktree.Follow(ctx, f.Store, f.State().Task); err != nil {
				return err
			}
			if tip := f.tip(ctx, f.project.CurrentName(ctx, k.Branch)); tip != c.Head && tip != cmp.Or(k.Still, c.Head) {
				if r.Waits != nil && tip != "" {
					return publish.Stopf(route.FinalVerification, "%s", r.Waits.Overtaken(k.Branch, f.State().Task))
				}
				return publish.Stopf(route.FinalVerification, "Branch %s passed at %s, and is now %s. To have that checked: okstra recheck %s",
					k.Branch, ledger.Short(c.Head), cmp.Or(ledger.Short(tip), "gone"), f.State().Task)
			}
			return f.stillPasses(c.Head)
		},
	})
}

// withResult concludes as if the run ended with c, which may not have been kept yet.
func (f *fixer) withResult(c judged) func(run.State) run.Outcome {
	return func(s run.State) run.Outcome {
		k, unread := nth(keptStep, f.keeps).Optional(s)
		if k == nil || k.Candidate != c.ID {
			k = &kept{Candidate: c.ID, Commit: c.Head}
		}
		o, err := outcome(s, *k)
		if err = cmp.Or(unread, err); err != nil {
			return lead.Lacking(s, err)
		}
		return o
	}
}
