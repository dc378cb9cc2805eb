package improvement

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/lead"
	"okstra/schemas"
)

// conclude needs no draft: the candidates come from the votes, and the writer only orders them.
func conclude(s run.State) run.Outcome {
	o, _, drafted := lead.Drafted[schemas.ImprovementRanking](s)
	offered, err := offerStep.Result(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	o.Body, o.Sections = lead.JSON(offered), offered.sections()
	if len(offered.Candidates) == 0 {
		if o.Verdict = "no-candidates"; drafted {
			o.Next = lead.Ready(schemas.Done, "The scan found nothing that is worth a task.")
		}
		return o
	}

	pick, asked := s.Asked(pickKey)
	var followUps []schemas.FollowUp
	var made []string
	for _, c := range offered.Candidates {
		followUp := c.followUp(s)
		if followUp.Picked = asked && pick.Took(c.option()); followUp.Picked {
			made = append(made, run.Request{Task: followUp.Task}.CommandLine())
		}
		followUps = append(followUps, followUp)
	}
	o.Verdict, o.FollowUps = "candidates-ready", append(followUps, o.FollowUps...)
	o.Next = lead.Ready(schemas.Done, "You picked no candidate.")
	if len(made) > 0 {
		o.Next.Rationale = say.F("Each pick is now a task. To start them:\n%s", say.Join(made, "\n"))
	}
	return o
}

// followUp words a brief that stands on its own, since the new task sees nothing of this one.
func (c candidate) followUp(s run.State) schemas.FollowUp {
	f, _ := s.Finding(c.Finding)
	brief := []string{strings.TrimLeftFunc(f.Detail, unicode.IsSpace), "", "Evidence:"}
	for _, e := range c.Evidence {
		brief = append(brief, "- "+cite.Place(e)+": "+text.Line(e.Quote))
	}
	brief = append(brief, "", say.F("This was candidate %s of %s (%s).", c.ID, s.Ref, c.traits()))
	return schemas.FollowUp{
		Idea: schemas.Idea{Title: text.Line(c.Title), Brief: strings.TrimSpace(say.Join(brief, "\n")), Scope: c.places(), Why: "A scan changes nothing."},
		Task: taskKey(s.Task, c.ID), Type: string(c.Next), Origin: schemas.PhaseContinuation,
	}
}

func (c candidate) traits() string {
	traits := []string{string(c.Lens), string(c.Severity), "", string(c.Class)}
	if c.Effort != "" {
		traits[2] = say.F("%s effort", c.Effort)
	}
	return say.Join(slices.DeleteFunc(traits, func(trait string) bool { return trait == "" }), ", ")
}

func (c candidate) places() string {
	return say.Join(list.Map(c.Evidence, cite.Place), ", ")
}

func (o offer) sections() []schemas.Section {
	scanned := []string{
		say.F("Scope: %s", say.Join(o.Paths, ", ")), say.F("Excluded: %s", cmp.Or(strings.Join(o.Exclude, ", "), "nothing")), say.F("Lenses: %s", say.Join(o.Lenses, ", ")),
	}
	table := schemas.NewTable([]string{"Candidate", "Weight", "Evidence", "Sources", "Starts with"}, o.Candidates, func(c candidate) []string {
		return []string{c.option().Label, c.traits(), c.places(), say.F("%s: %s", c.Finding, say.Join(c.Sources, ", ")), string(c.Next)}
	})
	return []schemas.Section{{Title: "Candidates", Blocks: []schemas.Block{
		{Items: scanned},
		{Table: table},
		{Caption: "Findings that are no candidates", Items: o.LeftOut},
	}}}
}
