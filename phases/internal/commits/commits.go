// Package commits makes what a writer has left into commits that can ship.
//
//	commit it all ─▶ leave out what does not belong ─▶ run the project's commit hooks
//
// Facts about a file make it a suspect, and the checks decide: one that they need stays.
package commits

import (
	"context"
	"slices"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

var (
	siftedStep = run.Step[Made]{Key: "commit/sifted"}
	hookedStep = run.Step[Made]{Key: "commit/hooked"}
)

// Steps lists the steps that this package takes, for a task type's own list.
func Steps() []run.AnyStep { return []run.AnyStep{siftedStep, hookedStep} }

// Work is what a writer has done in the tree of a place since the commit Start.
type Work struct {
	Place ledger.Place
	Start string
	// Refused, if set, is where an earlier try beneath Start began, whose message a hook refused.
	Refused string
	// Change has its name in the run, and its commands. Its Base is where the hooks' view of it begins.
	Change  proof.Change
	Message string
	// NotWork are the untracked paths that are never committed.
	NotWork []string
	// Named are the files and folders that a plan or its author lists. Said is what else its author says, and Asked what the operator does.
	Named       []string
	Said, Asked string
	// Planned marks a stage, whose verifiers are asked about each file outside the plan.
	Planned bool
}

// Made is work as it is committed.
type Made struct {
	Head string `json:"head"`
	// Doubted, unless empty, is Head with what no check needed. A second try starts from it, so that its author can still name that.
	Doubted string `json:"doubted,omitempty"`
	// Notes say what was left out, and what was put in though git ignores it or nothing names it.
	Notes []string `json:"notes,omitempty"`
	// Scratch is the new code that is committed, though nothing names it and no check needs it.
	Scratch []string `json:"scratch,omitempty"`
	// Hooks are those that refused it.
	Hooks []gate.Hook `json:"hooks,omitempty"`
}

// Make puts the tree of the work, and its branch, at what can ship. Commit commits all that is there, as [worktree.Commit] does,
// and its ref keeps what is then left out. Work that is not on top of its Start is returned as it is.
func Make(ctx context.Context, l *lead.Lead, w Work, commit func() (string, error)) (Made, error) {
	step, tree := siftedStep.For(w.Change.Name), git.Repo{Dir: l.Store.Here(w.Place.Dir)}
	resumed := step.Taken(l.State())
	if resumed { // someone may have been in the tree meanwhile
		if left, err := l.Workspace().Draft(ctx, tree.Dir, w.Message, w.NotWork); err == nil {
			_ = l.Workspace().Keep(ctx, w.Place.Branch, left) // the work itself is kept already
		}
	}
	onTop := func(head string) bool {
		is, _ := worktree.Project(l.Store).IsAncestor(ctx, w.Start, head) // what git cannot show is not
		return is
	}
	sifted, err := lead.Do(l, step, func() (Made, error) {
		head, err := commit()
		if err != nil || !onTop(head) {
			return Made{Head: head}, err
		}
		return sift(ctx, l, w, head)
	})
	if err != nil || !onTop(sifted.Head) {
		return sifted, err
	}
	hooks, err := hooksOf(ctx, l, w)
	made := sifted
	if err == nil && len(hooks) > 0 && sifted.Head != w.Change.Base {
		made, err = lead.Do(l, hookedStep.For(w.Change.Name), func() (Made, error) { return hooks.apply(ctx, l, w, sifted) })
	}
	if head, _ := tree.Head(ctx); err != nil || head == made.Head && len(hooks) == 0 && !resumed {
		return made, err
	}
	if err := tree.ResetTo(ctx, made.Head); err != nil {
		return made, err
	}
	return made, worktree.Bring(ctx, l, w.Place)
}

// Draft returns a commit, on no branch, of what the work will be if the checks need no suspect. It runs nothing, and changes no tree.
func Draft(ctx context.Context, l *lead.Lead, w Work) (string, error) {
	head, err := l.Workspace().Draft(ctx, l.Store.Here(w.Place.Dir), l.Public(w.Message), w.NotWork)
	if err != nil {
		return "", err
	}
	f, err := look(ctx, l, w, head)
	if err != nil {
		return "", err
	}
	found := f.suspects()
	if len(found) == 0 {
		return head, nil
	}
	project := worktree.Project(l.Store)
	tree, err := project.Overlay(ctx, head, w.Start, found.paths())
	if err != nil {
		return "", err
	}
	return project.CommitTree(ctx, tree, w.Start, l.Public(w.Message))
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
}
