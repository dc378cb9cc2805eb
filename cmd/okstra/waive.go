package main

import (
	"context"
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

// waive takes an answer that names a finding, in the task's latest run that has one of that id.
func (a *app) waive(ctx context.Context, engine *phases.Engine, history run.History, answer run.Command) error {
	id := answer.Question
	if answer.Disposition != schemas.AsAcceptRisk {
		return fmt.Errorf("%s is a finding, which can only be waived: %s", id, run.WaiveCommand(history[0].Task, id))
	}
	for _, s := range slices.Backward(history) {
		if f, ok := s.Finding(id); ok {
			done := fmt.Sprintf("%s of %s is waived: %s", f.ID, s.Ref, text.Line(f.Title))
			return a.decide(ctx, engine, s.Ref, run.Command{Verb: run.Waive, Question: id, Text: answer.Text}, done)
		}
	}
	return fmt.Errorf("task %s has no finding %.40q; `okstra show %[1]s` lists them", history[0].Task, id)
}
