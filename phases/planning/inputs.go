package planning

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/config"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store/projects"
	"okstra/internal/workspace"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

var inputsStep = run.Step[inputs]{Key: "grounds"}

// The inputs are all that a plan rests on from outside its run, fixed when the run begins.
type inputs struct {
	Direction    string                      `json:"direction"`
	Requirements []schemas.StatedRequirement `json:"requirements,omitempty"`
	// FromBrief marks requirements that okstra took from the brief, since no discovery has run.
	FromBrief bool             `json:"fromBrief,omitempty"`
	EndStates []brief.EndState `json:"endStates,omitempty"`
	// Unsourced holds a line for each requirement whose source does not check out.
	Unsourced     []string     `json:"unsourced,omitempty"`
	Style         config.Style `json:"style,omitempty"`
	ADRCandidates []string     `json:"adrCandidates,omitempty"`
	// Terms are the words of the brief's rows about terms.
	Terms []string `json:"terms,omitempty"`
	// Commands are those of the config that okstra will run beside the plan's own.
	Commands    []string `json:"commands,omitempty"`
	Uncommitted bool     `json:"uncommitted,omitempty"`
	// Projects and Others are empty unless the planners see a project beside the task's own.
	Projects projects.Set   `json:"projects,omitempty"`
	Others   []otherProject `json:"others,omitempty"`

	// Previous is the task's last plan, and Finished the numbers of the stages that are done.
	Previous *schemas.PlanRecord `json:"previous,omitempty"`
	Finished []int               `json:"finished,omitempty"`
	// Built says what is on the stages' branches.
	Built []string `json:"built,omitempty"`
	// Addressing says that the run only rewrites what the planners objected to in the previous plan.
	Addressing bool    `json:"addressing,omitempty"`
	Sweeps     []sweep `json:"sweeps,omitempty"`
	// Reopened holds the stages that the operator's answers are about. It is empty when the whole plan is in question.
	Reopened []int `json:"reopened,omitempty"`
}

func inputsOf(ctx context.Context, l *lead.Lead, snapshot workspace.Snapshot) (_ inputs, err error) {
	s := l.State()
	b, _ := brief.Parse(s.Brief) // it was admitted
	in := inputs{
		Direction: l.Option(earlier.DirectionOption), Requirements: earlier.Requirements(l.History), ADRCandidates: b.ADRCandidates,
		Uncommitted: snapshot.Dirty, Finished: ledger.Finished(l.History), Built: built(l.History),
		EndStates: b.EndStates(), Terms: termRows(b), Style: l.Config.Architecture.Style,
	}
	in.Unsourced = earlier.Doubted(l.Store, s, l.Files(), in.Requirements)
	if in.FromBrief = len(in.Requirements) == 0; in.FromBrief {
		in.Requirements = fromBrief(b)
	}
	in.Commands = commandsOf(l, l.Config)
	in.readProjects(ctx, l, snapshot)
	if previous, ok := l.History.Plan(); ok {
		in.Previous, in.Sweeps = previous.Plan(), sweeps(*previous.Plan(), s.Clarifications)
		if previous.Brief == s.Brief && previous.Request.Options[earlier.DirectionOption] == in.Direction {
			if in.Addressing = onlyAddressing(s.Clarifications) && len(in.faults(in.Previous.Plan)) == 0; !in.Addressing {
				in.Reopened, err = reopen(ctx, l, *in.Previous)
			}
		}
	}
	return in, err
}

// aims is what any plan is held against: the direction and the requirements.
func (in inputs) aims() []prompts.Attachment {
	rows := list.Map(in.Requirements, func(r schemas.StatedRequirement) string { return r.ID + ": " + r.Statement })
	aims := slices.Concat(attach("The chosen direction", in.Direction), attach("The requirements", rows...), in.projectRules())
	switch in.Style {
	case config.Hexagonal:
		aims = append(aims, attach("The architecture", "Hexagonal: a variation point is extracted as a port, and no service depends on a concrete adapter.")...)
	case config.Layered:
		aims = append(aims, attach("The architecture", "Layered: a layer depends only on those beneath it.")...)
	}
	if len(in.Finished) > 0 {
		aims = append(aims, attach("Finished stages", fmt.Sprintf("Stages %v are built, and are not part of this plan. "+
			"No stage takes one of their numbers. Their code is on branches, so it is no fault that this tree may lack it: "+
			"a stage that needs it names them in dependsOn, and a requirement's row may name them too.", in.Finished))...)
	}
	return aims
}

// attachments is what the planners and the writer start from.
func (in inputs) attachments() []prompts.Attachment {
	all := slices.Concat(in.aims(), in.candidates())
	if in.Previous == nil {
		return all
	}
	var objections []string
	for _, item := range in.Previous.Items {
		for _, reason := range run.Objections(item) {
			objections = append(objections, item.ID+": "+reason)
		}
	}
	return slices.Concat(all, attachPlan("The previous plan, whose wording stays where nothing changes", in.Previous.Plan),
		attach("Objections to the previous plan", objections...), in.soFar(), in.swept(), in.narrowing())
}

func (in inputs) soFar() []prompts.Attachment {
	numbers := attach("Numbers of stages", fmt.Sprintf("A stage of the previous plan keeps its number. New stages go on from %d.", in.highest()+1))
	if len(in.Built) == 0 {
		return numbers
	}
	return append(attach("What is built", append(slices.Clone(in.Built), "A stage that is begun goes on from the work on its branch, "+
		"if it keeps its number, its dependsOn, and its title or a file that it changes.")...), numbers...)
}

// attach returns no attachment for no lines.
func attach(title string, lines ...string) []prompts.Attachment {
	if len(lines) == 0 {
		return nil
	}
	return []prompts.Attachment{{Title: title, Text: strings.Join(lines, "\n")}}
}

func attachPlan(title string, plan schemas.Plan) []prompts.Attachment {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // commands are full of && and >
	_ = encoder.Encode(plan)     // strings, ints and bools always encode
	return attach(title, strings.TrimSpace(out.String()))
}
