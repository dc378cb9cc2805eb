package lead

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"okstra/dispatch"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/prompts"
	"okstra/schemas"
)

// A Turn is an author's dispatch, in this run or an earlier one.
type Turn struct {
	run.Dispatch
	in run.State
}

// LastTurn returns the latest dispatch of the execute step that gave a valid answer in s, among those for which is holds, or nil.
func LastTurn(s run.State, is func(run.Dispatch) bool) *Turn {
	for _, d := range slices.Backward(s.Dispatches) {
		if d.Step == schemas.StepExecute && d.Answer != nil && is(d) {
			return &Turn{d, s}
		}
	}
	return nil
}

// told is what a worker gets of a turn whose conversation it does not have.
func (t *Turn) told() []prompts.Attachment {
	if t == nil {
		return nil
	}
	return []prompts.Attachment{{Title: "The last answer on this work, whose files are in the tree", Text: string(t.Answer)}}
}

// heardFile, in a dispatch's folder, has the [prompts.Heard] of its conversation.
const heardFile = "heard.json"

// conversations is the folder of those of a run's workers. It is no part of the record, and goes as the run's checkouts do.
func (l *Lead) conversations(s run.State) string {
	return filepath.Join(l.Store.Benches(s.Owner), "conversations")
}

// EndConversations deletes those of the authors in runs that nothing will follow on.
func (l *Lead) EndConversations(runs ...run.State) (err error) {
	for _, s := range runs {
		err = errors.Join(err, disk.RemoveAll(l.conversations(s)))
		_ = os.Remove(l.Store.Benches(s.Owner)) // once it is empty
	}
	return err
}

// transcripts is where a worker's conversation is kept. An author's outlasts its batch. No other does, so reviewers start fresh.
func (l *Lead) transcripts(s run.State, batch string, step schemas.Step, worker string) string {
	if step == schemas.StepExecute {
		return filepath.Join(l.conversations(s), worker)
	}
	return filepath.Join(l.conversations(s), batch+"."+worker)
}

// endBatchConversations deletes those that end with a batch. What is left, okstra gc removes.
func (l *Lead) endBatchConversations(b run.Batch) {
	s := l.State()
	if b.Step == schemas.StepExecute || !disk.Exists(l.conversations(s)) {
		return
	}
	for _, worker := range b.Workers {
		_ = disk.RemoveAll(l.transcripts(s, b.Key, b.Step, worker))
	}
	_, _ = os.Remove(l.conversations(s)), os.Remove(l.Store.Benches(s.Owner)) // once they are empty
}

// goesOn reports whether d continues the conversation of an earlier attempt in its batch. After a crash or a timeout,
// and after a stop, the conversation may be what is wrong, so the operator's retry does without it.
func goesOn(d run.DispatchStarted, earlier run.Dispatch) bool {
	cutShort := []schemas.Failure{schemas.FailurePaused, schemas.FailureStalled, schemas.FailureLost, schemas.FailureRateLimit}
	return earlier.Conversation != nil &&
		(earlier.TakeOver || slices.Contains(cutShort, earlier.Failure) || d.Repair && earlier.Failure == schemas.FailureInvalid)
}

// converse has a worker's CLI save its conversation, and continue that of the attempt or the turn before, if there is one.
// It returns the prompt for that, or nil for a fresh start. Repairs, notes, stalls and take-overs all go this way.
func (p prompter) converse(d run.DispatchStarted, job *dispatch.Job, prompt prompts.Prompt, last *Turn) ([]byte, error) {
	if !job.Provider.Continues() {
		return nil, nil
	}
	l, s := p.lead, p.lead.State()
	job.Transcripts = l.transcripts(s, d.Batch, d.Step, d.Worker)
	for _, earlier := range s.Attempts(d.Batch, d.Worker) {
		if goesOn(d, earlier) {
			last = &Turn{earlier, s}
		}
	}
	var before prompts.Heard
	if last != nil && last.Conversation != nil {
		now, _ := s.Worker(d.Worker)
		if then, _ := last.in.Worker(last.Worker); then.Provider == now.Provider && then.Model == now.Model {
			before, _ = disk.ReadJSON[prompts.Heard](filepath.Join(l.Store.Dir(last.in.Ref).Workers(), last.Name, heardFile)) // without it, it starts afresh
		}
	}
	words, heard, err := prompt.Continued(p.templates(prompt.Duty), job.Dir, before)
	if err = errors.Join(err, disk.WriteJSON(filepath.Join(job.Home, heardFile), heard)); err != nil || words == nil {
		return nil, err
	}
	job.Continues = last.Conversation
	for _, since := range s.Dispatches { // one that failed has used tokens too
		if c := since.Conversation; c != nil && c.ID == job.Continues.ID && c.Used.Tokens() > job.Continues.Used.Tokens() {
			job.Continues = c
		}
	}
	if kept := l.transcripts(last.in, last.Batch, last.Step, last.Worker); kept != job.Transcripts && disk.Exists(kept) {
		// If this fails, the launcher finds no conversation, and starts afresh.
		_, _ = os.MkdirAll(filepath.Dir(job.Transcripts), 0o700), os.Rename(kept, job.Transcripts)
		_, _ = os.Remove(filepath.Dir(kept)), os.Remove(l.Store.Benches(last.in.Owner)) // once they are empty
	}
	return words, nil
}
