package ship

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/phases/review"
	"okstra/schemas"
)

// The options of the profile, beside those that publishing reads.
const (
	targetOption  = "target"
	actionOption  = "action"
	baseOption    = "base"
	branchOption  = "branch"
	commitOption  = "commit"
	messageOption = "message"
)

// find returns the work that options name. It asks no server. Work on a branch that others share is for a new one, which has no name yet.
func find(ctx context.Context, st *store.Store, copied []string, options map[string]string) (t subject.Target, w work, err error) {
	repo := worktree.Project(st)
	if t, err = subject.Find(ctx, repo.Dir, subject.Named{What: options[targetOption], Base: options[baseOption]}); err != nil {
		return t, w, err
	}
	switch {
	case t.Tip == "":
		return t, w, say.Errorf("the repository has no commit for a pull request to go into; make the first one, and push it")
	case t.Kind == subject.OfCheckout && repo.Midway(ctx):
		return t, w, say.Errorf("a merge or a rebase is under way in your checkout; finish or abort it first")
	}
	if w, err = pin(ctx, st.Workspace(copied...), t, options[messageOption]); err != nil {
		return t, w, err
	}
	usual := publish.UsualTrunk(ctx, repo)
	w.Trunk, w.New = cmp.Or(options[baseOption], usual), t.Branch == "" || t.Branch == usual || publish.Protected(t.Branch)
	if w.New {
		t = t.On(options[branchOption])
		w.Name = t.Name
	}
	return t, w, nil
}

// identify names the task after the branch, so that it has the branch's reviews.
func identify(ctx context.Context, a *lead.Admission) (err error) {
	st, r := a.Home.Store, &a.Request
	if r.Task != "" {
		if r.Task, err = st.Key(r.Task); err != nil || st.Exists(r.Task) {
			return err
		}
	}
	t, err := look(ctx, a)
	if err == nil && r.Task == "" {
		r.Task, err = subject.Task(st, t, route.Ship)
	}
	if a.Identified = t; strings.TrimSpace(r.Brief) == "" && !st.Exists(r.Task) {
		r.Brief = "Ship " + t.Name
	}
	return err
}

func admit(ctx context.Context, a *lead.Admission) error {
	// One that failed its checks has had no review, and gets it once they pass.
	if last, _, _ := subject.Last(a.History); a.Request.Options[run.RecheckOption] != "" && last.Type != route.Ship {
		if _, err := review.Last(a.History, a.Request.Task); err != nil {
			return err
		}
	}
	if a.Identified == nil {
		if err := goOn(ctx, a); err != nil {
			return err
		}
		if _, err := look(ctx, a); err != nil {
			return err
		}
	}
	if a.DryRun || a.Request.Options[run.RecheckOption] != "" {
		return nil
	}
	return supersede(ctx, a)
}

