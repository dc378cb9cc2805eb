package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/internal/workspace"
)

// A memory is a result as later runs find it.
type memory struct {
	Origin   run.Origin
	Result   run.Result
	Report   testoutput.Report
	Dir      string
	Confined *run.Confinement
	Tidy     bool
	// Outside is the state in which the run left the folders that it could write.
	Outside string
}

func (m memory) passed() bool {
	return Passed(m.Result) && m.Report.Counts.Failed == 0
}

// An outcome is a result of this run that may be worth remembering, in the file that is called Name.
type outcome struct {
	memory
	Name              string
	Line, Folder, Why string
	Sealed, Recalled  bool
	// Opened lists the folders that the config opens to writing.
	Opened []string
}

// isSealed reports whether commands can change nothing, and reach no server, outside their trees.
func isSealed(allowed config.Sandbox) bool {
	return kindUnder(allowed) != sandbox.None && !allowed.Online() && len(allowed.Write) == 0
}

// worthRemembering says whether o tells of its tree, and not of the machine as it was just then. Others are all of the run's outcomes.
func worthRemembering(o outcome, others []outcome) bool {
	const notStarted = 126 // and above it, those of signals
	switch {
	case o.Recalled || o.Result.Failure != "" || o.Result.ExitCode >= notStarted:
		return false
	case o.passed():
		return true
	case o.Why == "": // whoever tries again may have mended the machine, or hopes that it was chance
		return false
	case o.Sealed && slices.ContainsFunc(o.Report.Tests, func(t testoutput.Test) bool { return t.Status == testoutput.Fail }):
		return true
	}
	// The machine is fit for a line that has passed on another tree.
	return slices.ContainsFunc(others, func(other outcome) bool {
		return other.Line == o.Line && other.Folder == o.Folder && other.passed() && (o.Sealed || !other.Recalled)
	})
}

var aboutHistory = text.Pattern(`\bgit\b|commit`)

// memoryOf returns the file of q's result, or "" for what is never remembered.
func (r *Runner) memoryOf(q request) string {
	if q.trial || q.scratch != "" || q.Hook != nil || q.Tree.Commit == "" || q.Author == Claim {
		return ""
	}
	read := outside(&r.stamps, q.allowed.Read)
	if read == "" {
		return ""
	}
	program, _ := os.Executable() // another okstra may read the same output otherwise
	parts := []any{q.key(), q.After, r.surroundings(q), read, disk.StampOf(program), strconv.FormatBool(r.Stranger)}
	if aboutHistory().MatchString(q.Line) {
		parts = append(parts, q.content.Baseline.Head)
	}
	return filepath.Join(r.pool().Results(), digest(parts...))
}

// outside returns the state of the folders that the config opens, or "" if they hold too much to tell.
func outside(known *memo[string], opened []string) string {
	const mostFiles = 5000
	stamp, _ := known.get(digest("outside", opened), func() (string, error) {
		if stamp, whole := disk.Stamp(mostFiles, opened...); whole {
			return stamp, nil
		}
		return "", nil
	})
	return stamp
}

// recall journals the result that an earlier run had for q, if this run has none. A recheck forgets it instead.
func (r *Runner) recall(q request) error {
	if _, tried := r.journal.State().LastAttempt(q.key(), run.LeadID); tried || r.memoryOf(q) == "" {
		return nil
	}
	if r.rechecking() {
		_ = os.Remove(r.memoryOf(q)) // there may be none
		return nil
	}
	found := outside(&r.stamps, q.allowed.Write)
	m, err := disk.ReadJSON[memory](r.memoryOf(q))
	if age := time.Since(m.Origin.At); err != nil || age < 0 || age > workspace.ResultsLast || m.Outside != found || !m.passed() && q.Why == "" {
		return nil
	}
	if m.Tidy {
		r.mark(tidy, q.maker())
	}
	if r.Again != "" { // such a run keeps no log
		if err := r.journal.Notice("Some results are remembered from an earlier run on the same files. To run them again: %s", r.Again+" --recheck"); err != nil {
			return err
		}
	}
	return r.supervisor.Recall(q.key(), run.DispatchStarted{Command: q.Line, Checkout: m.Dir, Confined: m.Confined, Remembered: &m.Origin}, m.Result, &m.Report)
}

// keepInMind notes the result that stands for c. Only at the run's end is it known which failures the machine is not to blame for.
func (r *Runner) keepInMind(ctx context.Context, c Command, allowed config.Sandbox, result Result) error {
	q, err := r.requestUnder(ctx, c, allowed, false)
	// One that the journal had may be from before a resume, when the machine was another.
	if err != nil || r.memoryOf(q) == "" || result.Remembered == nil && !r.is(begun, filepath.Base(r.memoryOf(q))) {
		return err
	}
	d, _ := r.journal.State().LastAttempt(q.key(), run.LeadID)
	o := outcome{
		memory: memory{Origin: r.originOf(d), Result: result.Result, Report: result.Report, Dir: result.Dir, Confined: d.Confined, Tidy: r.is(tidy, q.maker())},
		Name:   filepath.Base(r.memoryOf(q)), Line: r.journal.Redact(c.Line), Folder: c.Folder, Why: c.Why,
		Sealed: isSealed(allowed) && len(r.served.services) == 0, Recalled: result.Remembered != nil, Opened: allowed.Write,
	}
	if o.Recalled {
		o.Report = testoutput.Report{}
	}
	// The first note stands, since a later caller may not have expected it to fail.
	if file := filepath.Join(r.notes(), "outcomes", q.key()); !disk.Exists(file) {
		_ = disk.WriteJSON(file, o) // or else it is run again
	}
	return nil
}

// remember stores the run's results for later runs.
func (r *Runner) remember() {
	files, _ := os.ReadDir(filepath.Join(r.notes(), "outcomes")) // there may be none
	var all []outcome
	for _, file := range files {
		if o, err := disk.ReadJSON[outcome](filepath.Join(r.notes(), "outcomes", file.Name())); err == nil {
			all = append(all, o)
		}
	}
	var now memo[string]
	for _, o := range all {
		if o.Outside = outside(&now, o.Opened); o.Outside != "" && worthRemembering(o, all) {
			_ = disk.WriteJSON(filepath.Join(r.pool().Results(), o.Name), o.memory)
		}
	}
}

func (r *Runner) originOf(d run.Dispatch) run.Origin {
	return run.Origin{Run: r.journal.Ref(), At: d.Ended, Took: d.Ended.Sub(d.Started)}
}
