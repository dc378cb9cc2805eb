package screen

import (
	"cmp"
	"fmt"
	"slices"

	"okstra/internal/code/cite"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/reading"
	"okstra/tui/internal/view"
)

// reportActions has what can be done with a run's report besides reading it.
func (r *Run) reportActions() []view.Action {
	return slices.Concat(mendActions(r.env, r.run, ""), askActions(r.env, r.run, ""), r.recheckActions(), []view.Action{
		view.Deciding(keys.Copy, r.chooseCopy),
		view.On(keys.Browse, view.Browse{Run: r.run.Ref}),
	})
}

func askActions(env *view.Env, r *view.Run, finding string) []view.Action {
	if !env.CanDecide {
		return nil
	}
	return []view.Action{view.On(keys.Ask, modal.Ask(env, r.Ref, finding))}
}

// recheckActions is for the latest report of a run that has judged a change.
func (r *Run) recheckActions() []view.Action {
	request, judged := r.run.State.Recheck()
	if !judged || !r.env.CanDecide || !r.run.State.Finished || r.env.Superseded(r.run.Ref) {
		return nil
	}
	return []view.Action{view.On(keys.Recheck, view.Start{Project: r.run.Ref.Project, Request: request})}
}

func (r *Run) chooseCopy() view.Decision {
	s := r.run.State
	items := []modal.Item{{Label: r.env.T("The report"), Note: r.env.T("as Markdown"), Decision: view.Copy{What: r.env.T("the report"), Text: string(r.reader().Markdown(s.Report()))}}}
	listed := map[string]bool{"": true}
	add := func(command, note string) {
		if !listed[command] {
			listed[command] = true
			items = append(items, modal.Item{Label: command, Note: note, Decision: view.Copy{What: r.env.T("the command"), Text: text.Clean(command)}})
		}
	}
	if stepAfter(s.Summary()).Kind == next.Start {
		add(run.Request{Task: s.Task}.CommandLine(), r.env.T("the next step"))
	}
	for _, c := range s.Clarifications {
		if c.Status == schemas.Open {
			add(run.AnswerCommand(s.Task, c), r.env.T("answers %s", c.ID))
		}
	}
	for _, d := range s.Dispatches {
		add(d.Command, r.env.T("exited with %d", d.ExitCode))
	}
	if plan := s.Plan(); plan != nil {
		for _, command := range plan.Commands {
			add(command, r.env.T("of the plan"))
		}
	}
	return modal.Choose(r.env, "Copy", "copy", items)
}

// shellAction is shown for a run that changed code, and works for any.
func shellAction(env *view.Env, r *view.Run) []view.Action {
	if !env.CanDecide {
		return nil
	}
	return []view.Action{view.On(keys.Shell, view.Shell{Run: r.Ref}).ShownIf(r.State.Outcome != nil && r.State.Outcome.Diff != "")}
}

// findingActions has what can be done with one finding.
func findingActions(env *view.Env, r *view.Run, f schemas.Finding) []view.Action {
	actions := append(mendActions(env, r, f.ID), waiveActions(env, r, f)...)
	if places := citedPlaces(env, r.Ref, f); len(places) > 0 {
		actions = append(actions, view.On(keys.Edit, modal.Choose(env, "Open in the editor", "open", places)))
	}
	actions = append(actions, askActions(env, r, f.ID)...)
	return append(actions, view.Deciding(keys.Copy, func() view.Decision {
		return view.Copy{What: text.Line(f.ID), Text: reading.FindingText(env.Reader(r), f)}
	}))
}

// waiveActions is shown for a finding that can be waived, and says why for any other.
func waiveActions(env *view.Env, r *view.Run, f schemas.Finding) []view.Action {
	if !env.CanDecide || env.Superseded(r.Ref) {
		return nil
	}
	if refusal := r.State.CheckWaiver(f.ID); refusal != nil {
		return []view.Action{view.On(keys.Waive, view.Say{Words: text.Line(env.Stored(refusal.Error()))}).Hidden()}
	}
	return []view.Action{view.On(keys.Waive, view.Open{Modal: modal.Waiver(env, r, f)})}
}

