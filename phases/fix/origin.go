package fix

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

// An origin is what a run builds on.
type origin struct {
	// Trunk names what the work is meant for, and Base is where the pull request's diff begins.
	Trunk string `json:"trunk"`
	Base  string `json:"base"`
	Goal  goal   `json:"goal"`
	// Branch is the one that a revision goes on with, and Tip where it was. Both are empty for new work.
	Branch string `json:"branch,omitempty"`
	Tip    string `json:"tip,omitempty"`
	// Shipped is the commit that the run which is checked again has shipped, and PullRequest where to.
	Shipped     string `json:"shipped,omitempty"`
	PullRequest string `json:"pullRequest,omitempty"`
	// Passed says that the work which is checked again has once been verified, and so can be revised.
	Passed bool `json:"passed,omitempty"`
	// Strangers says that the branch has commits that were not made in this clone.
	Strangers bool `json:"strangers,omitempty"`
}

// A goal is what an attempt is to bring about.
type goal struct {
	// Start is where the workers begin. All since From is checked and reviewed, which is more if someone has added commits.
	Start string `json:"start"`
	From  string `json:"from"`
	// Whole says that From..Start has never passed. The workers' tests must then fail at Start, and Owed is what a review held against it.
	Whole bool           `json:"whole,omitempty"`
	Owed  []gate.Blocker `json:"owed,omitempty"`
	// Change is what is asked of work that has passed before, and Earlier is what that work is.
	Change  string  `json:"change,omitempty"`
	Earlier account `json:"earlier,omitzero"`
	// Own is the operator's work, if that is to go in.
	Own *ownWork `json:"own,omitempty"`
	// Merge is set where the workers are to settle a conflict.
	Merge *merge `json:"merge,omitempty"`
}

// provedFrom is where the workers' tests have to fail.
func (g goal) provedFrom() string {
	if g.Whole && g.Merge == nil {
		return g.Start
	}
	return g.From
}

// An account is what work that has passed says of itself, and what it was held to.
type account struct {
	Title    string      `json:"title,omitempty"`
	Summary  string      `json:"summary,omitempty"`
	Closes   []string    `json:"closes,omitempty"`
	Cause    string      `json:"cause,omitempty"`
	Approach string      `json:"approach,omitempty"`
	Tests    []test      `json:"tests,omitempty"`
	Checks   gate.Checks `json:"checks,omitempty"`
}

func admit(ctx context.Context, a *lead.Admission) error {
	r := &a.Request
	if err := proof.Vet(proof.QA(a.Config), r.Task); err != nil {
		return err
	}
	if err := admitOwnWork(ctx, a); err != nil {
		return err
	}
	switch {
	case r.Options[run.RecheckOption] != "":
		return admitRecheck(ctx, a)
	case r.Options["revise"] != "" || mendsShip(a):
		r.Options["revise"] = "true"
		return admitRevision(ctx, a)
	case r.Options["change"] != "":
		return say.Errorf("--change goes with --revise; for new work, say it in the brief")
	}
	if _, _, err := worktree.Trunk(ctx, a.Home.Store, nil, ""); err != nil {
		return err
	}
	if work, _, ok := lastVerified(a.History); ok && !r.TakesCheckout() && a.History[len(a.History)-1].Brief == a.Brief.Filled() {
		if err := publish.UnlessMerged(ctx, a.Home.Store, r.Task, work.Trunk, work.Works()...); err != nil {
			return err
		}
	}
	return publish.AdmitBranch(ctx, a, "")
}

func (f *fixer) findOrigin(ctx context.Context) (o origin, err error) {
	if f.Option("revise") != "" {
		return f.reopen(ctx)
	}
	if f.State().Request.TakesCheckout() {
		return f.ownOrigin(ctx)
	}
	if o.Trunk, o.Base, err = worktree.Trunk(ctx, f.Store, nil, f.startingRef(ctx)); err != nil {
		return o, err
	}
	o.Goal = goal{Start: o.Base, From: o.Base}
	dirty, err := f.project.DirtyFiles(ctx, f.Config.Worktree.Copy)
	if err == nil && len(dirty) > 0 {
		err = f.Notice("The workers start from the last commit of %s, and do not see your uncommitted work (%s). With --uncommitted they go on from it, and with --mine it is a candidate.",
			o.Trunk, text.Head(strings.Join(dirty, ", "), 200))
	}
	return o, err
}

// startingRef is the branch that --base names, here or on the remote. Without one, work starts from what is checked out.
func (f *fixer) startingRef(ctx context.Context) string {
	base := f.Option("base")
	if base == "" {
		return ""
	}
	if resolves(ctx, f.project, base) {
		return base
	}
	remote, _ := f.project.Remote(ctx) // a base that cannot be had is reported when the pull request is drafted
	if _, err := f.project.Fetch(ctx, remote, base); err == nil {
		return remote + "/" + base
	}
	return ""
}

// after returns the account of the work once a candidate is part of it. A revision does not retell the whole.
func (a account) after(c candidate, s run.State) account {
	a.Title = cmp.Or(a.Title, c.Subject, s.Title)
	a.Cause = cmp.Or(a.Cause, c.Cause)
	a.Approach = strings.TrimSpace(a.Approach + "\n\n" + c.Summary)
	if a.Tests = slices.DeleteFunc(slices.Clone(c.Earlier), func(t test) bool { return t.Command == c.Test.Command }); c.Test.Command != "" {
		a.Tests = append(a.Tests, c.Test)
	}
	return a
}
