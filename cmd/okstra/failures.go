package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"okstra/app/host"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
)

// A failure is a dispatch that gave no result, or a run that came to no good end.
type failure struct {
	At   time.Time `json:"at,omitzero"`
	Task string    `json:"task"`
	// Run is named as --run takes it, and is empty for a task that cannot be read. Worker is empty for the run itself.
	Run    string       `json:"run,omitempty"`
	Worker string       `json:"worker,omitempty"`
	Step   schemas.Step `json:"step,omitempty"`
	// Kind is a dispatch's failure, or a run's status.
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
}

// failuresOf leaves out a command's exit code, which is a result and is often meant, and a pause, which the operator asked for.
func failuresOf(s run.State) (failures []failure) {
	name := fmt.Sprintf("%s#%d", s.Type, s.Seq)
	for _, d := range s.Dispatches {
		if d.Failure != "" && d.Failure != schemas.FailurePaused {
			said := list.Where(append([]string{d.Gist(), d.Reason}, d.Faults...), func(line string) bool { return line != "" })
			failures = append(failures, failure{d.Ended, s.Task, name, d.Worker, d.Step, string(d.Failure), strings.Join(said, "\n")})
		}
	}
	if slices.Contains([]schemas.Status{schemas.Interrupted, schemas.Blocked, schemas.ContractViolated}, s.Status) {
		reason := cmp.Or(strings.Join(s.Violations, "\n"), s.Reason)
		if reason == "" && s.Outcome != nil {
			reason = s.Outcome.Summary
		}
		failures = append(failures, failure{At: cmp.Or(s.Ended, s.Updated), Task: s.Task, Run: name, Kind: string(s.Status), Reason: reason})
	}
	return failures
}

func (a *app) findFailures(o logsOptions) ([]failure, error) {
	if o.choice != (runChoice{}) {
		_, chosen, err := a.chosenRun(o.task, o.choice)
		return failuresOf(chosen), cmp.Or(err, knownIn(speakers(chosen), o.worker))
	}
	engine, err := a.engine()
	if err != nil {
		return nil, err
	}
	keys := list.Map(engine.Store.Tasks(), func(t store.Task) string { return t.Key })
	if o.task != "" {
		key, err := engine.Store.Resolve(o.task)
		if keys = []string{key}; err != nil {
			return nil, err
		}
	}
	var failures []failure
	var workers []string
	for _, key := range keys {
		history, err := engine.Store.History(key)
		if err != nil {
			failures = append(failures, failure{Task: key, Kind: "unreadable", Reason: err.Error()})
		}
		for _, s := range history {
			failures, workers = append(failures, failuresOf(s)...), append(workers, speakers(s)...)
		}
	}
	return failures, knownIn(workers, o.worker)
}

// knownIn refuses a mistyped worker, which would seem never to have failed.
func knownIn(workers []string, worker string) error {
	if worker == "" || len(workers) == 0 || slices.Contains(workers, worker) {
		return nil
	}
	return fmt.Errorf("there is no worker %.60q; choose from: %s", worker, strings.Join(slices.Compact(slices.Sorted(slices.Values(workers))), ", "))
}

// printFailures prints the oldest first, so that the newest are left on the screen.
func (a *app) printFailures(o logsOptions) error {
	found, err := a.findFailures(o)
	if err != nil {
		return err
	}
	failures := append([]failure{}, list.Where(found, func(f failure) bool { return o.worker == "" || f.Worker == o.worker })...)
	slices.SortStableFunc(failures, func(a, b failure) int { return a.At.Compare(b.At) })
	if o.asJSON {
		return a.printJSON(failures)
	}
	if len(failures) == 0 {
		a.say("No failure is on record.")
	}
	for _, f := range failures {
		var when string
		if !f.At.IsZero() {
			when = f.At.Local().Format(logTime)
		}
		where := list.Where([]string{when, f.Task, f.Run, f.Worker, string(f.Step)}, func(word string) bool { return word != "" })
		lines := strings.TrimSpace(strings.Join(where, "  ") + ": " + f.Kind + "\n" + f.Reason)
		if _, err := fmt.Fprintln(a.stdout, strings.ReplaceAll(text.Clean(lines), "\n", "\n    ")); err != nil {
			return host.Failure{Err: err}
		}
	}
	return nil
}
