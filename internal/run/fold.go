package run

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"okstra/schemas"
)

// Apply returns the state after r.
func (s State) Apply(r Record) State {
	s.Records++
	s.Updated = r.At
	switch r.Event.(type) {
	case Reclaimed, TeardownChosen:
	default:
		s.worked = r.At
	}
	if r.Key != "" {
		keys := make(map[string]json.RawMessage, len(s.keys)+1)
		maps.Copy(keys, s.keys)
		keys[r.Key] = nil
		s.keys = keys
	}
	s.Said = plus(s.Said, r.Said...)
	r.Event.apply(&s, r)
	for _, line := range checkpoints(s, r.Event) {
		s.Feed = plus(s.Feed, Checkpoint{At: r.At, Text: line})
	}
	return s
}

// plus appends without writing to memory that an earlier State can see.
func plus[T any](items []T, more ...T) []T { return append(slices.Clip(items), more...) }

// edit returns a copy of items in which change has seen each one.
func edit[T any](items []T, change func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		change(&items[i])
	}
	return items
}

// editOne returns a copy of items in which change has seen the first that matches.
func editOne[T any](items []T, match func(T) bool, change func(*T)) []T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		items = slices.Clone(items)
		change(&items[i])
	}
	return items
}

func (s *State) editDispatch(name string, change func(*Dispatch)) {
	s.Dispatches = editOne(s.Dispatches, func(d Dispatch) bool { return d.Name == name }, change)
}

func (s *State) editBatch(key string, change func(*Batch)) {
	s.Batches = editOne(s.Batches, func(b Batch) bool { return b.Key == key }, change)
}

func (s *State) setOut(worker string, out bool) {
	s.Workers = editOne(s.Workers, func(w Worker) bool { return w.ID == worker }, func(w *Worker) { w.Out = out })
}

func (e Started) apply(s *State, r Record) {
	s.Setup, s.Clarifications = e.Setup, e.Inherited
	s.Workflow = max(s.Workflow, FirstWorkflow)
	s.Status, s.Started, s.Phase = schemas.Running, r.At, PhaseIntake
}

func (e Resumed) apply(s *State, _ Record) {
	s.Status, s.Reason, s.Parked, s.Request = schemas.Running, "", nil, e.Settings.Over(s.Request)
}

func (IntakeDone) apply(*State, Record)         {}
func (e PhaseEntered) apply(s *State, _ Record) { s.Phase = e.Phase }
func (e Noticed) apply(s *State, _ Record)      { s.Notices = plus(s.Notices, e.Text) }
func (e Violated) apply(s *State, _ Record)     { s.Violations = plus(s.Violations, e.Reason) }
func (Persisting) apply(s *State, _ Record)     { s.Phase = PhasePersist }

func (e Remembered) apply(s *State, r Record) {
	if r.Key != "" {
		s.keys[r.Key] = e.Value
	}
	if strings.HasPrefix(r.Key, Interim.Key+"/") {
		s.interim = r.Key
	}
}

func (e Concluded) apply(s *State, r Record) {
	if s.Outcome == nil {
		s.Ended = r.At
	}
	s.Outcome = &e.Outcome
	if s.Finished {
		s.Status = e.Status
	}
	s.concluded = nil
	s.concluded = new(*s)
}

func (e TeardownAsked) apply(s *State, _ Record)  { s.Leftovers = e.Workers }
func (e TeardownChosen) apply(s *State, _ Record) { s.Leftovers, s.Teardown = nil, e.Choice }

func (e Finished) apply(s *State, _ Record) {
	s.Finished, s.ReportPath = true, e.ReportPath
	if s.Outcome != nil {
		s.Status = s.Outcome.Status
	}
}

func (e Parked) apply(s *State, _ Record) { s.Parked = &e }

func (e Halted) apply(s *State, _ Record) {
	s.Status, s.Reason, s.Void, s.Parked = e.Status, e.Reason, e.Void, nil
}

func (PromptsPrepared) apply(*State, Record)     {}
func (e BackendChosen) apply(s *State, _ Record) { s.Backend = e.Backend }
func (e BatchOpened) apply(s *State, _ Record)   { s.Batches = plus(s.Batches, e.Batch) }

func (e DispatchStarted) apply(s *State, r Record) {
	if _, known := s.Worker(e.Worker); !known && e.Worker == LeadID {
		s.Workers = plus(s.Workers, Worker{ID: LeadID, Role: RoleLead})
	}
	s.Dispatches = plus(s.Dispatches, Dispatch{DispatchStarted: e, Status: schemas.DispatchRunning, Started: r.At})
	s.editBatch(e.Batch, func(b *Batch) {
		b.Collected = slices.DeleteFunc(slices.Clone(b.Collected), func(w string) bool { return w == e.Worker })
	})
}

func (e PaneOpened) apply(s *State, _ Record) {
	s.editDispatch(e.Dispatch, func(d *Dispatch) { d.Pane, d.Fallback = &e.Pane, e.Fallback })
}

