package handoff

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/schemas"
)

// facts are what the repository says now of a verified commit.
type facts struct {
	// tips holds where each of the verified branches is, and lacks one that is gone.
	tips map[string]string
	// renamed holds what each of them is called now.
	renamed map[string]string
	// superseded says that other work has been verified since, which `okstra recheck` would take.
	superseded bool
	// waiting says that the work is a revision which is still beside its branch.
	waiting bool
	// commits counts those of the verified work.
	commits int
	// dirty are the trees that have a verified branch checked out, and uncommitted work on it.
	dirty []dirtyTree
}

type dirtyTree struct {
	dir   string
	files []string
}

// passGate returns a [publish.Stop] unless the verified commit can be shipped as things are now.
// A branch may have been put on a newer base, though not since the run found the commit that it ships.
func passGate(ctx context.Context, st *store.Store, h run.History, verified run.State, ships publish.Target, copied []string) error {
	verified = lastWordOn(h, verified)
	var now facts
	if v, _ := ledger.VerificationOf(verified); v.ReleaseReady() {
		var err error
		if now, err = look(ctx, st, verified.Task, v, ships, worktree.NotWork(h, copied)); err != nil {
			return err
		}
		latest, _ := h.Latest(route.FinalVerification)
		now.superseded = v.Scope != "" && latest.Request.Options["stage"] != v.Scope
	}
	return obstacle(verified, ledger.Done(h), now)
}

// obstacle is the gate itself: it returns a [publish.Stop] unless all is as it was verified.
func obstacle(verified run.State, done map[int]ledger.Record, now facts) error {
	v, _ := ledger.VerificationOf(verified)
	if !v.ReleaseReady() {
		mend := verified.Next().Phase
		if mend == route.Handoff || mend == "" {
			mend = route.FinalVerification
		}
		c, _ := verified.SoFar()
		why := say.F("The verdict of run %s is %s, which does not allow a release.", verified.Ref, c.Verdict)
		if len(v.Blocking) == 0 && slices.ContainsFunc(v.Causes, func(f gate.Failure) bool { return f.Command != "" }) {
			why = say.F("%s\nIf you mend the cause yourself, on the branch or outside the code: okstra recheck %s", why, verified.Task)
		}
		return publish.Stopf(mend, "%s", why)
	}
	if branch := cmp.Or(now.renamed[v.Branch], v.Branch); branch == "" || publish.Protected(branch) {
		return publish.Stopf(route.FinalVerification, "The work is on %s, which okstra does not hand off. Put it on a branch of its own (git switch -c NAME), and verify that.",
			cmp.Or(branch, "a detached HEAD"))
	}
	for _, branch := range slices.Sorted(maps.Keys(v.Tips)) {
		if tip := now.tips[branch]; tip != v.Tips[branch] {
			if now.waiting && tip != "" {
				return publish.Stopf(route.FinalVerification, "%s", v.Waits.Overtaken(branch, verified.Task))
			}
			why := say.F("Branch %s was verified at %s, and is now %s. Verify it again.", branch, ledger.Short(v.Tips[branch]), cmp.Or(ledger.Short(tip), "gone"))
			if tip != "" && now.superseded {
				again := run.Request{Type: route.FinalVerification, Task: verified.Task, Options: map[string]string{"stage": v.Scope}}
				why = say.F("%s\nTo run the checks on it with no worker: %s --recheck", why, again.CommandLine())
			} else if tip != "" {
				why = say.F("%s\nTo run the checks on it with no worker: okstra recheck %s", why, verified.Task)
			}
			return publish.Stopf(route.FinalVerification, "%s", why)
		}
	}
	for _, number := range v.Stages {
		if _, ok := done[number]; !ok {
			return publish.Stopf(route.Implementation, "Stage %d was taken up again after it was verified, and has not passed since.", number)
		}
	}
	switch {
	case now.commits == 0:
		return publish.Stopf(schemas.Done, "Branch %s has no commit to hand off.", v.Branch)
	case len(now.dirty) > 0:
		return publish.Stopf(route.Handoff, "%s has uncommitted work, which was not verified: %s. Remove it, or commit it and verify again.",
			now.dirty[0].dir, strings.Join(now.dirty[0].files, ", "))
	default:
		return nil
	}
}

// lastWordOn returns the latest verification of a commit that was found ready, whatever its scope:
// the last stage of a chain and the whole task are one commit.
func lastWordOn(h run.History, verified run.State) run.State {
	ready, _ := ledger.VerificationOf(verified)
	for _, s := range slices.Backward(h) {
		if v, ok := ledger.VerificationOf(s); ok && ready.ReleaseReady() && v.Commit == ready.Commit {
			return s
		}
	}
	return verified
}

func look(ctx context.Context, st *store.Store, task string, v ledger.Verification, ships publish.Target, notWork []string) (facts, error) {
	repo, now := worktree.Project(st), facts{tips: map[string]string{}, renamed: map[string]string{}}
	if err := worktree.Follow(ctx, st, task); err != nil {
		return now, err
	}
	for branch := range v.Tips {
		now.renamed[branch] = repo.CurrentName(ctx, branch)
		tip, err := repo.Resolve(ctx, "refs/heads/"+now.renamed[branch])
		if err != nil {
			continue
		}
		asFound := ships.Commit == "" || ships.Commit == tip || repo.CurrentName(ctx, ships.Branch) != now.renamed[branch]
		if _, rebased := rebasedTo(ctx, repo, v, branch); rebased != "" && asFound {
			tip = v.Tips[branch]
		}
		now.tips[branch] = tip
	}
	if v.Waits != nil {
		aside, _ := repo.Resolve(ctx, "refs/heads/"+v.Waits.On) // deleting that gives the revision up
		taken, _ := repo.IsAncestor(ctx, v.Commit, now.tips[v.Branch])
		if now.waiting = aside != "" && !taken; now.waiting && now.tips[v.Branch] == v.Waits.Behind {
			now.tips[v.Branch] = v.Commit
		}
	}
	if !maps.Equal(now.tips, v.Tips) {
		return now, nil // the verified commit may be gone with its branch
	}
	commits, err := repo.Log(ctx, v.Base, v.Commit)
	if err != nil {
		return now, err
	}
	now.commits = len(commits)
	for _, place := range append(worktree.Places(st, task), ledger.Place{Dir: st.Root()}) {
		tree := git.Repo{Dir: place.Dir}
		if branch, _ := tree.Branch(ctx); v.Tips[branch] == "" && !slices.Contains(slices.Collect(maps.Values(now.renamed)), repo.CurrentName(ctx, branch)) {
			continue
		}
		files, err := tree.DirtyFiles(ctx, notWork)
		if err != nil {
			return now, err
		}
		if len(files) > 0 {
			now.dirty = append(now.dirty, dirtyTree{tree.Dir, files})
		}
	}
	return now, nil
}

// rebasedTo returns where one of the verified branches is now, if it has only been put on a newer base. The gate speaks of any other change.
func rebasedTo(ctx context.Context, repo git.Repo, v ledger.Verification, branch string) (base, tip string) {
	was, head := v.Base, v.Tips[branch]
	if !v.ReleaseReady() || v.Waits != nil || head == "" {
		return "", ""
	}
	if branch != v.Branch {
		was, _ = repo.MergeBase(ctx, was, head) // without one, nothing below holds
	}
	base, tip, err := assess.Present(ctx, repo, v.Trunk, branch, was, head)
	if err != nil || tip == head || !assess.OnlyRebased(ctx, repo, was, head, base, tip) {
		return "", ""
	}
	return base, tip
}
