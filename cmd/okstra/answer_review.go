package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"okstra/internal/report/reviewnote"
	"okstra/internal/run"
	"okstra/schemas"
)

// takeInReview answers an analysis's question with the review that its report.html exported.
func (a *app) takeInReview(ctx context.Context, path string) error {
	review, err := a.readReview(ctx, path)
	if err != nil {
		return err
	}
	engine, history, err := a.history(review.Task)
	if err != nil {
		return err
	}
	state, _ := history.Asker(review.Question)
	question, _ := state.Clarification(review.Question)
	command, err := review.Answer(question)
	if err != nil {
		return err
	}
	return a.decide(ctx, engine, state.Ref, command, answeredWords(state, command))
}

func (a *app) readReview(ctx context.Context, path string) (reviewnote.File, error) {
	if path == "-" {
		piped, err := interruptibly(ctx, a.readAnswer)
		if err != nil {
			return reviewnote.File{}, err
		}
		return reviewnote.Read(strings.NewReader(piped), "the review on stdin")
	}
	file, err := os.Open(path)
	if err != nil {
		return reviewnote.File{}, fmt.Errorf("cannot read the review: %w", err)
	}
	defer file.Close()
	return reviewnote.Read(file, path)
}

// answeredWords confirms an answer. For a review that asks for a revision, it says which ids that will answer.
func answeredWords(s run.State, answer run.Command) string {
	words := answer.Question + " is answered."
	question, _ := s.Clarification(answer.Question)
	if len(question.Reviewable) == 0 || answer.Disposition != schemas.AsRequestRevision {
		return words
	}
	named, unknown := reviewnote.Named(question.Reviewable, answer.Text)
	if len(named) > 0 {
		words += " The revision will answer for:\n  " + strings.Join(reviewnote.Labels(named), "\n  ")
	} else {
		words += "\nwarning: The review names no id of the analysis, so the revision answers it as a whole."
	}
	if len(unknown) > 0 {
		words += fmt.Sprintf("\nwarning: The analysis has no %s.", strings.Join(unknown, ", "))
	}
	return words
}
