package ship

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/internal/store"
	"okstra/internal/workspace"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/subject"
)

// Work is what a run ships, as it was when the run began.
type work struct {
	subject.Subject
	// Trunk names what it is meant for, and Tip is its last commit that a ref has.
	Trunk string `json:"trunk"`
	Tip   string `json:"tip"`
	// New marks a branch that is yet to be made.
	New bool `json:"new,omitempty"`
	// Pending are the uncommitted files that go in. Strays and Secrets are those that stay out.
	Pending []string `json:"pending,omitempty"`
	Strays  []string `json:"strays,omitempty"`
	Secrets []string `json:"secrets,omitempty"`
	// Scratch are those of Pending that look like scratch work.
	Scratch []string `json:"scratch,omitempty"`
}

// onBranch reports whether the work is on its branch without okstra's doing.
func (w work) onBranch() bool { return !w.New && !w.Uncommitted }

// pin copies what the target has uncommitted to a commit on no branch, less what looks stray. Whatever the operator has staged is meant.
func pin(ctx context.Context, project workspace.Project, t subject.Target, message string) (w work, err error) {
	repo := git.Repo{Dir: project.Dir}
	w.Tip = t.Tip
	if w.Subject, w.Secrets, err = t.Pin(ctx, project, nil); err != nil || !w.Uncommitted {
		return w, err
	}
	now, err := repo.Git().Status(ctx, project.Copy)
	if err != nil {
		return w, err
	}
	if w.Strays, w.Scratch, err = commits.Strays(ctx, repo, w.Base, w.Head, message, now.Paths(func(e git.Entry) bool { return e.Untracked })); err != nil {
		return w, err
	}
	tree, err := repo.Overlay(ctx, w.Head, w.Tip, w.Strays)
	if err == nil {
		w.Head, err = repo.CommitTree(ctx, tree+"^{tree}", w.Tip, cmp.Or(message, "Work that is not committed"))
	}
	if err == nil {
		w.Pending, err = repo.DiffNames(ctx, w.Tip, w.Head)
	}
	if w.Uncommitted = w.Head != w.Tip; err == nil {
		w.Files, err = repo.CountChanged(ctx, w.Base, w.Head)
	}
	return w, err
}

// topic says in a few words what the work is about, before any reviewer has.
func (w work) topic(ctx context.Context, repo git.Repo, message string) string {
	log, _ := repo.Log(ctx, w.Base, w.Tip) // the files will do
	if own := authored(log); len(own) > 0 {
		message = own[0].Subject
	}
	first, _, _ := strings.Cut(message, "\n")
	if first == "" {
		first = w.aboutFiles(ctx, repo, w.Pending[:min(len(w.Pending), 1)])
		first = strings.TrimSuffix(first, path.Ext(first))
	}
	return store.Slug(first)
}

// aboutFiles is the subject of a commit that nobody has found words for.
func (w work) aboutFiles(ctx context.Context, repo git.Repo, files []string) string {
	const most = 3
	verb, names := "Add", slices.Compact(list.Map(files, path.Base))
	if before, err := repo.Listing(ctx, w.Tip); err != nil || slices.ContainsFunc(files, func(file string) bool { return before[file] != "" }) {
		verb = "Update"
	}
	if len(names) > most {
		return fmt.Sprintf("%s %s and %d more files", verb, strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return verb + " " + strings.Join(names, ", ")
}

func authored(log []git.Commit) []git.Commit {
	return list.Where(log, func(c git.Commit) bool { return !c.Merge })
}
