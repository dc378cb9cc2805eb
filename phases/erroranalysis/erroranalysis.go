// Package erroranalysis is the task type that finds out why something fails.
package erroranalysis

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/sandbox"
	"okstra/internal/workspace"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/internal/runner"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Conduct: conduct, Conclude: conclude, Steps: []run.AnyStep{earlier.Diagnoses, reproStep},
		Answers: []func() *schemas.Schema{schemas.For[schemas.Draft[schemas.Diagnosis]]},
	}
}

func conduct(ctx context.Context, l *lead.Lead) error {
	snapshot, err := l.Snapshot(ctx)
	if err != nil {
		return err
	}
	evidence, err := reproduce(ctx, l, snapshot)
	if err != nil {
		return err
	}
	if err := lead.Investigate[schemas.Analysis](ctx, l, lead.Assignment{Attachments: evidence}, schemas.VoteTerms{Subject: schemas.SubjectCause}, evidence...); err != nil {
		return err
	}
	draft, err := lead.Write(ctx, l, lead.Writing[schemas.Diagnosis]{Attachments: evidence, Check: faults})
	if err != nil || draft == nil || draft.Next.Phase != route.OptionSelection {
		return err
	}
	return referLeadingCause(ctx, l, draft.Body)
}

// faults keeps a slip in an id from turning a sound diagnosis into an inconclusive one.
func faults(draft schemas.Draft[schemas.Diagnosis]) []string {
	d := draft.Body
	if d.LeadingCause == "" || len(d.Causes) == 0 || slices.ContainsFunc(d.Causes, func(c schemas.Cause) bool { return c.ID == d.LeadingCause }) {
		return nil
	}
	return []string{fmt.Sprintf("body.leadingCause is %.40q, and must be the id of one of body.causes, or empty", d.LeadingCause)}
}

const reproOption = "repro"

var reproStep = run.Step[reproduction]{Key: "repro"}

// A reproduction is the lead's own run of --repro. Read-only workers mostly cannot run anything.
type reproduction struct {
	Command  string `json:"command"`
	ExitCode int    `json:"exitCode"`
	Output   string `json:"output"`
	// Trouble says why the command did not run to its end.
	Trouble string `json:"trouble,omitempty"`
}

// ran is false where the output shows nothing about the project: a timeout, or a command that the shell could not start.
func (r reproduction) ran() bool {
	return r.Command != "" && r.Trouble == "" && r.ExitCode != 126 && r.ExitCode != 127
}

func (r reproduction) String() string {
	ending := say.F("exit code %d", r.ExitCode)
	if r.Trouble != "" {
		ending = r.Trouble
	}
	return say.F("$ %s\n%s\n[%s]", r.Command, r.Output, ending)
}

func reproduce(ctx context.Context, l *lead.Lead, snapshot workspace.Snapshot) ([]prompts.Attachment, error) {
	command := l.Option(reproOption)
	if command == "" {
		return nil, nil
	}
	repro, err := lead.Do(l, reproStep, func() (reproduction, error) {
		tree := runner.Tree{Marked: snapshot.Tree().Content(), Setup: l.Config.Worktree}
		result, err := l.Runner.Run(ctx, runner.Command{Line: command, Tree: tree, Folder: l.State().Folder})
		if runner.IsStopped(err) {
			return reproduction{command, -1, "", "stopped by the operator"}, nil
		}
		if l.Runner.Kind() != sandbox.None && !l.Config.Sandbox.Online() && result.ExitCode != 0 {
			result.Output += "\n[okstra ran this in a sandbox, without the network, local servers and secret variables]"
		}
		return reproduction{command, result.ExitCode, result.Output, result.Reason}, err
	})
	return []prompts.Attachment{{Title: "The reproduction, as okstra ran it", Text: repro.String()}}, err
}

// referLeadingCause asks the operator when the way on hangs on findings that the vote left undecided.
func referLeadingCause(ctx context.Context, l *lead.Lead, diagnosis schemas.Diagnosis) error {
	s := l.State()
	if causeFound(s, diagnosis) {
		return nil
	}
	for _, f := range leadingSupport(s, diagnosis) {
		if _, settled := lead.Holds(s, f); !settled {
			if _, err := l.Ask(ctx, lead.Refer(l.State(), f, "The leading cause rests on it."), questions.Leave); err != nil {
				return err
			}
		}
	}
	return nil
}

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
