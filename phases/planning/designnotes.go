package planning

import (
	"slices"
	"strings"

	"okstra/internal/code/boundary"
	"okstra/internal/config"
	"okstra/internal/list"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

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
