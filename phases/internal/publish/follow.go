package publish

import (
	"context"
	"errors"
	"slices"
	"time"

	"okstra/internal/forge"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store/queue"
	"okstra/phases/lead"
	"okstra/schemas"
)

// ActionFollow comes last in its question, so that the other options keep their numbers.
var ActionFollow = schemas.Choice{ID: "follow", Label: "follow: push and follow it, with up to 3 repairs pushed unasked"}

// Pushes reports whether an answer is to push.
func Pushes(answer schemas.Clarification) bool {
	return answer.Took(ActionPush) || answer.Took(ActionFollow)
}

// FlagPushes reports whether a value of --action is to push.
func FlagPushes(action string) bool { return action == ActionPush.ID || action == ActionFollow.ID }

// notePull keeps a pull request with its task, and has it followed if the operator chose that. The host starts the follower.
func (p *Publisher) notePull(r Result) (Result, error) {
	st, s := p.lead.Store, p.lead.State()
	chose := func(c schemas.Clarification) bool { return !c.Inherited && c.Took(ActionFollow) }
	follow := p.lead.Option("action") == ActionFollow.ID || slices.ContainsFunc(s.Clarifications, chose)
	switch {
	case st.Project() != "" && follow:
		return r, p.lead.Notice("%s is not followed, since it is of another project than its task.", r.PR)
	case st.Project() != "":
		return r, nil
	case follow:
		r.Summary = say.F("%s\n%s", r.Summary, say.F("You have allowed up to %d repairs to be pushed to it unasked.", run.MostRepairs))
		if err := queue.NoteFollowed(queue.ID{Root: st.Root(), Task: s.Task}); err != nil {
			return r, err
		}
	}
	return r, st.EditWatch(s.Task, func(w *run.Watch) {
		if w.Put(run.Pull{URL: r.PR, Branch: p.Branch, Allowed: follow}); follow {
			w.Follow(time.Now())
		}
	})
}

// longestPause ends a repair's tries at a server, after about twice that in all.
const longestPause = 10 * time.Minute

// Patiently calls ask once, and in a repair until a failure that may pass has passed: nobody is there to try again.
func Patiently(ctx context.Context, l *lead.Lead, ask func() error) error {
	for pause := time.Second; ; pause *= 2 {
		err := ask()
		if l.State().Request.Repair == nil || !forge.MayPass(err) || pause > longestPause {
			return err
		}
		limit, _ := errors.AsType[forge.RateLimitError](err)
		select {
		case <-time.After(max(pause, limit.Wait)):
		case <-ctx.Done():
			return err
		}
	}
}
