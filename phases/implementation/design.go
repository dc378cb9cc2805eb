package implementation

import (
	"slices"

	"okstra/internal/code/boundary"
	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/schemas"
)

// designFor returns as much of a plan's design as concerns a stage.
func designFor(plan schemas.Plan, number int) *schemas.Design {
	if plan.Design == nil {
		return nil
	}
	d := *plan.Design
	d.Surfaces = slices.DeleteFunc(slices.Clone(d.Surfaces), func(row schemas.SurfaceRow) bool { return row.Stage != number })
	d.Inputs = slices.DeleteFunc(slices.Clone(d.Inputs), func(input schemas.PreparedInput) bool { return !slices.Contains(input.Stages, number) })
	d.Variations = slices.DeleteFunc(slices.Clone(d.Variations), func(v schemas.Variation) bool { return v.Stage != number })
	d.Seams = slices.DeleteFunc(slices.Clone(d.Seams), func(seam schemas.Seam) bool { return seam.Stage != number })
	return &d
}

// unsampled keeps a pass on made-up fixtures from being taken for proof of an outside shape.
func unsampled(d *schemas.Design) (warnings []string) {
	if d == nil {
		return nil
	}
	for _, input := range d.Inputs {
		if boundary.Outside(input.Kind) && input.Sample.Path == "" {
			warnings = append(warnings, say.F("%s (%s) has no real sample. %s", input.ID, input.Need, schemas.UncheckedShape))
		}
	}
	return warnings
}

func architectureRule(style config.Style) string {
	switch style {
	case config.Hexagonal:
		return "Hexagonal: a new or changed dependency of a service on a concrete adapter, and not on a port, blocks."
	case config.Layered:
		return "Layered: a new or changed dependency of a layer on one above it blocks."
	default:
		return ""
	}
}
