package finalverification

import (
	"context"
	"fmt"
	"slices"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// lastVerified returns the task's last verification, if its commit can be checked again.
func lastVerified(h run.History, task string) (run.State, result, error) {
	for _, s := range slices.Backward(h) {
		if _, ok := ledger.Verifications.Of(s); !ok {
			continue
		}
		r, err := judge(s)
		if err != nil {
			return s, r, err
		}
		return s, r, ledger.CanRecheck(s, r.evidence.Review)
	}
	return run.State{}, result{}, run.Refuse(schemas.Blocked, "nothing has been verified that could be checked again: okstra run %s --task %s", route.FinalVerification, task)
}

func admitRecheck(ctx context.Context, a *lead.Admission) error {
	earlier, _, err := lastVerified(a.History, a.Request.Task)
	if err != nil {
		return err
	}
	for _, name := range []string{"stage", "base"} {
		given, was := a.Request.Options[name], earlier.Request.Options[name]
		if given != "" && given != was {
			return fmt.Errorf("--recheck checks what run %s verified; leave out --%s", earlier.Ref, name)
		}
		if was != "" {
			a.Request.Options[name] = was
		}
	}
	_, err = a.Enter(ctx, earlier.Project)
	return err
}

// recheck runs the checks again on the commit of the last verification, and keeps what its workers said.
func recheck(ctx context.Context, l *lead.Lead) error {
	earlier, was, err := lastVerified(l.History, l.State().Task)
	if err != nil {
		return err
	}
	kept, err := lead.Do(l, ledger.RecheckStep, func() (ledger.Recheck, error) {
		notes := was.notes
		notes.Conditions = withAnswers(earlier, notes.Conditions)
		return ledger.Recheck{Of: earlier.Ref, Review: *was.evidence.Review, Summary: was.Account, Notes: notes}, nil
	})
	if err != nil {
		return err
	}
	sc, err := takeOver(l, scopeStep, earlier)
	if err != nil {
		return err
	}
	subject, err := takeOver(l, ledger.SubjectStep, earlier)
	if err != nil {
		return err
	}
	if _, err := takeOver(l, supportStep, earlier); err != nil {
		return err
	}
	if _, err := check(ctx, l, sc, subject); err != nil {
		return err
	}
	if err := kept.KeepOpen(l, earlier); err != nil {
		return err
	}
	if _, mayPass, err := askOperator(ctx, l); err != nil || !mayPass {
		return err
	}
	return askAboutConditions(ctx, l, kept.Notes.Conditions)
}

func takeOver[T any](l *lead.Lead, step run.Step[T], from run.State) (T, error) {
	return lead.Do(l, step, func() (T, error) { return step.Result(from) })
}
