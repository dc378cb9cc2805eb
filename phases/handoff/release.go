package handoff

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/checks"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/shipping"
	"okstra/schemas"
)

// A release is a verified commit, with what the operator's choices rest on.
type release struct {
	shipping.Verification
	// Summary is the verification's.
	Summary string `json:"summary"`
	// CheckLines says what each of its commands did.
	CheckLines []string `json:"checkLines,omitempty"`
	// Unshipped are the finished stages that no handoff has had, and Unbuilt those that are not finished.
	Unshipped []int `json:"unshipped,omitempty"`
	Unbuilt   []int `json:"unbuilt,omitempty"`
	ByStage   bool  `json:"byStage,omitempty"`
}

// admit lets in whatever has been verified, well or ill: a run that is refused says in its report what can mend the cause.
func admit(ctx context.Context, a *phases.Admission) error {
	verified, err := findVerification(a.History, a.Request.Task, a.Request.Options["stage"])
	if err != nil {
		return err
	}
	st, err := a.Enter(ctx, verified.Project)
	if err != nil || !a.DryRun {
		return err
	}
	err = passGate(ctx, st, a.History, verified, a.Config.Worktree.Copy)
	if s, stopped := errors.AsType[publish.Stop](err); stopped {
		return run.Refuse(schemas.Blocked, "%s", s.Why)
	}
	return err
}

// findVerification returns the latest final verification of the scope that --stage names. With none named, any will do, and so will a fix that passed.
func findVerification(h phases.History, task, scope string) (run.State, error) {
	number, err := shipping.Number(scope)
	if err != nil {
		return run.State{}, err
	}
	for _, s := range slices.Backward(h) {
		if _, passed := shipping.Fixed(s); passed && scope == "" {
			return s, nil
		}
		subject, err := shipping.SubjectStep.Result(s)
		inScope := err == nil && (scope == subject.Scope || slices.Equal(subject.Stages, []int{number}))
		if s.Type == route.FinalVerification && s.Outcome != nil && (scope == "" || inScope) {
			return s, nil
		}
	}
	verify := run.Request{Type: route.FinalVerification, Task: task, Options: map[string]string{"stage": scope}}
	return run.State{}, run.Refuse(schemas.Blocked, "there is no verdict to hand off on; get one with: %s", verify.CommandLine())
}

// checkGate holds the run to the gate, with the task's other runs as they are now.
func (h handoff) checkGate(ctx context.Context) (run.State, error) {
	task := h.State().Task
	history, err := h.Store.History(task)
	if err != nil {
		return run.State{}, err
	}
	verified, err := findVerification(history, task, cmp.Or(h.Option("stage"), h.Scope))
	if err != nil {
		return verified, err
	}
	if v, _ := shipping.VerificationOf(verified); verified.Project != h.Store.Project() || (h.Commit != "" && v.ReleaseReady() && v.Commit != h.Commit) {
		return verified, publish.Stopf(route.Handoff, "A later commit has been verified since this run began. Hand that one off.")
	}
	return verified, passGate(ctx, h.Store, history, verified, h.Config.Worktree.Copy)
}

func (h handoff) findRelease(ctx context.Context) (r release, err error) {
	verified, err := h.checkGate(ctx)
	if err != nil {
		return r, err
	}
	r.Verification, _ = shipping.VerificationOf(verified)
	if verified.Type == route.Fix {
		return r, nil
	}
	if r.Summary = r.Account; verified.Draft != nil {
		r.Summary = verified.Draft.Summary
	}
	if planned, ok := h.History.Plan(); ok && len(r.Stages) > 0 {
		r.Unbuilt = shipping.Remaining(planned.Plan().Plan, shipping.Done(h.History))
		r.Unshipped, r.ByStage = shipping.Unshipped(h.History)
	}
	evidence, err := checks.Evidence(verified, "")
	r.CheckLines = publish.CheckLines(evidence.Checks)
	return r, err
}
