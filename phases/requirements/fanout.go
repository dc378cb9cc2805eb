package requirements

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"okstra/internal/lang/say"
	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/followup"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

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
	if _, stuck := lead.InDependencyOrder(children, waitsFor); len(stuck) > 0 {
		faults = append(faults, fmt.Sprintf("body.children has a cycle, so %.40q could never start", stuck[0].ID))
	}
	return faults
}

// childTasks returns the children as tasks, in dependency order.
func childTasks(parent string, children []schemas.ChildTask) []schemas.FollowUp {
	ordered, _ := lead.InDependencyOrder(children, waitsFor)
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
