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
