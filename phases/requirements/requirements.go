// Package requirements is the task type that turns a request into requirements.
package requirements

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/followup"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Conduct: conduct, Conclude: conclude,
		Steps: []run.AnyStep{earlier.Discovery}, Choices: []schemas.Choice{split, keepWhole},
		Answers: []func() *schemas.Schema{schemas.For[schemas.RequestReading], schemas.For[schemas.Draft[schemas.RequestAnalysis]]},
		Spared:  func(_, votes int) int { return votes },
	}
}

func conduct(ctx context.Context, l *lead.Lead) error {
	if _, err := l.Snapshot(ctx); err != nil {
		return err
	}
	if err := investigate(ctx, l); err != nil {
		return err
	}
	check := func(draft schemas.Draft[schemas.RequestAnalysis]) []string {
		return append(requirementFaults(l.State(), draft.Body.Requirements), childFaults(draft.Body.Children)...)
	}
	draft, err := lead.Write(ctx, l, lead.Writing[schemas.RequestAnalysis]{Material: materialOf(l.State()), Attachments: earlier.EndStates(l.State()), Check: check})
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
	body.Direction = soleDirection(s, body, o.Next)
	if o.Body = lead.JSON(body); body.Direction != "" {
		o.Next = lead.Ready(route.Planning, "The workers see one way to do it, so there is nothing to compare.")
	}
	table := schemas.NewTable([]string{"ID", "Requirement", "Comes from", "Rests on"}, body.Requirements, func(r schemas.StatedRequirement) []string {
		return []string{r.ID, r.Statement, r.Source, say.Join(lead.Cited(s, r.Findings), ", ")}
	})
	o.Sections = []schemas.Section{{Title: "Requirements", Blocks: []schemas.Block{
		{Caption: "Kind of request", Text: string(body.Kind)},
		{Table: table},
		{Caption: "Direction", Text: body.Direction},
		{Caption: "Missing evidence", Items: body.MissingEvidence},
	}}}
	fanOut(s, body.Children, &o)
	o.Sections = append(o.Sections, lead.Unvoted(s)...)
	return o
}

const (
	fanOutKey = "fan-out"
	// One part would be the request itself.
	fewestChildren = 2
)

var (
	split     = schemas.Choice{ID: "split", Label: "Yes, make a task of each part"}
	keepWhole = schemas.Choice{ID: "whole", Label: "No, keep it as one task"}
)

func waitsFor(child, other schemas.ChildTask) bool { return slices.Contains(child.After, other.ID) }

func childFaults(children []schemas.ChildTask) []string {
	var faults []string
	known := map[string]bool{}
	for i, child := range children {
		if blank(child.ID) || known[child.ID] || blank(child.Title) || blank(child.Brief) {
			faults = append(faults, fmt.Sprintf("body.children[%d] needs an id of its own, a title and a brief", i))
		}
		known[child.ID] = true
	}
	for i, child := range children {
		for _, id := range child.After {
			if !known[id] {
				faults = append(faults, fmt.Sprintf("body.children[%d] comes after %.40q, which is no child's id", i, id))
			}
		}
	}
	if _, stuck := list.InDependencyOrder(children, waitsFor); len(stuck) > 0 {
		faults = append(faults, fmt.Sprintf("body.children has a cycle, so %.40q could never start", stuck[0].ID))
	}
	return faults
}

// childTasks returns the children as tasks, in dependency order.
func childTasks(parent string, children []schemas.ChildTask) []schemas.FollowUp {
	ordered, _ := list.InDependencyOrder(children, waitsFor)
	keys := map[string]string{}
	tasks := make([]schemas.FollowUp, len(ordered))
	for i, child := range ordered {
		keys[child.ID] = followup.Key(parent, child.Title, strconv.Itoa(i+1))
		tasks[i] = followup.Of(child.Idea, schemas.PhaseContinuation, keys[child.ID])
		for _, id := range child.After {
			tasks[i].After = append(tasks[i].After, keys[id])
		}
	}
	return tasks
}

func offerFanOut(ctx context.Context, l *lead.Lead, children []schemas.ChildTask) error {
	if len(children) < fewestChildren {
		return nil
	}
	var parts []string
	for i, task := range childTasks(l.State().Task, children) {
		parts = append(parts, say.F("%d. %s (%s, %s)\n%s", i+1, task.Title, task.Task, task.Type, task.Brief))
	}
	_, err := l.Ask(ctx, schemas.Clarification{
		Key: fanOutKey, Scope: schemas.ScopeReport, Form: schemas.FormOne, Detail: say.Join(parts, "\n\n"),
		Question: schemas.Question{
			Statement:   say.F("This request is really %d. Split it into a task for each part?", len(children)),
			Recommended: split.Label, Why: "Each part can then be planned, verified and shipped by itself.",
			Blocks: schemas.BlocksNextPhase,
		},
	}.Offering(split, keepWhole), questions.Leave)
	return err
}

// fanOut adds the children to o. Once the operator has said yes, the work goes on in them and no longer in the parent.
func fanOut(s run.State, children []schemas.ChildTask, o *run.Outcome) {
	question, asked := s.Asked(fanOutKey)
	if !asked || question.Took(keepWhole) {
		return
	}
	tasks := childTasks(s.Task, children)
	graph := make([]schemas.Node, len(tasks))
	for i, task := range tasks {
		tasks[i].Picked = question.Took(split)
		graph[i] = schemas.Node{ID: task.Task, Label: task.Title, After: task.After}
	}
	o.FollowUps = append(tasks, o.FollowUps...)
	o.Sections = append(o.Sections, schemas.Section{Title: "Parts of the request", Blocks: []schemas.Block{{Graph: graph}}})
	if question.Took(split) {
		o.Verdict = earlier.SplitVerdict
		o.Next = lead.Ready(schemas.Done, say.F("The work goes on in its parts, starting with: okstra run --task %s", tasks[0].Task))
	}
}
