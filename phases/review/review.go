// Package review is the task type that judges a change which someone else made: a branch with its
// uncommitted work, a commit, a range or a pull request. It takes one round, two with a vote, and has no report writer.
package review

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/text/markdown"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// A prompt carries this much of a pull request's description.
const longestDescription = 8 << 10

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Identify: identify, Admit: admit, Conduct: conduct, Conclude: Conclude,
		Steps:   append(assess.Steps(), subject.Step, othersStep, allowedStep, readStep, draftStep, postedStep, run.Interim),
		Choices: append(assess.Choices(), allowCode, readOnly, postReview, keepReview),
		Publish: assess.SaveWaivers,
		Answers: []func() *schemas.Schema{schemas.For[answer]},
		Extra:   withoutVote,
	}
}

// withoutVote takes the vote from the fewest dispatches, since there is none when nothing is found.
func withoutVote(analysers int) (fewest, most int) {
	if analysers < 2 {
		return 0, 0
	}
	return -analysers, 0
}

// An answer is a reviewer's. It has no questions, since no writer would put them to the operator.
type answer struct {
	Findings []schemas.Claim `json:"findings" main:"true"`
	Mended   []string        `json:"mended,omitempty" doc:"id from earlier"`
	Checked  string          `json:"checked,omitempty" lenient:"true" doc:"the cases that you tried or traced, in a line"`
	Title    string          `json:"title,omitempty" lenient:"true" doc:"the whole change as a commit's subject, in the style of the log"`
	Summary  string          `json:"summary,omitempty" lenient:"true" doc:"what it does and why, for a pull request; no verdict"`
	Trouble  string          `json:"trouble,omitempty" lenient:"true" doc:"a tool or file that failed you, if any"`
}

func (a answer) Common() schemas.Analysis { return schemas.Analysis{Findings: a.Findings} }

// An input is what a reviewer is told besides the change.
type input struct {
	Earlier []assess.EarlierFinding `json:"earlier,omitempty"`
	// Untrusted marks code that the operator has not agreed to run.
	Untrusted bool `json:"untrusted,omitempty"`
	// Files counts those that the change touches, and Base is the commit to compare with.
	Files int    `json:"changedFiles"`
	Base  string `json:"base"`
}

func conduct(ctx context.Context, l *lead.Lead) error {
	again, err := lastAgain(l)
	if err != nil {
		return err
	}
	pinned, err := lead.Do(l, subject.Step, func() (subject.Subject, error) { return pin(ctx, l) })
	if err != nil || pinned.Files == 0 {
		return err
	}
	allowed, err := MayRun(ctx, l, pinned, again)
	if err != nil {
		return err
	}
	if again != nil && !allowed && again.Head != pinned.Head {
		return run.Refuse(schemas.Blocked, "The pull request has new commits, and without leave to run its code a recheck can show nothing of them: "+
			"okstra run review --task %s --recheck --run-code", l.State().Task)
	}
	if _, err := Hear(ctx, l, pinned, again); err != nil || len(l.State().Violations) > 0 || l.Option(postOption) == "" {
		return err
	}
	return post(ctx, l)
}

// errSpared ends an assessment before its reviewers are paid.
var errSpared = errors.New("the change has failed without a review")

// Hear takes a subject through the gate and the review, or with again keeps that one. It follows [MayRun].
// What is to be shipped gets no review while it has a fault that must be mended, since the mended change needs one anyway.
func Hear(ctx context.Context, l *lead.Lead, pinned subject.Subject, again *assess.Again) (a assess.Assessment, err error) {
	by, unknown := othersStep.Result(l.State())
	allowed, err := allowedStep.Result(l.State())
	if err = cmp.Or(err, unknown); err != nil {
		return a, err
	}
	commit, err := lead.Do(l, readStep, func() (string, error) { return commitToRead(ctx, l, pinned, by, allowed) })
	if err != nil {
		return a, err
	}
	change := assess.Change{Again: again, Change: proof.Change{
		Base: pinned.Base, Head: pinned.Head, Unplanned: true,
	}}
	if again == nil {
		change.Earlier = recall(ctx, l, pinned)
	}
	policy := assess.Policy{Policy: proof.Policy{Untrusted: !allowed}, Stake: "If it holds, it blocks the change."}
	policy.Reviewers = assess.Reviewers[answer]{Step: schemas.StepAnalyse, Brief: func(_ context.Context, checked []assess.Assessment) (assess.Brief, error) {
		if l.State().Type == route.Ship && !checked[0].OnlyWaivable() {
			return assess.Brief{}, errSpared
		}
		told := input{Earlier: shown(checked[0].Terms.Earlier), Untrusted: !allowed, Files: pinned.Files, Base: pinned.Base}
		return assess.Brief{Data: told, Attachments: description(pinned), Commit: commit}, nil
	}}
	if l.Option(postOption) != "" {
		policy.Undecided = questions.Pause // what is posted hangs on them too
	}
	switch a, err = assess.Run(ctx, l, policy, change); {
	case errors.Is(err, errSpared):
		return assess.Of(l.State(), "")
	case err == nil && len(l.State().Violations) == 0 && !a.Reviewed():
		return a, lead.NoAnswer(l.State(), lead.AnalyseKey)
	default:
		return a, err
	}
}

// Said returns what the reviewers of s, or those whose review it keeps, say that the change is.
func Said(s run.State, a assess.Assessment) (said assess.Said) {
	if a.Kept != nil {
		return a.Kept.Said
	}
	for _, given := range lead.Answers[answer](s, lead.AnalyseKey) {
		said.Title, said.Summary = cmp.Or(said.Title, text.Line(given.Value.Title)), cmp.Or(said.Summary, strings.TrimSpace(given.Value.Summary))
	}
	return said
}

// description is what a pull request says of itself.
func description(s subject.Subject) []prompts.Attachment {
	if s.PR == nil {
		return nil
	}
	body, hid := markdown.Visible(s.PR.Body)
	words := brief.Quote(text.Head(s.PR.Title+"\n\n"+body, longestDescription))
	if hid {
		words += "\n\nIts hidden comments are left out."
	}
	return []prompts.Attachment{{
		Title: fmt.Sprintf("Pull request #%d in its author's words, which are only claims", s.PR.Number),
		Text:  words,
	}}
}
