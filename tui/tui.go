// Package tui is the console. It draws what the store holds and hands the
// operator's decisions to a [Host]; it decides nothing itself.
//
//	Store.Follow, FollowTasks ─┐                 ┌─▶ screens: home, run, zoom, votes, diff, form
//	logs.Follow ───────────────┼─▶ console ──────┤
//	keys, mouse, paste ────────┘      │          └─▶ modals: question, plan, teardown, inbox, …
//	                                  ▼
//	                                 Host
//
// There is one Bubble Tea model, whose frames go through a canvas. Screens and modals are in packages of their own:
// they get what they draw, and return a decision, which only the model carries out.
// Whatever may block runs in the background and comes back as an update.
package tui

import (
	"context"
	"errors"
	"iter"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/schemas"
	"okstra/tui/internal/canvas"
)

const (
	// gcPercent keeps little garbage. What is live is a few megabytes, so collecting is quick.
	gcPercent = 30
	// settling is how long the console has to start, and to start its workers, before it saves on memory and threads.
	settling = 300 * time.Millisecond
)

// Options says what the console shows first. With none of Open, Start, Resume and Feed, that is the home screen.
type Options struct {
	Store *store.Store
	// Host is nil for a console that only watches.
	Host Host
	// Open shows a run. Start and Resume first ask the host for it, and its refusal ends the console.
	Open   *run.Ref
	Start  *run.Request
	Resume *run.Ref
	// Feed shows states that come from elsewhere than a store, and have only a few fields.
	Feed iter.Seq2[run.State, error]
	// Banner is always on screen.
	Banner string
	// Language names that of the screens, such as ko. They are in English for any other, and for none.
	Language string
	// Others, if set, yields the operator's other projects whenever there is a new one. Their tasks join the home screen and the inbox.
	Others iter.Seq2[[]Project, error]
	// Listed, if set, gets the tasks of the console's own project when they are first read. It must not block.
	Listed func([]store.Task)
	// Queue, if set, yields the queue's entries after each change.
	Queue iter.Seq2[[]queue.Entry, error]
}

// Run shows the console until the operator quits or ctx ends, and returns the run that it showed last.
// The terminal is restored however it ends. Runs go on without it.
func Run(ctx context.Context, o Options) (last run.Ref, err error) {
	thrift := time.AfterFunc(settling, func() {
		debug.SetGCPercent(gcPercent)
		runtime.GOMAXPROCS(1) // the work comes in small pieces, and each would wake a second thread to find nothing
	})
	defer runtime.SetDefaultGOMAXPROCS()
	defer thrift.Stop()
	c := newConsole(ctx, o)
	defer c.stopFollowing()
	d := &display{console: c, canvas: canvas.New(os.Stdout, colours())}
	d.program = tea.NewProgram(d, tea.WithContext(ctx), tea.WithOutput(d.canvas), tea.WithColorProfile(colours()))
	c.post = d.updateNow
	defer d.followSize()()
	_, err = d.program.Run()
	d.end()
	if !errors.Is(err, tea.ErrProgramPanic) && (ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted)) {
		err = nil
	}
	return c.last.Ref, errors.Join(c.fatal, err)
}

// colours goes by the environment alone. Bubble Tea would also run tmux, to ask for true colour, which the theme does not use.
func colours() colorprofile.Profile { return colorprofile.Env(os.Environ()) }

// A display is the model that Bubble Tea runs. It lets one update at a time reach the console, and draws what comes of it.
type display struct {
	*console
	canvas  *canvas.Canvas
	program *tea.Program

	mu    sync.Mutex
	ended bool
}

func (d *display) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended {
		return d, nil
	}
	if _, resized := msg.(tea.WindowSizeMsg); resized { // an earlier size can come later
		if size, known := terminalSize(); known {
			msg = size
		}
	}
	_, command := d.console.Update(msg)
	_ = d.canvas.Show(d.draw()) // a terminal that is gone ends the program through its input
	return d, command
}

// followSize listens for resizes from before Bubble Tea reads the size. It would miss one just after, as when a lead opens panes.
func (d *display) followSize() (stop func()) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		for range resized {
			if size, known := terminalSize(); known { // tea.RequestWindowSize would race with Bubble Tea's own listener
				d.program.Send(size)
			}
		}
	}()
	return func() {
		signal.Stop(resized)
		close(resized)
	}
}

func terminalSize() (size tea.WindowSizeMsg, known bool) {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	return tea.WindowSizeMsg{Width: width, Height: height}, err == nil && width > 0 && height > 0
}

// updateNow updates on the caller's goroutine. Going through the program would wake three others and a timer for each line of a log.
func (d *display) updateNow(msg tea.Msg) {
	if _, command := d.Update(msg); command != nil {
		d.program.Send(tea.BatchMsg{command})
	}
}

// end lets no more updates through.
func (d *display) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ended = true
}

// A Host carries out what the operator decides. The console reads runs from the
// store by itself, whichever process leads them.
// Any of these may block.
type Host interface {
	Queuer
	// Profiles lists the task types in lifecycle order.
	Profiles() []run.Profile
	// Providers lists the providers that can run here.
	Providers() []string
	// Preview says what Start would start, or why it would refuse.
	Preview(ctx context.Context, request run.Request) (run.Preview, error)
	// Start starts a run and returns once it has a journal. With no type it takes the
	// task's next step, which may be to resume. It can fail with a [*config.Untrusted].
	Start(ctx context.Context, request run.Request) (run.Ref, error)
	// Resume goes on with a run that has not finished. It can fail with a [*config.Untrusted].
	Resume(ctx context.Context, ref run.Ref) error
	// Trust allows the commands of the project's config that have this digest.
	Trust(digest string) error
	// Send gives a command to any run, live or not, and returns why it was refused.
	Send(ctx context.Context, ref run.Ref, command run.Command) error
	// Cancel stops a run, and returns once its workers have ended.
	Cancel(ctx context.Context, ref run.Ref) error
	// Adopt makes a task of a report's follow-up, unless it exists.
	Adopt(followUp schemas.FollowUp) error
	// Ask has a worker reply to a question about a report, and keeps the reply with the task.
	Ask(ctx context.Context, question ask.Question) (ask.Reply, error)
	// AlwaysTeardown saves what is to become of the panes of every later run.
	AlwaysTeardown(choice run.Teardown) error

	// Auto has a task's steps taken until one needs the operator, and returns the run to show.
	Auto(ctx context.Context, task string) (run.Ref, error)
	StopAuto(task string) error
	// HoldAuto keeps a task from taking its next step until release is called.
	HoldAuto(task string) (release func())

	// Follow has a task's pull requests watched and repaired.
	Follow(ctx context.Context, task string) error
	StopFollowing(task string) error

	// Locate finds cited code in the tree where the operator can edit it.
	Locate(ctx context.Context, ref run.Ref, citation schemas.Citation) (path string, line int, err error)
	// Worktrees returns the folders of the worktrees of a run's task, that of the run first.
	Worktrees(ctx context.Context, ref run.Ref) ([]string, error)
	// TakeOver pauses a writer, and returns the command that puts the operator in its place.
	TakeOver(ctx context.Context, ref run.Ref, worker string) ([]string, error)
	// OpenPane runs a command in a pane and goes there. It is false outside a multiplexer.
	OpenPane(ctx context.Context, title string, argv []string) (bool, error)

	Archive(task string, archived bool) error
	// Rename returns the new key in full.
	Rename(task, name string) (string, error)
	// Losses names what Delete would remove, or says why it would refuse.
	Losses(ctx context.Context, task string) ([]string, error)
	Delete(ctx context.Context, task string) error
}
