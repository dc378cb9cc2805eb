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

// conversations is the folder of those of a run's authors. It is no part of the record, and goes as the run's checkouts do.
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

// converse has an author's CLI save its conversation, and continue that of the turn before, if there is one.
// It returns the prompt for that, or nil for a fresh start. No other step ever has a conversation, so reviewers start fresh.
func (p prompter) converse(d run.DispatchStarted, job *dispatch.Job, prompt prompts.Prompt, last *Turn) ([]byte, error) {
	if p.step != schemas.StepExecute || !job.Provider.Continues() {
		return nil, nil
	}
	l, s := p.lead, p.lead.State()
	job.Transcripts = filepath.Join(l.conversations(s), d.Worker)
	for _, earlier := range s.Attempts(d.Batch, d.Worker) {
		if d.Repair && earlier.Failure == schemas.FailureInvalid {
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
	if kept := filepath.Join(l.conversations(last.in), last.Worker); kept != job.Transcripts && disk.Exists(kept) {
		// If this fails, the launcher finds no conversation, and starts afresh.
		_, _ = os.MkdirAll(filepath.Dir(job.Transcripts), 0o700), os.Rename(kept, job.Transcripts)
		_, _ = os.Remove(filepath.Dir(kept)), os.Remove(l.Store.Benches(last.in.Owner)) // once they are empty
	}
	return words, nil
}
