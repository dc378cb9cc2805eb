package report

import (
	"cmp"
	"slices"
	"strconv"

	"okstra/internal/code/boundary"
	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/schemas"
)

func captioned(caption string, b schemas.Block) schemas.Block {
	b.Caption = caption
	return b
}

// surfaces lays out a plan's design, or says why it has none.
func surfaces(p schemas.Plan) []schemas.Block {
	d := p.Design
	if d == nil {
		if len(p.DesignInputs) > 0 || len(boundary.Of(p)) > 0 {
			return nil
		}
		return []schemas.Block{{Caption: "Design surfaces", Text: "no-design-inputs: okstra found no design surface in any stage."}}
	}
	return slices.Concat([]schemas.Block{
		captioned("Design surfaces", table([]string{"Stage", "Surface", "Handling"}, d.Surfaces, func(row schemas.SurfaceRow) []string {
			return []string{strconv.Itoa(row.Stage), join("\n", string(row.Kind), row.Evidence), join("\n", join(" ", string(row.Handling), join(", ", row.Inputs...)), row.Reason)}
		})),
	}, each(d.Inputs, preparedInput), each(d.Variations, variation), []schemas.Block{
		captioned("Where tests replace something", table([]string{"Stage", "Boundary", "Injected by", "Replaced by"}, d.Seams, func(s schemas.Seam) []string {
			return []string{strconv.Itoa(s.Stage), s.Boundary, s.Injection, s.Replacement}
		})),
		{Caption: "Interfaces", Items: d.Interfaces},
		{Caption: "Invariants", Items: d.Invariants},
		{Caption: "Working assumptions", Items: d.Assumptions},
		facts("", fact{"Reach", d.Reach}, fact{"Roll back if", d.RollbackSignal}),
	})
}

func preparedInput(in schemas.PreparedInput) schemas.Block {
	status := string(in.Status)
	if in.Status == schemas.InputBlocked {
		status = cmp.Or(ifAny("blocked by %s", in.BlockedBy), status)
	}
	cited := each(in.Facts, func(c schemas.Citation) string { return say.F("%s %s", cite.Place(c), c.Quote) })
	return facts(join(dot, say.F("Design input %s", in.ID), string(in.Kind), status),
		fact{"Stages", say.Join(each(in.Stages, strconv.Itoa), ", ")}, fact{"Need", in.Need}, fact{"Facts", join("\n", cited...)},
		fact{"Open", join("\n", in.OpenQuestions...)}, fact{"Proposal", in.Proposal}, fact{"Assumes", in.Assumption},
		fact{"Confidence", in.Confidence}, fact{"Safe default", in.SafeDefault}, fact{"Guardrails", in.Guardrails},
		fact{"Look again", in.ReviewWhen}, fact{"If still open", in.IfStillOpen},
		fact{"Sample", join(", ", in.Sample.Path, in.Sample.Source, in.Sample.Captured)})
}

func variation(v schemas.Variation) schemas.Block {
	extracted := "no"
	if v.ExtractedAs != "" {
		extracted = say.F("as %s, in stage %d", v.ExtractedAs, v.Stage)
	}
	return facts(say.F("Varies: %s", v.Behaviour), fact{"As", join(", ", v.Implementations...)}, fact{"Evidence", v.Evidence}, fact{"Extracted", extracted})
}

func supersession(s schemas.Supersession) string {
	return join("; ", say.F("%s: %s", s.Answer, join(" ", string(s.Result), join(", ", s.Changed...))), ifAny("kept %s", join(", ", s.Kept...)))
}

func coveredBy(c schemas.Coverage) string {
	if c.Status == "" || c.Status == schemas.Covered {
		return say.F("stage %d, step %d", c.Stage, c.Step)
	}
	return join(": ", string(c.Status), c.Note)
}
