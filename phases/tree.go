package phases

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/cite"
	"okstra/internal/disk"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/shell"
	"okstra/internal/text"
	"okstra/schemas"
)

const snapshotKey = "snapshot"

// A guardedTree is where read-only workers run, and what it must still look like afterwards.
type guardedTree struct {
	Dir      string       `json:"dir"`
	Baseline git.Baseline `json:"baseline"`
}

// Snapshot makes a snapshot of the operator's checkout the guarded tree: workers run in it,
// citations are checked against it, and it is audited after each batch.
func (l *Lead) Snapshot(ctx context.Context) (git.Snapshot, error) {
	dir, kept, err := l.Store.ReserveSnapshot(l.journal.Ref)
	if err != nil {
		return git.Snapshot{}, err
	}
	snapshot, taken := run.Recall[git.Snapshot](l.State(), snapshotKey)
	if !taken || !kept || missing(dir) {
		before := snapshot.Baseline.Tree
		if snapshot, err = git.TakeSnapshot(ctx, l.Store.Root(), dir, l.Config.Worktree.Copy); err != nil {
			return snapshot, err
		}
		if err = l.remember(snapshotKey, snapshot); err == nil && taken && before != snapshot.Baseline.Tree {
			err = l.Notice("The snapshot was gone when the run resumed, and the checkout has changed since: later workers saw other code than earlier ones.")
		}
		if err != nil {
			return snapshot, err
		}
	}
	l.tree = guardedTree{snapshot.Dir, snapshot.Baseline}
	if folder := l.State().Folder; missing(filepath.Join(snapshot.Dir, folder)) {
		return snapshot, l.Notice("okstra was started in %s, of which git knows no file, so workers do not see it. Run `git init` there, or name it in worktree.copy.", folder)
	}
	return snapshot, nil
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// Guard makes the worktree at dir, as it is now, the guarded tree.
func (l *Lead) Guard(ctx context.Context, key, dir string) (err error) {
	l.tree, err = Step(l, key, func() (guardedTree, error) {
		baseline, err := git.Mark(ctx, dir, l.Config.Worktree.Copy)
		return guardedTree{dir, baseline}, err
	})
	return err
}

// Files returns the guarded tree, for checking citations and probes.
func (l *Lead) Files() *cite.Tree { return cite.In(l.tree.Dir, l.State().Folder, l.redactor) }

// ScratchDir is the path of a throw-away tree of this run.
func (l *Lead) ScratchDir(name string) string {
	return filepath.Join(l.Store.Trees(), "scratch", l.State().Owner+"-"+name)
}

// Scratch makes [Lead.ScratchDir] a writable copy of the snapshot, and runs the config's setup in it.
// The caller discards it with [git.Discard].
func (l *Lead) Scratch(ctx context.Context, snapshot git.Snapshot, name string) (string, error) {
	dir := l.ScratchDir(name)
	_, err := Step(l, "scratch/"+name, func() (bool, error) {
		return true, git.Clone(ctx, snapshot, l.Store.Root(), dir, l.Config.Worktree.Copy)
	})
	if err != nil {
		return dir, err
	}
	return dir, l.SetUp(ctx, "setup-"+name, dir)
}

// SetUp runs the config's worktree.setup in dir, once for each key. Its failure blocks the run.
func (l *Lead) SetUp(ctx context.Context, key, dir string) error {
	setup := l.Config.Worktree.Setup
	if setup == "" {
		return nil
	}
	result, err := l.Command(ctx, key, dir, setup)
	if err == nil && (result.Failure != "" || result.ExitCode != 0) {
		err = run.Refuse(schemas.Blocked, "worktree.setup (%s) failed with exit code %d. %s\n%s", setup, result.ExitCode, result.Reason, text.Tail(result.Output, 2000))
	}
	return err
}

// audit holds a closed batch to its contract: no forbidden command ran, and the guarded tree is as it was.
func (l *Lead) audit(ctx context.Context, o order) error {
	l.auditing.Lock()
	defer l.auditing.Unlock()
	_, err := Step(l, "audit/"+o.Key, func() (bool, error) {
		return true, errors.Join(l.auditCommands(o.Key), l.auditTree(ctx, o))
	})
	return err
}

func (l *Lead) auditCommands(batch string) error {
	for _, d := range l.State().Dispatches {
		for _, command := range d.Commands {
			if deed := shell.Forbidden(command); deed != "" && d.Batch == batch {
				reason := fmt.Sprintf("%s ran a command that %s: %s", d.Worker, deed, text.Head(command, 200))
				if err := l.Violate(reason); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *Lead) auditTree(ctx context.Context, o order) error {
	s := l.State()
	batch, _ := s.Batch(o.Key)
	writesThere := func(id string) bool {
		worker, _ := s.Worker(id)
		workshop := o.assign(worker).Workshop
		return workshop != nil && workshop.Dir == l.tree.Dir
	}
	if l.tree.Dir == "" || len(batch.Workers) == 0 || slices.ContainsFunc(batch.Workers, writesThere) {
		return nil
	}
	changes, err := git.Audit(ctx, l.tree.Dir, l.tree.Baseline)
	switch {
	case err != nil:
	case changes.Destroyed:
		return l.Violate(suspects(s, batch) + " deleted its tree, or the tree's .git. The next run makes it again.")
	case len(changes.Changed) > 0 || changes.HeadMoved:
		err = l.violateTree(batch, changes)
	case len(changes.Strays) > 0:
		err = l.Notice("Stray files were removed after the %s step: %s.", o.Step, some(changes.Strays))
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return git.Restore(ctx, l.tree.Dir, l.tree.Baseline)
}

func (l *Lead) violateTree(batch run.Batch, changes git.Changes) error {
	path := l.Dir().Path("violation-" + batch.Key + ".diff")
	if err := disk.Write(path, []byte(l.Redact(changes.Diff))); err != nil {
		return err
	}
	if changes.HeadMoved {
		changes.Changed = slices.Insert(changes.Changed, 0, "HEAD")
	}
	return l.Violate(fmt.Sprintf("%s changed %s. The tree was restored, and the diff is in %s.", suspects(l.State(), batch), some(changes.Changed), l.Store.Rel(path)))
}

// suspects names all who had the tree during a batch, which includes a critic beside it.
func suspects(s run.State, batch run.Batch) string {
	names := slices.Clone(batch.Workers)
	began := s.Attempts(batch.Key, names[0])[0].Started
	for _, d := range s.Dispatches {
		if (d.Running() || d.Ended.After(began)) && !slices.Contains(names, d.Worker) {
			names = append(names, d.Worker)
		}
	}
	return fmt.Sprintf("A read-only worker of the %s step (one of %s)", batch.Step, strings.Join(names, ", "))
}

// Violate makes the run contract-violated. No batch starts after that.
func (l *Lead) Violate(reason string) error {
	return l.once("violation/"+digest(reason), run.Violated{Reason: reason})
}

// some lists the first few of names.
func some(names []string) string {
	const few = 8
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}
