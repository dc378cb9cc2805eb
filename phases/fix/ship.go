package fix

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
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
	editText     = schemas.Choice{ID: "edit", Label: "edit: edit the pull request's text, then push"}
	askForChange = schemas.Choice{ID: "change", Label: "change: ask the workers for a change"}
	goBack       = schemas.Choice{ID: "back", Label: "back: ask for nothing"}
)

func takeInstead(c judged) schemas.Choice {
	return schemas.Choice{ID: "take-" + c.ID, Label: say.F("take-%s: look at candidate %[1]s instead", c.ID)}
}

// An ending is what became of a candidate that passed.
type ending struct {
	publish.Result
	// Refused says why it could not be shipped, and Mend names the task type that can help.
	Refused string `json:"refused,omitempty"`
	Mend    string `json:"mend,omitempty"`
}

// ship asks what is to become of the picked candidate, until the answer is one that ends the run.
func (f *fixer) ship(ctx context.Context, c judged) error {
	_, err := lead.Do(f.Lead, endingStep, func() (ending, error) {
		for {
			result, next, err := f.offer(ctx, c)
			if stop, stopped := errors.AsType[publish.Stop](err); stopped && ctx.Err() == nil {
				return ending{Refused: f.Redact(stop.Why), Mend: stop.Mend}, nil
			}
			if err != nil || next == nil {
				return ending{Result: result}, err
			}
			if c = *next; len(f.State().Violations) > 0 {
				return ending{}, nil
			}
			if err := f.keep(ctx, c, true); err != nil {
				return ending{}, err
			}
		}
	})
	return err
}

// offer asks once. It returns what became of c, or else the candidate to ask about next.
func (f *fixer) offer(ctx context.Context, c judged) (result publish.Result, next *judged, err error) {
	turn := strconv.Itoa(f.keeps)
	if err := f.sayInterim(turn, c); err != nil {
		return result, nil, err
	}
	if err := f.Enter("choose"); err != nil {
		return result, nil, err
	}
	p, err := f.publisher(ctx, c)
	if err != nil {
		return result, nil, err
	}
	defer func() { result, err = p.Settled(result, err) }()
	if action := f.Option("action"); action != "" {
		result, err = f.act(ctx, p, action)
		return result, nil, err
	}
	others, err := f.alternatives(c)
	if err != nil {
		return result, nil, err
	}
	proposal, err := p.Propose(ctx, publish.DefaultBase)
	noPush, stopped := errors.AsType[publish.Stop](err)
	if err != nil && (!stopped || noPush.Landed) {
		return result, nil, err
	}
	words := publish.Text(f.Lead, proposal)
	question := f.question(c, others, p, proposal, noPush.Why)
	if !stopped {
		switch allowed, why, err := f.unasked(ctx, c, p, proposal); {
		case err != nil:
			return result, nil, err
		case allowed:
			result, err = p.Push(ctx, proposal, words)
			return result, nil, err
		case why != "":
			question.Statement = say.Join([]string{why, question.Statement}, " ")
		}
	}
	question.Key, question.Prefill = matrix.QuestionKey+turn, words
	if diff, whose, err := p.Swayed(ctx); err != nil {
		return result, nil, err
	} else if whose != "" {
		question.Statement, question.Detail, p.Shown = say.Join([]string{question.Statement, whose}, " "), diff, true
	}
	answer, err := f.Ask(ctx, question, questions.Pause)
	switch {
	case err != nil:
	case (publish.Pushes(answer) || answer.Took(editText)) && stopped:
		err = noPush
	case publish.Pushes(answer):
		result, err = p.Push(ctx, proposal, words)
	case answer.Took(editText):
		if words, err = p.AskText(ctx, proposal); err == nil {
			result, err = p.Push(ctx, proposal, words)
		}
	case answer.Took(publish.ActionLocal):
		result, err = p.CheckOut(ctx)
	case answer.Took(askForChange):
		c, err = f.changed(ctx, turn, c)
		next = &c
	default:
		result = p.Unchanged(publish.Skipped)
		for _, other := range others {
			if answer.Took(takeInstead(other)) {
				next = &other
			}
		}
	}
	return result, next, err
}

