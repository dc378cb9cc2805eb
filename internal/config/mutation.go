package config

import (
	"cmp"
	"time"
)

// Mutation says how the mutation gate judges. Left out, it is on.
type Mutation string

// The values of the mutation key.
const (
	MutationOn     Mutation = "on"
	MutationStrict Mutation = "strict" // every survivor is a hit
	MutationOff    Mutation = "off"
)

// MutationBudget is the longest that one stage's mutants may take together.
func (c Config) MutationBudget() time.Duration { return cmp.Or(c.MutationTime, 3*time.Minute) }

func mutation(v value) (Mutation, error) {
	if on, err := boolean(v); err == nil { // tools that rewrite YAML turn on and off into true and false
		if on {
			return MutationOn, nil
		}
		return MutationOff, nil
	}
	word, err := oneOf("on", "strict", "off")(v)
	return Mutation(word), err
}
