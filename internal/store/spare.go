package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
)

// spareDir, in the folder of trees, holds a spare copy of the store, from which that is restored after `git clean -x`.
// Its files are hard links where the file system allows, so that they take no room and a journal's records are written once.
// Keeping it never fails a run: a run that finds no spare says so.
const spareDir = "records"

func (s *Store) sparePath(name string) string {
	return filepath.Join(s.Trees(), spareDir, strings.TrimPrefix(name, s.path()))
}

// spare brings the spare copy of a folder of the store up to date, but for the folders in it that are called one of except.
func (s *Store) spare(dir string, except ...string) {
	if s.IsScratch() || s.TreesDeleted() { // the next run makes the copy whole
		return
	}
	entries, _ := os.ReadDir(dir)
	if len(entries) == 0 || os.MkdirAll(s.sparePath(dir), 0o700) != nil {
		return
	}
	for _, entry := range entries {
		switch name := filepath.Join(dir, entry.Name()); {
		case s.needsNoSpare(name, entry):
		case !entry.IsDir():
			_ = duplicate(name, s.sparePath(name))
		case !slices.Contains(except, entry.Name()):
			s.spare(name, except...)
		}
	}
}

// needsNoSpare is true of what is the operator's own, and of what means something only while a process lives.
func (s *Store) needsNoSpare(name string, entry fs.DirEntry) bool {
	switch dir := filepath.Dir(name); {
	case !entry.IsDir() && !entry.Type().IsRegular(), strings.HasPrefix(entry.Name(), "."):
		return true
	case dir == s.path():
		return !slices.Contains([]string{"tasks", decisionsDir, glossaryFile}, entry.Name())
	case dir == RunDir(filepath.Dir(dir)).Workers() && isRunDir(filepath.Dir(dir)):
		return filepath.Ext(name) != ".log"
	default:
		return name == RunDir(dir).mailbox() && isRunDir(dir)
	}
}

func isRunDir(dir string) bool { return disk.Exists(RunDir(dir).journal()) }

// spareTask keeps what belongs to a task but to none of its runs.
func (s *Store) spareTask(key string) { s.spare(s.TaskDir(key), "runs", "asks") }

// spareShared keeps what the runs of a task write outside its folder.
func (s *Store) spareShared(key string) {
	s.spare(s.path(), "tasks")
	s.spare(filepath.Dir(s.TaskDir(key)), subfolders(filepath.Dir(s.TaskDir(key)))...)
}

// dropSpare forgets a task that was deleted or renamed.
func (s *Store) dropSpare(key string) error {
	s.spareShared(key)
	return os.RemoveAll(s.sparePath(s.TaskDir(key)))
}

// dropSpareRuns forgets the runs of a task that were removed by hand, as a damaged one is.
func (s *Store) dropSpareRuns(key string) {
	runs := filepath.Join(s.TaskDir(key), "runs")
	for _, taskType := range subfolders(s.sparePath(runs)) {
		for _, seq := range subfolders(s.sparePath(filepath.Join(runs, taskType))) {
			dir := filepath.Join(runs, taskType, seq)
			if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
				_ = os.RemoveAll(s.sparePath(dir))
			}
		}
	}
}

// startSpare links the journal to its spare. Where that has to be a file of its own, it is kept open to take each record too.
func (j *Journal) startSpare() {
	s := j.store
	if s.IsScratch() {
		return
	}
	s.dropSpareRuns(j.Ref.Task)
	s.spareTask(j.Ref.Task)
	s.spare(string(j.Dir))
	if path := s.sparePath(j.Dir.journal()); !isOpenAs(j.file, path) {
		j.spare, _ = os.OpenFile(path, os.O_WRONLY, 0)
	}
}

// spareRecords follows an append of lines at offset. It syncs nothing.
func (j *Journal) spareRecords(records []run.Record, lines []byte, offset int64) {
	if j.spare != nil {
		if _, err := j.spare.WriteAt(lines, offset); err != nil { // what has been written is still a journal, with a torn end
			_ = j.spare.Close()
			j.spare = nil
		}
	}
	if slices.ContainsFunc(records, namesFiles) {
		for _, folder := range []string{"contracts", "prompts"} {
			j.store.spare(j.Dir.Path(folder))
		}
	}
}

// namesFiles is true of the records that come just after the files which a resumed run cannot do without.
func namesFiles(r run.Record) bool {
	switch r.Event.(type) {
	case run.Started, run.Resumed, run.DispatchStarted:
		return true
	default:
		return false
	}
}

func (j *Journal) endSpare() {
	if j.spare != nil {
		_ = j.spare.Close()
	}
	if isOpenAs(j.file, j.Dir.journal()) {
		j.store.spare(string(j.Dir))
		j.store.spareTask(j.Ref.Task)
		j.store.spareShared(j.Ref.Task)
	}
}

func isOpenAs(file *os.File, name string) bool {
	open, err := file.Stat()
	named, absent := os.Lstat(name)
	return err == nil && absent == nil && os.SameFile(open, named)
}

// restore puts back each file of a spare copy that the store lacks, and reports whether a task's brief or journal was among them.
func (s *Store) restore(spare string) (restored bool, err error) {
	if len(subfolders(filepath.Join(spare, "tasks"))) == 0 {
		return false, nil
	}
	err = filepath.WalkDir(spare, func(from string, entry fs.DirEntry, err error) error {
		to := s.path(strings.TrimPrefix(from, spare))
		if err != nil || disk.Exists(to) || !entry.Type().IsRegular() {
			return err
		}
		restored = restored || entry.Name() == briefFile || to == RunDir(filepath.Dir(to)).journal()
		return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), duplicate(from, to))
	})
	if err != nil {
		err = fmt.Errorf("restore .okstra from %s: %w", spare, err)
	}
	return restored, err
}

// duplicate makes to the same file as from, or across file systems a copy of it.
func duplicate(from, to string) error {
	source, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if there, err := os.Lstat(to); err == nil {
		if os.SameFile(source, there) || source.Size() == there.Size() && source.ModTime().Equal(there.ModTime()) {
			return nil
		}
		_ = os.Remove(to) // if this fails, the link does, and the copy takes its place
	}
	if os.Link(from, to) == nil {
		return nil
	}
	return disk.Copy(from, to)
}
