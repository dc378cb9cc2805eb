package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"okstra/app/host"
	"okstra/internal/report"
	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

// An app is what every command runs with. Results go to stdout, and all else to stderr.
type app struct {
	stdin, stdout, stderr *os.File
}

// engine returns the engine of the project that holds the current directory, and says so if that had to be restored or has moved.
func (a *app) engine() (*phases.Engine, error) {
	engine, err := host.EngineAt(".", versionLine())
	if err != nil {
		return nil, err
	}
	done, err := engine.Store.Settle(context.Background())
	for _, sentence := range done {
		a.say("%s", sentence)
	}
	if err != nil { // its tasks can still be read
		a.say("okstra could not bring this project and its worktrees together: %v.", err)
	}
	return engine, nil
}

// An action is what a command does with its arguments.
type action = func(*cobra.Command, []string) error

// inProject makes an action of act, which gets the engine of the current project.
func (a *app) inProject(act func(*cobra.Command, *phases.Engine, []string) error) action {
	return func(cmd *cobra.Command, args []string) error {
		engine, err := a.engine()
		if err != nil {
			return err
		}
		return act(cmd, engine, args)
	}
}

// onRuns makes an action of act, which gets the runs of the task that the argument names, or of the one that ran last.
func (a *app) onRuns(act func(*cobra.Command, *phases.Engine, run.History) error) action {
	return func(cmd *cobra.Command, args []string) error {
		engine, history, err := a.history(optional(args))
		if err != nil {
			return err
		}
		return act(cmd, engine, history)
	}
}

// interactive reports whether there is a terminal to draw the console on.
func (a *app) interactive() bool { return term.IsTerminal(int(a.stdin.Fd())) && a.drawable() }

// drawable is interactive for a command whose stdin is taken. The console then reads keys from the terminal itself.
func (a *app) drawable() bool {
	return term.IsTerminal(int(a.stdout.Fd())) && os.Getenv("TERM") != "dumb"
}

// width is the number of columns that text on stdout should fit.
func (a *app) width() int {
	const widest = 100
	if width, _, err := term.GetSize(int(a.stdout.Fd())); err == nil && width > 0 {
		return min(width, widest)
	}
	return widest
}

// say tells the operator something on stderr. The arguments may hold anyone's text.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, text.Clean(fmt.Sprintf(format, args...)))
}

// worded returns err in the operator's language, for a person at a terminal. Scripts read English.
func (a *app) worded(err error) error {
	engine, outside := host.EngineAt(".", versionLine())
	if err == nil || outside != nil || !term.IsTerminal(int(a.stderr.Fd())) {
		return err
	}
	return reworded{err, report.Apart(consoleLanguage(engine.Store), false).Words(err.Error())}
}

type reworded struct {
	error
	words string
}

func (r reworded) Error() string { return r.words }
func (r reworded) Unwrap() error { return r.error }

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// interruptibly returns what read does, unless ctx ends first. A wait for input would otherwise outlast Ctrl+C.
func interruptibly(ctx context.Context, read func() (string, error)) (string, error) {
	type result struct {
		text string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		text, err := read()
		done <- result{text, err}
	}()
	select {
	case r := <-done:
		return r.text, r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// optional returns the first of args, for a command whose one argument may be left out.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// printTable fits a table to the terminal, and gives up the columns with the spare headings, in
// that order, while it is too wide. Anywhere else it is whole and each row stays on one line, for grep.
func (a *app) printTable(table *schemas.Table, spare ...string) error {
	const unbounded = 1 << 20
	width, _, err := term.GetSize(int(a.stdout.Fd()))
	if err != nil || width <= 0 {
		width = unbounded
	}
	for _, heading := range spare {
		if !slices.ContainsFunc(layOut(table, unbounded), func(line string) bool { return ansi.StringWidth(line) > width }) {
			break
		}
		column := slices.Index(table.Head, heading)
		without := func(row []string) []string { return slices.Concat(row[:column], row[column+1:]) }
		table = schemas.NewTable(without(table.Head), table.Rows, without)
	}
	_, err = fmt.Fprintln(a.stdout, strings.Join(layOut(table, width), "\n"))
	return err
}

func layOut(table *schemas.Table, width int) []string {
	p := page.New(nil, width)
	p.Blocks([]schemas.Block{{Table: table}})
	return p.Lines()
}
