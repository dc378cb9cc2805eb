package planning

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/shipping"
	"okstra/prompts"
	"okstra/schemas"
)

var inputsStep = run.Step[inputs]{Key: "grounds"}

// The inputs are all that a plan rests on from outside its run, fixed when the run begins.
type inputs struct {
	Direction    string                      `json:"direction"`
	Requirements []schemas.StatedRequirement `json:"requirements,omitempty"`
	// FromBrief marks requirements that okstra took from the brief, since no discovery has run.
	FromBrief     bool     `json:"fromBrief,omitempty"`
	ADRCandidates []string `json:"adrCandidates,omitempty"`
	// Commands are those of the config that okstra will run beside the plan's own.
	Commands    []string `json:"commands,omitempty"`
	Uncommitted bool     `json:"uncommitted,omitempty"`

	// Previous is the task's last plan, and Finished the numbers of the stages that are done.
	Previous *schemas.PlanRecord `json:"previous,omitempty"`
	Finished []int               `json:"finished,omitempty"`
	// Built says what is on the stages' branches.
	Built []string `json:"built,omitempty"`
	// Addressing says that the run only rewrites what the planners objected to in the previous plan.
	Addressing bool `json:"addressing,omitempty"`
	// Reopened holds the stages that the operator's answers are about. It is empty when the whole plan is in question.
	Reopened []int `json:"reopened,omitempty"`
}

func inputsOf(l *phases.Lead, snapshot git.Snapshot) (inputs, error) {
	s := l.State()
	b, err := brief.Parse(s.Brief)
	in := inputs{
		Direction: l.Option(earlier.DirectionOption), Requirements: earlier.Requirements(l.History), ADRCandidates: b.ADRCandidates,
		Uncommitted: snapshot.Dirty, Finished: shipping.Finished(l.History), Built: built(l.History),
	}
	if in.FromBrief = len(in.Requirements) == 0; in.FromBrief {
		for i, want := range b.Wants() {
			in.Requirements = append(in.Requirements, schemas.StatedRequirement{ID: fmt.Sprintf("R-%03d", i+1), Statement: want, Source: want})
		}
	}
	if setup := l.Config.Worktree.Setup; setup != "" {
		in.Commands = append(in.Commands, l.Redact(setup))
	}
	for _, check := range l.Config.QA {
		in.Commands = append(in.Commands, l.Redact(check.Command))
	}
	if previous, ok := l.History.Plan(); ok {
		in.Previous = previous.Plan()
		if previous.Brief == s.Brief && previous.Request.Options[earlier.DirectionOption] == in.Direction {
			in.Reopened = reopened(*in.Previous, s.Clarifications)
			in.Addressing = onlyAddressing(s.Clarifications) && len(in.faults(in.Previous.Plan)) == 0
		}
	}
	return in, err
}

// aims is what any plan is held against: the direction and the requirements.
func (in inputs) aims() []prompts.Attachment {
	var rows []string
	for _, r := range in.Requirements {
		rows = append(rows, r.ID+": "+r.Statement)
	}
	aims := slices.Concat(attach("The chosen direction", in.Direction), attach("The requirements", rows...))
	if len(in.Finished) > 0 {
		aims = append(aims, attach("Finished stages", fmt.Sprintf("Stages %v are built, and are not part of this plan. "+
			"No stage takes one of their numbers. Their code is on branches, so it is no fault that this tree may lack it: "+
			"a stage that needs it names them in dependsOn, and a requirement's row may name them too.", in.Finished))...)
	}
	return aims
}

// attachments is what the planners and the writer start from.
func (in inputs) attachments() []prompts.Attachment {
	all := slices.Concat(in.aims(), attach("Choices that the brief puts up for a decision record", in.ADRCandidates...))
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
		attach("Objections to the previous plan", objections...), in.soFar())
}

func (in inputs) soFar() []prompts.Attachment {
	if len(in.Built) == 0 {
		return nil
	}
	return attach("What is built", append(slices.Clone(in.Built), "A stage that is begun goes on from the work on its branch, "+
		"if it keeps its number, its dependsOn, and its title or a file that it changes.")...)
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
