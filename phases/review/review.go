// Package review is the task type that judges a change which someone else made: a branch with its
// uncommitted work, a commit, a range or a pull request. It takes one round, two with a vote, and has no report writer.
package review

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"okstra/phases/lead"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/worktree"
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
		Steps:   append(proof.Steps(), subjectStep, allowedStep, readStep, earlierStep, draftStep, postedStep, run.Interim),
		Choices: append(proof.Choices(), allowCode, readOnly, mendEarlier, postReview, keepReview),
		Publish: func(st *store.Store, s run.State) error { return proof.SaveWaivers(st, s) },
		Answers: func() []*schemas.Schema { return []*schemas.Schema{schemas.For[answer]()} },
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
	Trouble  string          `json:"trouble,omitempty" lenient:"true" doc:"a tool or file that failed you, if any"`
}

func (a answer) Common() schemas.Analysis { return schemas.Analysis{Findings: a.Findings} }

// An input is what a reviewer is told besides the change.
type input struct {
	Earlier []shownEarlier `json:"earlier,omitempty"`
	// Untrusted marks code that the operator has not agreed to run.
	Untrusted bool `json:"untrusted,omitempty"`
	// Files counts those that the change touches, and Base is the commit to compare with.
	Files int    `json:"changedFiles"`
	Base  string `json:"base"`
}

func conduct(ctx context.Context, l *lead.Lead) error {
	subject, err := lead.Do(l, subjectStep, func() (subject, error) { return pin(ctx, l) })
	if err != nil || subject.Files == 0 {
		return err
	}
	allowed, err := askToRun(ctx, l, subject)
	if err != nil {
		return err
	}
	material, err := check(ctx, l, subject, allowed)
	if err != nil {
		return err
	}
	earlier, err := lead.Do(l, earlierStep, func() (earlierReview, error) { return recall(ctx, l, subject), nil })
	if err != nil {
		return err
	}
	commit, err := lead.Do(l, readStep, func() (string, error) { return commitToRead(ctx, l, subject, allowed) })
	if err != nil {
		return err
	}
	err = worktree.WithCheckout(ctx, l, "subject", commit, func(tree git.Repo) error {
		if err := l.Guard(ctx, "guard", tree.Dir); err != nil {
			return err
		}
		assignment := lead.Assignment{Data: input{Earlier: earlier.shown(), Untrusted: !allowed, Files: subject.Files, Base: subject.Base}, Attachments: material}
		if _, err := lead.Analyse(ctx, l, lead.Batch[answer]{Assign: lead.Everyone(assignment)}); err != nil {
			return err
		}
		return l.Converge(ctx, schemas.VoteTerms{Subject: schemas.SubjectChange, Base: subject.Base}, material...)
	})
	if err != nil || len(l.State().Violations) > 0 {
		return err
	}
	if err := askOperator(ctx, l); err != nil || l.Option(postOption) == "" {
		return err
	}
	return post(ctx, l)
}

// check runs the lead's own checks, and returns all that a reviewer needs to see.
func check(ctx context.Context, l *lead.Lead, subject subject, allowed bool) ([]prompts.Attachment, error) {
	if allowed {
		if err := proof.Prepare(ctx, l); err != nil {
			return nil, err
		}
	}
	if err := l.Enter("check"); err != nil {
		return nil, err
	}
	// Each mutant is another run of the tests, and a review is to be quick.
	if l.Config.Mutation != config.MutationStrict {
		l.Config.Mutation = config.MutationOff
	}
	change := proof.Change{
		Base: subject.Base, Head: subject.Head, Unplanned: true,
		Intent: proof.Intent{Statements: strings.Split(l.State().Brief, "\n")},
	}
	if _, err := proof.Run(ctx, l, change); err != nil {
		return nil, err
	}
	material, err := proof.Material(ctx, l, change)
	if pr := subject.PR; pr != nil {
		material = append([]prompts.Attachment{{
			Title: fmt.Sprintf("Pull request #%d in its author's words, which are only claims", pr.Number),
			Text:  text.Head(strings.TrimSpace(pr.Title+"\n\n"+pr.Body), longestDescription),
		}}, material...)
	}
	return material, err
}

// askOperator raises what can be waived, and the undecided findings where the verdict or the posted review hangs on them.
func askOperator(ctx context.Context, l *lead.Lead) error {
	r, err := judge(l.State())
	if err != nil {
		return err
	}
	if err := proof.AskWaivers(ctx, l, "", r.Judgement); err != nil {
		return err
	}
	if err := askAboutUnraised(ctx, l, r.fates); err != nil {
		return err
	}
	posting := l.Option(postOption) != ""
	if !posting && (len(r.Holding) > 0 || !r.OnlyWaivable()) {
		return nil
	}
	for _, f := range r.Undecided {
		if _, err := l.Ask(ctx, lead.Refer(l.State(), f, "If it holds, it blocks the change."), questions.Leave); err != nil {
			return err
		}
	}
	for _, f := range r.Undecided {
		if question, asked := l.State().Asked(run.FindingKey(f.ID)); asked && posting {
			if _, err := l.Ask(ctx, question, questions.Pause); err != nil {
				return err
			}
		}
	}
	return nil
}
