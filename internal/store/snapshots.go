package store

import (
	"fmt"
	"path/filepath"
	"slices"

	"okstra/internal/disk"
	"okstra/internal/run"
	"okstra/schemas"
)

// ReserveSnapshot returns a folder for a run's snapshot, which stays that run's for as
// long as it can go on. A folder that an earlier run is done with is reused, since
// refreshing a snapshot is far quicker than making one. Kept says that ref had it already.
func (s *Store) ReserveSnapshot(ref run.Ref) (dir string, kept bool, err error) {
	err = s.exclusively(func() error {
		for n := 1; ; n++ {
			slot := filepath.Join(s.Trees(), fmt.Sprintf("snapshot-%d", n))
			owner, err := disk.ReadJSON[run.Ref](slot + ".owner")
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

func (s *Store) mayGoOn(ref run.Ref) bool {
	task, _ := s.Task(ref.Task) // a task that cannot be read has no current run
	return slices.ContainsFunc(task.Current(), func(r run.Summary) bool {
		return r.Ref == ref && !r.Finished && r.Status != schemas.Cancelled
	})
}
