package run

import (
	"encoding/json"
	"fmt"
)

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
