package erroranalysis

import (
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

func conclude(s run.State) run.Outcome {
	o, diagnosis, drafted := lead.Drafted[schemas.Diagnosis](s)
	repro, err := reproStep.Result(s)
	if err != nil && s.Request.Options[reproOption] != "" {
		return lead.Lacking(s, err)
	}
	diagnosis.Reproduced = diagnosis.Reproduced && repro.ran()
	o.Sections = sections(s, diagnosis, repro)
	if !drafted {
		return o
	}
	o.Body, o.Verdict = lead.JSON(diagnosis), earlier.CauseFound
	if !causeFound(s, diagnosis) {
		o.Verdict = "inconclusive"
		if o.Next.Phase == route.OptionSelection {
			o.Next = lead.Ready(s.Type, "No leading cause rests on an upheld finding, so it is too early to choose a fix.")
		}
	}
	return o
}

func causeFound(s run.State, diagnosis schemas.Diagnosis) bool {
	return slices.ContainsFunc(leadingSupport(s, diagnosis), func(f schemas.Finding) bool {
		holds, settled := lead.Holds(s, f)
		return holds && settled
	})
}

// leadingSupport returns the findings that the leading cause rests on.
func leadingSupport(s run.State, diagnosis schemas.Diagnosis) []schemas.Finding {
	var support []schemas.Finding
	for _, cause := range diagnosis.Causes {
		for _, id := range cause.Findings {
			if f, ok := s.Finding(id); ok && cause.ID != "" && cause.ID == diagnosis.LeadingCause {
				support = append(support, f)
			}
		}
	}
	return support
}

func sections(s run.State, diagnosis schemas.Diagnosis, repro reproduction) []schemas.Section {
	reproduced := schemas.Block{Caption: "Reproduced", Text: "No: okstra was given no command to run (--repro)."}
	var output schemas.Block
	if repro.Command != "" {
		reproduced.Text, output.Code = "No: the command's output does not show the symptom.", repro.String()
	}
	if diagnosis.Reproduced {
		reproduced.Text = "Yes, by okstra, in a throw-away tree."
	}
	causes := schemas.NewTable([]string{"Cause", "Statement", "Rests on"}, diagnosis.Causes, func(c schemas.Cause) []string {
		if c.ID == diagnosis.LeadingCause {
			c.ID = say.F("%s (leading)", c.ID)
		}
		return []string{c.ID, c.Statement, say.Join(lead.Cited(s, c.Findings), ", ")}
	})
	return []schemas.Section{{Title: "Diagnosis", Blocks: []schemas.Block{
		{Caption: "Symptom", Text: diagnosis.Symptom},
		{Table: causes},
		{Caption: "Next diagnostic", Text: diagnosis.NextDiagnostic},
		reproduced, output,
	}}}
}