// act carries out the value of --action, which stands in for the whole question.
func (f *fixer) act(ctx context.Context, p *publish.Publisher, action string) (publish.Result, error) {
	switch action {
	case publish.ActionLocal.ID:
		return p.CheckOut(ctx)
	case publish.ActionPush.ID, publish.ActionFollow.ID:
		proposal, err := p.Propose(ctx, publish.DefaultBase)
		if err != nil {
			return publish.Result{}, err
		}
		return p.Push(ctx, proposal, publish.Text(f.Lead, proposal))
	default:
		return p.Unchanged(publish.Skipped), nil
	}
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

// question is the one modal. NoPush, if not empty, says why pushing is not on offer.
func (f *fixer) question(c judged, others []judged, p *publish.Publisher, proposal publish.Proposal, noPush string) schemas.Clarification {
	choices, remote := []schemas.Choice{publish.ActionLocal}, noPush
	switch {
	case noPush != "":
	case proposal.Open != nil:
		update := schemas.Choice{ID: publish.ActionPush.ID, Label: say.F("push: push the branch, which updates %s", proposal.Open.URL)}
		choices, remote = []schemas.Choice{update, publish.ActionLocal}, proposal.Merges()
	default:
		choices, remote = []schemas.Choice{publish.ActionPush, publish.ActionLocal, editText}, proposal.Merges()
		remote = say.Join(append([]string{remote}, firstGaps(proposal.SelfCheck(publish.Text(f.Lead, proposal)))...), "\n")
	}
	if p.Create {
		remote = say.F("%s\n%s", remote, "Your checkout is on that branch, so push and local move it forward.")
	}
	if f.origin.Goal.Own != nil {
		remote = say.F("%s\n%s", remote, "Your own files are as they were. Before you pick local, commit or stash what is uncommitted.")
	}
	for _, other := range others {
		choices = append(choices, takeInstead(other))
	}
	s := f.State()
	if choices = append(choices, askForChange, publish.ActionSkip); noPush == "" && s.Request.Repair == nil {
		choices = append(choices, publish.ActionFollow)
	}
	return schemas.Clarification{
		Scope: schemas.ScopeRun, Form: schemas.FormOne, Detail: c.Diff, Compare: matrix.Of(s, c.attempt).Table(),
		Question: schemas.Question{
			Statement:   say.F("Candidate %s passed. What is to be done with branch %s?", c.ID, p.Branch),
			Checked:     say.Join(append(standingOf(s, c), remote), "\n"),
			Recommended: choices[0].Label,
		},
	}.Offering(choices...)
}

// mostGaps bounds the lines on the pull request's text, which must not push the diff out of view.
const mostGaps = 3

func firstGaps(gaps []string) []string {
	if len(gaps) == 0 {
		return nil
	}
	// A count of one more would take the line that it saves.
	if more := len(gaps) - mostGaps; more > 1 {
		gaps = append(gaps[:mostGaps:mostGaps], say.F("There are %d more such places.", more))
	}
	return append([]string{"The pull request's text looks unfinished. Pick edit to see it."}, gaps...)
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

// sayInterim puts the run's result so far on record, for whoever looks while it waits.
func (f *fixer) sayInterim(name string, c judged) error {
	_, err := lead.Do(f.Lead, run.Interim.For(name), func() (schemas.Conclusion, error) {
		s := f.State()
		var k kept
		if f.keeps > 0 {
			var err error
			if k, err = nth(keptStep, f.keeps).Result(s); err != nil {
				return schemas.Conclusion{}, err
			}
		}
		if k.Candidate != c.ID {
			k = kept{Candidate: c.ID, Commit: c.Head}
		}
		o, err := outcome(s, k)
		return o.Conclusion, err
	})
	return err
}
