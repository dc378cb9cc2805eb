package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/workspace"
	"okstra/schemas"
)

// A project and its folder of trees name each other, so that a move, a copy and another clone at the same path can be told apart.
const (
	homeFile  = "home.json"
	ownerFile = "project.json"
)

// A home is the content of homeFile in the store: where the project was when it last ran, and the name of its folder of trees.
type home struct {
	Root  string `json:"root"`
	Trees string `json:"trees"`
}

// An owner is the content of ownerFile in a folder of trees.
type owner struct {
	Root string `json:"root"`
	// Repository is the project's [workspace.Fingerprint].
	Repository string `json:"repository"`
}

func treesNamed(name string) string { return filepath.Join(disk.StateHome(), "worktrees", name) }

func ownerOf(trees string) (owner, bool) {
	o, err := disk.ReadJSON[owner](filepath.Join(treesNamed(trees), ownerFile))
	return o, err == nil
}

func (s *Store) home() (home, bool) {
	h, err := disk.ReadJSON[home](s.path(homeFile))
	return h, err == nil && filepath.IsAbs(h.Root) && filepath.IsLocal(h.Trees) && h.Trees != "." && !strings.Contains(h.Trees, "/")
}

// Trees is the folder, outside the project, of its snapshots and worktrees. It stays the same when the project is moved.
func (s *Store) Trees() string {
	if s.trees.Load() == nil {
		h, ok := s.home()
		if !ok || h.Root != s.root {
			h.Trees = s.freeName(!ok)
		}
		s.trees.CompareAndSwap(nil, &h.Trees)
	}
	return treesNamed(*s.trees.Load())
}

// freeName names a folder of trees that is no other project's. Unmarked says that the store has no homeFile, as one of an earlier release.
func (s *Store) freeName(unmarked bool) string {
	for seed := s.root; ; seed += "+" {
		sum := sha256.Sum256([]byte(seed))
		name := fmt.Sprintf("%s-%x", Slug(filepath.Base(s.root)), sum[:4])
		o, owned := ownerOf(name)
		if !owned || o.Root == s.root && (o.Repository == workspace.Fingerprint(s.root) || unmarked && len(s.keys()) > 0) {
			return name
		}
	}
}

// Here returns where a tree that a journal names is now. That is elsewhere for a copy of the project, or with another state folder.
func (s *Store) Here(dir string) string {
	const marker = "/okstra/worktrees/"
	at := strings.LastIndex(dir, marker)
	if at < 0 || strings.HasPrefix(dir, s.Trees()+"/") {
		return dir
	}
	_, inner, _ := strings.Cut(dir[at+len(marker):], "/")
	return filepath.Join(s.Trees(), inner)
}

// TreesDeleted reports whether the whole folder of trees has gone since a run began, which is no one worker's doing.
func (s *Store) TreesDeleted() bool {
	_, owned := ownerOf(filepath.Base(s.Trees()))
	return !owned
}

// Settle makes good what has happened to the project since okstra last ran in it: its store was deleted, or it
// was moved or copied. It says what it did, a sentence each. Where nothing has happened it writes nothing.
func (s *Store) Settle(ctx context.Context) (done []string, err error) {
	h, marked := s.home()
	if !marked {
		if h, done, err = s.findHome(ctx); h.Trees == "" || err != nil {
			return done, err
		}
	}
	o, _ := ownerOf(h.Trees)
	former := cmp.Or(o.Root, h.Root)
	switch {
	case former == s.root && marked && h.Root == s.root:
		return nil, nil
	case former == s.root:
	case s.isCopyOf(former, o.Repository, h.Trees):
		h.Trees, err = s.freeName(false), workspace.ForgetBorrowed(s.root, treesNamed(""))
		done = append(done, fmt.Sprintf("This project is a copy of %s. It gets worktrees of its own; uncommitted work in the original's stays there.", former))
	default:
		err = workspace.Relink(ctx, treesNamed(h.Trees), former, s.root)
		done = append(done, fmt.Sprintf("This project has moved here from %s. Its worktrees have followed.", former))
	}
	if s.trees.Store(&h.Trees); err != nil {
		return nil, err
	}
	return done, s.markHome()
}

// isCopyOf reports whether the project that had the folder of trees is still at former, and is not this one.
func (s *Store) isCopyOf(former, repository, trees string) bool {
	if repository != "" && repository == workspace.Fingerprint(s.root) {
		return false
	}
	theirs, _ := Open(former).home()
	return theirs.Trees == trees || repository != "" && repository == workspace.Fingerprint(former)
}

// findHome looks for the folder of trees of a store that names none, and restores the store from it. It finds none for a new project.
func (s *Store) findHome(ctx context.Context) (h home, done []string, err error) {
	repository := workspace.Fingerprint(s.root)
	if repository == "" {
		return home{}, nil, nil
	}
	for _, name := range subfolders(treesNamed("")) {
		o, _ := ownerOf(name)
		if o.Repository != repository {
			continue
		}
		restored, err := s.restore(filepath.Join(treesNamed(name), spareDir))
		if restored {
			done = []string{"The tasks in .okstra had been deleted, as `git clean -x` does, and were restored. `okstra delete` removes a task for good."}
		}
		if err != nil || len(s.keys()) > 0 {
			return home{o.Root, name}, done, err
		}
	}
	// An earlier release left no mark but its linked worktrees.
	for dir, former := range workspace.Stranded(s.root, treesNamed("")) {
		name, _, _ := strings.Cut(dir, "/")
		if _, owned := ownerOf(name); !owned && len(s.keys()) > 0 {
			return home{former, name}, nil, nil
		}
	}
	return home{}, nil, errors.Join(ctx.Err(), workspace.ForgetBorrowed(s.root, treesNamed("")))
}

