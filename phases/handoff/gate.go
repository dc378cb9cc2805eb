package handoff

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/phases/internal/stages"
	"okstra/schemas"
)

// protected are the branches that are never handed off.
var protected = []string{"main", "master", "prod", "preprod", "staging", "dev"}

// A release is a verified commit, with what the operator's choices rest on.
type release struct {
	stages.Verification
	// Summary is the verification's.
	Summary string `json:"summary"`
	// Remote is empty when there is none to push to.
	Remote string `json:"remote,omitempty"`
	// Unshipped are the finished stages that no handoff has had, and Unbuilt those that are not finished.
	Unshipped []int `json:"unshipped,omitempty"`
	Unbuilt   []int `json:"unbuilt,omitempty"`
	ByStage   bool  `json:"byStage,omitempty"`
}

// admit lets in whatever has been verified, well or ill: a run that is refused says in its report what can mend the cause.
func admit(ctx context.Context, a *phases.Admission) error {
	verified, err := findVerification(a.History, a.Request.Task, a.Request.Options["stage"])
	if err != nil || !a.DryRun {
		return err
	}
	err = gate(ctx, a.Engine.Store, a.History, verified, a.Config.Worktree.Copy)
	if s, stopped := errors.AsType[stop](err); stopped {
		return run.Refuse(schemas.Blocked, "%s", s.why)
	}
	return err
}

// findVerification returns the latest final verification of the scope that --stage names, or of any.
func findVerification(h phases.History, task, scope string) (run.State, error) {
	number, err := stages.Number(scope)
	if err != nil {
		return run.State{}, err
	}
	for _, s := range slices.Backward(h) {
		subject, _ := run.Recall[stages.Subject](s, stages.SubjectKey)
		if s.Type == route.FinalVerification && s.Outcome != nil && (scope == "" || scope == subject.Scope || slices.Equal(subject.Stages, []int{number})) {
			return s, nil
		}
	}
	verify := run.Request{Type: route.FinalVerification, Task: task, Options: map[string]string{"stage": scope}}
	return run.State{}, run.Refuse(schemas.Blocked, "there is no verdict to hand off on; get one with: %s", verify.CommandLine())
}

// gate returns a [stop] unless the verified commit can be shipped as things are now.
func gate(ctx context.Context, st *store.Store, h phases.History, verified run.State, copied []string) error {
	v, _ := stages.VerificationOf(verified)
	if v.ReleaseReady() {
		verified = lastWordOn(h, verified)
	}
	if err := requireReady(verified); err != nil {
		return err
	}
	if v.Branch == "" || slices.Contains(protected, v.Branch) {
		return stopf(route.FinalVerification, "The work is on %s, which okstra does not hand off. Put it on a branch of its own (git switch -c NAME), and verify that.",
			cmp.Or(v.Branch, "a detached HEAD"))
	}
	repo := stages.Project(st)
	for _, branch := range slices.Sorted(maps.Keys(v.Tips)) {
		if tip, _ := repo.Resolve(ctx, "refs/heads/"+branch); tip != v.Tips[branch] {
			return stopf(route.FinalVerification, "Branch %s was verified at %s, and is now %s. Verify it again.",
				branch, stages.Short(v.Tips[branch]), cmp.Or(stages.Short(tip), "gone"))
		}
	}
	done := stages.Done(h)
	for _, number := range v.Stages {
		if _, ok := done[number]; !ok {
			return stopf(route.Implementation, "Stage %d was taken up again after it was verified, and has not passed since.", number)
		}
	}
	if commits, err := repo.Log(ctx, v.Base, v.Commit); err != nil || len(commits) == 0 {
		return cmp.Or(err, stopf(schemas.Done, "Branch %s has no commit to hand off.", v.Branch))
	}
	return requireClean(ctx, st, verified.Task, v, stages.NotWork(h, copied))
}

// lastWordOn returns the latest verification of the same commit, whatever its scope:
// the last stage of a chain and the whole task are one commit.
func lastWordOn(h phases.History, verified run.State) run.State {
	for _, s := range slices.Backward(h) {
		if v, ok := stages.VerificationOf(s); ok && v.Commit == verified.Outcome.Commit {
			return s
		}
	}
	return verified
}

func requireReady(verified run.State) error {
	if v, _ := stages.VerificationOf(verified); v.ReleaseReady() {
		return nil
	}
	mend := verified.Next().Phase
	if mend == route.Handoff || mend == "" {
		mend = route.FinalVerification
	}
	return stopf(mend, "The verdict of run %s is %s, which does not allow a release.", verified.Ref, verified.Outcome.Verdict)
}

// requireClean looks at each tree that has one of the verified branches checked out.
func requireClean(ctx context.Context, st *store.Store, task string, v stages.Verification, notWork []string) error {
	for _, place := range append(stages.Places(st, task), stages.Place{Dir: st.Root()}) {
		tree := git.Repo{Dir: place.Dir}
		if branch, _ := tree.Branch(ctx); v.Tips[branch] == "" {
			continue
		}
		if dirty, err := tree.DirtyFiles(ctx, notWork); err != nil || len(dirty) > 0 {
			return cmp.Or(err, stopf(route.Handoff, "%s has uncommitted work, which was not verified: %s. Remove it, or commit it and verify again.",
				tree.Dir, strings.Join(dirty, ", ")))
		}
	}
	return nil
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
	if v, _ := stages.VerificationOf(verified); h.Commit != "" && v.ReleaseReady() && v.Commit != h.Commit {
		return verified, stopf(route.Handoff, "A later commit has been verified since this run began. Hand that one off.")
	}
	return verified, gate(ctx, h.Store, history, verified, h.Config.Worktree.Copy)
}

func (h handoff) findRelease(ctx context.Context) (r release, err error) {
	verified, err := h.checkGate(ctx)
	if err != nil {
		return r, err
	}
	if r.Verification, _ = stages.VerificationOf(verified); verified.Draft != nil {
		r.Summary = verified.Draft.Summary
	}
	if planned, ok := h.History.Plan(); ok && len(r.Stages) > 0 {
		r.Unbuilt = stages.Remaining(planned.Plan().Plan, stages.Done(h.History))
		r.Unshipped, r.ByStage = stages.Unshipped(h.History)
	}
	r.Remote, err = h.repo.Remote(ctx)
	return r, err
}

// intend journals what is about to be done. The gate is passed once more first, since the operator may have taken hours to answer.
func (h handoff) intend(ctx context.Context, act string) error {
	_, err := phases.Step(h.Lead, act+"/intent", func() (string, error) {
		_, err := h.checkGate(ctx)
		return h.Commit, err
	})
	if err != nil {
		return err
	}
	return h.Enter("ship")
}
