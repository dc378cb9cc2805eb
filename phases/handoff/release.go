package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A release is a verified commit, with what the operator's choices rest on.
type release struct {
	ledger.Verification
	// Summary is the verification's.
	Summary string `json:"summary"`
	// CheckLines says what each of its commands did.
	CheckLines []string `json:"checkLines,omitempty"`
	// Unshipped are the finished stages that no handoff has had, and Unbuilt those that are not finished.
	Unshipped []int `json:"unshipped,omitempty"`
	Unbuilt   []int `json:"unbuilt,omitempty"`
	ByStage   bool  `json:"byStage,omitempty"`
	// VerifiedAt is the commit of the verdict, if the work has been put on a newer base since.
	VerifiedAt string `json:"verifiedAt,omitempty"`
	// LandedIn, if set, is the branch that has the work already.
	LandedIn string `json:"landedIn,omitempty"`
}

func (r release) verifiedAt() string { return cmp.Or(r.VerifiedAt, r.Commit) }

// admit lets in whatever has been verified, well or ill: a run that is refused says in its report what can mend the cause.
func admit(ctx context.Context, a *lead.Admission) error {
	if a.Request.Options[run.RecheckOption] != "" {
		return admitRecheck(ctx, a)
	}
	verified, err := findVerification(a.History, a.Request.Task, a.Request.Options["stage"], a.Request.Options["stack"] != "")
	if err != nil {
		return err
	}
	st, err := a.Enter(ctx, verified.Project)
	if err != nil || !a.DryRun {
		return err
	}
	err = passGate(ctx, st, a.History, verified, publish.Target{}, a.Config.Worktree.Copy)
	if s, stopped := errors.AsType[publish.Stop](err); stopped {
		return run.Refuse(schemas.Blocked, "%s", s.Why)
	}
	return err
}

// findVerification returns the latest final verification of the scope that --stage names. With none named, any will do, and so will a fix that passed.
// For stages that are picked from what was verified, as a list's or a stack's are, it need only hold one of them.
func findVerification(h run.History, task, scope string, stack bool) (run.State, error) {
	listed, err := listOf(scope)
	if err != nil {
		return run.State{}, err
	}
	var landed error
	for _, s := range slices.Backward(h) {
		if landing, ok := ledger.LandingOf(s); ok {
			if unshipped, _ := ledger.Unshipped(h); len(unshipped) == 0 || (len(listed) == 1 && slices.Equal(listed, landing.Stages) && !slices.Contains(unshipped, listed[0])) {
				landed = publish.ErrMerged(landing.In)
			}
			continue
		}
		if _, judged := ledger.VerificationOf(s); judged && s.Type == route.Fix && scope == "" {
			return s, nil
		}
		subject, err := ledger.SubjectStep.Result(s)
		picked := (stack || len(listed) > 1) && slices.ContainsFunc(listed, func(n int) bool { return slices.Contains(subject.Stages, n) })
		inScope := err == nil && (scope == subject.Scope || picked || (len(listed) == 1 && slices.Equal(subject.Stages, listed)))
		if s.Type == route.FinalVerification && s.Outcome != nil && (scope == "" || inScope) {
			return s, nil
		}
	}
	if landed != nil {
		return run.State{}, landed
	}
	if len(listed) > 1 {
		scope = strconv.Itoa(listed[0])
	}
	verify := run.Request{Type: route.FinalVerification, Task: task, Options: map[string]string{"stage": scope}}
	return run.State{}, run.Refuse(schemas.Blocked, "there is no verdict to hand off on; get one with: %s", verify.CommandLine())
}

// listOf reads the value of --stage. It is empty for all stages, and for none.
func listOf(option string) (stages []int, err error) {
	if option == "" || option == ledger.All {
		return nil, nil
	}
	for word := range strings.SplitSeq(option, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || n < 1 {
			return nil, fmt.Errorf("the stage is %.40q; give a stage's number, several as in 1,3, or %s", option, ledger.All)
		}
		stages = append(stages, n)
	}
	slices.Sort(stages)
	return slices.Compact(stages), nil
}

