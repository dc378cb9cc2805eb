package run

import (
	"cmp"
	"fmt"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/text"
)

// ProgressPrefix starts every checkpoint that is printed.
const ProgressPrefix = "PROGRESS: "

// A Checkpoint is one line of a run's progress.
type Checkpoint struct {
	At   time.Time
	Text string
}

// checkpoints words an event, given the state after it. Scripts read these lines, so they never change.
func checkpoints(s State, event Event) []string {
	line := func(format string, args ...any) []string { return []string{text.Line(fmt.Sprintf(format, args...))} }
	switch e := event.(type) {
	case Started:
		return line("phase-1-intake reading task bundle")
	case IntakeDone:
		return line("phase-1-intake complete")
	case PromptsPrepared:
		return line("phase-2-prompts preparing %d worker prompts", e.Count)
	case BackendChosen:
		return line("phase-3-team-create backend=%s", e.Backend)
	case DispatchStarted:
		return dispatchCheckpoints(s, e)
	case Collected:
		d, _ := s.Dispatch(e.Dispatch)
		if batch, _ := s.Batch(d.Batch); batch.Leading() {
			return append(line("phase-5-collect worker=%s status=%s", d.Worker, d.Status), poll(batch)...)
		}
	case Reclaimed:
		if e.Boundary {
			return line("phase-batch-cleanup panes=%d", e.Count)
		}
	case RoundOpened:
		return line("phase-5.5-convergence round=%d queue=%d", e.Round, e.Queue)
	case CriticHeard:
		return line("phase-5.6-critic provider=%s gaps=%d", e.Provider, e.Gaps)
	case WriterCalled:
		return line("phase-6-synthesis dispatching report-writer-worker")
	case PlanRoundOpened:
		return line("phase-5.5.9-plan-verify round=%d items=%d", e.Round, e.Items)
	case QuestionRaised:
		return line("user-confirm %s %s", e.Clarification.ID, e.Clarification.Statement)
	case Persisting:
		return line("phase-7-persist updating manifests")
	case TeardownChosen:
		if e.Choice == TeardownClean && !s.Finished { // the line that says so stays the last
			return line("phase-7-teardown shutting-down-workers")
		}
	case Finished:
		return line("complete final-report=%s", e.ReportPath)
	}
	return nil
}

// Repairs and retries add no line: a worker is announced once, and the count follows the last of its batch.
func dispatchCheckpoints(s State, e DispatchStarted) []string {
	batch, _ := s.Batch(e.Batch)
	if !batch.Leading() || len(s.Attempts(e.Batch, e.Worker)) > 1 {
		return nil
	}
	worker, _ := s.Worker(e.Worker)
	lines := []string{text.Line(fmt.Sprintf("phase-4-dispatch worker=%s model=%s", e.Worker, cmp.Or(worker.Model, "default")))}
	for _, other := range batch.Workers {
		if len(s.Attempts(e.Batch, other)) == 0 {
			return lines
		}
	}
	return append(lines, poll(batch)...)
}

func poll(b Batch) []string {
	done := len(b.Collected)
	if done >= len(b.Workers) {
		return nil
	}
	return []string{fmt.Sprintf("phase-5-poll pending=%d done=%d", len(b.Workers)-done, done)}
}

// A Pulse is what a launcher knows of its worker before the result is in.
// It is for the screen only, so it lives in a file of its own and not in the journal.
type Pulse struct {
	// Dispatch names the job that this pulse is of.
	Dispatch string `json:"dispatch"`
	Model    string `json:"model,omitempty"`
	Tokens   int    `json:"tokens,omitempty"`
	// Passed and Failed count the tests of a command so far.
	Passed int `json:"passed,omitempty"`
	Failed int `json:"failed,omitempty"`
	// Waiting, in the lead's own pulse, names the commands that wait for their turn on the machine.
	Waiting string `json:"waiting,omitempty"`
	// Limited is set while the CLI waits out a rate limit; RetryAt is when it tries again, if it said.
	Limited bool      `json:"limited,omitempty"`
	RetryAt time.Time `json:"retryAt,omitzero"`
}

// WithTests adds to the name of a running command what its tests have done so far.
func (p Pulse) WithTests(name string) string {
	if p.Passed+p.Failed == 0 {
		return name
	}
	return say.F("%s (%d passed, %d failed)", name, p.Passed, p.Failed)
}
