package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"okstra/app/host"
	"okstra/internal/run"
	"okstra/internal/run/progress"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui"
)

const standardInput = "-"

func newWatchCommand(a *app) *cobra.Command {
	var plain bool
	cmd := &cobra.Command{
		Use: "watch [task|FILE|-]", Short: "Follow a run, or any text that holds PROGRESS lines",
		Long: `Show a task's latest run in the console, read-only, live or finished. Given a file, or - for
stdin, show the PROGRESS lines in it, also among other text or inside JSON strings.
A task goes before a file of the same name; write ./NAME for the file.

With --plain or no terminal, print the checkpoints: a run's until it stops, a file's or a pipe's to its end.`,
		Example: `  okstra watch shop/login-500
  tail -f ci.log | okstra watch -`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			tasks, _ := a.completeTasks(cmd, args, typed)
			return tasks, cobra.ShellCompDirectiveDefault
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.watch(cmd.Context(), optional(args), plain || !a.canWatch(optional(args)))
		},
	}
	cmd.Flags().BoolVar(&plain, "plain", false, "print the checkpoints, and draw no console")
	return cmd
}

// canWatch is [app.interactive] for a console whose stdin may be taken by the text. Its keys then come from /dev/tty.
func (a *app) canWatch(source string) bool {
	if term.IsTerminal(int(a.stdin.Fd())) {
		return source != standardInput && a.interactive()
	}
	keyboard, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer keyboard.Close()
	return (&app{stdin: keyboard, stdout: a.stdout}).interactive()
}

func (a *app) watch(ctx context.Context, source string, plain bool) error {
	engine, err := a.engine()
	if err != nil {
		return err
	}
	_, noTask := engine.Store.Resolve(source)
	if noTask == nil || source == "" {
		return a.watchTask(ctx, engine.Store, source, plain)
	}
	if info, err := os.Stat(source); source != standardInput && (err != nil || info.IsDir()) {
		return fmt.Errorf("%.80q is no file, and no task either: %w", source, noTask)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	checkpoints := progress.Scan(a.openText(ctx, source, !plain))
	if plain {
		return a.printCheckpoints(source, checkpoints)
	}
	language := consoleLanguage(engine.Store)
	banner := language.T("Watching %s", text.Line(sourceName(source)))
	_, err = tui.Run(ctx, tui.Options{Store: engine.Store, Feed: foldCheckpoints(checkpoints), Banner: banner, Language: string(language)})
	return err
}

func (a *app) watchTask(ctx context.Context, tasks *store.Store, task string, plain bool) error {
	if err := a.awaitTurn(ctx, tasks, task); err != nil {
		return err
	}
	_, latest, err := a.chosenRun(task, runChoice{})
	if err != nil {
		return err
	}
	if !plain {
		_, err := tui.Run(ctx, tui.Options{Store: tasks, Open: &latest.Ref, Language: string(consoleLanguage(tasks))})
		return err
	}
	printed, heartbeat := 0, newHeartbeat(tasks, a.say)
	for state, err := range tasks.Follow(ctx, latest.Ref) {
		for ; err == nil && printed < len(state.Feed); printed++ {
			_, err = fmt.Fprintln(a.stdout, run.ProgressPrefix+state.Feed[printed].Text)
		}
		if err != nil {
			return host.Failure{Err: err}
		}
		if heartbeat.follow(state); state.Status != schemas.Running {
			a.say("%s: %s", state.Ref, state.Status)
			return nil
		}
	}
	return ctx.Err()
}

// openText returns the text of source, and with follow also what is added to it. Opening or
// reading a pipe can block for good, so it is done aside, and the reader ends with ctx.
func (a *app) openText(ctx context.Context, source string, follow bool) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { _ = writer.CloseWithError(ctx.Err()) })
	go func() {
		var input io.ReadCloser = a.stdin
		var err error
		if source != standardInput && follow {
			input, err = progress.Tail(ctx, source)
		} else if source != standardInput {
			input, err = os.Open(source)
		}
		if err == nil {
			defer input.Close()
			_, err = io.Copy(writer, input)
		}
		_ = writer.CloseWithError(err)
	}()
	return reader
}

func (a *app) printCheckpoints(source string, checkpoints iter.Seq2[string, error]) error {
	found := false
	for checkpoint, err := range checkpoints {
		if err == nil {
			_, err = fmt.Fprintln(a.stdout, run.ProgressPrefix+checkpoint)
		}
		if err != nil {
			return host.Failure{Err: err}
		}
		found = true
	}
	if !found {
		a.say("There is no PROGRESS line in %s.", sourceName(source))
	}
	return nil
}

// foldCheckpoints yields the run that checkpoints tell of, after each.
func foldCheckpoints(checkpoints iter.Seq2[string, error]) iter.Seq2[run.State, error] {
	return func(yield func(run.State, error) bool) {
		var state run.State
		for checkpoint, err := range checkpoints {
			if err == nil {
				state = progress.Fold(state, checkpoint, time.Now())
			}
			if !yield(state, err) || err != nil {
				return
			}
		}
		if !state.Finished {
			state.Status, state.Reason, state.Ended = schemas.Interrupted, "The text ended before its run did.", time.Now()
			yield(state, nil)
		}
	}
}

func sourceName(source string) string {
	if source == standardInput {
		return "stdin"
	}
	return source
}
