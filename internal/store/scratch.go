package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"okstra/internal/sys/disk"
	"okstra/internal/workspace"
)

// A check is no task. It keeps its records among the project's trees, and only for as long as it runs.
// Every check shares one lock, so whoever gets that alone knows that all there is was left by the dead.
const (
	scratchDir  = "checks"
	scratchLock = "checks.lock"
)

// Benches is the folder of the throw-away checkouts of the run with that owner.
func (s *Store) Benches(owner string) string { return filepath.Join(s.Trees(), "benches", owner) }

// Scratch returns a store for the one run of owner, which writes nothing into the project. End removes all that the run has left.
func (s *Store) Scratch(owner string) (scratch *Store, end func() error, err error) {
	if s.TreesDeleted() {
		err = s.ownTrees()
	}
	lock := flock.New(filepath.Join(s.Trees(), scratchLock))
	if alone, _ := lock.TryLock(); alone {
		for _, dead := range subfolders(filepath.Join(s.Trees(), scratchDir)) {
			_ = s.dropScratch(dead) // the next check tries again
		}
		_ = lock.Unlock()
	}
	scratch = &Store{root: s.root, scratch: filepath.Join(s.Trees(), scratchDir, owner)}
	scratch.trees.Store(s.trees.Load())
	if err = errors.Join(err, lock.RLock(), os.MkdirAll(scratch.path(), 0o700)); err != nil {
		_ = lock.Close()
		return nil, nil, fmt.Errorf("no place for a checkout: %w; set XDG_STATE_HOME to a folder that you can write to", err)
	}
	return scratch, func() error { return errors.Join(s.dropScratch(owner), lock.Close()) }, nil
}

func (s *Store) ownTrees() error {
	return disk.WriteJSON(filepath.Join(s.Trees(), ownerFile), owner{s.root, workspace.Fingerprint(s.root)})
}

func (s *Store) dropScratch(owner string) error {
	if err := disk.RemoveAll(s.Benches(owner)); err != nil {
		return err
	}
	return disk.RemoveAll(filepath.Join(s.Trees(), scratchDir, owner))
}

// IsScratch reports whether s is one that [Store.Scratch] made. Nothing of it has to survive a crash.
func (s *Store) IsScratch() bool { return s.scratch != "" }

// Checking reports whether any scratch store of the project is in use.
func (s *Store) Checking() bool {
	lock := flock.New(filepath.Join(s.Trees(), scratchLock), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	alone, err := lock.TryLock()
	return err == nil && !alone
}

// CheckWaivers is the file of what the operator has waived in the checks of one subject.
func (s *Store) CheckWaivers(name string) string {
	return filepath.Join(s.Trees(), "waivers", name+".yaml")
}
