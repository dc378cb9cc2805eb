// Package review is the task type that judges a change which someone else made: a branch with its
// uncommitted work, a commit, a range or a pull request. It takes one round, two with a vote, and has no report writer.
package review

import (
	"context"
	_ "embed"
	"fmt"

	"okstra/internal/brief"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/text/markdown"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/worktree"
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
		Profile: lead.MustProfile(profile), Identify: identify, Admit: admit, Conduct: conduct, Conclude: conclude,
		Steps:   append(assess.Steps(), subjectStep, othersStep, allowedStep, readStep, draftStep, postedStep, run.Interim),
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
	pinned, err := lead.Do(l, subjectStep, func() (subject.Subject, error) { return pin(ctx, l) })
	if err != nil || pinned.Files == 0 {
		return err
	}
	// A host could name the very commits as the base that it wants to have run.
	ownBase := l.Option(baseOption) != "" && !l.State().Request.ByHost
	by, err := lead.Do(l, othersStep, func() (subject.Others, error) { return pinned.Others(ctx, worktree.Project(l.Store), ownBase) })
	if err != nil {
		return err
	}
	l.Runner.Stranger = by.Authors != nil
	allowed, err := askToRun(ctx, l, pinned, by, again)
	if err != nil {
		return err
	}
	if again != nil && !allowed && again.Head != pinned.Head {
		return run.Refuse(schemas.Blocked, "The pull request has new commits, and without leave to run its code a recheck can show nothing of them: "+
			"okstra run review --task %s --recheck --run-code", l.State().Task)
	}
	commit, err := lead.Do(l, readStep, func() (string, error) { return commitToRead(ctx, l, pinned, by, allowed) })
	if err != nil {
		return err
	}
	change := assess.Change{Again: again, Change: proof.Change{
		Base: pinned.Base, Head: pinned.Head, Unplanned: true,
	}}
	if again == nil {
		change.Earlier = recall(ctx, l, pinned)
	}
	policy := assess.Policy{Policy: proof.Policy{Untrusted: !allowed}, Stake: "If it holds, it blocks the change."}
	policy.Reviewers = assess.Reviewers[answer]{Step: schemas.StepAnalyse, Brief: func(_ context.Context, checked []assess.Assessment) (assess.Brief, error) {
		told := input{Earlier: shown(checked[0].Terms.Earlier), Untrusted: !allowed, Files: pinned.Files, Base: pinned.Base}
		return assess.Brief{Data: told, Attachments: description(pinned), Commit: commit}, nil
	}}
	posting := l.Option(postOption) != ""
	if posting {
		policy.Undecided = questions.Pause // what is posted hangs on them too
	}
	switch a, err := assess.Run(ctx, l, policy, change); {
	case err != nil || len(l.State().Violations) > 0:
		return err
	case !a.Reviewed():
		return lead.NoAnswer(l.State(), lead.AnalyseKey)
	case posting:
		return post(ctx, l)
	default:
		return nil
	}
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
