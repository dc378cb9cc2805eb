package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"okstra/app/host"
	"okstra/internal/config"
	"okstra/internal/lang"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui"
)

// attend starts or resumes what opening names, in the console or in plain mode, and ends as that run does.
func (a *app) attend(ctx context.Context, h *host.Host, opening tui.Options, plain bool) error {
	if !plain {
		last, err := a.console(ctx, h, opening)
		if err != nil || last.Task == "" {
			return cmp.Or(err, error(ended(schemas.Cancelled)))
		}
		state, err := h.Engine.Store.Load(last)
		if err != nil {
			return err
		}
		a.epilogue(h.Engine.Store, state)
		if task, _ := h.Engine.Store.Task(last.Task); task.Stop != nil && !state.Finished {
			return task.Stop
		}
		return ended(state.Status)
	}
	h.Ended = func(s run.State) { a.epilogue(h.Engine.Store, s) }
	var err error
	if opening.Resume != nil {
		err = h.Resume(ctx, *opening.Resume)
	} else {
		_, err = h.Start(ctx, *opening.Start)
	}
	if err != nil {
		return err
	}
	state, err := h.Wait()
	return cmp.Or(err, error(ended(state.Status)))
}

// console shows the console until the operator leaves, and returns the run that was last on screen.
func (a *app) console(ctx context.Context, h *host.Host, opening tui.Options) (run.Ref, error) {
	opening.Store, opening.Host, opening.Language = h.Engine.Store, h, string(consoleLanguage(h.Engine.Store))
	if h.Demo == nil {
		open, leave := context.WithCancel(ctx)
		defer leave()
		opening.Others, opening.Queue = otherProjects(open, h), queue.Follow(open)
		opening.Listed = func(tasks []store.Task) { go h.LookAtPulls(open, tasks) }
		go h.Attend(open)
	}
	h.Attended = true
	last, err := tui.Run(ctx, opening)
	if ctx.Err() != nil {
		err = nil
	}
	h.Release(run.ErrDetached) // of this process, only the worker that replies to a question about a report can be at work
	_, fault := h.Wait()
	return last, cmp.Or(err, fault)
}

// consoleLanguage goes by the locale where the config names none, or cannot be read: whatever needs the config says why.
func consoleLanguage(project *store.Store) lang.Language {
	cfg, _ := config.Load(project.Root())
	return lang.Choose(cfg.Language)
}

// otherProjects notes h's project among the operator's, and yields the rest whenever one is added. One that cannot be opened is left out.
func otherProjects(ctx context.Context, h *host.Host) iter.Seq2[[]tui.Project, error] {
	return func(yield func([]tui.Project, error) bool) {
		_ = h.Engine.Store.Register() // `okstra manager` says why that fails
		for err := range store.ProjectChanges(ctx) {
			var others []tui.Project
			for _, project := range store.Projects() {
				if other, err := h.Project(project.Root()); err == nil && other != h {
					others = append(others, tui.Project{Store: other.Engine.Store, Host: other})
				}
			}
			if !yield(others, err) {
				return
			}
		}
	}
}

// operator returns nil for a console, whose runs have detached leads.
func (a *app) operator(tasks *store.Store, plain bool) run.Operator {
	if plain {
		return plainOperator{a, newHeartbeat(tasks, a.say)}
	}
	return nil
}

// A plainOperator prints the checkpoints, answers nothing, and cleans up.
type plainOperator struct {
	*app
	heartbeat *heartbeat
}

func (p plainOperator) Witness(before, after run.State) {
	p.heartbeat.follow(after)
	for _, checkpoint := range after.Feed[len(before.Feed):] {
		fmt.Fprintln(p.stdout, run.ProgressPrefix+checkpoint.Text)
	}
	for _, notice := range after.Notices[len(before.Notices):] {
		p.say("note: %s", notice)
	}
	if !run.Briefing.Taken(before) {
		if briefing, err := run.Briefing.Result(after); err == nil {
			p.say("%s", briefing)
		}
	}
	for i, d := range before.Dispatches {
		switch now := after.Dispatches[i]; {
		case now.Fallback != d.Fallback:
			p.say("note: %s runs in a pty, not in a pane: %s", d.Worker, now.Fallback)
		case !now.RetryAt.Equal(d.RetryAt):
			p.say("note: %s is rate limited, and is tried again in %.0f s", d.Worker, now.RetryAt.Sub(after.Updated).Seconds())
		}
	}
}

