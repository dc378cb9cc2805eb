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
	"fmt"
	"slices"
	"strconv"

	"okstra/phases/lead"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/internal/store"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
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
	// keptStep is taken each time that a candidate becomes the run's result.
	keptStep   = run.Step[kept]{Key: "kept"}
	endingStep = run.Step[ending]{Key: "ending"}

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
	own := []run.AnyStep{originStep, treeStep, attemptStep, survivorStep, reviewedStep, bestStep, keptStep, endingStep, run.Interim, records}
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude, Publish: saveWaivers,
		Steps:   slices.Concat(own, matrix.Steps(), proof.Steps(), publish.Steps()),
		Choices: slices.Concat([]schemas.Choice{editText, askForChange, goBack}, proof.Choices(), publish.Choices()),
		Answers: func() []*schemas.Schema { return []*schemas.Schema{schemas.For[solution](), schemas.For[review]()} },
		// The usual count takes a vote for granted. Without one, the same number of dispatches writes and reviews.
		Extra: func(workers int) (fewest, most int) {
			if workers < 2 {
				return 1, 3
			}
			return 0, 5 * workers
		},
	}
}

func saveWaivers(st *store.Store, s run.State) error {
	attempts, err := all(s, attemptStep)
	if err != nil {
		return err
	}
	var names []string
	for _, c := range candidatesOf(attempts) {
		names = append(names, c.ID)
	}
	return proof.SaveWaivers(st, s, names...)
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
	if f.origin, err = lead.Do(l, originStep, func() (origin, error) { return f.findOrigin(ctx) }); err != nil {
		return err
	}
	if err := proof.Prepare(ctx, l); err != nil {
		return err
	}
	if err := f.noticeNoQA(); err != nil {
		return err
	}
	first := f.origin.Goal
	if err := proof.TryBase(ctx, l, proof.Change{Base: first.Start, Intent: f.intent(first)}); err != nil {
		return err
	}
	best, err := f.pursue(ctx, first)
	if err != nil || best.ID == "" || len(l.State().Violations) > 0 {
		return err
	}
	// Work that has not passed is kept for the operator to look at, but never on a branch that was verified.
	if err := f.keep(ctx, best, best.Verdict == gate.Pass || f.origin.Branch == ""); err != nil {
		return err
	}
	if best.Verdict != gate.Pass {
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
func (f *fixer) pursue(ctx context.Context, g goal) (judged, error) {
	var best judged
	var failed []judged
	for range 2 {
		f.attempts++
		if err := f.attempt(ctx, g, failed); err != nil || len(f.State().Violations) > 0 {
			return judged{}, err
		}
		ranked, err := f.settle(ctx)
		if err != nil || len(ranked) == 0 {
			return best, err
		}
		if best, failed = ranked[0], ranked; best.Verdict == gate.Pass || best.lacksOnlyReview() || len(f.authors(failed)) == 0 {
			break
		}
	}
	return best, nil
}

// settle ranks the latest attempt's candidates, once the operator has decided the findings that the pick hangs on.
func (f *fixer) settle(ctx context.Context) ([]judged, error) {
	for {
		ranked, err := rankAttempt(f.State(), f.attempts)
		if err != nil || len(ranked) == 0 {
			return nil, err
		}
		if ranked[0].Verdict == gate.Undecided && !nth(bestStep, f.attempts).Taken(f.State()) {
			if err := f.refer(ctx, ranked[0]); err != nil {
				return nil, err
			}
			continue
		}
		// A waiver that comes later must not send a resumed run down another path.
		id, err := lead.Do(f.Lead, nth(bestStep, f.attempts), func() (string, error) {
			if ranked[0].Verdict == gate.Pass {
				return ranked[0].ID, nil
			}
			return "", nil
		})
		i := slices.IndexFunc(ranked, func(c judged) bool { return c.ID == id })
		if i >= 0 {
			return []judged{ranked[i]}, err
		}
		for i := range ranked {
			if ranked[i].fit() {
				ranked[i].Verdict = gate.Fail
			}
		}
		return ranked, err
	}
}

func (f *fixer) refer(ctx context.Context, c judged) error {
	finding := c.judgement.Undecided[0]
	if err := f.sayInterim(finding.ID, c); err != nil {
		return err
	}
	if _, err := f.Ask(ctx, lead.Refer(f.State(), finding, fmt.Sprintf("If it holds, candidate %s is out.", c.ID)), questions.Leave); err != nil {
		return err
	}
	question, _ := f.State().Asked(run.FindingKey(finding.ID))
	answer, err := f.Ask(ctx, question, questions.Pause)
	if err != nil {
		return err
	}
	finding, _ = f.State().Finding(finding.ID)
	if _, settled := lead.Holds(f.State(), finding); !settled && finding.Waiver == nil {
		return run.Refuse(schemas.Blocked, "The answer to %s (%s) does not say whether %s holds.", answer.ID, answer.Disposition, finding.ID)
	}
	return nil
}

// askWhatWouldClear raises the questions whose answers could still let a candidate pass.
func (f *fixer) askWhatWouldClear(ctx context.Context, c judged) error {
	if !c.reviewed || !c.judgement.OnlyWaivable() {
		return nil
	}
	if len(c.judgement.Holding) == 0 {
		for _, finding := range c.judgement.Undecided {
			if _, err := f.Ask(ctx, lead.Refer(f.State(), finding, "If it holds, the change fails."), questions.Leave); err != nil {
				return err
			}
		}
	}
	return proof.AskWaivers(ctx, f.Lead, c.CheckedAs, c.judgement)
}
