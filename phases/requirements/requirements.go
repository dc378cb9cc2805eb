// Package requirements is the task type that turns a request into requirements.
package requirements

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/phases/internal/earlier"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Conduct: conduct, Conclude: conclude,
		Steps: []run.AnyStep{earlier.Discovery}, Choices: []schemas.Choice{split, keepWhole},
		Answers: []func() *schemas.Schema{schemas.For[schemas.Draft[schemas.RequestAnalysis]]},
	}
}

func conduct(ctx context.Context, l *lead.Lead) error {
	if _, err := l.Snapshot(ctx); err != nil {
		return err
	}
	if err := lead.Investigate[schemas.Analysis](ctx, l, lead.Assignment{}, schemas.VoteTerms{}); err != nil {
		return err
	}
	check := func(draft schemas.Draft[schemas.RequestAnalysis]) []string {
		return append(requirementFaults(l.State(), draft.Body.Requirements), childFaults(draft.Body.Children)...)
	}
	draft, err := lead.Write(ctx, l, lead.Writing[schemas.RequestAnalysis]{Attachments: earlier.EndStates(l.State()), Check: check})
	if err != nil || draft == nil {
		return err
	}
	if err := l.Warn(earlier.Doubted(l.Store, l.State(), l.Files(), draft.Body.Requirements)); err != nil {
		return err
	}
	return offerFanOut(ctx, l, draft.Body.Children)
}

func requirementFaults(s run.State, requirements []schemas.StatedRequirement) []string {
	var faults []string
	seen := map[string]bool{}
	standing := func(id string) bool {
		f, ok := s.Finding(id)
		return ok && !f.Rejected()
	}
	for i, r := range requirements {
		switch at := fmt.Sprintf("body.requirements[%d]", i); {
		case blank(r.ID) || seen[r.ID]:
			faults = append(faults, fmt.Sprintf("%s needs an id of its own, such as R-001", at))
		case blank(r.Statement):
			faults = append(faults, fmt.Sprintf("%s has no statement", at))
		case blank(r.Source) && len(r.Findings) == 0:
			faults = append(faults, fmt.Sprintf("%s does not say where it comes from", at))
		case len(r.Findings) > 0 && !slices.ContainsFunc(r.Findings, standing):
			faults = append(faults, fmt.Sprintf("%s rests only on findings that were rejected or do not exist", at))
		}
		seen[r.ID] = true
	}
	return faults
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

func conclude(s run.State) run.Outcome {
	o, body, drafted := lead.Drafted[schemas.RequestAnalysis](s)
	if !drafted {
		return o
	}
	o.Verdict = "requirements-ready"
	if len(body.Requirements) == 0 {
		o.Verdict = "no-requirements"
	}
	table := schemas.NewTable([]string{"ID", "Requirement", "Comes from", "Rests on"}, body.Requirements, func(r schemas.StatedRequirement) []string {
		return []string{r.ID, r.Statement, r.Source, say.Join(lead.Cited(s, r.Findings), ", ")}
	})
	o.Sections = []schemas.Section{{Title: "Requirements", Blocks: []schemas.Block{
		{Caption: "Kind of request", Text: string(body.Kind)},
		{Table: table},
		{Caption: "Missing evidence", Items: body.MissingEvidence},
	}}}
	fanOut(s, body.Children, &o)
	return o
}
