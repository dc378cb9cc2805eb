package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"okstra/schemas"
)

// A Step is a part of a workflow whose result, a T, is journaled once under its key.
type Step[T any] struct {
	Key string
	// Since is the first workflow in which the stored result means what it does today; zero stands for 1.
	// A run that is carried over from an earlier workflow takes the step again.
	Since int
}

// For returns one of several steps of the same kind, such as the one of a batch. For "" it is the step itself.
func (st Step[T]) For(name string) Step[T] {
	if name != "" {
		st.Key += "/" + name
	}
	return st
}

// Names lists, in order, the names [Step.For] which the run has taken the step.
func (st Step[T]) Names(s State) (names []string) {
	for key := range s.keys {
		if rest, ok := strings.CutPrefix(key+"/", st.Key+"/"); ok {
			names = append(names, strings.TrimSuffix(rest, "/"))
		}
	}
	slices.Sort(names)
	return names
}

// Taken reports whether the run has a result of the step.
func (st Step[T]) Taken(s State) bool { return s.Has(st.Key) }

// ErrNotTaken is wrapped by the error of a step that has no result, which differs from an empty one.
var ErrNotTaken = errors.New("was never taken")

// Result returns what the step gave, or why the run cannot say.
func (st Step[T]) Result(s State) (T, error) {
	var value T
	stored, taken := s.keys[st.Key]
	if !taken {
		return value, fmt.Errorf("the step %q %w", st.Key, ErrNotTaken)
	}
	if err := json.Unmarshal(stored, &value); err != nil {
		return *new(T), fmt.Errorf("the result of the step %q cannot be read: %w", st.Key, err)
	}
	return value, nil
}

// Optional is [Step.Result] for a step that a run may do without. It returns nil if the run did.
func (st Step[T]) Optional(s State) (*T, error) {
	if !st.Taken(s) {
		return nil, nil
	}
	value, err := st.Result(s)
	if err != nil {
		return nil, err
	}
	return &value, nil
}

// Stored returns the step's result as the journal has it, which is what a digest is taken of.
func (st Step[T]) Stored(s State) json.RawMessage { return s.keys[st.Key] }

// AnyStep is a [Step] of any type, for a workflow's list of them.
type AnyStep interface{ Spec() StepSpec }

// A StepSpec describes a step.
type StepSpec struct {
	Key    string
	Since  int
	Result reflect.Type
}

// Spec describes the step.
func (st Step[T]) Spec() StepSpec {
	return StepSpec{Key: st.Key, Since: max(st.Since, FirstWorkflow), Result: reflect.TypeFor[T]()}
}

// Interim is the step in which a run says what it has come to, before a question that may pause it.
// A run takes it with [Step.For], and the latest one counts.
var Interim = Step[schemas.Conclusion]{Key: "interim"}

// SoFar returns the run's conclusion, or else the latest that it gave on the way.
func (s State) SoFar() (schemas.Conclusion, bool) {
	if s.Outcome != nil {
		return s.Outcome.Conclusion, true
	}
	c, err := Step[schemas.Conclusion]{Key: s.interim}.Result(s)
	return c, err == nil
}

// Briefing holds what workers are about to be set to. Plain mode prints it, since it asks for no confirmation.
var Briefing = Step[string]{Key: "briefing"}

// A Product is what the runs of one task type leave for later runs to read: a T, stored as their report's body.
type Product[T any] struct {
	Name string
	// Type is the task type that makes it.
	Type string
	// Upgrade, if set, brings what an older workflow stored up to date. The run's workflow is the product's version.
	Upgrade func(stored *T, s State)
}

// Of returns the product of a run, and is false for a run that is of another type or came to none.
func (p Product[T]) Of(s State) (T, bool) {
	var value T
	if s.Type != p.Type || s.Outcome == nil || json.Unmarshal(s.Outcome.Body, &value) != nil {
		return *new(T), false
	}
	if p.Upgrade != nil {
		p.Upgrade(&value, s)
	}
	return value, true
}

// Spec describes the product as a part of its type's workflow.
func (p Product[T]) Spec() StepSpec {
	return Step[T]{Key: fmt.Sprintf("product:%s", p.Name)}.Spec()
}
