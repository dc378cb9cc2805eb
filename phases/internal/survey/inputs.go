package survey

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/scope"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

var inputsStep = run.Step[inputs]{Key: "footing"}

// The inputs are what a run starts from.
type inputs struct {
	Code    version     `json:"code"`
	Basis   *Basis      `json:"basis,omitempty"`
	Subject string      `json:"subject,omitempty"`
	Within  scope.Given `json:"within,omitzero"`
	Revises *revised    `json:"revises,omitempty"`
}

// read returns the inputs that a request and its brief settle.
func (k Kind[Body]) read(st *store.Store, folder string, request run.Request, b brief.Brief) (start inputs, err error) {
	start.Within, err = scope.Place{Root: st.Root(), Folder: folder}.Read(request.Options, b)
	if err == nil {
		start.Basis, err = findBasis(st, k.BuildsOn, request)
	}
	if err == nil && k.Subject != nil {
		start.Subject, err = k.Subject(request, b.Text, start.Basis)
	}
	return start, err
}

func (k Kind[Body]) inputs(l *lead.Lead, code version) (inputs, error) {
	s := l.State()
	b, _ := brief.Parse(s.Brief) // it was admitted
	start, err := k.read(l.Store, s.Folder, s.Request, b)
	start.Code = code
	if err != nil { // what let the run in has gone, or been rejected, since
		return start, run.Refuse(schemas.Blocked, "%v", err)
	}
	if basis := start.Basis; basis != nil {
		basis.Freshness = Stale
		if basis.Code == code {
			basis.Freshness = Exact
		}
	}
	if before, ok := sentBack(l.History, s.Type); ok {
		err = start.follow(before, s)
		if latest, _ := l.History.Latest(s.Type); start.Revises != nil {
			start.Revises.Overtaken = latest.Ref != before.Ref
		}
	}
	return start, err
}

// sentBack returns the task's last analysis of a type, if the operator sent it back. A run that came to none does not count.
func sentBack(history run.History, taskType string) (run.State, bool) {
	for _, s := range slices.Backward(history) {
		if s.Type == taskType && s.Outcome != nil && slices.Contains([]string{unreviewed, accepted, rejected, revisionRequested}, s.Outcome.Verdict) {
			return s, s.Outcome.Verdict == rejected || s.Outcome.Verdict == revisionRequested
		}
	}
	return run.State{}, false
}

// follow takes the scope and the subject over from the run that was sent back, but for what a flag or a new brief gives.
func (in *inputs) follow(before, s run.State) error {
	had, err := inputsStep.Result(before)
	if err != nil {
		return err
	}
	kept := func(option string, given bool) bool {
		return s.Request.Options[option] == "" && (s.Brief == before.Brief || !given)
	}
	if kept("scope", in.Within.Paths != nil) {
		in.Within.Paths, in.Within.Missing = had.Within.Paths, ""
	}
	if kept("exclude", in.Within.Exclude != nil) {
		in.Within.Exclude = had.Within.Exclude
	}
	if kept("feature", true) {
		in.Subject = had.Subject
	}
	if before.Outcome.Verdict == revisionRequested {
		in.Revises = revisedOf(before)
		if in.Within.String() != had.Within.String() {
			in.Within.Warnings = append(in.Within.Warnings, say.F("This revision's scope is %s, but that of the analysis it revises was %s.", in.Within, had.Within))
		}
	}
	return nil
}

func (in inputs) warnings() []string {
	if in.Within.Missing == "" {
		return in.Within.Warnings
	}
	return append(slices.Clone(in.Within.Warnings), say.F("Part of the brief's scan-scope is not used: %s. The scope is %s.", in.Within.Missing, in.Within))
}

// earlier returns the entries whose ids a new analysis goes on from.
func (in inputs) earlier() []Entry {
	if in.Revises != nil {
		return entriesOf(in.Revises.Parts)
	}
	if in.Basis != nil {
		return entriesOf(in.Basis.Parts)
	}
	return nil
}

// attachments returns what a role is told besides the brief.
func (in inputs) attachments(role run.Role) []prompts.Attachment {
	var attachments []prompts.Attachment
	if in.Subject != "" {
		attachments = append(attachments, prompts.Attachment{Title: "What to analyse", Text: in.Subject})
	}
	if !in.Within.Whole() {
		attachments = append(attachments, prompts.Attachment{Title: "The scope", Text: in.Within.String() + "\n\n" +
			"Your job is about this part of the project, and all of it. Read outside it only to understand it: evidence from there is dropped, and so is an entry point that lies there."})
	}
	if b := in.Basis; b != nil {
		advice := "It saw this very code. Use what bears on your job as a guide, and cite the files yourself."
		if b.Freshness == Stale {
			advice = "The code has changed since. Use what bears on your job as a guide, and check each point before you rely on it."
		}
		if !b.Within.Whole() {
			advice += fmt.Sprintf(" It covers only %s.", b.Within)
		}
		attachments = append(attachments, prompts.Attachment{
			Title: fmt.Sprintf("An earlier %s (%s)", b.Type, b.Freshness), Text: strings.Join([]string{advice, "", b.Summary, outline(b.Parts)}, "\n"),
		})
	}
	if in.Revises != nil {
		attachments = append(attachments, in.Revises.attachment(role))
	}
	return attachments
}
