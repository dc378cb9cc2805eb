package planning

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/phases/lead"

	"okstra/internal/code/boundary"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/schemas"
)

const designDuty = "plan-design"

// unfoundStep holds what a design cites and the project lacks.
var unfoundStep = run.Step[[]string]{Key: "design/unfound"}

type designInput struct {
	Surfaces   []boundary.Surface `json:"surfaces"`
	Objections []string           `json:"objections,omitempty"`
}

func needsDesign(plan schemas.Plan) bool {
	return len(boundary.Of(plan)) > 0 || (len(plan.Stages) > 1 && len(plan.VariationPoints) > 0)
}

// firstDesign designs the first draft. A run that is carried over with its vote begun goes on without.
func (r review) firstDesign(ctx context.Context, plan schemas.Plan) (schemas.Plan, error) {
	if s := r.lead.State(); termsStep.Taken(s) && !unfoundStep.For(designBatch(firstRound)).Taken(s) {
		return plan, nil
	}
	var before schemas.Plan
	if r.Addressing {
		before = r.Previous.Plan
	}
	return r.designed(ctx, firstRound, plan, before, r.addressed())
}

func designBatch(round int) string { return fmt.Sprint(designDuty, "-", round) }

// designed returns plan with its design, and makes that the run's draft. The design of the plan before it
// stays if the surfaces are the same and nobody objects to it. A writer that fails leaves warnings, and no more.
func (r review) designed(ctx context.Context, round int, plan, before schemas.Plan, disputed []schemas.PlanItem) (schemas.Plan, error) {
	if !needsDesign(plan) || (round == lastRound && before.Design == nil && needsDesign(before)) { // one that gave no design is not paid again
		return plan, nil
	}
	input := designInput{Surfaces: append([]boundary.Surface{}, boundary.Of(plan)...)}
	input.Objections = list.Map(list.Where(disputed, isDesignItem), run.Objected)
	key := designBatch(round)
	if plan.Design = before.Design; plan.Design == nil || len(input.Objections) > 0 || !slices.Equal(input.Surfaces, boundary.Of(before)) {
		answers, err := lead.Gather(ctx, r.lead, lead.Batch[schemas.Design]{
			Key: key, Step: schemas.StepReport, Workers: r.lead.State().Active(run.RoleWriter),
			Assign: lead.Everyone(lead.Assignment{Duty: designDuty, Data: input, Attachments: slices.Concat(r.aims(), attachPlan("The plan", plan))}),
		})
		if err != nil {
			return plan, err
		}
		if len(answers) > 0 && !saysNothing(answers[0].Value) {
			plan.Design = &answers[0].Value
		}
	}
	if plan.Design == nil {
		return plan, nil
	}
	if _, err := lead.Do(r.lead, unfoundStep.For(key), func() ([]string, error) { return r.unfound(*plan.Design), nil }); err != nil {
		return plan, err
	}
	return plan, r.lead.Redraft(key, lead.JSON(plan))
}

func saysNothing(d schemas.Design) bool { return alike(d, schemas.Design{}) }

func (r review) unfound(design schemas.Design) (warnings []string) {
	files := r.lead.Files()
	for _, input := range design.Inputs {
		for _, fact := range list.Where(files.CheckAll(input.Facts), schemas.Evidence.Invented) {
			warnings = append(warnings, say.F("Design input %s rests on %s:%d, which was not found.", input.ID, fact.Path, fact.Line))
		}
		if exists, _ := files.Exists(input.Sample.Path); filled(input.Sample.Path) && !exists {
			warnings = append(warnings, say.F("The sample of design input %s, %s, is not in the project, so its shape is unchecked.", input.ID, input.Sample.Path))
		}
	}
	return warnings
}

// unfoundIn returns what the run's last design cites and the project lacks.
func unfoundIn(s run.State) (warnings []string, err error) {
	for round := firstRound; round <= lastRound; round++ {
		found, err := unfoundStep.For(designBatch(round)).Optional(s)
		if err != nil {
			return nil, err
		}
		if found != nil {
			warnings = *found
		}
	}
	return warnings, nil
}

func designOf(plan schemas.Plan) schemas.Design {
	if plan.Design == nil {
		return schemas.Design{}
	}
	return *plan.Design
}

// needs returns the plan's own design inputs, and then those of its design.
func needs(plan schemas.Plan) []schemas.DesignInput {
	all := slices.Clone(plan.DesignInputs)
	for _, input := range designOf(plan).Inputs {
		all = append(all, input.DesignInput)
	}
	return all
}

// The starts of the ids of a design's items.
const (
	surfaceItem   = inputItem + "S"
	extractedItem = variationItem + "D"
	seamItem      = "P-Seam-"
)

func isDesignItem(item schemas.PlanItem) bool {
	return slices.ContainsFunc([]string{surfaceItem, extractedItem, seamItem}, func(start string) bool { return strings.HasPrefix(item.ID, start) })
}

func designItems(d schemas.Design) (items []schemas.PlanItem) {
	add := func(id string, stage int, text string) {
		if !slices.Contains(idsOf(items), id) { // a doubled row has its warning
			items = append(items, schemas.PlanItem{ID: id, Stage: stage, Text: text, Votes: []schemas.PlanVote{}})
		}
	}
	for _, row := range d.Surfaces {
		lines := []string{say.F("Stage %d has the surface %s (%s), and it is %s: %s", row.Stage, row.Kind, row.Evidence, row.Handling, row.Reason)}
		for _, input := range list.Where(d.Inputs, func(input schemas.PreparedInput) bool { return slices.Contains(row.Inputs, input.ID) }) {
			lines = append(lines, say.F("%s: %s", input.ID, input.Need), say.F("Proposal (%s): %s", input.Status, input.Proposal))
		}
		add(fmt.Sprintf("%s%d-%s", surfaceItem, row.Stage, row.Kind), row.Stage, say.Join(lines, "\n"))
	}
	for i, v := range d.Variations {
		text := say.F("%s varies, as %s: %s", v.Behaviour, strings.Join(v.Implementations, ", "), v.Evidence)
		if filled(v.ExtractedAs) {
			text = say.F("%s\n%s", text, say.F("Extracted as %s in stage %d.", v.ExtractedAs, v.Stage))
		}
		add(fmt.Sprint(extractedItem, i+1), 0, text)
	}
	for i, s := range d.Seams {
		add(fmt.Sprint(seamItem, i+1), s.Stage, itemText(say.F("Test seam: %s", s.Boundary), say.F("Injected by: %s", s.Injection), say.F("Replaced by: %s", s.Replacement)))
	}
	return items
}