func (e DispatchEnded) apply(s *State, r Record) {
	s.editDispatch(e.Dispatch, func(d *Dispatch) { d.Result, d.Status, d.Ended = e.Result, e.Failure.Status(), r.At })
}

func (e BackedOff) apply(s *State, _ Record) {
	s.editDispatch(e.Dispatch, func(d *Dispatch) { d.RetryAt = e.Until })
}

func (e Collected) apply(s *State, _ Record) {
	d, _ := s.Dispatch(e.Dispatch)
	s.editBatch(d.Batch, func(b *Batch) { b.Collected = plus(b.Collected, d.Worker) })
}

// A worker that fails a later batch stays in, unless trying again is sure to fail as well.
func (e BatchClosed) apply(s *State, _ Record) {
	s.editBatch(e.Batch, func(b *Batch) { b.Closed = true })
	batch, _ := s.Batch(e.Batch)
	for _, worker := range batch.Workers {
		d, _ := s.Latest(worker)
		if d.Failure != "" && !d.Retry && (batch.Leading() || lasting(d.Failure)) {
			s.setOut(worker, true)
		}
	}
}

func lasting(f schemas.Failure) bool {
	return f == schemas.FailureLogin || f == schemas.FailureNotRun || f == schemas.FailureSandbox ||
		f == schemas.FailureStopped || f == schemas.FailureRateLimit
}

func (e Reclaimed) apply(s *State, _ Record) {
	s.Dispatches = edit(s.Dispatches, func(d *Dispatch) {
		if slices.Contains(e.Dispatches, d.Name) {
			d.Pane = nil
		}
	})
	if len(e.Dispatches) > 0 {
		s.Leftovers = nil
	}
}

func (e FindingsRaised) apply(s *State, _ Record) {
	s.Raised, s.Findings = plus(s.Raised, e.Findings...), plus(s.Findings, e.Findings...)
}

func (e RoundOpened) apply(s *State, _ Record) { s.Phase, s.Round = PhaseVote, e.Round }

// Votes show under their findings as they arrive; merges and classes wait for the tally.
func (e VotesCast) apply(s *State, _ Record) {
	s.Votes = plus(s.Votes, e.Votes...)
	on := make(map[string]schemas.Vote, len(e.Votes))
	for _, vote := range e.Votes {
		on[vote.Finding] = vote
	}
	s.Findings = edit(s.Findings, func(f *schemas.Finding) {
		if vote, ok := on[f.ID]; ok {
			f.Votes = plus(f.Votes, vote)
		}
	})
}

func (e Tallied) apply(s *State, _ Record)         { s.Findings = s.WithWaivers(e.Findings) }
func (CriticHeard) apply(*State, Record)           {}
func (WriterCalled) apply(s *State, _ Record)      { s.Phase = PhaseReport }
func (e Drafted) apply(s *State, _ Record)         { s.Draft = &e.Draft }
func (e PlanRoundOpened) apply(s *State, _ Record) { s.Phase, s.Round = PhasePlanVote, e.Round }

func (e QuestionRaised) apply(s *State, _ Record) {
	s.Clarifications = plus(s.Clarifications, e.Clarification)
}

func (e QuestionAnswered) apply(s *State, _ Record) {
	s.Clarifications = edit(s.Clarifications, func(c *schemas.Clarification) {
		if c.ID == e.ID {
			c.Status, c.Answer, c.Picked, c.Disposition = schemas.Answered, e.Answer, e.Picked, e.Disposition
		}
	})
}

func (e QuestionsSettled) apply(s *State, _ Record) {
	s.Clarifications = edit(s.Clarifications, func(c *schemas.Clarification) {
		switch {
		case slices.Contains(e.Obsolete, c.ID):
			c.Status = schemas.Obsolete
		case slices.Contains(e.Resolved, c.ID):
			c.Status = schemas.Resolved
		case slices.Contains(e.BlockApproval, c.ID) && c.Blocks != schemas.BlocksNextPhase:
			c.Blocks = schemas.BlocksApproval
		}
	})
}

func (e PlanApproved) apply(s *State, _ Record) { s.Approval = &e.Approval }
func (e RetryOrdered) apply(s *State, _ Record) { s.order(e.Worker, true) }

func (e StopOrdered) apply(s *State, _ Record) {
	if e.Worker == LeadID {
		s.editDispatch(e.Dispatch, func(d *Dispatch) { d.Stop = true })
	} else {
		s.order(e.Worker, false)
	}
}

// order notes a retry or a stop on the worker, and on its dispatch while that one's batch is open.
func (s *State) order(worker string, retry bool) {
	s.setOut(worker, !retry)
	if d, open := s.inOpenBatch(worker); open {
		s.editDispatch(d.Name, func(d *Dispatch) { d.Retry, d.Stop, d.TakeOver = retry, !retry, false })
	}
}

func (s State) inOpenBatch(worker string) (Dispatch, bool) {
	d, _ := s.Latest(worker)
	batch, ok := s.Batch(d.Batch)
	return d, ok && !batch.Closed
}
