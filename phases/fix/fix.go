// Package fix is the task type that makes a small change in two rounds of workers.
//
//	write side by side ─▶ the gate's checks ─▶ the matrix ─▶ blind review ─▶ vote ─▶ pick ─▶ the operator
//	        ▲                                                                         │           │
//	        └──────────────────── one repair, if none is fit ─────────────────────────┘           │
//	        └──────────────────── a change that is asked for ─────────────────────────────────────┘
//
// Each pass from writing to the vote is an attempt. A revision is a run that starts from a verified branch.
package fix

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strconv"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

var (
	originStep = run.Step[origin]{Key: "origin"}
	// These are taken once for each attempt, or for each of its trees.
	treeStep     = run.Step[[]string]{Key: "tree"}
	attemptStep  = run.Step[attempt]{Key: "attempt"}
	survivorStep = run.Step[[]string]{Key: "survivors"}
	reviewedStep = run.Step[[]string]{Key: "reviewed"}
	bestStep     = run.Step[string]{Key: "best"}
	mendersStep  = run.Step[[]string]{Key: "menders"}
	// keptStep is taken each time that a candidate becomes the run's result.
	keptStep   = run.Step[kept]{Key: "kept"}
	endingStep = run.Step[publish.Ending]{Key: "ending"}

	records = run.Product[record]{Name: "fix", Type: route.Fix}
)

func nth[T any](step run.Step[T], n int) run.Step[T] { return step.For(strconv.Itoa(n)) }

// all returns the results of a step that is taken for 1, 2 and so on.
func all[T any](s run.State, step run.Step[T]) (results []T, err error) {
	for n := 1; nth(step, n).Taken(s); n++ {
		result, err := nth(step, n).Result(s)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// Type returns the task type.
func Type() lead.TaskType {
	own := []run.AnyStep{originStep, treeStep, attemptStep, survivorStep, reviewedStep, bestStep, mendersStep, keptStep, withheldStep, endingStep, run.Interim, records}
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Identify: identify, Admit: admit, Conduct: conduct, Conclude: conclude, Publish: assess.SaveWaivers,
		Steps:   slices.Concat(own, matrix.Steps(), commits.Steps(), assess.Steps(), publish.Steps()),
		Choices: slices.Concat(publish.OfferChoices(), []schemas.Choice{askForChange, goBack}, assess.Choices(), publish.Choices()),
		Answers: []func() *schemas.Schema{schemas.For[solution], schemas.For[review]},
		// The usual count takes a vote for granted. Without one, the same number of dispatches writes and reviews.
		Extra: func(workers int) (fewest, most int) {
			if workers < 2 {
				return 1, 3
			}
			return 0, 5 * workers
		},
	}
}

// A fixer conducts one run.
type fixer struct {
	*lead.Lead
	origin  origin
	project git.Repo
	// attempts and keeps count those so far.
	attempts, keeps int
}

func conduct(ctx context.Context, l *lead.Lead) (err error) {
	f := &fixer{Lead: l, project: worktree.Project(l.Store)}
	defer func() {
		if refusal, _ := errors.AsType[run.Refusal](err); err == nil || refusal.Status == schemas.Blocked {
			_ = l.EndConversations(l.State()) // what is left, okstra gc removes
		}
	}()
	if l.Option(run.RecheckOption) != "" {
		return f.recheck(ctx)
	}
	if f.origin, err = lead.Do(l, originStep, func() (origin, error) { return f.findOrigin(ctx) }); err != nil {
		return err
	}
	l.Runner.Stranger = f.origin.Strangers
	if err := assess.Prepare(ctx, l, assess.Policy{}); err != nil {
		return err
	}
	if err := f.noticeNoQA(); err != nil {
		return err
	}
	best, passed, err := f.pursue(ctx, f.origin.Goal)
	if err != nil || best.ID == "" || len(l.State().Violations) > 0 {
		return err
	}
	// Work that has not passed is kept for the operator to look at, but never on a branch that was verified.
	if err := f.keep(ctx, best, passed || f.origin.Branch == ""); err != nil {
		return err
	}
	if !passed {
		return f.askWhatWouldClear(ctx, best)
	}
	return f.ship(ctx, best)
}

func (f *fixer) noticeNoQA() error {
	if len(f.Config.QA) > 0 {
		return nil
	}
	return f.Notice("No qa is configured, so only the candidates' own tests are run. `okstra init` proposes commands.")
}

// pursue makes an attempt at a goal, and one more if no candidate is fit. It returns the best candidate, which has no id if there is none.
func (f *fixer) pursue(ctx context.Context, g goal) (best judged, passed bool, _ error) {
	var failed []judged
	for {
		f.attempts++
		if err := f.attempt(ctx, g, failed); err != nil || len(f.State().Violations) > 0 {
			return judged{}, false, err
		}
		ranked, passed, err := f.settle(ctx)
		if err != nil || len(ranked) == 0 {
			return best, false, err
		}
		if best = ranked[0]; passed || failed != nil || best.lacksOnlyReview() || best.Evidence.Stopped != "" || best.Reviewed() && best.Unmendable() {
			return best, passed, nil
		}
		if menders, err := f.menders(ranked); err != nil || len(menders) == 0 {
			return best, false, err
		}
		failed = ranked
	}
}

// settle ranks the latest attempt's candidates, once the operator has decided the findings that the pick hangs on.
// Passed says whether the first did so then, since a waiver that comes later must not send a resumed run down another path.
func (f *fixer) settle(ctx context.Context) (ranked []judged, passed bool, err error) {
	best := nth(bestStep, f.attempts)
	for {
		if ranked, err = rankAttempt(f.State(), f.attempts); err != nil || len(ranked) == 0 {
			return nil, false, err
		}
		if ranked[0].Verdict != gate.Undecided || best.Taken(f.State()) {
			break
		}
		if err := f.refer(ctx, ranked[0]); err != nil {
			return nil, false, err
		}
	}
	id, err := lead.Do(f.Lead, best, func() (string, error) {
		if ranked[0].Verdict == gate.Pass {
			return ranked[0].ID, nil
		}
		return "", nil
	})
	if i := slices.IndexFunc(ranked, func(c judged) bool { return c.ID == id }); i >= 0 {
		return ranked[i : i+1], true, err
	}
	return ranked, false, err
}

// refer waits for the operator's word on one finding, since that may put another candidate first.
func (f *fixer) refer(ctx context.Context, c judged) error {
	finding, one := c.Undecided[0], c.Assessment
	if err := f.SayInterim(finding.ID, f.withResult(c)); err != nil {
		return err
	}
	one.Undecided = one.Undecided[:1]
	if err := assess.Ask(ctx, f.Lead, assess.Policy{Stake: say.F("If it holds, candidate %s is out.", c.ID), Undecided: questions.Pause}, one); err != nil {
		return err
	}
	s := f.State()
	answer, _ := s.Asked(run.FindingKey(finding.ID))
	finding, _ = s.Finding(finding.ID)
	if _, settled := lead.Holds(s, finding); !settled && finding.Waiver == nil {
		return run.Refuse(schemas.Blocked, "The answer to %s (%s) does not say whether %s holds.", answer.ID, answer.Disposition, finding.ID)
	}
	return nil
}

// askWhatWouldClear raises the questions whose answers could still let a candidate pass.
func (f *fixer) askWhatWouldClear(ctx context.Context, c judged) error {
	if !c.Reviewed() || !c.OnlyWaivable() {
		return nil
	}
	return assess.Ask(ctx, f.Lead, assess.Policy{Stake: "If it holds, the change fails."}, c.Assessment)
}
