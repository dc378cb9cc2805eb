package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"okstra/app/host"
	"okstra/internal/brief"
	"okstra/internal/forge"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
	"okstra/tui"
)

// A briefFlag is --brief, which may be repeated. It is of type string, as it was released.
type briefFlag struct{ *runOptions }

func (f briefFlag) String() string { return f.briefFile }
func (briefFlag) Type() string     { return "string" }

func (f briefFlag) Set(file string) error {
	if f.briefFile = file; file != "" {
		f.briefFiles = append(f.briefFiles, file)
	}
	return nil
}

// addBatchFlags is for a command that takes several tasks at once.
func addBatchFlags(cmd *cobra.Command, o *runOptions) {
	o.batches = true
	cmd.Flags().StringVar(&o.label, "label", "", "queue a task for each open issue with this `LABEL`")
	cmd.Flags().Lookup("brief").Usage += "; several are a task each"
}

// issuesIn returns the words that follow the task type in args, however they were quoted, and whether each names an issue.
func issuesIn(args []string) (words []string, all bool) {
	words = strings.FieldsFunc(strings.Join(args[min(len(args), 1):], " "), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	return words, !slices.ContainsFunc(words, func(word string) bool {
		_, is := forge.IssueIn(word)
		return !is
	})
}

// isBatch reports whether a command asks for a task for each of several things. Words that are not all issues are one description.
func (o runOptions) isBatch(args []string) bool {
	words, issues := issuesIn(args)
	return o.batches && (o.label != "" || len(o.briefFiles) > 1 || len(words) > 1 && issues)
}

func (a *app) runBatch(ctx context.Context, engine *phases.Engine, o runOptions, args []string) error {
	requests, err := a.readBatch(ctx, engine, o, args)
	if err != nil || len(requests) == 0 {
		return err
	}
	if o.dryRun {
		return a.dryRunBatch(ctx, engine, o, requests)
	}
	h := host.New(ctx, engine, nil)
	keys, err := h.Enqueue(ctx, requests...)
	for _, key := range keys {
		fmt.Fprintln(a.stdout, key)
	}
	switch {
	case err != nil:
		return err
	case o.detach:
	case o.plain || !a.interactive():
		a.say("Queued %s. If you stop waiting for them here, they go on.", text.Count(len(keys), "task"))
		return a.awaitBatch(ctx, h, keys)
	default:
		if _, err := a.console(ctx, h, tui.Options{}); err != nil {
			return err
		}
	}
	a.say("The tasks go on by themselves. To see the queue: okstra queue")
	return nil
}

func (a *app) readBatch(ctx context.Context, engine *phases.Engine, o runOptions, args []string) (requests []run.Request, err error) {
	if len(args) == 0 {
		return nil, fmt.Errorf("name a task type. The task types:\n%s", typeList(engine.Types))
	}
	o.request.Type = args[0]
	issues, all := issuesIn(args)
	switch _, err := engine.Type(args[0]); {
	case err != nil:
		return nil, err
	case o.request.Task != "":
		return nil, errors.New("--task names one task, and each issue or brief is to be a task of its own; leave it out")
	case o.request.TakesCheckout():
		return nil, errors.New("your own work belongs to one task; give that one with --uncommitted or --mine in a command of its own")
	case o.json && !o.dryRun:
		return nil, errors.New("--json goes with --dry-run; for the queue, use `okstra queue --json`")
	case !all:
		return nil, errors.New("a description is a task by itself; give it in a command of its own, or in a file with --brief")
	}
	for _, file := range o.briefFiles {
		request := o.request
		if request.Brief, err = interruptibly(ctx, func() (string, error) { return a.readBrief(file) }); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(requests, func(r run.Request) bool { return r.Brief == request.Brief }) {
			a.say("%s says the same as an earlier brief, and is left out.", file)
			continue
		}
		requests = append(requests, request)
	}
	if o.label != "" {
		numbers, err := forge.Labelled(ctx, engine.Store.Root(), o.label)
		if err != nil {
			return nil, fmt.Errorf("cannot list the issues of label %q: %w", o.label, err)
		} else if len(numbers) == 0 {
			a.say("No open issue has the label %q.", o.label)
		}
		issues = slices.Concat(issues, list.Map(numbers, func(n int) string { return fmt.Sprint("#", n) }))
	}
	read, err := readIssues(ctx, engine.Store.Root(), o.request, issues)
	if err != nil {
		return nil, err
	}
	return append(requests, a.withoutTasks(engine.Store, read)...), nil
}

// readIssues returns a request for each issue. It asks for a few at a time.
func readIssues(ctx context.Context, dir string, like run.Request, issues []string) ([]run.Request, error) {
	const readers = 4
	requests := slices.Repeat([]run.Request{like}, len(issues))
	reading, ctx := errgroup.WithContext(ctx)
	reading.SetLimit(readers)
	for i, issue := range issues {
		requests[i].Brief = issue
		reading.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return readIssue(ctx, dir, &requests[i])
		})
	}
	return requests, reading.Wait()
}

