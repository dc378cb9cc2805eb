package store

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"okstra/internal/run"
	"okstra/schemas"
)

// errNeverStarted marks a run whose lead died before its first record.
var errNeverStarted = errors.New("the run has no journal")

// UnreadableError refuses a journal that is damaged, or comes from a later release.
type UnreadableError struct{ error }

func (e UnreadableError) Unwrap() error { return e.error }

// Load returns the state of a run. One that claims to be running without a lead is interrupted.
func (s *Store) Load(ref run.Ref) (run.State, error) {
	r := reader{store: s, ref: ref}
	return r.current()
}

// A reader folds a journal, and can come back for what has been added.
type reader struct {
	store  *Store
	ref    run.Ref
	state  run.State
	offset int64
}

func (r *reader) current() (run.State, error) {
	// The lock is looked at on both sides of the read: a lead may end, or take over, in between.
	live := r.store.Live(r.ref)
	if err := r.catchUp(); err != nil {
		return run.State{}, err
	}
	state := r.state
	if state.Status == schemas.Running && !live && !r.store.Live(r.ref) {
		state.Status, state.Reason = schemas.Interrupted, "The lead ended before the run did."
	}
	return state, nil
}

func (r *reader) catchUp() error {
	path := r.store.Dir(r.ref).journal()
	file, err := openOwn(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", r.ref, errNeverStarted)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(r.offset, io.SeekStart); err != nil {
		return err
	}
	err = r.fold(file)
	if _, newer := errors.AsType[run.NewerError](err); newer {
		return UnreadableError{fmt.Errorf("cannot open %s: %w", r.store.Rel(path), err)}
	}
	if err != nil {
		return UnreadableError{fmt.Errorf("%s is damaged at line %d: %w; it has been left as it is: restore it, or move the run's folder away to go on without that run",
			r.store.Rel(path), r.state.Records+1, err)}
	}
	if r.state.Records == 0 {
		return fmt.Errorf("%s: %w", r.ref, errNeverStarted)
	}
	return nil
}

// fold applies every whole line. A last line with no line end is torn or still being written, and is left.
func (r *reader) fold(journal io.Reader) error {
	lines := bufio.NewReader(journal)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		var record run.Record
		if err := record.UnmarshalJSON(line); err != nil { // json.Unmarshal would scan the line twice more
			return err
		}
		if want := r.state.Records + 1; record.Seq != want {
			return fmt.Errorf("record %d stands where %d should", record.Seq, want)
		}
		if _, starts := record.Event.(run.Started); starts != (record.Seq == 1) {
			return errors.New("a run starts once, with its first record")
		}
		r.state = r.state.Apply(record)
		r.state.Ref = r.ref // the folder says which run this is, also after it has been moved
		if r.state.ReportPath != "" {
			r.state.ReportPath = r.store.Rel(r.store.Dir(r.ref).Report("md"))
		}
		r.offset += int64(len(line))
	}
}

// AskType is the type in the ref of an operator's question about a report, or of its translation. An ask has a journal like
// a run's, but in the task's folder asks/, so it is in no list of runs and changes no next step.
const AskType = "ask"

// Asks returns those of a task's asks that can be read, oldest first.
func (s *Store) Asks(key string) []run.State {
	var asks []run.State
	for _, ref := range s.refsOf(key, AskType) {
		if state, err := s.Load(ref); err == nil {
			asks = append(asks, state)
		}
	}
	return asks
}
