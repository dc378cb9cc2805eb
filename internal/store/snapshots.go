package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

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
