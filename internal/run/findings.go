package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/schemas"
)

// What decides a finding besides the votes.
type (
	// VoteOpened says what the vote on findings is about. A run without it is counted by verdicts alone.
	VoteOpened struct{ schemas.VoteTerms }
	// CheckEnded holds a worker's check that okstra ran, or did not run.
	CheckEnded struct{ schemas.CheckRun }
	// CheckDisputed holds an author's word that a check pins what the brief asks to change.
	CheckDisputed struct {
		schemas.ClaimCheck
		Reason string `json:"reason"`
	}
	// FindingWaived holds the operator's reason for going on in spite of a finding.
	FindingWaived struct{ schemas.Waiver }
)

// Waive lets a blocking finding through. Its command has the finding's id as Question, and the reason as Text.
const Waive Verb = "waive"

func (e VoteOpened) apply(s *State, _ Record) { s.Terms = &e.VoteTerms }
func (e CheckEnded) apply(s *State, _ Record) { s.Checks = plus(s.Checks, e.CheckRun) }

// A dispute is of the check itself, whichever finding has it.
func (e CheckDisputed) apply(s *State, _ Record) {
	s.Checks = plus(s.Checks, schemas.CheckRun{ClaimCheck: e.ClaimCheck, Disputed: e.Reason})
}

// A waiver settles the question on its finding too.
func (e FindingWaived) apply(s *State, r Record) {
	s.Waivers = plus(s.Waivers, e.Waiver)
	s.Findings = s.WithWaivers(s.Findings)
	if c, asked := s.Asked(FindingKey(e.Finding)); asked && c.Status == schemas.Open {
		QuestionAnswered{ID: c.ID, Answer: e.Reason, Disposition: schemas.AsAcceptRisk}.apply(s, r)
	}
}

// WithWaivers returns findings, each with its waiver if it has one.
func (s State) WithWaivers(findings []schemas.Finding) []schemas.Finding {
	for _, w := range s.Waivers {
		findings = editOne(findings, func(f schemas.Finding) bool { return f.Is(w.Finding) }, func(f *schemas.Finding) { f.Waiver = &w })
	}
	return findings
}

// FindingKey is the key of the question that leaves the finding called id to the operator.
func FindingKey(id string) string { return "finding/" + id }

// WaiveCommand returns the command line that waives the finding called id.
func WaiveCommand(task, id string) string {
	return fmt.Sprintf("okstra answer %s %s --as %s 'your reason'", task, id, schemas.AsAcceptRisk)
}

// AsWaiver returns the waiver that c is: an answer that accepts the risk of a finding, in words of the operator's own. Any other stays as it is.
func (s State) AsWaiver(c Command) Command {
	question, asked := s.Clarification(c.Question)
	if c.Verb != Answer || c.Disposition != schemas.AsAcceptRisk || !asked || question.Inherited || question.Status != schemas.Open {
		return c
	}
	i := slices.IndexFunc(s.Findings, func(f schemas.Finding) bool { return FindingKey(f.ID) == question.Key })
	if _, err := question.Pick(c.Text); i < 0 || err == nil {
		return c
	}
	return Command{Verb: Waive, Question: s.Findings[i].ID, Text: c.Text}
}

// CheckWaiver returns why the finding called id cannot be waived.
func (s State) CheckWaiver(id string) error {
	f, ok := s.Finding(id)
	switch {
	case !ok:
		return fmt.Errorf("run %s has no finding %.40q; `okstra show %s` lists them", s.Ref, id, s.Task)
	case f.Waiver != nil:
		return say.Errorf("%s is waived: %w", f.ID, ErrAlreadyDone)
	case f.Class == "":
		return say.Errorf("the vote on %s is not over; waive it once it is", f.ID)
	case !f.MayBlock(), s.Terms != nil && s.Terms.Subject != schemas.SubjectChange:
		return say.Errorf("%s of run %s blocks nothing, so there is nothing to waive", f.ID, s.Ref)
	}
	return nil
}

func (s State) checkWaive(c Command) error {
	if err := s.CheckWaiver(c.Question); err != nil {
		return err
	}
	if strings.TrimSpace(c.Text) == "" {
		return errors.New("a waiver needs a reason, which stays in the report and the pull request")
	}
	return nil
}

// The ids of the options of the question that leaves a finding to the operator.
const (
	HoldsOption = "holds"
	FailsOption = "does-not-hold"
)

// Settled says what the vote, or after it the operator, made of f. An undecided finding is neither upheld nor rejected.
func Settled(f schemas.Finding, questions []schemas.Clarification) (upheld, rejected bool) {
	c, _ := list.Find(questions, func(c schemas.Clarification) bool { return c.Key == FindingKey(f.ID) && !c.Inherited })
	picked := c.PickedIDs()
	rejected = f.Rejected() || slices.Contains(picked, FailsOption)
	return !rejected && (f.Upheld() || slices.Contains(picked, HoldsOption)), rejected
}

// Upheld returns the findings that the vote or the operator holds true.
func (s State) Upheld() []schemas.Finding {
	return slices.DeleteFunc(slices.Clone(s.Findings), func(f schemas.Finding) bool {
		upheld, _ := Settled(f, s.Clarifications)
		return !upheld
	})
}

// Unvoted reports whether f stands on its author's word, since no verdict hung on it.
func (s State) Unvoted(f schemas.Finding) bool {
	_, asked := s.Asked(FindingKey(f.ID))
	return s.Terms != nil && (s.Terms.ChecksFirst || s.Terms.Lean) && f.Class == schemas.Unverified && f.Ruling == "" && len(f.Votes) == 0 && !f.Rejected() && !asked
}

// Unmended returns the findings to hand to a fix: those that are upheld or unvoted, and not waived.
func (s State) Unmended() []schemas.Finding {
	return list.Where(s.Findings, func(f schemas.Finding) bool {
		upheld, _ := Settled(f, s.Clarifications)
		return f.Waiver == nil && (upheld || s.Unvoted(f))
	})
}
