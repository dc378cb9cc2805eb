package phases

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/ask"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/recorder"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/phases/internal/supervisor"
	"okstra/prompts"
	"okstra/schemas"
)

// A question may be this long, and its prompt carries this much of the report.
const (
	longestQuestion = 16 << 10
	longestReport   = 200 << 10
)

// Ask has one fresh read-only worker answer a question about a run's report. The reply is kept with
// the task, in a journal of its own: the run, and what comes next for the task, stay as they are.
func (e *Engine) Ask(ctx context.Context, q ask.Question) (ask.Reply, error) {
	about, err := e.Store.Load(q.About)
	if err != nil {
		return ask.Reply{}, err
	}
	if err := checkQuestion(q, about); err != nil {
		return ask.Reply{}, err
	}
	cfg, err := e.trustedConfig()
	if err != nil {
		return ask.Reply{}, err
	}
	if err := e.requireOwn(ctx, about.Task); err != nil {
		return ask.Reply{}, err
	}
	worker, err := replier(q.Worker, about, cfg)
	if err != nil {
		return ask.Reply{}, err
	}
	journal, err := recorder.Create(e.Store, about.Task, store.AskType, nil)
	if err != nil {
		return ask.Reply{}, err
	}
	defer journal.Close()
	q.Text, q.Worker = journal.Redact(strings.TrimSpace(q.Text)), specOf(worker)
	err = journal.Record(run.Started{Setup: run.Setup{
		Ref: journal.Ref(), Build: e.Build, Owner: rand.Text()[:12], Title: q.Text, Brief: about.Brief, Folder: about.Folder, Workers: []run.Worker{worker},
		Request: run.Request{Language: about.Request.Language, Timeout: cmp.Or(cfg.Timeout, about.Request.Timeout)},
	}})
	if err != nil {
		return ask.Reply{}, err
	}
	l := newLead(heldRun{journal, TaskType{Profile: run.Profile{Name: store.AskType}}}, cfg, nil, panes.NewPty(), absentOperator{})
	reply, err := gatherReply(ctx, l, q, about)

	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), supervisor.HaltPatience)
	defer cancel()
	undismissed := l.supervisor.Dismiss(ending)
	if err != nil {
		return reply, errors.Join(err, undismissed, journal.Record(run.Halted{Status: schemas.Interrupted, Reason: l.Redact(err.Error())}))
	}
	outcome := run.Outcome{Status: schemas.Completed, Conclusion: schemas.Conclusion{Summary: reply.Summary, Body: JSON(reply)}}
	return reply, errors.Join(undismissed, journal.Record(run.Concluded{Outcome: outcome}, run.Finished{}))
}

func checkQuestion(q ask.Question, about run.State) error {
	_, known := about.Finding(q.Finding)
	switch {
	case strings.TrimSpace(q.Text) == "":
		return errors.New("the question is empty")
	case len(q.Text) > longestQuestion:
		return fmt.Errorf("the question is larger than the limit of %d KB; put it in a file of the project and name that", longestQuestion>>10)
	case q.Finding != "" && !known:
		return fmt.Errorf("run %s has no finding %q; `okstra show %s` lists them", about.Ref, q.Finding, about.Task)
	case about.Outcome == nil && len(about.Findings) == 0:
		return fmt.Errorf("run %s has neither a report nor a finding to ask about yet", about.Ref)
	}
	return nil
}

// replier seats the worker that is named, or else one of the run's that can still run here, its writer first.
func replier(spec string, about run.State, cfg config.Config) (run.Worker, error) {
	available := Providers(cfg)
	workers := slices.Concat(about.Active(run.RoleWriter), about.Active(run.RoleAnalyser))
	if i := slices.IndexFunc(workers, func(w run.Worker) bool { return slices.Contains(available, w.Provider) }); i >= 0 && spec == "" {
		spec = specOf(workers[i])
	}
	seat := run.Seat{Role: run.RoleAnalyser, Count: 1}
	a := Admission{Config: cfg, taskType: TaskType{Profile: run.Profile{Roles: []run.Seat{seat}}}}
	if spec == "" {
		usual, err := a.analysers(seat)
		if err != nil {
			return run.Worker{}, err
		}
		spec = usual[0]
	}
	if err := a.seat(seat.Role, spec); err != nil {
		return run.Worker{}, err
	}
	return a.roster[0], nil
}

