package subject

import (
	"slices"
	"strings"
	"unicode"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/route"
)

// Step is the one in which a run that [Reviews] pins its subject.
var Step = run.Step[Subject]{Key: "subject"}

// Reviews reports whether a task type reviews a subject.
func Reviews(taskType string) bool { return taskType == route.Review || taskType == route.Ship }

// Task returns the key of the task that holds all runs on a target, so that they share findings and waivers.
// It is named after the verb that came first.
func Task(st *store.Store, t Target, verb string) (string, error) {
	for _, first := range []string{verb, route.Ship, route.Review} {
		if key, err := taskOf(st, t, first); err != nil || st.Exists(key) {
			return key, err
		}
	}
	return taskOf(st, t, verb)
}

// taskOf adds a digest where the plain name is that of another target's task, as for fix/cart and fix-cart.
func taskOf(st *store.Store, t Target, verb string) (string, error) {
	const longest = 80
	words := strings.FieldsFunc(t.Key, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	id := strings.Join(append([]string{verb}, words...), "-")
	stem := strings.ToValidUTF8(id[:min(len(id), longest)], "")
	if len(id) > longest {
		id = stem + "-" + text.Digest(t.Key)
	}
	own, err := st.Key(stem + "-" + text.Digest(t.Key+" "+t.Identity()))
	if err != nil || st.Exists(own) {
		return own, err
	}
	plain, err := st.Key(id)
	if err != nil || !st.Exists(plain) {
		return plain, err
	}
	history, _ := st.History(plain) // admission says what is wrong with one that cannot be read
	if _, last, found := Last(history); found && !last.Is(t) {
		return own, nil
	}
	return plain, nil
}

// Last returns the latest run that pinned a subject, and that subject.
func Last(h run.History) (run.State, Subject, bool) {
	for _, s := range slices.Backward(h) {
		if pinned, err := Step.Result(s); Reviews(s.Type) && err == nil {
			return s, pinned, true
		}
	}
	return run.State{}, Subject{}, false
}
