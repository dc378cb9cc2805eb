package finalverification

import (
	"context"
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// lastVerified returns the task's last verification, of stage if that is given, if its work can be checked again.
func lastVerified(h run.History, task, stage string) (run.State, result, error) {
	ofStage := func(s run.State) bool {
		_, ok := ledger.Verifications.Of(s)
		return ok && s.Request.Options["stage"] == stage
	}
	anyStage := stage == "" || !slices.ContainsFunc(h, ofStage)
	for _, s := range slices.Backward(h) {
		if _, ok := ledger.Verifications.Of(s); !ok || (!anyStage && !ofStage(s)) {
			continue
		}
		r, err := judge(s)
		if err != nil {
			return s, r, err
		}
		return s, r, r.assessed.CanKeep(s)
	}
	return run.State{}, result{}, run.Refuse(schemas.Blocked, "nothing has been verified that could be checked again: okstra run %s --task %s", route.FinalVerification, task)
}

func admitRecheck(ctx context.Context, a *lead.Admission) error {
	earlier, _, err := lastVerified(a.History, a.Request.Task, a.Request.Options["stage"])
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

// lastAgain returns the verification whose review the run keeps, or nil if it is to have its own.
func lastAgain(l *lead.Lead) (*assess.Again, error) {
	if l.Option(run.RecheckOption) == "" {
		return nil, nil
	}
	earlier, was, err := lastVerified(l.History, l.State().Task, l.Option("stage"))
	was.notes.Conditions = withAnswers(earlier, was.notes.Conditions)
	return &assess.Again{Run: earlier, Assessment: was.assessed, Head: was.Commit, Said: assess.Said{Summary: was.Account, Notes: was.notes}}, err
}

// sameScope returns an earlier verification's scope, unless one of its stages is being built again.
func sameScope(l *lead.Lead, earlier run.State) (scope, error) {
	sc, err := scopeStep.Result(earlier)
	done := ledger.Done(l.History)
	for _, r := range sc.Records {
		if _, finished := done[r.Stage]; !finished {
			return sc, unfinished(l.State().Task, r.Stage)
		}
	}
	return sc, err
}

// sameBranch returns the operator's branch that an earlier verification saw, as it is now.
func sameBranch(ctx context.Context, l *lead.Lead, earlier run.State) (ledger.Subject, error) {
	s, err := ledger.SubjectStep.Result(earlier)
	if err != nil || s.Branch == "" {
		return s, err
	}
	repo := worktree.Project(l.Store)
	s.Base, s.Commit, err = assess.Present(ctx, repo, s.Trunk, s.Branch, s.Base, s.Commit)
	s.Tips = map[string]string{s.Branch: s.Commit}
	return s, err
}