// verdictOn returns the latest final verification that had a stage in it.
func verdictOn(h run.History, stage int) (run.State, bool) {
	for _, s := range slices.Backward(h) {
		if subject, err := ledger.SubjectStep.Result(s); err == nil && s.Type == route.FinalVerification && s.Outcome != nil && slices.Contains(subject.Stages, stage) {
			return s, true
		}
	}
	return run.State{}, false
}

// stageOf returns a stage as it was built, or else as it is planned.
func stageOf(h run.History, number int) schemas.Stage {
	if planned, ok := h.Plan(); ok {
		if stage, found := ledger.Find(planned.Plan().Plan, number); found && !slices.Contains(ledger.Finished(h), number) {
			return stage
		}
	}
	for _, s := range slices.Backward(h) {
		if claim, ok := ledger.ClaimOf(s); ok && claim.Stage == number {
			stage, _ := ledger.Find(claim.Plan, number)
			return stage
		}
	}
	return schemas.Stage{Number: number}
}

// checkParts holds each of own to the gate of its own verdict, with the task's other runs as they are now.
func (h handoff) checkParts(ctx context.Context, own parts) error {
	history, err := h.Store.History(h.State().Task)
	if err != nil {
		return err
	}
	for _, p := range own {
		verified, _ := verdictOn(history, p.Stage) // the run began with one
		if v, _ := ledger.VerificationOf(verified); v.ReleaseReady() && !hasTip(v, p.Commit) && !hasTip(v, p.VerifiedAt) {
			return publish.Stopf(route.Handoff, "A later commit has been verified since this run began. Hand that one off.")
		}
		if err := passGate(ctx, h.Store, history, verified, publish.Target{Branch: p.Branch, Commit: p.Commit}, h.Config.Worktree.Copy); err != nil {
			return err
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
	verified, err := findVerification(history, task, cmp.Or(h.Option("stage"), h.Scope), h.Option("stack") != "")
	if err != nil {
		return verified, err
	}
	if v, _ := ledger.VerificationOf(verified); verified.Project != h.Store.Project() || (h.Commit != "" && v.ReleaseReady() && v.Commit != h.Commit && v.Commit != h.VerifiedAt) {
		return verified, publish.Stopf(route.Handoff, "A later commit has been verified since this run began. Hand that one off.")
	}
	return verified, passGate(ctx, h.Store, history, verified, publish.Target{Branch: h.Branch, Commit: h.Commit}, h.Config.Worktree.Copy)
}

func (h handoff) findRelease(ctx context.Context) (r release, err error) {
	verified, held := h.checkGate(ctx)
	if _, stopped := errors.AsType[publish.Stop](held); held != nil && !stopped {
		return r, held
	}
	r.Verification, _ = ledger.VerificationOf(verified)
	if planned, ok := h.History.Plan(); ok && len(r.Stages) > 0 {
		r.Unbuilt = ledger.Remaining(planned.Plan().Plan, ledger.Done(h.History))
		r.Unshipped, r.ByStage = ledger.Unshipped(h.History)
	}
	// Once the work has landed, it no longer matters what has become of its branch.
	if r.LandedIn = h.landedIn(ctx, r); r.LandedIn != "" {
		return r, nil
	}
	if base, tip := rebasedTo(ctx, worktree.Project(h.Store), r.Verification, r.Branch); tip != "" {
		r.VerifiedAt, r.Base, r.Commit = r.Commit, base, tip
	}
	if held != nil || verified.Type == route.Fix {
		return r, held
	}
	if r.Summary = r.Account; verified.Draft != nil {
		r.Summary = verified.Draft.Summary
	}
	a, err := assess.Of(verified, "")
	r.CheckLines = publish.CheckLines(a.Evidence.Checks)
	return r, err
}

// landedIn names the branch that has r as its branches are now, unless the run may have more to do than push r.
func (h handoff) landedIn(ctx context.Context, r release) string {
	listed, _ := listOf(h.Option("stage")) // admission has read it
	other := func(stage int) bool { return !slices.Contains(r.Stages, stage) }
	if action := h.Option("action"); r.Commit == r.Base || (action != "" && !publish.FlagPushes(action)) || slices.ContainsFunc(slices.Concat(listed, r.Unshipped), other) {
		return ""
	}
	return publish.MergedInto(ctx, worktree.Project(h.Store), cmp.Or(h.Option("base"), r.Trunk), r.Works()...)
}
