package dispatch

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

const resultVersion = 1

// Progress is how far a job has come.
type Progress int

// What [Probe] can find.
const (
	Absent   Progress = iota // it never checked in, or died without a result
	Running                  // a launcher is at work on it
	Finished                 // its result is in
)

// The launcher holds the lock alone, from before its check-in until its result is on disk.
// Everyone else shares it, so they never mistake each other for a launcher.
func (j Job) lock() *flock.Flock { return flock.New(j.Lock()) }

// Lock returns the path of that lock.
func (j Job) Lock() string { return filepath.Join(j.Home, "lock") }

func (j Job) checkInPath() string { return filepath.Join(j.Home, "launcher.json") }
func (j Job) resultPath() string  { return filepath.Join(j.Home, "result.json") }
func (j Job) reportPath() string  { return filepath.Join(j.Home, "tests.json") }

// Report returns what the tests of a job that has ended did, or false if its launcher kept no report.
func (j Job) Report() (testoutput.Report, bool) {
	report, err := disk.ReadJSON[testoutput.Report](j.reportPath())
	return report, err == nil
}

// SaveReport stores what [Job.Report] returns.
func (j Job) SaveReport(report testoutput.Report) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return disk.WriteSynced(j.reportPath(), data)
}

// marker is in the environment of every process that the job starts.
func (j Job) marker(owner string) string { return "OKSTRA_JOB=" + owner + "/" + j.Name }

// workerMark follows the ticket in the command line of a worker's launcher.
const workerMark = "worker"

// InWorker reports whether this process was started by a worker. One can unset the variables, but its launcher stays above it.
// That of another okstra does not count, since a worker may be testing this one.
func InWorker() bool {
	if os.Getenv("OKSTRA_JOB") != "" && os.Getenv("OKSTRA_WORKER") != "" {
		return true
	}
	self, _ := os.Executable() // without it no launcher is ours
	return slices.ContainsFunc(proc.Ancestors(), func(above proc.ID) bool {
		args := above.Args()
		return len(args) > 2 && args[1] == LauncherCommand && slices.Contains(args[2:], workerMark) && disk.Resolved(args[0]) == disk.Resolved(self)
	})
}

// Probe tells how far a job has come that an earlier console started. It refuses
// any launcher of it that has yet to check in, so an absent job is safe to start again.
func Probe(job Job) Progress {
	revokeTickets(job)
	if job.running() {
		return Running
	}
	_ = os.RemoveAll(job.privateDir())
	if _, err := job.result(); err != nil {
		return Absent
	}
	return Finished
}

func (j Job) running() bool { return disk.Lock(j.Lock()).Taken() }

func (j Job) result() (Result, error) {
	result, err := disk.ReadJSON[Result](j.resultPath())
	if err == nil && result.SchemaVersion != resultVersion {
		err = fmt.Errorf("%s has format %d, and this okstra reads format %d", j.resultPath(), result.SchemaVersion, resultVersion)
	}
	return result, err
}

func (j Job) saveResult(result Result) error {
	result.SchemaVersion = resultVersion
	data, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return disk.WriteSynced(j.resultPath(), data)
}

// lost stands in for the result that could not be read.
func lost(err error) Result {
	reason := "its launcher ended without a result: it was killed, the disk is full, or the run's folder was deleted"
	if !errors.Is(err, os.ErrNotExist) {
		reason = "its result is unreadable: " + err.Error()
	}
	return Result{SchemaVersion: resultVersion, Failure: schemas.FailureLost, Reason: reason, ExitCode: noExitCode}
}

// absolute returns the job with paths that hold wherever its launcher starts.
func (j Job) absolute() Job {
	for _, path := range []*string{&j.Home, &j.Dir, &j.Project, &j.Log, &j.Pulse, &j.Prompt, &j.Schema, &j.Input, &j.Transcripts, &j.Afresh} {
		if whole, err := filepath.Abs(*path); err == nil && *path != "" {
			*path = whole
		}
	}
	return j
}
