package planning

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/boundary"
	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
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

// design notes where a plan's design does not answer to its surfaces.
func (c *checker) design() {
	d, detected := designOf(c.plan), boundary.Of(c.plan)
	for _, s := range detected {
		rows := list.Where(d.Surfaces, func(row schemas.SurfaceRow) bool { return row.Stage == s.Stage && row.Kind == s.Kind })
		c.need(len(rows) == 1, "Stage %d has the design surface %s (%s), and the plan has %d rows for it, not one.", s.Stage, s.Kind, s.Evidence, len(rows))
		c.need(len(rows) != 1 || rows[0].Evidence == s.Evidence, "The row for %s in stage %d gives other evidence than %q.", s.Kind, s.Stage, s.Evidence)
	}
	for _, row := range d.Surfaces {
		found := slices.ContainsFunc(detected, func(s boundary.Surface) bool { return row.Stage == s.Stage && row.Kind == s.Kind })
		c.need(found || row.Kind == schemas.SurfaceManualTest, "The plan has a row for %s in stage %d, which has no such surface.", row.Kind, row.Stage)
		c.row(d, row)
	}
	for _, input := range d.Inputs {
		c.input(d, input)
	}
	for _, v := range d.Variations {
		stage, staged := ledger.Find(c.plan, v.Stage)
		c.need(len(v.Implementations) >= 2 && filled(v.Behaviour, v.Evidence), "The variation point %.80q needs two implementations, and evidence.", v.Behaviour)
		c.need(staged || !filled(v.ExtractedAs), "The variation point %.80q is extracted in no stage of the plan.", v.Behaviour)
		c.need(c.styleOf(stage) != config.Hexagonal || strings.EqualFold(v.ExtractedAs, "port"), "The architecture is hexagonal, and the variation point %.80q is not extracted as a port.", v.Behaviour)
	}
	for _, s := range d.Seams {
		c.need(filled(s.Boundary, s.Injection, s.Replacement), "The test seam %.80q does not say how it is injected, or what replaces it.", s.Boundary)
	}
	c.need(c.plan.Design == nil || len(d.Interfaces)+len(d.Invariants)+len(d.Assumptions) > 0, "The plan states no interface, invariant or working assumption.")
	c.need(c.plan.Design == nil || filled(d.Reach, d.RollbackSignal), "The plan does not say how far the change reaches, or what would start a rollback.")
}

func (c *checker) row(d schemas.Design, row schemas.SurfaceRow) {
	named := list.Where(d.Inputs, func(input schemas.PreparedInput) bool { return names(row, input) })
	switch row.Handling {
	case schemas.PrepItem:
		c.need(len(named) > 0 && len(named) == len(row.Inputs), "%s in stage %d is a prep-item, and needs design inputs that name it back.", row.Kind, row.Stage)
	case schemas.InlineContract:
		c.need(!boundary.Outside(row.Kind) || slices.ContainsFunc(named, sampled),
			"%s in stage %d is an inline-contract with no real sample. %s", row.Kind, row.Stage, schemas.UncheckedShape)
	default:
		c.need(row.Handling == schemas.NotApplicable && filled(row.Reason), "%s in stage %d is set aside with no reason.", row.Kind, row.Stage)
	}
}

// names reports whether a row and a design input name each other.
func names(row schemas.SurfaceRow, input schemas.PreparedInput) bool {
	return slices.Contains(row.Inputs, input.ID) && input.Kind == row.Kind && slices.Contains(input.Stages, row.Stage)
}

func sampled(input schemas.PreparedInput) bool {
	return filled(input.Sample.Path, input.Sample.Source, input.Sample.Captured)
}

func (c *checker) input(d schemas.Design, input schemas.PreparedInput) {
	c.need(slices.ContainsFunc(d.Surfaces, func(row schemas.SurfaceRow) bool { return names(row, input) }), "No surface's row names design input %s.", input.ID)
	c.need(filled(input.Need, input.Proposal, string(input.Status)), "Design input %s needs a need, a proposal and a status.", input.ID)
	c.need(len(input.Facts) > 0 && filled(input.Confidence), "Design input %s cites no fact, or does not say how sure its proposal is.", input.ID)
	if input.Status == schemas.InputBlocked {
		c.need(filled(string(input.BlockedBy)) && input.BlockedBy != schemas.NoObstacle,
			"Design input %s is blocked, though not by policy, outside authority, a destructive migration or the lack of a safe default.", input.ID)
	} else {
		c.need(filled(input.Assumption, input.SafeDefault, input.Guardrails, input.ReviewWhen, input.IfStillOpen),
			"Design input %s is provisional, and lacks its assumption, safe default, guardrails, time of review or what follows then.", input.ID)
		c.need(!input.NeedsPerson, "Design input %s is for you to confirm: %s", input.ID, input.Proposal)
	}
	c.need(!boundary.Outside(input.Kind) || sampled(input), "Design input %s has no real sample. %s", input.ID, schemas.UncheckedShape)
}
