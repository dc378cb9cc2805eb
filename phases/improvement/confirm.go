package improvement

import (
	"context"
	"fmt"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/schemas"
)

var wholeProject = schemas.Choice{ID: "whole-project", Label: "the whole project"}

// confirm returns the scan, once the operator has given its scope and lenses, as flags or as answers.
func confirm(ctx context.Context, l *phases.Lead) (scan, error) {
	where := place{l.Store.Root(), l.State().Folder}
	sc, err := phases.Do(l, optionsStep, func() (scan, error) {
		sc, err := where.readOptions(l.State().Request.Options)
		if err != nil { // a path has gone since the run was let in
			err = run.Refuse(schemas.Blocked, "%v", err)
		}
		return sc, err
	})
	if err != nil {
		return sc, err
	}
	var open []setting
	if sc.Scope == nil {
		open = append(open, setting{&sc.Scope, scopeQuestion(where.folder), where.answeredScope})
	}
	if sc.Lenses == nil {
		open = append(open, setting{&sc.Lenses, lensQuestion(), func(c schemas.Clarification) ([]string, error) { return readLenses(c.Picked) }})
	}
	// Both are raised before either is waited for, so that a script is paused only once.
	for _, s := range open {
		if _, err := l.Raise(s.question); err != nil {
			return sc, err
		}
	}
	for _, s := range open {
		if err := s.ask(ctx, l); err != nil {
			return sc, err
		}
	}
	return phases.Do(l, scanStep, func() (scan, error) { return sc, nil })
}

// A setting is a part of the scan that the flags left open.
type setting struct {
	value    *[]string
	question schemas.Clarification
	read     func(answered schemas.Clarification) ([]string, error)
}

// A reading is what an answer came to, or what was wrong with it.
type reading struct {
	Value []string `json:"value"`
	Fault string   `json:"fault,omitempty"`
}

// ask asks until an answer will do, and says each time what was wrong with the last.
func (s setting) ask(ctx context.Context, l *phases.Lead) error {
	for question := s.question; ; {
		answered, err := l.Ask(ctx, question)
		if err != nil {
			return err
		}
		got, err := phases.Do(l, readingStep.For(answered.ID), func() (r reading, _ error) {
			var fault error
			if r.Value, fault = s.read(answered); fault != nil {
				r.Fault = fault.Error()
			}
			return r, nil
		})
		if *s.value = got.Value; err != nil || got.Fault == "" {
			return err
		}
		question.Key = s.question.Key + "/after-" + answered.ID
		question.Statement = fmt.Sprintf("The answer to %s will not do: %s. %s", answered.ID, got.Fault, s.question.Statement)
	}
}

func scopeQuestion(folder string) schemas.Clarification {
	options := []schemas.Choice{wholeProject}
	if folder != "" {
		options = []schemas.Choice{{ID: "folder", Label: folder}, wholeProject}
	}
	return schemas.Clarification{Key: "scope", Scope: schemas.ScopeRun, Question: schemas.Question{
		Statement:   "What should be scanned? Pick an option, or type paths with commas between them.",
		Recommended: options[0].Label, Why: "It is where you started okstra. A narrower scope gets a closer look.",
		Blocks: schemas.BlocksNextPhase,
	}}.Offering(options...)
}

func (p place) answeredScope(c schemas.Clarification) ([]string, error) {
	switch {
	case c.Took(wholeProject):
		return []string{"."}, nil
	case len(c.Picked) > 0:
		return c.Picked, nil
	default:
		return p.readScope(c.Answer)
	}
}

func lensQuestion() schemas.Clarification {
	return schemas.Clarification{Key: "lenses", Scope: schemas.ScopeRun, Form: schemas.FormMany, Question: schemas.Question{
		Statement: fmt.Sprintf("What should the scan look for? Pick 1 to %d lenses.", mostLenses),
		Options:   schemas.Lenses(), Blocks: schemas.BlocksNextPhase,
	}}
}
