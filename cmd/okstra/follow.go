package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases"
)

// firstLook is how long `okstra follow` waits to say how the pull requests stand.
const firstLook = 30 * time.Second

func newFollowCommand(a *app) *cobra.Command {
	var stop, wait bool
	cmd := &cobra.Command{
		Use: "follow [task]", Short: "Watch a task's pull request until it is merged, and repair it",
		Long: `Watch a task's pull request in the background. A failing check, a conflict, or a request by someone who may write
to the repository goes to revise, once each. You allow up to 3 such repairs to be pushed to that pull request unasked.
A stranger's words, a change to CI's files and a waiver still need you. It never forces a push, and never merges.`,
		Example: `  okstra follow shop/empty-cart
  okstra follow shop/empty-cart --wait
  okstra follow shop/empty-cart --stop`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: a.inProject(func(cmd *cobra.Command, engine *phases.Engine, args []string) error {
			ctx, st := cmd.Context(), engine.Store
			key, err := st.Resolve(optional(args))
			if err != nil {
				return err
			}
			h := host.New(ctx, engine, nil)
			if stop {
				return a.stopFollowing(h, key)
			}
			asked := time.Now()
			if err := h.Follow(ctx, key); err != nil {
				return err
			}
			h.TakeUpFollowing(ctx)
			return a.printLooks(ctx, st, key, asked, wait)
		}),
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "stay, and print each change until it is merged or ready to (exit 0), closed (1), or needs you (3)")
	cmd.Flags().BoolVar(&stop, "stop", false, "stop following; a repair that has begun asks before it pushes")
	cmd.MarkFlagsMutuallyExclusive("wait", "stop")
	return cmd
}

func (a *app) stopFollowing(h *host.Host, key string) error {
	if task, _ := h.Engine.Store.Task(key); !task.Watch.Followed() {
		a.say("Task %s is not followed.", key)
		return nil
	}
	if err := h.StopFollowing(key); err != nil {
		return host.Failure{Err: err}
	}
	a.say("Task %s is no longer followed, and nothing more is pushed unasked.", key)
	return nil
}

// printLooks prints what the first look after asked comes to, and with wait each change from then on.
func (a *app) printLooks(ctx context.Context, st *store.Store, key string, asked time.Time, wait bool) error {
	waiting, cancel := ctx, func() {}
	if !wait {
		waiting, cancel = context.WithTimeout(ctx, firstLook)
	}
	defer cancel()
	var w run.Watch
	var printed string
	st.AwaitTask(waiting, key, func(t store.Task) bool {
		if w = t.Watch; w.Followed() && w.Looked.Before(asked) {
			return false
		}
		if line := text.Line(fmt.Sprintf("%s: %s", w.Standing, w.Why)); line != printed && w.Standing != "" {
			printed = line
			fmt.Fprintln(a.stdout, line)
		}
		return !wait || w.Standing != run.Watching && w.Standing != run.Repairing
	})
	if w.Followed() {
		a.sayFollowed(key)
	}
	switch {
	case !wait || ctx.Err() != nil:
		return ctx.Err()
	case w.Standing == run.NeedsOperator:
		return exited(exitAwaiting)
	case w.Standing == "" || w.Standing == run.Unwatched:
		a.say("Task %s is not followed.", key)
		return exited(exitInterrupted)
	case slices.ContainsFunc(w.Pulls, func(p run.Pull) bool { return p.State == run.PullClosed }):
		return exited(exitBlocked)
	default:
		return nil
	}
}

func (a *app) sayFollowed(key string) {
	a.say("Task %s is followed in the background. To see how it stands: okstra list. To stop: okstra follow %[1]s --stop", key)
}

// A listedWatch is what `okstra list --json` says of a task's pull requests.
type listedWatch struct {
	Pulls  []run.Pull       `json:"pullRequests,omitempty"`
	Follow *listedFollowing `json:"follow,omitempty"`
}

type listedFollowing struct {
	Standing run.Standing `json:"standing"`
	Why      string       `json:"why"`
	Looked   time.Time    `json:"looked,omitzero"`
	Repairs  int          `json:"repairs"`
}

func listWatch(w run.Watch) listedWatch {
	listed := listedWatch{Pulls: w.Pulls}
	if w.Standing != "" {
		listed.Follow = &listedFollowing{w.Standing, w.Why, w.Looked, w.Repairs}
	}
	return listed
}

// sayWatch says what a task's follower is doing.
func (a *app) sayWatch(key string, f *listedFollowing) {
	switch {
	case f == nil || f.Why == "" && f.Standing != run.Unwatched:
	case f.Standing == run.Unwatched:
		a.say("%s: its follower has ended, as after a reboot. To take it up again: okstra queue", key)
	default:
		a.say("%s: %s", key, text.Line(f.Why))
	}
}

func (l listedWatch) cell() string {
	cell := strings.Join(list.Map(l.Pulls, func(p run.Pull) string { return p.Name() + " " + string(p.State) }), ", ")
	if l.Follow != nil && l.Follow.Standing != run.WatchEnded {
		cell += " (" + string(l.Follow.Standing) + ")"
	}
	return text.Line(cell)
}
