package phases

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"okstra/internal/git"
	"okstra/internal/report"
	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/audit"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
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
	side := aside{about: about, worker: q.Worker, title: strings.TrimSpace(q.Text), language: about.Request.Language}
	return runAside(ctx, e, side, func(l *lead.Lead) (ask.Reply, error) {
		q.Text, q.Worker = l.State().Title, specOf(l.State().Workers[0])
		return gatherReply(ctx, l, q, about)
	})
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

func gatherReply(ctx context.Context, l *lead.Lead, q ask.Question, about run.State) (ask.Reply, error) {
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
	batch := lead.Batch[ask.Answer]{
		Key: string(ask.Step), Step: ask.Step, Workers: l.State().Workers,
		Assign: lead.Everyone(lead.Assignment{Duty: string(ask.Step), Data: input, Attachments: []prompts.Attachment{attachment}}),
		Check: func(a ask.Answer) []string {
			if strings.TrimSpace(a.Summary) == "" {
				return []string{"summary: it is empty"}
			}
			return nil
		},
	}
	answer, err := gatherOne(ctx, l, "reply", batch)
	if err != nil {
		return ask.Reply{}, err
	}
	s := l.State()
	return ask.Reply{
		Question: q, Summary: answer.Summary, Evidence: append([]schemas.Evidence{}, l.Files().CheckAll(answer.Evidence)...),
		Notices: append([]string{}, s.Notices...), Asked: s.Started, Usage: s.Usage(),
	}, nil
}

// guardCodeOf gives the worker the commit that a report about a change judged, and for any other the checkout as it is now.
func guardCodeOf(ctx context.Context, l *lead.Lead, about run.State) (discard func(), err error) {
	discard = func() {}
	project := git.Repo{Dir: l.Store.Root()}
	if o := about.Outcome; o != nil && o.Diff != "" && o.Commit != "" {
		if commit, err := project.Resolve(ctx, o.Commit); err == nil {
			tree, err := l.Workspace().Open(ctx, l.ScratchDir(store.AskType), "", commit)
			if err != nil {
				return discard, err
			}
			// What cannot be removed now is left to `okstra gc`.
			return func() { _ = l.Workspace().Discard(context.WithoutCancel(ctx), tree.Dir) }, l.Guard(ctx, audit.GuardStep.Key, tree.Dir)
		}
		if err := l.Notice("The report's commit %.10s is gone, so the worker read your checkout.", o.Commit); err != nil {
			return discard, err
		}
	}
	snapshot := l.Snapshot
	if about.Type == route.Planning {
		snapshot = l.SnapshotProjects
	}
	if _, err = snapshot(ctx); err == nil && about.Outcome == nil {
		err = l.Notice("The run had not ended. The worker got its findings so far, and read your checkout, which lacks any change that the run is making.")
	}
	return discard, err
}
