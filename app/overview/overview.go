// Package overview lays out a task's past and a group's future from what is stored. It reads nothing itself.
package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
)

// A Task is a stored task, with what its runs come to.
type Task struct {
	store.Task
	History   []run.State
	Questions []schemas.Clarification
	// Plan is nil for a task with none, and Done has the numbers of its stages that are.
	Plan *schemas.PlanRecord
	Done []int
}

// A page has room for this much of any one text.
const longestText = 300

func short(s string) string { return text.Head(text.Line(s), longestText) }

// Recap tells a task's history from each run's present state.
func Recap(t Task) []schemas.Block {
	var answers, open, stages []string
	for _, c := range t.Questions {
		switch {
		case c.Status == schemas.Open:
			open = append(open, fmt.Sprintf("%s (blocks: %s) %s", c.ID, c.Blocks, short(c.Prefixed())))
		case c.Answer != "":
			answer := short(cmp.Or(strings.Join(c.Picked, "; "), c.Answer))
			if c.Disposition != "" && c.Disposition != schemas.AsAnswer && c.Disposition != schemas.AsSelect {
				answer += fmt.Sprintf(" (%s)", c.Disposition)
			}
			answers = append(answers, fmt.Sprintf("%s %s → %s", c.ID, short(c.Prefixed()), answer))
		}
	}
	caption := "Stages"
	if t.Plan != nil {
		if !t.Plan.Approved {
			caption += " (the plan is not approved)"
		}
		for _, stage := range t.Plan.Plan.Stages {
			stages = append(stages, fmt.Sprintf("%d %s: %s", stage.Number, short(stage.Title), t.standing(stage)))
		}
	}
	return []schemas.Block{
		{Caption: t.Key, Text: fmt.Sprintf("%s (%s, cost: %s)", short(t.Title), text.Count(len(t.History), "run"), report.Cost(t.Usage()))},
		{Caption: "Runs", Items: runs(t.History)},
		{Caption: "Answers", Items: answers},
		{Caption: "Open questions", Items: open},
		{Caption: caption, Items: stages},
		{Caption: "Next", Text: nextWords(t.Next())},
	}
}

// runs gives a verdict and a report only to a run that finished, since no other's has been checked.
func runs(history []run.State) (lines []string) {
	for i, s := range history {
		line := fmt.Sprintf("%s %s #%d: %s", s.Started.Local().Format("2006-01-02"), s.Type, s.Seq, s.Status)
		if !s.Finished || s.Outcome == nil {
			lines = append(lines, line+", no report. "+short(s.Reason))
			continue
		}
		if s.Outcome.Verdict != "" {
			line += ", " + short(s.Outcome.Verdict)
		}
		lines = append(lines, fmt.Sprintf("%s. %s (report: --run %d)", line, short(s.Outcome.Summary), i+1))
	}
	return lines
}

func (t Task) standing(stage schemas.Stage) string {
	if slices.Contains(t.Done, stage.Number) {
		return "done"
	}
	var needs []string
	for _, n := range stage.DependsOn {
		if !slices.Contains(t.Done, n) {
			needs = append(needs, strconv.Itoa(n))
		}
	}
	if len(needs) > 0 {
		return "open, after " + strings.Join(needs, ", ")
	}
	return "open"
}

func nextWords(step next.Step) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s", step.Kind, step.Type)) + ". " + short(step.Why)
}

// An item is an open stage, or a task that has none.
type item struct {
	name, title, effort string
	task                string
	// after names tasks, and stages of its own task.
	after    []string
	blockers []string
}

// Schedule lists the open work of a group in waves, each of which needs only those before it.
// Tasks holds the group's, and any others that they may wait for.
func Schedule(group string, tasks []Task) []schemas.Block {
	items := openItems(group, tasks)
	if len(items) == 0 {
		return []schemas.Block{{Text: fmt.Sprintf("Group %s has no open task.", group)}}
	}
	var blocks []schemas.Block
	var blockers []string
	for _, it := range items {
		for _, blocker := range it.blockers {
			blockers = append(blockers, it.task+": "+blocker)
		}
	}
	for len(items) > 0 {
		waits := func(it item) bool {
			return slices.ContainsFunc(items, it.waitsFor)
		}
		wave, caption := slices.DeleteFunc(slices.Clone(items), waits), fmt.Sprintf("Wave %d", len(blocks)+1)
		if len(wave) == 0 {
			wave, caption = items, "In no wave, since they wait in a circle, or for one"
		}
		items = slices.DeleteFunc(slices.Clone(items), func(it item) bool {
			return slices.ContainsFunc(wave, func(placed item) bool { return placed.name == it.name })
		})
		blocks = append(blocks, schemas.Block{Caption: caption, Table: schemas.NewTable([]string{"Work", "Title", "Effort", "After"}, wave, func(it item) []string {
			return []string{it.name, short(it.title), it.effort, strings.Join(it.after, ", ")}
		})})
	}
	return append(blocks, schemas.Block{Caption: "Blockers", Items: blockers})
}

func (it item) waitsFor(other item) bool {
	return slices.Contains(it.after, other.name) || slices.Contains(it.after, other.task)
}

func (t Task) open() bool { return t.Next().Kind != next.Done }

func openItems(group string, tasks []Task) (items []item) {
	tasks = slices.SortedFunc(slices.Values(tasks), func(a, b Task) int { return strings.Compare(a.Key, b.Key) })
	listed := func(t Task) bool { return store.Group(t.Key) == group && !t.Archived && t.open() }
	for _, t := range tasks {
		if !listed(t) {
			continue
		}
		var after []string
		blockers := t.blockers()
		for _, key := range t.After {
			switch i := slices.IndexFunc(tasks, func(other Task) bool { return other.Key == key }); {
			case i < 0:
				blockers = append(blockers, fmt.Sprintf("It comes after %s, which is no task.", key))
			case listed(tasks[i]):
				after = append(after, key)
			case tasks[i].open():
				blockers = append(blockers, fmt.Sprintf("It comes after %s, which is not done, and is archived or of another group.", key))
			}
		}
		own := t.items(after)
		own[0].blockers = blockers
		items = append(items, own...)
	}
	return items
}

// items returns the task's open stages, or else the task itself.
func (t Task) items(after []string) (items []item) {
	name := func(stage int) string { return fmt.Sprintf("%s stage %d", t.Key, stage) }
	effort := "not planned"
	if t.Plan != nil {
		effort = "built"
		for _, stage := range t.Plan.Plan.Stages {
			if slices.Contains(t.Done, stage.Number) {
				continue
			}
			it := item{name: name(stage.Number), title: stage.Title, effort: text.Count(len(stage.Steps), "step"), task: t.Key, after: slices.Clone(after)}
			for _, n := range stage.DependsOn {
				if !slices.Contains(t.Done, n) {
					it.after = append(it.after, name(n))
				}
			}
			items = append(items, it)
		}
	}
	if len(items) == 0 {
		items = []item{{name: t.Key, title: t.Title, effort: effort, task: t.Key, after: after}}
	}
	return items
}

func (t Task) blockers() []string {
	switch step := t.Next(); {
	case t.Fault != "":
		return []string{short(t.Fault)}
	case step.Kind == next.Start, step.Kind == next.Wait:
		return nil
	default:
		return []string{nextWords(step)}
	}
}
