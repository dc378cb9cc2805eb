package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/dispatch"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/schemas"
)

type logsOptions struct {
	task, worker                   string
	choice                         runChoice
	follow, prompt, errors, asJSON bool
}

func newLogsCommand(a *app) *cobra.Command {
	var o logsOptions
	cmd := &cobra.Command{
		Use: "logs [task] [worker]", Short: "Print or follow what workers said, what they were sent, or what failed",
		Long: `Print what a worker said in a task's latest run. With no worker, each line starts with its worker's id.
The worker "lead" has the commands that okstra ran itself.`,
		Example: `  okstra logs shop/login-500 codex --follow
  okstra logs shop/login-500 codex --prompt
  okstra logs --errors`,
		Args: cobra.MaximumNArgs(2), ValidArgsFunction: a.completeWorkers,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.task, o.worker = optional(args), optional(args[min(len(args), 1):])
			switch {
			case o.errors && (o.follow || o.prompt):
				return errors.New("--errors goes with neither --follow nor --prompt; keep one")
			case o.asJSON && !o.errors:
				return errors.New("--json goes with --errors; a log is text")
			}
			a.takeAsWorker(&o)
			if o.errors {
				return a.printFailures(o)
			}
			return a.printLogs(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&o.follow, "follow", "f", false, "go on printing until the run stops")
	flags.BoolVar(&o.prompt, "prompt", false, "print the prompts that were sent")
	flags.BoolVar(&o.errors, "errors", false, "list what failed and why, in all runs of the task or, with none, of the project")
	flags.BoolVar(&o.asJSON, "json", false, "with --errors, print JSON")
	o.choice.addFlags(cmd)
	return cmd
}

// takeAsWorker reads a lone argument that names no task as a worker of the latest one, if it is.
func (a *app) takeAsWorker(o *logsOptions) {
	if o.task == "" || o.worker != "" {
		return
	}
	if _, _, noTask := a.history(o.task); noTask != nil {
		if _, latest, err := a.chosenRun("", o.choice); err == nil && slices.Contains(speakers(latest), o.task) {
			o.task, o.worker = "", o.task
		}
	}
}

// speakers lists those who have a log in a run.
func speakers(s run.State) []string {
	return append(list.Map(s.Workers, func(w run.Worker) string { return w.ID }), run.LeadID)
}

func (a *app) completeWorkers(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return a.completeTasks(cmd, args, typed)
	}
	_, latest, err := a.chosenRun(args[0], runChoice{})
	if err != nil {
		return nil, noFiles
	}
	return speakers(latest), noFiles
}

// A transcript prints what is new in a run.
type transcript interface {
	printNew(run.State) (printed bool, err error)
}

func (a *app) printLogs(ctx context.Context, o logsOptions) error {
	engine, state, err := a.chosenRun(o.task, o.choice)
	if err != nil {
		return err
	}
	workers, dir := speakers(state), engine.Store.Dir(state.Ref)
	switch {
	case o.worker == "":
	case !slices.Contains(workers, o.worker):
		return fmt.Errorf("run %s has no worker %.60q; choose from: %s", state.Ref, o.worker, strings.Join(workers, ", "))
	case o.worker == run.LeadID && o.prompt:
		return errors.New("the lead is okstra's own code, and gets no prompt; leave out --prompt to see the commands that it ran")
	default:
		workers = []string{o.worker}
	}
	var t transcript = &promptsSent{app: a, dir: dir, workers: workers}
	if !o.prompt {
		said := newLinesSaid(a, dir, workers)
		defer said.close()
		t = said
	}
	printed, err := t.printNew(state)
	if err == nil && o.follow {
		return a.followLogs(ctx, engine.Store, state, t)
	}
	if err != nil {
		return host.Failure{Err: err}
	}
	if !printed {
		a.say("Run %s has nothing on record for %s.", state.Ref, strings.Join(workers, ", "))
	}
	return nil
}

func (a *app) followLogs(ctx context.Context, tasks *store.Store, state run.State, t transcript) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	type update struct {
		state run.State
		err   error
	}
	updates, ref := make(chan update), state.Ref
	go func() {
		for state, err := range tasks.Follow(ctx, ref) {
			select {
			case updates <- update{state, err}:
			case <-ctx.Done():
			}
		}
	}()
	logs, err := disk.Watch(tasks.Dir(ref).Workers())
	if err != nil {
		return host.Failure{Err: err}
	}
	defer logs.Close()
	for {
		if _, err := t.printNew(state); err != nil {
			return host.Failure{Err: err}
		}
		if state.Status != schemas.Running {
			a.say("%s: %s", ref, state.Status)
			return nil
		}
		select {
		case u := <-updates:
			if state = u.state; u.err != nil {
				return host.Failure{Err: u.err}
			}
		case <-logs.Events:
		case <-logs.Errors: // events were lost, which reading on makes good
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// linesSaid is the transcript of workers' logs.
type linesSaid struct {
	*app
	prefixes []string
	logs     []dispatch.LogReader
}

func newLinesSaid(a *app, dir store.RunDir, workers []string) linesSaid {
	said := linesSaid{app: a, prefixes: make([]string, len(workers))}
	width := slices.Max(list.Map(workers, func(id string) int { return len(id) }))
	for i, id := range workers {
		if said.logs = append(said.logs, dispatch.LogReader{Path: dir.Log(id)}); len(workers) > 1 {
			said.prefixes[i] = fmt.Sprintf("%-*s | ", width, id)
		}
	}
	return said
}

func (l linesSaid) printNew(run.State) (bool, error) {
	var out strings.Builder
	for i := range l.logs {
		lines, err := l.logs[i].Next()
		if err != nil {
			return false, err
		}
		for line := range strings.Lines(text.Clean(string(lines))) {
			out.WriteString(l.prefixes[i] + line)
		}
	}
	_, err := l.stdout.WriteString(out.String())
	return out.Len() > 0, err
}

func (l linesSaid) close() {
	for i := range l.logs {
		l.logs[i].Close()
	}
}

// promptsSent is the transcript of workers' prompts, in the order of their dispatches.
type promptsSent struct {
	*app
	dir     store.RunDir
	workers []string
	// seen counts the dispatches that it is done with.
	seen int
}

func (p *promptsSent) printNew(s run.State) (printed bool, _ error) {
	for ; p.seen < len(s.Dispatches); p.seen++ {
		d := s.Dispatches[p.seen]
		if d.Worker == run.LeadID || !slices.Contains(p.workers, d.Worker) {
			continue
		}
		prompt, err := os.ReadFile(p.dir.Prompt(d.Name))
		if err != nil {
			p.say("The prompt of %s cannot be read: %v.", d.Name, err)
			continue
		}
		heading := fmt.Sprintf("==> %s, step %s, %s <==", d.Worker, d.Step, d.Started.Local().Format(logTime))
		if _, err := fmt.Fprintf(p.stdout, "%s\n%s\n\n", heading, strings.TrimRight(text.Clean(string(prompt)), "\n")); err != nil {
			return printed, err
		}
		printed = true
	}
	return printed, nil
}

const logTime = "2 Jan 15:04:05"
