package planning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/vote"
	"okstra/schemas"
)

// The starts of the items' ids.
const (
	directionItem  = "P-Dir-"
	stepItem       = "P-Step-"
	dependencyItem = "P-Dep-"
	validationItem = "P-Val-"
	rollbackItem   = "P-Rb-"
	inputItem      = "P-Prep-"
	variationItem  = "P-Var-"
)

// The id of the item that says why there are no variation points, and the one that it has in a run of workflow 1.
const noVariationItem, firstNoVariationItem = variationItem + "0", variationItem + "1"

// itemsOf cuts a plan into the parts that are voted on. A vote is on an item's text: ids shift when a step is put in.
func itemsOf(p schemas.Plan) []schemas.PlanItem {
	var items []schemas.PlanItem
	counts := map[string]int{}
	add := func(kind string, stage int, texts ...string) {
		for _, text := range texts {
			counts[kind]++
			items = append(items, schemas.PlanItem{ID: fmt.Sprint(kind, counts[kind]), Stage: stage, Text: text, Votes: []schemas.PlanVote{}})
		}
	}
	add(directionItem, 0, p.Direction)
	for _, s := range p.Stages {
		add(dependencyItem, s.Number, stageText(s))
		for _, step := range s.Steps {
			add(fmt.Sprintf("%s%d.", stepItem, s.Number), s.Number, stepText(p, step))
		}
		add(validationItem, s.Number, exitText(s))
	}
	add(dependencyItem, 0, p.Dependencies...)
	for _, command := range p.Validation {
		add(validationItem, 0, validationText(command))
	}
	for i, move := range p.Rollback {
		add(rollbackItem, 0, say.F("Rollback, move %d: %s", i+1, move))
	}
	for _, row := range p.Requirements {
		step, _ := coveringStep(p, row)
		how := say.F("Covered in stage %d by: %s", row.Stage, cmp.Or(step.Label(), "finished work"))
		if !covers(row) {
			how = say.F("Not covered (%s): %s", row.Status, row.Note)
		}
		add(vote.RequirementItem, row.Stage, itemText(say.F("%s: %s", row.ID, row.Statement), how))
	}
	for _, input := range p.DesignInputs {
		add(inputItem, 0, itemText(input.Need, say.F("Proposal (%s): %s", input.Status, input.Proposal)))
	}
	if add(variationItem, 0, p.VariationPoints...); len(p.VariationPoints) == 0 {
		add(variationItem, 0, say.F("No variation points: %s", p.NoVariationReason))
		items[len(items)-1].ID = noVariationItem
	}
	return append(items, designItems(designOf(p))...)
}

func validationText(command string) string {
	return say.F("The finished task is validated by: %s", command)
}

// echoes maps the id of each of items that only repeats an earlier one to that one's. A lean run has one vote stand for both.
// The task's validation repeats that of a plan's only stage, if it is one of the same commands.
func echoes(s run.State, p schemas.Plan, items []schemas.PlanItem) map[string]string {
	if !s.Lean {
		return nil
	}
	same := map[string]string{}
	for i, item := range items {
		first, found := list.Find(items[:i], func(other schemas.PlanItem) bool {
			if kind(other) == validationItem && other.Stage != 0 && len(p.Stages) == 1 {
				return slices.Contains(list.Map(p.Stages[0].Validation, validationText), item.Text)
			}
			return other.Stage == item.Stage && strings.EqualFold(text.Line(other.Text), text.Line(item.Text))
		})
		if found {
			same[item.ID] = cmp.Or(same[first.ID], first.ID)
		}
	}
	return same
}

func stageText(s schemas.Stage) string {
	text := say.F("Stage %d (%s) depends on no other stage.", s.Number, s.Title)
	if len(s.DependsOn) > 0 {
		text = say.F("Stage %d (%s) depends on stages %v.", s.Number, s.Title, s.DependsOn)
	}
	if len(s.Pre) > 0 {
		text = say.F("%s %s", text, say.F("Before any edit, this passes: %s.", say.Join(s.Pre, "; ")))
	}
	if s.Exempt() {
		text = say.F("%s %s", text, say.F("It starts with no failing test, as %s.", s.Exemption))
	}
	return text
}

func stepText(p schemas.Plan, step schemas.PlanStep) string {
	files := slices.Clone(step.Files)
	for i, path := range files {
		if at := slices.IndexFunc(p.Files, func(f schemas.PlanFile) bool { return f.Path == path }); at >= 0 {
			files[i] = say.F("%s (%s)", files[i], p.Files[at].Action)
		}
	}
	text := itemText(step.Label(), say.F("Files: %s", say.Join(files, ", ")), say.F("Command: %s", step.Command), say.F("Outcome: %s", step.Outcome))
	if cases := step.Cases; cases != (schemas.TestCases{}) {
		text = itemText(text, say.F("Success: %s", cases.Success), say.F("Boundary: %s", cases.Boundary), say.F("Failure: %s", cases.Failure))
	}
	return text
}

func exitText(s schemas.Stage) string {
	conformance := cmp.Or(s.Conformance.Command, say.F("none, because: %s", s.Conformance.Exemption))
	if requires := s.Conformance.Requires.String(); filled(requires) {
		conformance = say.F("%s (requires %s)", conformance, requires)
	}
	if s.Conformance.NeedsService {
		conformance = say.F("%s (needs a service)", conformance)
	}
	return itemText(say.F("Stage %d is done when: %s", s.Number, s.ExitContract), say.F("Validated by: %s", say.Join(s.Validation, "; ")), say.F("Conformance: %s", conformance))
}

// itemText joins lines that are each a sentence of their own, since a later plan's changes quote single ones.
func itemText(lines ...string) string { return say.Join(lines, "\n") }

// kind is the start of an item's id.
func kind(item schemas.PlanItem) string { return item.ID[:strings.LastIndex(item.ID, "-")+1] }

// twin finds the one among others that says what item says.
func twin(item schemas.PlanItem, others []schemas.PlanItem) (schemas.PlanItem, bool) {
	same := list.Where(others, func(other schemas.PlanItem) bool {
		return other.Text == item.Text && other.Stage == item.Stage && kind(other) == kind(item)
	})
	if len(same) == 0 {
		return schemas.PlanItem{}, false
	}
	return same[max(slices.IndexFunc(same, func(other schemas.PlanItem) bool { return other.ID == item.ID }), 0)], true
}

// absent returns those of items that have no twin among others.
func absent(items, others []schemas.PlanItem) []schemas.PlanItem {
	return list.Where(items, func(item schemas.PlanItem) bool {
		_, found := twin(item, others)
		return !found
	})
}

// bearsOn reports whether mending the disputed item may take a change to the other.
func bearsOn(disputed, other schemas.PlanItem) bool {
	switch {
	case kind(disputed) == directionItem:
		return true
	case kind(disputed) == kind(other):
		return disputed.ID == other.ID || kind(disputed) == rollbackItem // a rollback is mended by changing its order
	default:
		return disputed.Stage != 0 && disputed.Stage == other.Stage
	}
}

func objectedTo(items []schemas.PlanItem) []schemas.PlanItem {
	return list.Where(items, func(item schemas.PlanItem) bool { return len(vote.Objections(item)) > 0 })
}
