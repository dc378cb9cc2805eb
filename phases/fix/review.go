package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/phases/lead"

	"okstra/internal/code/cite"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/prompts"
	"okstra/schemas"
)

func verifyKey(attempt int) string { return fmt.Sprintf("verify-%d", attempt) }

// A blind is a candidate as its reviewers see it. It has nothing in its author's words, which might tell who that is.
type blind struct {
	ID    string   `json:"id"`
	Files []string `json:"files"`
	Test  string   `json:"test"`
	// Ran is okstra's line on its own checks, and Warnings what those leave to weigh.
	Ran      string   `json:"ran"`
	Warnings []string `json:"warnings,omitempty"`
	// Matrix has what each other candidate's test did on its code.
	Matrix []foreignTest `json:"matrix,omitempty"`
}

type foreignTest struct {
	Of string `json:"testOf"`
	matrix.Cell
}

type reviewInput struct {
	Candidates []blind `json:"candidates"`
	// Upheld is what stood against the candidates before their repair.
	Upheld   []string `json:"upheldBefore,omitempty"`
	Revising bool     `json:"revising,omitempty"`
}

// survivors returns the ids of the candidates that are worth a review. When no repair is left and
// none has passed its checks, those will do that a waiver could still clear.
func survivors(candidates []judged, last bool) (ids []string) {
	var waivable []string
	for _, c := range candidates {
		switch j := c.judgement; {
		case len(j.Holding) > 0:
		case len(j.Failures) == 0:
			ids = append(ids, c.ID)
		case last && j.OnlyWaivable():
			waivable = append(waivable, c.ID)
		}
	}
	if ids == nil {
		return waivable
	}
	return ids
}

// review has every worker review the survivors and vote on what blocks. It returns the ids of those that got a review.
func (f *fixer) review(ctx context.Context, a attempt, seats []seat, repaired bool) ([]string, error) {
	candidates, err := judgeAttempt(f.State(), f.attempts)
	if err != nil {
		return nil, err
	}
	ids, err := lead.Do(f.Lead, nth(survivorStep, f.attempts), func() ([]string, error) { return survivors(candidates, repaired), nil })
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	input, attachments := reviewInput{Revising: a.Goal.Change != ""}, a.Goal.attachments()
	f.Candidates = map[string]lead.Candidate{}
	for _, c := range candidates {
		if !slices.Contains(ids, c.ID) {
			continue
		}
		at := slices.IndexFunc(seats, func(s seat) bool { return s.id == c.ID })
		f.Candidates[c.ID] = lead.Candidate{Dir: seats[at].place.Dir, Diff: c.Diff}
		input.Candidates = append(input.Candidates, blindOf(c, matrix.Of(f.State(), f.attempts)))
		attachments = append(attachments, prompts.Attachment{Title: "The diff of candidate " + c.ID, Text: c.Diff})
	}
	for _, s := range seats {
		if s.failed != nil {
			input.Upheld = append(input.Upheld, ledger.Lines(s.failed.judgement.Holding)...)
		}
	}
	slices.Sort(input.Upheld)
	answers, err := lead.Gather(ctx, f.Lead, lead.Batch[review]{
		Key: verifyKey(f.attempts), Step: schemas.StepVerify, Workers: f.State().Active(run.RoleAnalyser),
		Announce: run.PhaseEntered{Phase: run.Phase(schemas.StepVerify)},
		Assign:   lead.Everyone(lead.Assignment{Data: input, Attachments: attachments}),
	})
	if err != nil || len(answers) == 0 {
		return nil, err
	}
	if len(answers) == 1 {
		if err := f.Notice("Only %s reviewed the candidates, so confidence is reduced.", answers[0].Worker.ID); err != nil {
			return nil, err
		}
	}
	for i := range answers {
		answers[i].Value.Findings = f.attribute(answers[i].Value.Findings, ids)
	}
	earlier, err := all(f.State(), reviewedStep)
	if err != nil {
		return nil, err
	}
	earlier = slices.DeleteFunc(earlier, func(reviewed []string) bool { return len(reviewed) == 0 })
	terms := schemas.VoteTerms{Subject: schemas.SubjectChange, Base: a.Goal.From, BlockingOnly: true}
	return ids, lead.Deliberate(ctx, f.Lead, len(earlier), answers, terms, append(attachments, whereTheCodeIs)...)
}

// whereTheCodeIs tells voters what reviewers learn from their duty.
var whereTheCodeIs = prompts.Attachment{
	Title: "Where the code is",
	Text:  "The current directory has the code before the candidates. A finding is about that code with the diff of its `candidate` applied, and so are its citations.",
}

func blindOf(c judged, m matrix.Matrix) blind {
	b := blind{ID: c.ID, Files: c.Files, Test: c.Test.Command, Ran: c.judgement.Ran, Warnings: slices.Concat(ledger.Lines(c.judgement.Failures), c.judgement.Warnings)}
	for _, row := range m {
		for i, cell := range row.Cells {
			if row.Candidate == c.ID && m[i].Candidate != c.ID && cell.Result != matrix.Void {
				b.Matrix = append(b.Matrix, foreignTest{m[i].Candidate, cell})
			}
		}
	}
	return b
}

// attribute gives each claim a candidate. One that names none stands against each whose code it quotes, or else against all.
func (f *fixer) attribute(claims []claim, ids []string) (attributed []claim) {
	for _, c := range claims {
		about := []string{named(c.Candidate, ids)}
		if about[0] == "" {
			about = slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
				tree := cite.In(f.Candidates[id].Dir, f.State().Folder, text.Redactor{})
				return !slices.ContainsFunc(tree.CheckAll(c.Evidence), schemas.Evidence.Holds)
			})
		}
		if len(about) == 0 {
			about = ids
		}
		for _, id := range about {
			one := c
			if one.Candidate = id; len(about) > 1 {
				one.ID = strings.TrimPrefix(c.ID+"-"+id, "-")
			}
			attributed = append(attributed, one)
		}
	}
	return attributed
}
