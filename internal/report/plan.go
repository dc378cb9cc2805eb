package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/code/boundary"
	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report/page"
	"okstra/internal/store/projects"
	"okstra/internal/text"
	"okstra/schemas"
)

// A PlanLayout is a plan in the pieces that a report and the console's plan reader each put in their own order.
type PlanLayout struct {
	// Standing is what could change one's mind about approving: disputes and warnings, then the gate.
	Standing []schemas.Block
	// Design is the direction, the files, the requirements and all else that is not a stage.
	Design []schemas.Block
	Graph  schemas.Block
	// Order goes under the graph, and is empty for a plan of one project.
	Order    schemas.Block
	Stages   []schemas.Section
	Commands schemas.Block
	Votes    []schemas.Block
	Changes  schemas.Block
}

// Plan lays p out.
func Plan(p schemas.PlanRecord) PlanLayout {
	// The record's list has the config's commands too; the plan's own are added so that none can be missed.
	commands := slices.Concat(p.Commands, list.Where(p.Plan.Commands(), func(c string) bool { return !slices.Contains(p.Commands, c) }))
	return PlanLayout{
		Standing: planStanding(p),
		Design:   design(p.Plan),
		Graph:    schemas.Block{Graph: list.Map(p.Plan.Stages, stageNode)},
		Order:    schemas.Block{Text: p.Order},
		Stages:   list.Map(p.Plan.Stages, stage),
		Commands: shell("Every command that okstra will run", commands...),
		Votes:    list.Map(p.Items, itemVotes),
		Changes:  schemas.Block{Items: slices.Concat(p.Changes, list.Map(p.Ledger, supersession))},
	}
}

func planParts(p *schemas.PlanRecord) []part {
	if p == nil {
		return nil
	}
	layout := Plan(*p)
	return slices.Concat(
		[]part{
			section(kindPlain, "Plan", slices.Concat(layout.Standing, layout.Design, []schemas.Block{layout.Commands})...),
			section(kindPlain, "Stages", layout.Graph, layout.Order),
		},
		list.Map(layout.Stages, func(s schemas.Section) part { return part{Section: s, kind: kindEntry} }),
		[]part{
			section(kindPlain, "Votes on the plan", layout.Votes...),
			section(kindPlain, "Changes since the last plan", layout.Changes),
		},
	)
}

func planStanding(p schemas.PlanRecord) []schemas.Block {
	disputed := list.Where(p.Items, func(item schemas.PlanItem) bool {
		return item.Class == schemas.ItemContested || item.Class == schemas.ItemMajorityDisagree || item.Class == schemas.ItemReproduced
	})
	approval := withMark(page.Waiting, "not approved")
	if p.Approved {
		approval = withMark(page.Done, "approved")
		if p.Approval != nil {
			approval = withMark(page.Done, say.F("approved by %s", join(", ", p.Approval.By, p.Approval.At.Format(dateAndTime))))
		}
	}
	gates := map[schemas.Gate]string{schemas.GatePassed: page.Done, schemas.GateWithDissent: page.Partly, "": ""}
	mark, passed := gates[p.Gate]
	if !passed {
		mark = page.Failed
	}
	return append(list.Map(disputed, itemVotes),
		schemas.Block{Caption: "Warnings", Items: marked(page.Alert, p.Warnings)},
		edited(p.Edit),
		facts("",
			fact{"Gate", join(" ", mark, string(p.Gate))},
			fact{"Approval", approval},
			fact{"Size", join(", ", text.Count(len(p.Plan.Stages), "stage"), text.Count(len(p.Plan.Files), "file"))},
			fact{"Projects", projectsOf(p)},
			fact{"Digest", fmt.Sprintf("%.12s", p.Digest)}))
}

// projectsOf names the projects of a plan that reaches beyond the task's own, each with the folder that stands for it.
func projectsOf(p schemas.PlanRecord) string {
	if p.Order == "" {
		return ""
	}
	set := projects.Set(p.Projects)
	return join(", ", list.Map(set.Used(p.Plan), func(name string) string {
		if name == "" {
			return say.F("%s (./)", set.Label(name))
		}
		return say.F("%s (%s/)", name, projects.Folder(name))
	})...)
}

func edited(edit *schemas.PlanEdit) schemas.Block {
	if edit == nil {
		return schemas.Block{}
	}
	return schemas.Block{Caption: say.F("Edited by %s", join(", ", edit.By, edit.At.Format(dateAndTime))), Items: edit.Changes}
}

func design(p schemas.Plan) []schemas.Block {
	return slices.Concat([]schemas.Block{
		{Caption: "Direction", Text: p.Direction},
		captioned("Files", table([]string{"Path", "Action", "Change"}, p.Files, func(f schemas.PlanFile) []string {
			return []string{f.Path, string(f.Action), join("\n", f.Summary, f.Details)}
		})),
		captioned("Requirements", table([]string{"ID", "Requirement", "Covered by"}, p.Requirements, func(c schemas.Coverage) []string {
			return []string{c.ID, c.Statement, coveredBy(c)}
		})),
		captioned("Design inputs", table([]string{"Need", "Proposal", "Status"}, p.DesignInputs, func(d schemas.DesignInput) []string {
			return []string{d.Need, d.Proposal, string(d.Status)}
		})),
		{Caption: "Test seams", Items: p.TestSeams},
		{Caption: "Variation points", Items: p.VariationPoints},
		{Caption: "Why there are no variation points", Text: p.NoVariationReason},
		{Caption: "Dependencies", Items: p.Dependencies},
		{Caption: "Risks", Items: p.Risks},
		shell("Validation of the whole task", p.Validation...),
		{Caption: "Rollback, in order", Items: p.Rollback},
		facts("Glossary", list.Map(p.Glossary, func(t schemas.Term) fact { return fact{t.Term, t.Meaning} })...),
	}, surfaces(p), list.Map(p.Decisions, func(d schemas.Decision) schemas.Block {
		return facts(say.F("Decision: %s", d.Title), fact{"Status", "Proposed"}, fact{"Context", d.Context}, fact{"Decision", d.Decision},
			fact{"Alternatives", join("\n", d.Alternatives...)}, fact{"Consequences", d.Consequences})
	}))
}