// specOf writes a worker as the command line names one.
func specOf(w run.Worker) string {
	return config.Worker{Provider: w.Provider, Effort: w.Effort, Model: w.Model}.String()
}

func gatherReply(ctx context.Context, l *Lead, q ask.Question, about run.State) (ask.Reply, error) {
	discard, err := guardCodeOf(ctx, l, about)
	defer discard()
	if err != nil {
		return ask.Reply{}, err
	}
	input := struct {
		Question string `json:"question"`
		Finding  string `json:"finding,omitempty"`
	}{q.Text, q.Finding}
	attachment := prompts.Attachment{Title: "The report", Text: text.Head(string(report.Markdown(about.Report())), longestReport)}
	batch := Batch[ask.Answer]{
		Key: string(ask.Step), Step: ask.Step, Workers: l.State().Workers,
		Assign: Everyone(Assignment{Duty: string(ask.Step), Data: input, Attachments: []prompts.Attachment{attachment}}),
		Check: func(a ask.Answer) []string {
			if strings.TrimSpace(a.Summary) == "" {
				return []string{"summary: it is empty"}
			}
			return nil
		},
	}
	answers, err := Gather(ctx, l, batch)
	s := l.State()
	_, paused := errors.AsType[run.Refusal](err) // as a run would, to ask what becomes of a worker that failed
	switch {
	case ctx.Err() != nil:
		return ask.Reply{}, fmt.Errorf("no reply: %w", ErrCancelled)
	case len(s.Violations) > 0:
		return ask.Reply{}, run.Refuse(schemas.ContractViolated, "The reply is not kept. %s", strings.Join(s.Violations, " "))
	case err != nil && !paused:
		return ask.Reply{}, err
	case len(answers) == 0:
		return ask.Reply{}, NoAnswer(s, batch.Key)
	}
	return ask.Reply{
		Question: q, Summary: answers[0].Value.Summary, Evidence: append([]schemas.Evidence{}, l.Files().CheckAll(answers[0].Value.Evidence)...),
		Notices: append([]string{}, s.Notices...), Asked: s.Started, Usage: s.Usage(),
	}, nil
}

// guardCodeOf gives the worker the commit that a report about a change judged, and for any other the checkout as it is now.
func guardCodeOf(ctx context.Context, l *Lead, about run.State) (discard func(), err error) {
	discard = func() {}
	project := git.Repo{Dir: l.Store.Root()}
	if o := about.Outcome; o != nil && o.Diff != "" && o.Commit != "" {
		if commit, err := project.Resolve(ctx, o.Commit); err == nil {
			tree, err := project.AddWorktree(ctx, git.Worktree{Dir: l.ScratchDir(store.AskType), Start: commit, Copy: l.Config.Worktree.Copy})
			if err != nil {
				return discard, err
			}
			// What cannot be removed now is left to `okstra gc`.
			return func() { _ = project.DiscardWorktree(context.WithoutCancel(ctx), tree.Dir) }, l.Guard(ctx, guardStep.Key, tree.Dir)
		}
		if err := l.Notice("The report's commit %.10s is gone, so the worker read your checkout.", o.Commit); err != nil {
			return discard, err
		}
	}
	if _, err = l.Snapshot(ctx); err == nil && about.Outcome == nil {
		err = l.Notice("The run had not ended. The worker got its findings so far, and read your checkout, which lacks any change that the run is making.")
	}
	return discard, err
}

// An absentOperator decides nothing, so that an ask fails where a run would wait.
type absentOperator struct{}

func (absentOperator) Witness(_, _ run.State)                 {}
func (absentOperator) Decide(run.State, run.Need) run.Command { return run.Command{Verb: run.Skip} }
