package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/list"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

// A queuedTask is one as `okstra queue --json` prints it.
type queuedTask struct {
	queue.ID
	Title string `json:"title"`
	// Position counts from 1, and is 0 for a task that works.
	Position int        `json:"position"`
	Held     queue.Held `json:"held,omitzero"`
}

func newQueueCommand(a *app) *cobra.Command {
	var asJSON, all bool
	cmd := &cobra.Command{
		Use: "queue", Short: "List the tasks that work or wait for their turn, and start what may start",
		Long: `List the tasks that work or wait for their turn, in all your projects, and start what may start, as after a reboot.
Tasks are queued by giving fix or run several issues, several briefs or --label, and by --detach when there is no room.`,
		Args: cobra.NoArgs,
		RunE: a.onQueue(&asJSON, func(context.Context, *host.Host, []string) error { return nil }),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	sub := func(use, short string, args cobra.PositionalArgs, act func(context.Context, *host.Host, queue.ID, []string) error) {
		cmd.AddCommand(&cobra.Command{
			Use: use, Short: short, Args: args, ValidArgsFunction: completeQueued,
			RunE: a.onQueue(&asJSON, func(ctx context.Context, h *host.Host, args []string) error {
				id, err := findQueued(h.Engine.Store, args[0])
				if err != nil {
					return err
				}
				return act(ctx, h, id, args[1:])
			}),
		})
	}
	sub("move task position", "Give a waiting task another position: a number from 1, first or last", cobra.ExactArgs(2), moveQueued)
	sub("start task", "Start a waiting task now, whatever is ahead of it or holds it", cobra.ExactArgs(1), startQueued)
	sub("budget task amount", "Give another budget to a waiting task, and to those that were queued with it", cobra.ExactArgs(2),
		func(ctx context.Context, h *host.Host, id queue.ID, args []string) error {
			return h.Rebudget(ctx, id, args[0])
		})
	cancel := &cobra.Command{
		Use: "cancel [task...]", Short: "Take tasks out of the queue, and stop those that work", ValidArgsFunction: completeQueued,
		RunE: a.onQueue(&asJSON, func(ctx context.Context, h *host.Host, args []string) error { return cancelQueued(ctx, h, args, all) }),
	}
	cancel.Flags().BoolVar(&all, "all", false, "take out every task that waits, in all your projects; those that work go on")
	cmd.AddCommand(cancel)
	return cmd
}

// onQueue makes an action of act, after which the queue advances and is listed.
func (a *app) onQueue(asJSON *bool, act func(context.Context, *host.Host, []string) error) action {
	return a.inProject(func(cmd *cobra.Command, engine *phases.Engine, args []string) error {
		h := host.New(cmd.Context(), engine, nil)
		if err := act(cmd.Context(), h, args); err != nil {
			return err
		}
		if err := h.Advance(cmd.Context()); err != nil {
			return err
		}
		return a.printQueue(*asJSON)
	})
}

func moveQueued(ctx context.Context, _ *host.Host, id queue.ID, args []string) error {
	return queue.Edit(ctx, func(q *queue.Queue) error {
		position, named := map[string]int{"first": 1, "last": len(q.Entries)}[args[0]]
		if !named {
			position, _ = strconv.Atoi(args[0])
		}
		if position < 1 {
			return fmt.Errorf("%.40q is no position; give a number from 1, first or last", args[0])
		}
		return q.Move(id, position)
	})
}

func startQueued(ctx context.Context, h *host.Host, id queue.ID, _ []string) error {
	own, err := h.Project(id.Root)
	if err == nil {
		_, err = own.StartQueued(ctx, id.Task)
	}
	return err
}

func cancelQueued(ctx context.Context, h *host.Host, names []string, all bool) error {
	if all == (len(names) > 0) {
		return errors.New("name the tasks to cancel, or give --all")
	}
	if all {
		return queue.Edit(ctx, func(q *queue.Queue) error {
			q.Entries = list.Where(q.Entries, queue.Entry.Begun)
			return nil
		})
	}
	ids := make([]queue.ID, len(names))
	for i, name := range names {
		var err error
		if ids[i], err = findQueued(h.Engine.Store, name); err != nil {
			return err
		}
	}
	return h.CancelQueued(ctx, ids...)
}

// findQueued returns the task with a key or a bare id, among those that `okstra queue` lists. One of this project comes before those of others.
func findQueued(here *store.Store, name string) (queue.ID, error) {
	q, err := queue.Read()
	if err != nil {
		return queue.ID{}, err
	}
	found := list.Where(listedIn(q), func(id queue.ID) bool { return id.Task == name || path.Base(id.Task) == name })
	if own := list.Where(found, func(id queue.ID) bool { return id.Root == here.Root() }); len(own) > 0 {
		found = own
	}
	switch len(found) {
	case 0:
		return queue.ID{}, fmt.Errorf("no task %.80q is in the queue; `okstra queue` lists those that are", name)
	case 1:
		return found[0], nil
	default:
		places := list.Map(found, func(id queue.ID) string { return id.Task + " in " + id.Root })
		return queue.ID{}, fmt.Errorf("%s names several queued tasks; give the whole key, from within its project: %s", name, strings.Join(places, ", "))
	}
}

// listedIn returns the tasks of a queue, and those that work without having been in it.
func listedIn(q *queue.Queue) []queue.ID {
	others := list.Where(slices.Compact(queue.Working()), func(id queue.ID) bool { return q.Find(id) == nil })
	return append(others, list.Map(q.Entries, func(e queue.Entry) queue.ID { return e.ID })...)
}

func completeQueued(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	q, _ := queue.Read()
	return list.Map(listedIn(q), func(id queue.ID) string { return id.Task }), noFiles
}

func (a *app) printQueue(asJSON bool) error {
	q, err := queue.Read()
	if err != nil {
		return err
	}
	tasks := list.Map(slices.Compact(queue.Working()), func(id queue.ID) queuedTask { return queuedTask{ID: id} })
	for i, e := range q.Waiting() {
		tasks = append(tasks, queuedTask{ID: e.ID, Position: i + 1, Held: e.Held})
	}
	for i, t := range tasks {
		task, _ := store.Open(t.Root).Task(t.Task) // the key will do
		tasks[i].Title = task.Title
	}
	switch {
	case asJSON:
		return a.printJSON(append([]queuedTask{}, tasks...))
	case len(tasks) == 0:
		a.say("No task works or waits for its turn.\nTo see which need you: okstra manager\nTo queue some: okstra fix '#1' '#2' '#3'")
		return nil
	}
	err = a.printTable(schemas.NewTable([]string{"Turn", "Project", "Task", "Title"}, tasks, func(t queuedTask) []string {
		turn := strconv.Itoa(t.Position)
		if t.Position == 0 {
			turn = "working"
		} else if t.Held != (queue.Held{}) {
			turn += " (held)"
		}
		return []string{turn, text.Line(filepath.Base(t.Root)), t.Task, text.Line(t.Title)}
	}), "Title")
	said := map[queue.Held]bool{{}: true}
	for _, t := range tasks {
		if !said[t.Held] {
			said[t.Held] = true
			a.say("%s is held: %s", t.Task, heldCell(t.Held))
		}
	}
	return err
}

func heldCell(h queue.Held) string {
	switch {
	case h.Fault != "":
		return "it could not be started: " + h.Fault
	case h.Key != "":
		return "it was queued with $" + h.Key + "; run `okstra queue` in a shell that has that"
	case h.Budget:
		return "the budget that it shares is spent; `okstra queue budget` gives more"
	case h.Until.IsZero():
		return h.Provider + " is rate limited or out of credit; `okstra queue start` tries all the same"
	default:
		return h.Provider + " is rate limited until " + h.Until.Local().Format("Mon 2 Jan 15:04 MST")
	}
}

// isQueued reports whether a task waits for its turn. `okstra queue` says what is wrong with a queue that cannot be read.
func isQueued(tasks *store.Store, key string) bool {
	q, _ := queue.Read()
	return q.FindWaiting(queue.ID{Root: tasks.Root(), Task: key}) != nil
}

// awaitTurn returns once a task that waits in the queue has its run, or has left the queue.
func (a *app) awaitTurn(ctx context.Context, tasks *store.Store, name string) error {
	key, err := tasks.Resolve(name)
	if err != nil || !isQueued(tasks, key) {
		return err
	}
	a.say("Task %s waits for its turn.", key)
	for range queue.Follow(ctx) {
		if !isQueued(tasks, key) {
			// Whoever starts it holds the queue until the run is live.
			return queue.Edit(ctx, func(*queue.Queue) error { return nil })
		}
	}
	return ctx.Err()
}