func (plainOperator) Decide(_ run.State, need run.Need) run.Command {
	if need.Kind == run.NeedTeardown {
		return run.Command{Verb: run.Clean}
	}
	return run.Command{Verb: run.Skip}
}

// An epilogue prints this much of what there is to read before answering. `okstra show` has all of it.
const longestMaterial = 4000

// epilogue says where a run stands, and which command takes it further.
func (a *app) epilogue(project *store.Store, s run.State) {
	report := s.Report()
	a.say("\n%s: %s", s.Ref, s.Status)
	if report.Summary != "" {
		a.say("%s", report.Summary)
	}
	if s.Finished {
		a.say("report: %s", s.ReportPath)
	}
	if s.Teardown == run.TeardownKeep || len(s.Leftovers) > 0 {
		a.say("The last panes were kept. To close them: okstra reclaim %s", s.Task)
	}
	for _, c := range s.Clarifications {
		if c.Status != schemas.Open {
			continue
		}
		stake := "blocks: " + string(c.Blocks)
		if c.Waivable() && !c.Blocking() {
			stake = "holds the change"
		}
		a.say("\n%s (%s) %s", c.ID, stake, c.Prefixed())
		if c.Scope == schemas.ScopeRun && c.Checked != "" {
			a.say("%s", c.Checked)
		}
		for _, material := range []string{c.Detail, c.Prefill} {
			if material != "" {
				a.say("\n%s\n", text.Head(material, longestMaterial))
			}
		}
		for i, option := range c.Options {
			if option == c.Recommended {
				option += " (recommended)"
			}
			a.say("  %d  %s", i+1, option)
		}
		if len(c.Options) == 0 && c.Recommended != "" {
			a.say("  recommended: %s", c.Recommended)
		}
		a.say("  to answer: %s", run.AnswerCommand(s.Task, c))
		if c.Waivable() {
			a.say("  to waive: %s", run.WaiveCommand(s.Task, c.ID))
		}
	}
	a.sayNext(project, s)
}

// sayNext says what comes next for the task of s.
func (a *app) sayNext(project *store.Store, s run.State) {
	if s.Outcome != nil && len(s.Outcome.Rerun) > 0 {
		a.say("\nAn answer departs from what the report was built on. To take it in first: okstra run %s --task %s", s.Type, s.Task)
	}
	task, _ := project.Task(s.Task) // s alone will do
	task.Put(s.Summary())
	step := task.Next()
	switch {
	case step.Kind == next.Wait:
		a.say("\nnext (%s): %s To follow it: okstra resume %s", schemas.NextPending, step.Why, s.Task)
	case step.Kind == next.Start && task.Chain != nil:
		a.say("\nnext: %s. %s", step.Type, step.Why)
	case step.Kind == next.Start:
		a.say("\nnext: %s. %s\n  okstra run --task %s", step.Type, step.Why, s.Task)
	case step.Kind == next.Done && task.Watch.Followed():
		a.say("")
		a.sayFollowed(s.Task)
	case step.Kind == next.Done:
		a.say("\nThe task is done. %s", step.Why)
	case step.Kind == next.Stuck:
		a.say("\nnext (%s): %s", step.Run.Next.Status, step.Why)
	case step.Kind == next.Answer && step.Resumable():
		a.say("\nnext (%s): The run is paused until %s is answered. Then `okstra resume %s` goes on with it.", schemas.NextPending, step.Question, s.Task)
	default:
		a.say("\nnext (%s): %s", schemas.NextPending, step.Why)
		if task.Chain != nil && !task.Chain.Away && step.Run.Finished {
			a.say("  Then `okstra resume %s` goes on with --auto.", s.Task)
		}
	}
	a.sayGroupNext(project, step)
}
