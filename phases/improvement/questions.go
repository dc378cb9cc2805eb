package improvement

import (
	"fmt"

	"okstra/internal/lang/say"
	"okstra/phases/internal/scope"
	"okstra/schemas"
)

var (
	wholeProject   = schemas.Choice{ID: "whole-project", Label: "the whole project"}
	excludeSame    = schemas.Choice{ID: "same", Label: "the same as now"}
	excludeNothing = schemas.Choice{ID: "nothing", Label: "nothing"}

	goOn             = schemas.Choice{ID: "go-on", Label: "Go on"}
	excludeGenerated = schemas.Choice{ID: "leave-out-generated", Label: "Leave out what is generated or vendored"}
	changePaths      = schemas.Choice{ID: "paths", Label: "Change the paths"}
	changeExclusions = schemas.Choice{ID: "exclusions", Label: "Change what is left out"}
	changeLenses     = schemas.Choice{ID: "lenses", Label: "Change the lenses"}
)

// A setting is a part of the scan that is asked for.
type setting struct {
	value    *[]string
	question schemas.Clarification
	read     func(answered schemas.Clarification) ([]string, error)
}

// because says first what was wrong with the brief's key, if anything was.
func (s setting) because(key, fault string) setting {
	if fault != "" {
		s.question.Statement = say.F("The brief's %s will not do: %s. %s", key, fault, s.question.Statement)
	}
	return s
}

// pathsSetting recommends the paths that the scan has so far, and else where the operator started.
func pathsSetting(sc *scan, where scope.Place) setting {
	first, why := sc.Paths, "These are the paths so far."
	if first == nil {
		first, why = scope.Split(where.Folder), "It is where you started okstra. A narrower scope gets a closer look."
	}
	options := []schemas.Choice{wholeProject}
	if !(scope.Scope{Paths: first}).Whole() {
		options = []schemas.Choice{{ID: "folder", Label: say.Join(first, ", ")}, wholeProject}
	}
	question := schemas.Clarification{Key: "scope", Scope: schemas.ScopeRun, Question: schemas.Question{
		Statement:   "What should be scanned? Pick an option, or type paths with commas between them.",
		Recommended: options[0].Label, Why: why, Blocks: schemas.BlocksNextPhase,
	}}
	return setting{&sc.Paths, question.Offering(options...), func(c schemas.Clarification) ([]string, error) {
		switch {
		case c.Took(wholeProject):
			return []string{"."}, nil
		case len(c.Picked) > 0:
			return first, nil
		default:
			return where.Paths(c.Answer)
		}
	}}
}

func exclusionsSetting(sc *scan, where scope.Place) setting {
	question := schemas.Clarification{Key: "exclusions", Scope: schemas.ScopeRun, Question: schemas.Question{
		Statement: "What should be left out? Type paths or patterns with commas between them, as in vendor,*.pb.go.", Blocks: schemas.BlocksNextPhase,
	}}
	options := []schemas.Choice{excludeNothing}
	if len(sc.Exclude) > 0 {
		options = []schemas.Choice{excludeSame, excludeNothing}
		question.Form, question.Prefill = schemas.FormText, say.Join(sc.Exclude, ", ")
	}
	return setting{&sc.Exclude, question.Offering(options...), func(c schemas.Clarification) ([]string, error) {
		switch {
		case c.Took(excludeSame):
			return sc.Exclude, nil
		case c.Took(excludeNothing):
			return nil, nil
		default:
			return where.Exclusions(c.Answer)
		}
	}}
}

func lensesSetting(sc *scan) setting {
	question := schemas.Clarification{Key: "lenses", Scope: schemas.ScopeRun, Form: schemas.FormMany, Question: schemas.Question{
		Statement: say.F("What should the scan look for? Pick 1 to %d lenses.", mostLenses),
		Options:   schemas.Lenses(), Blocks: schemas.BlocksNextPhase,
	}}
	for _, lens := range schemas.Lenses() {
		question.Detail = say.F("%s%s\n", question.Detail, meaning(lens))
	}
	return setting{&sc.Lenses, question, func(c schemas.Clarification) ([]string, error) { return readLenses(c.Picked) }}
}

// goOnQuestion shows what the scan would look at. Round tells apart the times that it is asked.
func goOnQuestion(round int, held holdings) schemas.Clarification {
	question := schemas.Clarification{
		Key: fmt.Sprintf("go-on/%d", round), Scope: schemas.ScopeRun, Form: schemas.FormOne, Detail: held.briefing(),
		Question: schemas.Question{Statement: "Should the workers start on this?", Recommended: goOn.Label, Blocks: schemas.BlocksNextPhase},
	}
	switch {
	case len(held.files) == 0:
		question.Statement, question.Recommended = "The scope holds no file. What should change?", ""
		return question.Offering(changePaths, changeExclusions)
	case len(held.generated()) > 0:
		question.Recommended = excludeGenerated.Label
		return question.Offering(goOn, excludeGenerated, changePaths, changeExclusions, changeLenses)
	default:
		return question.Offering(goOn, changePaths, changeExclusions, changeLenses)
	}
}