// supersede ends an earlier ship of the task that only waits for an answer. The new one keeps its review, and asks about the work as it is now.
func supersede(ctx context.Context, a *lead.Admission) error {
	for _, s := range a.History {
		asks := slices.ContainsFunc(s.Needs(), func(n run.Need) bool { return n.Blocking })
		if s.Type != route.Ship || s.Status != schemas.Running || s.Outcome != nil || !asks || slices.ContainsFunc(s.Dispatches, run.Dispatch.Running) {
			continue
		}
		if err := a.Send(ctx, s.Ref, run.Command{Verb: run.Cancel}); err != nil {
			return err
		}
		select {
		case <-a.Home.Store.Released(s.Ref):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// goOn has a request that names only its task ship the task's branch, wherever the checkout is now.
func goOn(ctx context.Context, a *lead.Admission) error {
	repo, options := worktree.Project(a.Home.Store), a.Request.Options
	s, last, found := subject.Last(a.History)
	if n := len(a.History); !found && n > 0 { // it may have been halted before it had a subject
		w, err := workStep.Result(a.History[n-1])
		s, last, found = a.History[n-1], w.Subject, err == nil
	}
	if !found || last.Branch() == "" || options[targetOption] != "" {
		return nil
	}
	options[baseOption] = cmp.Or(options[baseOption], s.Request.Options[baseOption])
	branch, here := repo.CurrentName(ctx, last.Branch()), subject.CheckedOut(ctx, repo)
	switch {
	case repo.HasBranch(ctx, branch):
		if branch != here || last.Kind == subject.OfBranch {
			options[targetOption] = branch
		}
	case s.Type == route.Ship && s.Request.Options[branchOption] == branch && (last.Kind == subject.OfBranch || last.Checkout == here):
		for _, name := range []string{targetOption, branchOption, messageOption} {
			options[name] = cmp.Or(options[name], s.Request.Options[name])
		}
	default:
		return run.Refuse(schemas.Blocked, "task %s is of branch %s, which is gone; to ship what is checked out: okstra ship", a.Request.Task, branch)
	}
	return nil
}

// look settles the base and the branch in the request's options, and refuses, before anyone is paid, what could not be shipped.
func look(ctx context.Context, a *lead.Admission) (t subject.Target, err error) {
	st, options := a.Home.Store, a.Request.Options
	repo, err := git.Open(ctx, st.Root())
	if err != nil {
		return t, err
	}
	if what := options[targetOption]; what != "" && !repo.HasBranch(ctx, what) {
		return t, say.Errorf("there is no branch %q here; `git branch` lists them, and `git switch` makes one of a remote's", what)
	}
	branch, usual := cmp.Or(options[targetOption], subject.CheckedOut(ctx, repo)), publish.UsualTrunk(ctx, repo)
	remotes, err := repo.RemotesFor(ctx, branch, cmp.Or(options[baseOption], usual))
	if err != nil {
		return t, err
	}
	if options[baseOption] == "" && branch != usual {
		options[baseOption] = baseOf(ctx, repo, remotes, branch, usual)
	}
	trunk := publish.FetchTrunk(ctx, repo, ledger.Subject{Trunk: cmp.Or(options[baseOption], usual)})
	t, w, err := find(ctx, st, a.Config.Worktree.Copy, options)
	if err != nil {
		return t, err
	}
	if landed, _ := repo.Contains(ctx, cmp.Or(trunk.Commit, w.Base), w.Base, w.Head); landed || w.Files == 0 {
		return t, run.AlreadyDone("Branch %s has all of %s, so there is nothing to ship.", w.Trunk, branch)
	}
	if w.New {
		if options[branchOption] == "" {
			options[branchOption] = freeName(ctx, a, remotes.Push, w.topic(ctx, repo, options[messageOption]))
		}
		t, branch = t.On(options[branchOption]), ""
	}
	if err := publish.AdmitBranch(ctx, a, branch); err != nil {
		return t, err
	}
	if unified, err := repo.Diff(ctx, w.Base, w.Head); a.DryRun && err == nil {
		a.DiffBytes = proof.ShownBytes(unified)
	}
	if !mayPush(options) {
		return t, nil
	}
	return t, canPush(ctx, repo, remotes, trunk, t.Branch, w)
}

// baseOf returns what a branch goes into, or "" for the usual one: itself if others share it, or else the base of its open pull request.
func baseOf(ctx context.Context, repo git.Repo, remotes git.Remotes, branch, usual string) string {
	if remotes.Base == "" {
		return ""
	}
	if publish.Protected(branch) {
		if there, _ := repo.RemoteHead(ctx, remotes.Base, branch); there != "" {
			return branch
		}
	} else if open, _ := forge.FindPR(ctx, repo.Dir, publish.Head(ctx, repo, remotes, branch)); open != nil && open.Base != usual { // a forge that is down is named at the push
		return open.Base
	}
	return ""
}

// freeName returns a name about topic that no branch has, here or on the remote, nor had in an earlier ship.
func freeName(ctx context.Context, a *lead.Admission, remote, topic string) string {
	st, repo := a.Home.Store, worktree.Project(a.Home.Store)
	known, _ := repo.BranchesUnder(ctx, "") // a name that is taken is refused in the end
	fetched, _ := repo.RemoteBranches(ctx, remote)
	taken := func(name string) bool {
		for _, other := range append(known, fetched...) {
			if strings.HasPrefix(other+"/", name+"/") {
				return true
			}
		}
		key, _ := subject.Task(st, subject.Target{Kind: subject.OfBranch}.On(name), route.Ship)
		history, _ := st.History(key)
		return slices.ContainsFunc(history, placedStep.Taken) || publish.Protected(name) || repo.CurrentName(ctx, name) != name
	}
	first := publish.NameFor(st, a.Config.Branch, topic)
	name := first
	for n := 2; taken(name); n++ {
		name = first + "-" + strconv.Itoa(n)
	}
	return name
}

func canPush(ctx context.Context, repo git.Repo, remotes git.Remotes, trunk publish.Target, branch string, w work) error {
	switch {
	case remotes.Push == "":
		return say.Errorf("the repository has no remote to push to; add one with `git remote add origin URL`, or do without the push: okstra review")
	case trunk.Commit == "":
		return run.Refuse(schemas.Blocked, "branch %s cannot be fetched from %s; see that `git fetch %[2]s` works, or name another with --base", w.Trunk, remotes.Base)
	}
	there, err := repo.RemoteHead(ctx, remotes.Push, branch)
	if err != nil {
		return say.Errorf("cannot reach %s: %w", remotes.Push, err)
	}
	if has, _ := repo.IsAncestor(ctx, there, w.Head); there != "" && !has {
		// No rebase leaves a branch merely behind, or lacking a commit that this clone never had. To force would lose that work.
		if behind, unknown := repo.IsAncestor(ctx, w.Tip, there); behind || unknown != nil {
			return run.Refuse(schemas.Blocked, "branch %s of %s has commits that yours lacks. Take them in first, on that branch: git pull %[2]s %[1]s", branch, remotes.Push)
		}
		return run.Refuse(schemas.Blocked, "branch %s of %s has commits that yours lacks, and okstra never forces. Pull them or, after a rebase, replace them: git push --force-with-lease %[2]s %[1]s", branch, remotes.Push)
	}
	return nil
}