func citedPlaces(env *view.Env, ref view.Ref, f schemas.Finding) []modal.Item {
	var items []modal.Item
	add := func(evidence []schemas.Evidence, note string) {
		for _, e := range evidence {
			label := fmt.Sprintf("%s:%d", e.Path, e.Line)
			if !e.Invented() && !cite.IsQuery(e.Citation) && !slices.ContainsFunc(items, func(item modal.Item) bool { return item.Label == label }) {
				items = append(items, modal.Item{Label: label, Note: cmp.Or(note, e.Quote), Decision: view.EditCode{Run: ref, Citation: e.Citation}})
			}
		}
	}
	add(f.Evidence, "")
	for _, v := range f.Votes {
		add(v.CounterEvidence, env.T("counter-evidence from %s", v.Worker))
	}
	return items
}

// mendActions is for a review with upheld findings. The one called id is chosen at first, or with no id the blockers, or all.
func mendActions(env *view.Env, r *view.Run, id string) []view.Action {
	canFix := slices.ContainsFunc(env.Profiles, func(p run.Profile) bool { return p.Name == modal.FixType })
	if r.Ref.Type != "review" || !r.State.Finished || !env.CanDecide || !canFix {
		return nil
	}
	findings := r.State.Unmended()
	chosen := func(f schemas.Finding) bool {
		if id != "" {
			return f.ID == id
		}
		return f.MayBlock() || !slices.ContainsFunc(findings, schemas.Finding.MayBlock)
	}
	if !slices.ContainsFunc(findings, chosen) {
		return nil
	}
	return []view.Action{view.Deciding(keys.Mend, func() view.Decision { return view.Open{Modal: modal.Mend(env, r, findings, chosen)} })}
}

// stepActions offers a task's next step. One that is not ready is not shown, and its key has the host say why.
func stepActions(env *view.Env, task view.TaskID, step next.Step) []view.Action {
	switch {
	case !env.CanDecide || step.Kind == next.Wait || step.Kind == next.Done || step.Run.Status == schemas.Running:
		return nil
	case step.Resumable():
		return []view.Action{view.On(keys.Next, view.Resume{Run: view.Ref{Project: task.Project, Ref: step.Run.Ref}}).As("resume")}
	default:
		start := view.On(keys.Next, view.Start{Project: task.Project, Request: run.Request{Task: task.Key}})
		if step.Run.Type == "ship" && step.Type == modal.FixType {
			return []view.Action{start.As("have it mended").ShownIf(step.Kind == next.Start)}
		}
		return []view.Action{start.As("start %s", cmp.Or(text.Line(step.Type), env.T("the next step"))).ShownIf(step.Kind == next.Start)}
	}
}

// stepAfter is the step that follows one run, whatever else its task has done.
func stepAfter(r run.Summary) next.Step { return next.For([]run.Summary{r}, "") }

// actionsAfter offers that step, unless a later run has taken it.
func actionsAfter(env *view.Env, ref view.Ref, r run.Summary) []view.Action {
	if r.Finished && env.Superseded(ref) {
		return nil
	}
	return stepActions(env, ref.TaskID(), stepAfter(r))
}

// autoActions turns auto off where it is on, and else on for a task that is not done.
func autoActions(env *view.Env, task view.Task) []view.Action {
	switch {
	case !env.CanDecide:
		return nil
	case task.Chain != nil:
		return []view.Action{view.On(keys.Auto, view.Auto{Task: task.ID()}).As("auto off")}
	case task.Next().Kind == next.Done:
		return nil
	default:
		return []view.Action{view.On(keys.Auto, view.Auto{Task: task.ID(), On: true})}
	}
}