func stageNode(s schemas.Stage) schemas.Node {
	return schemas.Node{ID: strconv.Itoa(s.Number), Label: s.Title, After: list.Map(s.DependsOn, strconv.Itoa)}
}

func stage(s schemas.Stage) schemas.Section {
	var exemption string
	if s.Exempt() {
		exemption = string(s.Exemption)
	}
	blocks := []schemas.Block{facts("",
		fact{"After", say.Join(list.Map(s.DependsOn, func(n int) string { return say.F("stage %d", n) }), ", ")},
		fact{"Done when", s.ExitContract},
		fact{"May remove or skip", join(", ", list.Map(s.Retires, schemas.Retirement.String)...)},
		fact{"Exempt as", exemption}), shell("Before any edit", s.Pre...)}
	for i, step := range s.Steps {
		blocks = append(blocks, facts(say.F("%s · %s", say.F("Step %d", i+1), step.Label()),
			fact{"Files", join(", ", step.Files...)}, fact{"Command", verbatim(step.Command)},
			fact{"Outcome", cmp.Or(step.Outcome, page.Absent)},
			fact{"Success", step.Cases.Success}, fact{"Boundary", step.Cases.Boundary}, fact{"Failure", step.Cases.Failure}))
	}
	conformance := cmp.Or(ifAny("Conformance, with %s", schemas.Resources{List: s.Conformance.Requires.List}), "Conformance")
	if s.Conformance.Advises() {
		conformance = say.F("%s (only advises, unless the config's services provide what it needs)", conformance)
	}
	blocks = append(blocks, shell("Validation", s.Validation...), shell(conformance, s.Conformance.Command),
		schemas.Block{Caption: "Why there is no conformance script", Text: s.Conformance.Exemption})
	return section(kindEntry, join(dot, say.F("Stage %d", s.Number), s.Title), blocks...).Section
}

func shell(caption string, commands ...string) schemas.Block {
	commands = list.Where(commands, func(command string) bool { return command != "" })
	return schemas.Block{Caption: caption, Code: say.Join(marked("$", list.Map(commands, verbatim)), "\n")}
}

// verbatim spells out a command that cleaning would change: what is approved must be what is run.
func verbatim(command string) string {
	if spaced := strings.ReplaceAll(command, "\t", " "); text.Clean(spaced) != spaced {
		return strconv.QuoteToASCII(command)
	}
	return command
}

func itemVotes(item schemas.PlanItem) schemas.Block {
	marks := map[schemas.ItemClass]string{
		schemas.ItemAgreed: page.Done, schemas.ItemDissent: page.Partly, schemas.ItemContested: page.Split,
		schemas.ItemMajorityDisagree: page.Failed, schemas.ItemReproduced: page.Failed, schemas.ItemUnverified: page.Asking,
	}
	return schemas.Block{
		Caption: withMark(cmp.Or(marks[item.Class], page.Waiting), join(dot, item.ID, string(item.Class))),
		Items:   append([]string{item.Text}, list.Map(item.Votes, planVote)...),
	}
}

func planVote(v schemas.PlanVote) string {
	notes := []string{say.F("round %d", v.Round)}
	if v.Verdict == schemas.Disagree {
		notes = append(notes, objection(v.Kind))
		if v.Fixability != schemas.NothingToFix {
			notes = append(notes, string(v.Fixability))
		}
		if v.Probe.Kind != "" && v.Probe.Kind != schemas.ProbeNone {
			if probe := join(" ", string(v.Probe.Kind), v.Probe.Path); v.Reproduced {
				notes = append(notes, say.F("probe %s reproduced", probe))
			} else {
				notes = append(notes, say.F("probe %s not reproduced", probe))
			}
		}
	}
	return opinion(v.Worker, v.Verdict, v.Reason, notes...)
}

func objection(kind schemas.ObjectionKind) string {
	return ifAny("%s: %s", say.F("kind %s", kind), map[schemas.ObjectionKind]string{
		schemas.ObjectionContradiction: "citations contradict",
		schemas.ObjectionUnrunnable:    "cannot be run as written",
		schemas.ObjectionUnobservable:  "shows nothing observable",
		schemas.ObjectionRollback:      "cannot be undone in that order",
		schemas.ObjectionDirection:     "goes against the direction",
		schemas.ObjectionUncovered:     "requirement not covered",
	}[kind])
}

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
	}, list.Map(d.Inputs, preparedInput), list.Map(d.Variations, variation), []schemas.Block{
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
	cited := list.Map(in.Facts, func(c schemas.Citation) string { return say.F("%s %s", cite.Place(c), c.Quote) })
	return facts(join(dot, say.F("Design input %s", in.ID), string(in.Kind), status),
		fact{"Stages", say.Join(list.Map(in.Stages, strconv.Itoa), ", ")}, fact{"Need", in.Need}, fact{"Facts", join("\n", cited...)},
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