var issueLine = text.Pattern(`(?m)^Issue: \S+$`)

// withoutTasks leaves out the issues that have a task which has run or is queued, so that a label can be given again.
// One whose task has never started keeps that task.
func (a *app) withoutTasks(st *store.Store, requests []run.Request) (fresh []run.Request) {
	tasks := map[string]store.Task{}
	for _, task := range slices.Backward(st.Tasks()) {
		if issue := issueLine().FindString(disk.Text(st.BriefPath(task.Key))); issue != "" && !task.Archived {
			tasks[issue] = task
		}
	}
	q, _ := queue.Read() // queueing says what is wrong with it
	seen := map[string]bool{}
	for _, request := range requests {
		issue := issueLine().FindString(request.Brief)
		switch task := tasks[issue]; {
		case seen[issue]:
		case len(task.Runs) > 0 || q.Find(queue.ID{Root: st.Root(), Task: task.Key}) != nil:
			a.say("%s has the task %s, and is left out. To start anew, archive that, or name the issue alone.", issue[len("Issue: "):], task.Key)
		default:
			request.Task = task.Key
			fresh = append(fresh, request)
		}
		seen[issue] = issue != ""
	}
	return fresh
}

func (a *app) dryRunBatch(ctx context.Context, engine *phases.Engine, o runOptions, requests []run.Request) error {
	previews := make([]run.Preview, len(requests))
	var keys []string
	for i, request := range requests {
		var err error
		if previews[i], err = engine.Preview(ctx, request); err != nil {
			return err
		}
		key := &previews[i].Request.Task
		if slices.Contains(keys, *key) { // a preview reserves none
			read, _ := brief.Parse(request.Brief) // the preview has read it
			*key = engine.Store.NewKey(read.Title, keys...)
		}
		keys = append(keys, *key)
	}
	if o.json {
		return a.printJSON(previews)
	}
	var fewest, most int
	for _, p := range previews {
		fmt.Fprintf(a.stdout, "%s on task %s\n", p.Request.Type, p.Request.Task)
		fewest, most = fewest+p.Fewest, most+p.Most
	}
	fmt.Fprintf(a.stdout, "%d to %d dispatches in all, repairs and retries aside. Nothing was queued.\n", fewest, most)
	return nil
}

// awaitBatch says how each task stands once it has come to rest, and ends as the worst of them does.
func (a *app) awaitBatch(ctx context.Context, h *host.Host, keys []string) error {
	tending, stop := context.WithCancel(ctx)
	defer stop()
	go h.Tend(tending)
	st, worst := h.Engine.Store, schemas.Completed
	for entries, err := range queue.Follow(tending) {
		if err != nil {
			return host.Failure{Err: err}
		}
		entries = list.Where(entries, func(e queue.Entry) bool { return e.Root == st.Root() && slices.Contains(keys, e.Task) })
		for _, key := range keys {
			if !slices.ContainsFunc(entries, func(e queue.Entry) bool { return e.Task == key }) {
				worst = worse(worst, a.sayRest(st, key))
			}
		}
		keys = list.Map(entries, func(e queue.Entry) string { return e.Task })
		if slices.ContainsFunc(entries, func(e queue.Entry) bool { return e.Held == queue.Held{} || host.OutlastsLimit(e) }) {
			continue
		}
		for _, e := range entries {
			a.say("\n%s is still queued: %s", e.Task, heldCell(e.Held))
			worst = worse(worst, schemas.AwaitingInput)
		}
		return ended(worst)
	}
	return context.Cause(ctx)
}

func (a *app) sayRest(st *store.Store, key string) schemas.Status {
	history, _ := st.History(key) // one that cannot be read has no run to tell of
	if len(history) == 0 {
		a.say("\n%s has left the queue without a run.", key)
		return schemas.Cancelled
	}
	last := history[len(history)-1]
	a.epilogue(st, last)
	if last.Parked != nil {
		return schemas.AwaitingInput
	}
	return last.Status
}

// worse ranks a failure before an interruption, and that before a question.
func worse(a, b schemas.Status) schemas.Status {
	codes := []int{exitOK, exitAwaiting, exitInterrupted, exitBlocked}
	if slices.Index(codes, statusCode(b)) > slices.Index(codes, statusCode(a)) {
		return b
	}
	return a
}
