package store

import (
	"errors"
	"fmt"
	"io/fs"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

// seriesFile, in a group's folder, records which numbers each run was given. No task id starts with a dot.
const seriesFile = ".series.json"

type series struct {
	SchemaVersion int              `json:"schemaVersion"`
	Last          int              `json:"last"`
	Given         map[string][]int `json:"given"`
}

// ReserveNumbers returns count numbers for tasks that a run may make in its group, where key names the task
// with a number. No other run gets them, and no task has them yet. A run that asks again gets the same.
func (s *Store) ReserveNumbers(ref run.Ref, count int, key func(number int) string) (numbers []int, err error) {
	path := s.path("tasks", Group(ref.Task), seriesFile)
	err = s.exclusively(func() error {
		ledger, err := disk.ReadJSON[series](path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; restore %s, or remove it once no report of the group awaits a pick", err, s.Rel(path))
		}
		if ledger.SchemaVersion > schemas.Version {
			return fmt.Errorf("cannot open %s: %w", s.Rel(path), run.NewerError{Version: ledger.SchemaVersion})
		}
		if ledger.Given == nil {
			ledger.SchemaVersion, ledger.Given = schemas.Version, map[string][]int{}
		}
		for numbers = ledger.Given[ref.String()]; len(numbers) < count; {
			if ledger.Last++; !s.Exists(key(ledger.Last)) {
				numbers = append(numbers, ledger.Last)
			}
		}
		ledger.Given[ref.String()], numbers = numbers, numbers[:count]
		return disk.WriteJSON(path, ledger)
	})
	return numbers, err
}
