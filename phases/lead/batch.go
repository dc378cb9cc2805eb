package lead

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/supervisor"
	"okstra/prompts"
	"okstra/schemas"
)

// A Batch asks several workers, at the same time and apart, for an answer of type T.
type Batch[T any] struct {
	// Key is unique within the run, and fit for a file name.
	Key     string
	Step    schemas.Step
	Workers []run.Worker
	// Announce, if set, is journaled between the reclaim and the first dispatch.
	Announce run.Event
	// Assign says what a worker is to do. It is called for several workers at once, and again for each attempt.
	Assign func(run.Worker) Assignment
	// Check, if set, lists the faults of an answer that fits the schema.
	Check func(T) []string
	// Each, if set, sees each valid answer as it comes in, and may see it again after a resume.
	Each func(Answer[T]) error

	// trim, if set, takes from an answer what was not asked for, before it is read.
	trim func(w run.Worker, answer string) string
}

// An Assignment is what one worker is asked.
type Assignment struct {
	// Duty names the prompt's template. When empty, it is the one that the profile gives the worker's role.
	Duty string
	// Data is a struct with the step's input, or nil.
	Data        any
	Attachments []prompts.Attachment
	// Writable, if set, is where the worker runs and may write, in place of the guarded tree.
	Writable *WritableTree
	// After, if set, is the turn whose work an author goes on with. It continues that conversation, or else is given that answer.
	After *Turn
}

// A WritableTree is a tree that a worker may change.
type WritableTree struct {
	Dir string
	// GitDirs are the folders outside Dir that a commit writes to, and Env is what a commit needs.
	GitDirs, Env []string
}

// Everyone gives all workers the same assignment.
func Everyone(a Assignment) func(run.Worker) Assignment {
	return func(run.Worker) Assignment { return a }
}

// An Answer is one worker's valid answer.
type Answer[T any] struct {
	Worker run.Worker
	Value  T
}

// Gather runs a batch to its end and returns the valid answers, in roster order. A worker that gave
// none is named in a notice. Before the batch, finished panes are reclaimed; after it, the tree is audited.
func Gather[T any](ctx context.Context, l *Lead, b Batch[T]) ([]Answer[T], error) {
	if len(b.Workers) > 1 && slices.ContainsFunc(b.Workers, func(w run.Worker) bool { return w.Role == run.RoleExecutor }) {
		return nil, fmt.Errorf("batch %s holds the executor and others, who would read files while it changes them", b.Key)
	}
	if err := l.supervisor.Open(ctx, b.order(l), true); err != nil {
		return nil, err
	}
	return b.finish(ctx, l)
}

func (b Batch[T]) finish(ctx context.Context, l *Lead) ([]Answer[T], error) {
	if err := l.supervisor.Finish(ctx, b.order(l)); err != nil {
		return nil, err
	}
	s := l.State()
	batch, _ := s.Batch(b.Key)
	l.endBatchConversations(batch)
	written := slices.ContainsFunc(batch.Workers, func(id string) bool {
		worker, _ := s.Worker(id)
		tree := b.Assign(worker).Writable
		return tree != nil && tree.Dir == l.guard.Tree.Dir
	})
	if err := l.guard.After(ctx, b.Key, written); err != nil {
		return nil, err
	}
	return Answers[T](l.State(), b.Key), noticeMissing(l, b.Key)
}

func (b Batch[T]) order(l *Lead) supervisor.Order {
	o := supervisor.Order{Batch: run.Batch{Key: b.Key, Step: b.Step}, Announce: b.Announce}
	for _, w := range b.Workers {
		o.Workers = append(o.Workers, w.ID)
	}
	assign := func(w run.Worker) Assignment {
		a := b.Assign(w)
		if a.Writable != nil {
			l.guard.BeforeWriter(l.stopped, b.Key)
		}
		return a
	}
	o.Prepare = prompter{lead: l, step: b.Step, assign: assign, schema: schemas.For[T]()}.prepare
	o.Check = func(w run.Worker, answer string) (json.RawMessage, []string) {
		if b.trim != nil {
			answer = b.trim(w, answer)
		}
		value, faults := schemas.Decode[T]([]byte(answer))
		if len(faults) == 0 && b.Check != nil {
			faults = b.Check(value)
		}
		if len(faults) > 0 {
			return nil, faults
		}
		return JSON(value), nil
	}
	o.Each = func(w run.Worker, answer json.RawMessage) error {
		var value T
		if err := json.Unmarshal(answer, &value); err != nil || b.Each == nil {
			return err
		}
		return b.Each(Answer[T]{w, value})
	}
	return o
}

// Answers returns the valid answers that the batch with key has had, in roster order.
func Answers[T any](s run.State, key string) []Answer[T] {
	var answers []Answer[T]
	for _, worker := range s.Workers {
		var value T
		if d, ok := s.LastAttempt(key, worker.ID); ok && json.Unmarshal(d.Answer, &value) == nil {
			answers = append(answers, Answer[T]{worker, value})
		}
	}
	return answers
}

func noticeMissing(l *Lead, key string) error {
	s := l.State()
	batch, _ := s.Batch(key)
	for _, worker := range batch.Workers {
		if d, _ := s.LastAttempt(key, worker); d.Failure != "" {
			if err := l.Notice("%s is missing from the %s step: %s", worker, batch.Step, why(s, d)); err != nil {
				return err
			}
		}
	}
	return nil
}

// why returns a dispatch's reason, for a sentence that has named its worker already.
func why(s run.State, d run.Dispatch) string {
	worker, _ := s.Worker(d.Worker)
	rest, named := strings.CutPrefix(d.Reason, worker.Provider+" ")
	if !named {
		return d.Reason
	}
	if said, ok := say.Made(d.Reason); ok && said.Args[0] == worker.Provider && strings.HasPrefix(said.ID, "%s ") {
		return say.Sentence{ID: "it" + said.ID[len("%s"):], Args: said.Args[1:]}.Say()
	}
	return say.F("%s %s", "it", rest)
}

// NoAnswer returns the refusal that blocks a run when nobody in the batch with key answered.
func NoAnswer(s run.State, key string) error {
	lines := []string{"No worker gave a valid answer."}
	for _, worker := range s.Workers {
		if d, ok := s.LastAttempt(key, worker.ID); ok {
			lines = append(lines, say.F("%s: %s", worker.ID, why(s, d)))
		}
	}
	return run.Refuse(schemas.Blocked, "%s", say.Join(lines, "\n"))
}
