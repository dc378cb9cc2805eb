package store

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

// Readers take a run's lock for an instant to see whether it is live, so a writer tries for this long.
const (
	lockPatience = 200 * time.Millisecond
	lockRetry    = 5 * time.Millisecond
)

// HeldError says that another process is the lead of a run.
type HeldError struct {
	Ref    run.Ref
	Holder string
}

func (e HeldError) Error() string {
	return fmt.Sprintf("run %s is live, held by %s; follow it with `okstra watch %s`", e.Ref, e.Holder, e.Ref.Task)
}

// A Journal is the writing end of a run. It holds the run's lock until it is closed.
type Journal struct {
	Ref  run.Ref
	Dir  RunDir
	lock *flock.Flock
	file *os.File
	// size is where the last whole record ends.
	size int64

	store *Store
	// spare is the journal's spare copy, where that is not the same file.
	spare *os.File
}

// NewRun makes the next run of a type for a task, and returns its empty journal.
// A folder whose lead died before its first record is taken over, so that the numbers have no gap.
func (s *Store) NewRun(key, taskType string) (*Journal, error) {
	ref := run.Ref{Task: key, Type: taskType, Seq: 1}
	for _, other := range s.refs(key) {
		if other.Type == taskType {
			ref.Seq = max(ref.Seq, other.Seq)
		}
	}
	for ; ; ref.Seq++ {
		if journal, err := s.claim(ref); journal != nil || err != nil {
			return journal, err
		}
	}
}

// claim returns the journal of ref if no run has begun there, and else nil.
func (s *Store) claim(ref run.Ref) (*Journal, error) {
	vacant := func() bool {
		_, err := s.Load(ref)
		return errors.Is(err, errNeverStarted)
	}
	if !vacant() {
		return nil, nil
	}
	if err := os.MkdirAll(string(s.Dir(ref)), 0o755); err != nil {
		return nil, err
	}
	journal, err := s.hold(ref)
	if _, held := errors.AsType[HeldError](err); held {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !vacant() { // another process was quicker
		return nil, journal.Close()
	}
	if s.IsScratch() {
		return journal, nil
	}
	// Without this a power cut could lose the journal's name, and with it every synced record.
	if dir, err := os.Open(string(journal.Dir)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return journal, nil
}

// Reopen takes over a run that has no lead, and returns its state.
func (s *Store) Reopen(ref run.Ref) (*Journal, run.State, error) {
	journal, err := s.hold(ref)
	if err != nil {
		return nil, run.State{}, err
	}
	r := reader{store: s, ref: ref}
	if err := r.catchUp(); err != nil {
		return nil, run.State{}, errors.Join(err, journal.Close())
	}
	journal.size = r.offset
	return journal, r.state, nil
}

func (s *Store) hold(ref run.Ref) (*Journal, error) {
	if err := s.confine(ref.Task); err != nil {
		return nil, err
	}
	s.claimHome()
	dir := s.Dir(ref)
	lock := flock.New(dir.lock())
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		return nil, HeldError{Ref: ref, Holder: strings.TrimSpace(disk.Text(dir.lock()))}
	} else if err != nil {
		return nil, fmt.Errorf("lock run %s: %w", ref, err)
	}
	holder := fmt.Sprintf("okstra process %d since %s\n", os.Getpid(), time.Now().Format(time.DateTime))
	file, err := os.OpenFile(dir.journal(), os.O_WRONLY|os.O_CREATE, 0o600)
	journal := &Journal{Ref: ref, Dir: dir, lock: lock, file: file, store: s}
	err = errors.Join(err, os.WriteFile(dir.lock(), []byte(holder), 0o600), os.MkdirAll(dir.Workers(), 0o755), os.MkdirAll(dir.mailbox(), 0o700))
	if err != nil {
		_ = journal.Close()
		return nil, err
	}
	journal.startSpare()
	return journal, nil
}

// CrashPoint is called before lines are written at the end of a journal. Only the build that the crash sweep tests
// replaces it. A build tag here would have every package above this one compiled twice.
var CrashPoint = func(_ RunDir, _ *os.File, _ int64, _ []byte) {}

// Append writes records and syncs them. It returns them as a later reader will see them.
func (j *Journal) Append(records ...run.Record) ([]run.Record, error) {
	var lines []byte
	stored := make([]run.Record, len(records))
	for i, record := range records {
		line, err := json.Marshal(record)
		if err == nil {
			err = json.Unmarshal(line, &stored[i])
		}
		if err != nil {
			return nil, fmt.Errorf("encode %T: %w", record.Event, err)
		}
		lines = append(append(lines, line...), '\n')
	}
	if !isOpenAs(j.file, j.Dir.journal()) { // as after `git clean -x`
		return nil, errors.New("the run's folder was deleted or moved")
	}
	// Whatever follows the last whole record is the stump of a write that nothing acted on.
	err := j.file.Truncate(j.size)
	if err == nil {
		CrashPoint(j.Dir, j.file, j.size, lines)
		_, err = j.file.WriteAt(lines, j.size)
	}
	if err == nil && !j.store.IsScratch() {
		err = j.file.Sync()
	}
	if err != nil {
		_ = j.file.Truncate(j.size)
		return nil, err
	}
	j.spareRecords(records, lines, j.size)
	j.size += int64(len(lines))
	return stored, nil
}

// Close gives the run up.
func (j *Journal) Close() error {
	j.endSpare()
	return errors.Join(j.file.Close(), j.lock.Close())
}

// Live reports whether some process is the lead of a run.
func (s *Store) Live(ref run.Ref) bool {
	lock := s.probe(ref)
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Released returns a channel that is closed once a run has no lead.
func (s *Store) Released(ref run.Ref) <-chan struct{} {
	released := make(chan struct{})
	go func() {
		lock := s.probe(ref)
		_ = lock.RLock() // a lock that cannot be opened is held by nobody
		_ = lock.Close()
		close(released)
	}()
	return released
}

func (s *Store) probe(ref run.Ref) *flock.Flock {
	return flock.New(s.Dir(ref).lock(), flock.SetFlag(os.O_RDONLY))
}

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
	if state.Led() && !live && !r.store.Live(r.ref) {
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
