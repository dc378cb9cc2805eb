package lead

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"okstra/internal/code/cite"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/prompts"
	"okstra/schemas"
)

// AnalyseKey is the key of the batch that [Analyse] runs, for [Answers].
const AnalyseKey = "analyse"

// An Analysis is [schemas.Analysis], or a type that embeds it. Where a run has [Lead.Candidates],
// it also has a method CandidateOf(finding int) string, which names the one that a finding is about.
type Analysis interface{ Common() schemas.Analysis }

// Analyse has the analysers work apart, each on its assignment, and puts their findings on record with the citations checked.
// With no answer the run is blocked.
func Analyse[T Analysis](ctx context.Context, l *Lead, assign func(run.Worker) Assignment) error {
	answers, err := Gather(ctx, l, Batch[T]{
		Key: AnalyseKey, Step: schemas.StepAnalyse, Workers: l.State().Active(run.RoleAnalyser),
		Announce: run.PhaseEntered{Phase: run.Phase(schemas.StepAnalyse)}, Assign: assign,
	})
	switch {
	case err != nil:
		return err
	case len(answers) == 0:
		return NoAnswer(l.State(), AnalyseKey)
	}
	return Collect(l, AnalyseKey, answers)
}

// Investigate is [Analyse] with one assignment for all, and then [Lead.Converge], whose voters get the attachments.
func Investigate[T Analysis](ctx context.Context, l *Lead, a Assignment, terms schemas.VoteTerms, attachments ...prompts.Attachment) error {
	if err := Analyse[T](ctx, l, Everyone(a)); err != nil {
		return err
	}
	return l.Converge(ctx, terms, attachments...)
}

// Collect puts the findings of the analysers' answers on record, under the name of their batch.
func Collect[T Analysis](l *Lead, batch string, answers []Answer[T]) error {
	if len(answers) == 1 {
		err := l.Notice("Only %s answered, so confidence is reduced: its findings stay unverified unless another worker rejoins to vote.", answers[0].Worker.ID)
		if err != nil {
			return err
		}
	}
	return raise(l, batch, answers)
}

// A Candidate is one of several changes that a run's findings may be about.
type Candidate struct {
	// Dir is its tree, and Diff what it changed since the commit Base.
	Dir, Diff, Base string
	// Twins name the run's candidates with the same code, this one too.
	Twins []string
}

// filesOf returns a way to the tree in which the citations about a candidate are checked. For any other name that is the guarded one.
func filesOf(l *Lead) func(candidate string) *cite.Tree {
	guarded, trees := l.Files(), map[string]*cite.Tree{}
	for name, c := range l.Candidates {
		trees[name] = cite.In(c.Dir, l.State().Folder, l.journal.Scanner).After(cite.ChangeOf(c.Diff))
	}
	return func(candidate string) *cite.Tree { return cmp.Or(trees[candidate], guarded) }
}

func findingID(before int) string { return fmt.Sprintf("F-%03d", before+1) }

// raise numbers the findings of a batch in roster order, after any that are on record.
func raise[T Analysis](l *Lead, batch string, answers []Answer[T]) error {
	key := "findings/" + batch
	s := l.State()
	if s.Has(key) {
		return nil
	}
	files := filesOf(l)
	var findings []schemas.Finding
	for _, answer := range answers {
		for i, claim := range answer.Value.Common().Findings {
			f := schemas.Finding{
				ID:    findingID(len(s.Raised) + len(findings)),
				Title: cmp.Or(claim.Title, text.Head(text.Line(claim.Detail), 100)), Detail: claim.Detail, Severity: claim.Severity,
				Authors:   []string{answer.Worker.ID},
				Sources:   []string{answer.Worker.ID + ":" + cmp.Or(claim.ID, strconv.Itoa(i+1))},
				Providers: 1, Votes: []schemas.Vote{},
			}
			if several, ok := any(answer.Value).(interface{ CandidateOf(finding int) string }); ok {
				f.Candidate = several.CandidateOf(i)
			}
			if f.Evidence = files(f.Candidate).Queried(s.ToolCalls(answer.Worker.ID)).CheckAll(claim.Evidence); !claim.Check.IsZero() {
				f.Checks = []schemas.CheckRun{{Finding: f.ID, Worker: answer.Worker.ID, ClaimCheck: claim.Check}}
			}
			findings = append(findings, f)
		}
	}
	return l.journal.Once(key, run.FindingsRaised{Findings: findings})
}
