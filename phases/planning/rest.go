package planning

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/vote"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// restOf attaches what a plan says beside the items that are voted on, so that a voter reads nothing twice.
func restOf(p schemas.Plan, onBallot []schemas.PlanItem) []prompts.Attachment {
	var lines []string
	add := func(label string, texts ...string) {
		for _, words := range texts {
			if filled(words) {
				lines = append(lines, label+": "+strings.TrimSpace(words))
			}
		}
	}
	for _, item := range itemsOf(p) {
		if !slices.ContainsFunc(onBallot, func(asked schemas.PlanItem) bool { return asked.ID == item.ID }) {
			add(item.ID, strings.ReplaceAll(item.Text, "\n", "\n  "))
		}
	}
	for _, f := range p.Files {
		add(fmt.Sprintf("File %s (%s)", f.Path, f.Action), f.Summary+" "+f.Details)
	}
	for _, s := range p.Stages {
		for _, retired := range s.Retires {
			add(fmt.Sprintf("Stage %d retires", s.Number), retired.String())
		}
	}
	add("Test seam", p.TestSeams...)
	add("Risk", p.Risks...)
	d := designOf(p)
	add("Interface", d.Interfaces...)
	add("Invariant", d.Invariants...)
	add("Assumption", d.Assumptions...)
	add("Reach", d.Reach)
	add("What would start a rollback", d.RollbackSignal)
	for _, input := range d.Inputs {
		add("Design input", string(lead.JSON(input)))
	}
	for _, decision := range p.Decisions {
		add("Decision", string(lead.JSON(decision)))
	}
	return attach("The rest of the plan", lines...)
}

// forBallot has the item of a requirement point to its statement and its step, which a voter has already. A stage's commands are set apart.
func (in inputs) forBallot(p schemas.Plan, item schemas.PlanItem) schemas.PlanItem {
	if stage, found := ledger.Find(p, item.Stage); found && item.Text == stageText(stage) {
		stage.Pre = list.Map(stage.Pre, inBackticks)
		item.Text = stageText(stage)
	} else if found && item.Text == exitText(stage) {
		stage.Validation = list.Map(stage.Validation, inBackticks)
		item.Text = exitText(stage)
	}
	row, found := list.Find(p.Requirements, func(row schemas.Coverage) bool { return strings.HasPrefix(item.Text, row.ID+": ") })
	if _, byStep := coveringStep(p, row); !found || kind(item) != vote.RequirementItem || !byStep || !covers(row) {
		return item
	}
	what := row.ID
	if !slices.ContainsFunc(in.Requirements, func(r schemas.StatedRequirement) bool { return r.ID == row.ID && r.Statement == row.Statement }) {
		what = say.F("%s: %s", row.ID, row.Statement)
	}
	item.Text = itemText(what, say.F("Covered in stage %d by: %s", row.Stage, fmt.Sprintf("%s%d.%d", stepItem, row.Stage, row.Step)))
	return item
}

func inBackticks(command string) string { return "`" + command + "`" }
