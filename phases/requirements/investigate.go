package requirements

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

// needs is an analysis whose findings are requirements, and reading one that has directions too.
type (
	needs   schemas.Analysis
	reading schemas.RequestReading
)

// Common keeps only the severity that tells a remark from a requirement, which is no fault.
func (n needs) Common() schemas.Analysis {
	n.Findings = list.Map(n.Findings, func(c schemas.Claim) schemas.Claim {
		if c.Severity != schemas.Minor {
			c.Severity = ""
		}
		return c
	})
	return schemas.Analysis(n)
}

func (r reading) Common() schemas.Analysis { return needs(r.Analysis).Common() }

// investigate gathers the findings. A lean run votes only on a requirement whose source okstra cannot find itself.
func investigate(ctx context.Context, l *lead.Lead) error {
	lean, analyse := l.State().Lean, lead.Analyse[needs]
	if lean && earlier.Direction(l.History) == "" {
		analyse = lead.Analyse[reading]
	}
	if err := analyse(ctx, l, lead.Everyone(lead.Assignment{})); err != nil {
		return err
	}
	s, files := l.State(), l.Files()
	return l.Try(ctx, lead.Case{Terms: schemas.VoteTerms{Subject: schemas.SubjectRequirements, Lean: lean}, InDoubt: func(f schemas.Finding) bool {
		return f.Severity != schemas.Minor && !slices.ContainsFunc(f.Evidence, schemas.Evidence.Holds) && !earlier.Sourced(s, files, f.Title+"\n"+f.Detail)
	}})
}

// proposed returns the directions of each worker, if several have answered and each saw one at least.
func proposed(s run.State) (directions [][]string) {
	answers := lead.Answers[reading](s, lead.AnalyseKey)
	for _, answer := range answers {
		own := slices.DeleteFunc(answer.Value.Directions, blank)
		if len(own) == 0 || len(answers) < 2 {
			return nil
		}
		directions = append(directions, own)
	}
	slices.SortFunc(directions, slices.Compare) // which gives no worker away
	return directions
}

// materialOf leaves it to the writer whether the requirements leave one direction, in different words.
func materialOf(s run.State) any {
	if directions := proposed(s); directions != nil {
		return struct {
			Directions [][]string `json:"directions"`
		}{directions}
	}
	return nil
}

// soleDirection returns the writer's direction, if it may stand in for a comparison.
func soleDirection(s run.State, body schemas.RequestAnalysis, next schemas.Next) string {
	directions := proposed(s)
	// What was set aside for a recommended answer may be the best way for another.
	reopened := slices.ContainsFunc(directions, func(own []string) bool { return len(own) > 1 }) && slices.ContainsFunc(s.Clarifications, schemas.Clarification.Departs)
	if directions == nil || reopened || next.Phase != route.OptionSelection || len(body.Requirements) == 0 {
		return ""
	}
	return strings.TrimSpace(body.Direction)
}
