package fix

import (
	"slices"

	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/prompts"
	"okstra/schemas"
)

// A job is the input of a worker that writes.
type job struct {
	// Commands must pass, besides the worker's own test.
	Commands     []string `json:"commands"`
	EarlierTests []test   `json:"earlierTests,omitempty"`
	Repair       *repair  `json:"repair,omitempty"`
	// Proved are the findings on other code than its own, whose checks it must pass too.
	Proved   []gate.Blocker `json:"provedFindings,omitempty"`
	Revising bool           `json:"revising,omitempty"`
	// HasChecks tells the prompt whether a finding comes with a check.
	HasChecks bool `json:"-"`
}

// A repair is what stands against a worker's last candidate.
type repair struct {
	Kind     schemas.ChangeKind `json:"kind,omitempty"`
	Test     test               `json:"test"`
	Failures []failure          `json:"failures,omitempty"`
	Findings []gate.Blocker     `json:"findings,omitempty"`
	// NotYours are the failures that are the operator's to settle.
	NotYours []string `json:"notYours,omitempty"`
	// Commit says what okstra left out of it.
	Commit []string `json:"commitNotes,omitempty"`
}

type failure struct {
	Text   string `json:"text"`
	Output string `json:"output,omitempty"`
}

func (f *fixer) job(g goal, s seat) job {
	j := job{Commands: []string{}, EarlierTests: g.Earlier.Tests, Revising: g.Change != ""}
	for _, c := range (proof.Change{Checks: proof.Binding(g.Earlier.Checks, f.Config)}).AtHead(f.Config) {
		j.Commands = append(j.Commands, c.Command)
	}
	var own []gate.Blocker
	if c := s.failed; c != nil {
		own = slices.Concat(c.Holding, gate.Unvoted(f.State(), c.Findings))
		j.Repair = &repair{Kind: c.Kind, Test: c.Test, Findings: own, Commit: c.Notes}
		for _, cause := range c.Failures {
			if cause.Mendable() {
				j.Repair.Failures = append(j.Repair.Failures, failure{cause.Text, cause.Output})
			} else {
				j.Repair.NotYours = append(j.Repair.NotYours, cause.Text)
			}
		}
	}
	j.Proved = besides(f.owed(g, s.failed != nil), own)
	j.HasChecks = len(j.Proved) > 0 || slices.ContainsFunc(own, func(b gate.Blocker) bool { return len(b.Checks) > 0 })
	return j
}

func (g goal) attachments() []prompts.Attachment {
	if g.Change == "" {
		return nil
	}
	asked := []prompts.Attachment{{Title: "What is asked for now", Text: g.Change}}
	if g.Whole {
		asked = append(asked, prompts.Attachment{Title: "The branch", Text: "Its commits since " + g.From + " are the operator's, and have not passed a review. They ship with the change, so a fault in them counts too."})
	}
	return asked
}

// whatIsBefore tells reviewers and voters that their checkout lacks more than the workers' change.
func (g goal) whatIsBefore(base string) []prompts.Attachment {
	if g.From == g.Start {
		return nil
	}
	at := "an earlier commit of the branch"
	if g.From == base {
		at = "the branch's base"
	}
	return []prompts.Attachment{{
		Title: "What \"before\" means here",
		Text: "The code before the candidates, in the current directory, is " + at + " (" + g.From + "). It lacks the commits that the branch has gained since. " +
			"So each diff has those commits and the workers' change together, and a file that they add is only in the diff.",
	}}
}

func (g goal) forAuthors() []prompts.Attachment {
	if g.Own == nil || g.Own.Competes {
		return g.attachments()
	}
	return append(g.attachments(), prompts.Attachment{
		Title: "The operator's unfinished work",
		Text: "It is in the tree, uncommitted: see `git diff HEAD`. Go on from it, and keep what is right in it. It ships with yours as one change, " +
			"so answer for the whole, with a test that fails on `HEAD`.",
	})
}