// markHome has the project and its folder of trees name each other, and sees that the spare copy is whole.
func (s *Store) markHome() error {
	now, name := owner{s.root, workspace.Fingerprint(s.root)}, filepath.Base(s.Trees())
	o, _ := ownerOf(name)
	if h, _ := s.home(); o == now && h == (home{s.root, name}) {
		return nil
	}
	if err := errors.Join(s.ignore(), s.ownTrees()); err != nil {
		return err
	}
	s.spare(s.path())
	return disk.WriteJSON(s.path(homeFile), home{s.root, name})
}

// claimHome comes before a change to the store. Where it fails a run fails too, at its snapshot, and says what to do.
func (s *Store) claimHome() {
	if s.IsScratch() {
		return
	}
	if _, err := s.Settle(context.Background()); err == nil {
		_ = s.markHome()
	}
}

// Recover is for a run that has failed: it restores the run's folder if that was deleted, and reports whether the folder is there.
func (s *Store) Recover(ctx context.Context, dir RunDir) (done []string, there bool) {
	done, _ = s.Settle(ctx) // if it fails, the folder is not there
	return done, isRunDir(string(dir))
}

// Caches is the folder in which confined commands keep their downloads and builds.
func (s *Store) Caches() string { return filepath.Join(s.Trees(), "caches") }

// Services has a folder for each service that runs.
func (s *Store) Services() string { return filepath.Join(s.Trees(), "services") }

// Pool has the checkouts, set-ups and results that the project's checks keep from one run to the next.
func (s *Store) Pool() workspace.Pool { return workspace.Pool(filepath.Join(s.Trees(), "pool")) }

// projectsDir has one file for each of the operator's projects, which holds its root.
func projectsDir() string { return filepath.Join(disk.StateHome(), "projects") }

// Register notes the project among the operator's, if it has a task.
func (s *Store) Register() error {
	path := filepath.Join(projectsDir(), filepath.Base(s.Trees()))
	if disk.Text(path) == s.root+"\n" || len(s.keys()) == 0 {
		return nil
	}
	return disk.Write(path, []byte(s.root+"\n"))
}

// ProjectChanges yields now and whenever a project is noted, until ctx ends or it has yielded an error.
func ProjectChanges(ctx context.Context) iter.Seq[error] {
	return disk.Changes(ctx, projectsDir(), func(name string) bool { return !strings.HasPrefix(name, ".") })
}

// Projects returns the stores of the operator's projects, by root. One that has no task or is not there,
// as on a disk that is not mounted, is left out.
func Projects() []*Store {
	entries, _ := os.ReadDir(projectsDir()) // with no folder there is no project
	var projects []*Store
	for _, entry := range entries {
		s := Open(strings.TrimSuffix(disk.Text(filepath.Join(projectsDir(), entry.Name())), "\n"))
		if filepath.Base(s.Trees()) == entry.Name() && len(s.keys()) > 0 {
			projects = append(projects, s)
		}
	}
	slices.SortFunc(projects, func(a, b *Store) int { return strings.Compare(a.root, b.root) })
	return projects
}

// ReserveSnapshot returns a folder for a run's snapshot, which stays that run's for as
// long as it can go on. A folder that an earlier run is done with is reused, since
// refreshing a snapshot is far quicker than making one. Kept says that ref had it already.
func (s *Store) ReserveSnapshot(ref run.Ref) (dir string, kept bool, err error) {
	err = s.exclusively(func() error {
		for n := 1; ; n++ {
			slot, owner, err := s.snapshotSlot(n)
			if owner == ref {
				dir, kept = slot, true
				return nil
			}
			if dir == "" && (err != nil || !s.mayGoOn(owner)) {
				dir = slot
			}
			if err != nil {
				return disk.WriteJSON(dir+".owner", ref)
			}
		}
	})
	if err != nil {
		err = fmt.Errorf("no place for the snapshot: %w; set XDG_STATE_HOME to a folder that you can write to", err)
	}
	return dir, kept, err
}

// EachSnapshot visits the project's snapshots. No run can reserve one meanwhile, so one that is not needed may be removed.
func (s *Store) EachSnapshot(visit func(dir string, owner run.Ref, needed bool)) error {
	walk := func() error {
		for n := 1; ; n++ {
			slot, owner, err := s.snapshotSlot(n)
			if err != nil {
				return nil
			}
			if _, err := os.Stat(slot); err == nil {
				visit(slot, owner, s.Live(owner) || s.mayGoOn(owner))
			}
		}
	}
	if _, err := os.Stat(s.path()); err != nil { // the store has been deleted, and has no run
		return walk()
	}
	return s.exclusively(walk)
}

// snapshotSlot returns the folder of snapshot number n, and the run that reserved it last. It fails if none has.
func (s *Store) snapshotSlot(n int) (string, run.Ref, error) {
	slot := filepath.Join(s.Trees(), fmt.Sprintf("snapshot-%d", n))
	owner, err := disk.ReadJSON[run.Ref](slot + ".owner")
	if err == nil {
		owner.Task = s.current(owner.Task)
	}
	return slot, owner, err
}

func (s *Store) mayGoOn(ref run.Ref) bool {
	if ref.Type == AskType {
		return s.Live(ref)
	}
	task, _ := s.Task(ref.Task) // a task that cannot be read has no current run
	return slices.ContainsFunc(append(task.Current(), task.Next().Run), func(r run.Summary) bool {
		return r.Ref == ref && !r.Finished && r.Status != schemas.Cancelled
	})
}
