package tui

import (
	"cmp"
	"context"
	"iter"
	"path/filepath"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/lang"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/internal/sys/desktop"
	"okstra/tui/internal/look"
	"okstra/tui/internal/screen"
	"okstra/tui/internal/view"
)

// The console is the root model. Only updates touch it, one at a time.
type console struct {
	Options
	// ctx is the caller's, on which the host is called. following ends with the console.
	ctx, following context.Context
	stopFollowing  context.CancelFunc

	// These are the ways to the outside, which tests replace.
	post            func(tea.Msg)
	after           func(time.Duration, update) tea.Cmd
	copyThroughTmux func(context.Context, string)
	openBrowser     func(path string) error
	// commands collects what an update wants done.
	commands []tea.Cmd

	// env is what the views draw from.
	env           *view.Env
	width, height int
	// Both are stacks. The top modal, or else the top screen, has the keyboard.
	screens, modals []view.View
	// flash is a remark that stays until the next key.
	flash string
	guard guard
	// awaited is the modal whose decision is on its way to the host.
	awaited view.View
	// calls counts the decisions that the host has yet to carry out.
	calls int
	// releaseAuto is set from an answer in a task that goes on by itself, until the operator has left the run's questions.
	releaseAuto func()

	// projects and tasks are by root, which is empty for the console's own project.
	projects   map[string]Project
	tasks      map[string][]store.Task
	listening  bool
	stopSearch context.CancelFunc
	// waiting has the entries of the queue, in order.
	waiting []queue.Entry
	// walk is set while the operator goes through the inbox.
	walk *walk
	// announced has the needs that have rung the bell.
	announced map[view.EntryKey]bool
	// shown is the run on screen, if any, and upNext takes its place once the operator is free.
	shown  *shownRun
	upNext *view.Ref
	last   view.Ref
	// launched has the tasks in which this console has started a run.
	launched map[view.TaskID]bool
	// form is kept, with what was typed into it, until its run has started.
	form *screen.Form
	// untrusted is the want of trust that the operator is being asked about.
	untrusted *trustRequest

	// starting names what the host is starting, and leaving says that the operator wants out after that and the calls.
	starting string
	leaving  bool
	ticking  bool
	fatal    error
}

// An update is a message that changes the console.
type update func()

func newConsole(ctx context.Context, o Options) *console {
	language := lang.Named(o.Language)
	c := &console{
		Options: o, ctx: ctx, announced: map[view.EntryKey]bool{}, launched: map[view.TaskID]bool{},
		env: &view.Env{
			Language: language, Theme: look.New(true).In(language), Now: time.Now,
			CanDecide: o.Host != nil, CanQueue: o.Host != nil && o.Queue != nil, Drafts: view.Drafts{}, Asks: map[view.TaskID]view.Asks{},
		},
		projects: map[string]Project{"": {o.Store, o.Host}}, tasks: map[string][]store.Task{},
		copyThroughTmux: desktop.CopyThroughTmux, openBrowser: desktop.Browse,
		after: func(d time.Duration, s update) tea.Cmd { return tea.Tick(d, func(time.Time) tea.Msg { return s }) },
	}
	c.following, c.stopFollowing = context.WithCancel(ctx)
	return c
}

func (c *console) Init() tea.Cmd {
	c.do(tea.RequestBackgroundColor)
	if c.Feed != nil {
		c.showFeed()
		return c.flush()
	}
	c.env.Project = filepath.Base(c.Store.Root())
	c.screens = []view.View{screen.NewHome(c.env)}
	switch {
	case c.Open != nil:
		c.show(view.Ref{Ref: *c.Open})
	case c.Start != nil && c.Host != nil:
		c.push(screen.Starting{Env: c.env, Run: view.Ref{Ref: run.Ref{Task: c.Start.Task, Type: c.Start.Type}}})
		c.launch(c.starter(view.Start{Request: *c.Start}), c.fail)
	case c.Resume != nil && c.Host != nil:
		c.push(screen.Starting{Env: c.env, Run: view.Ref{Ref: *c.Resume}})
		c.launch(c.resumer(view.Ref{Ref: *c.Resume}), c.fail)
	}
	c.followProjects()
	return c.flush()
}

func (c *console) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case update:
		msg()
	case tea.WindowSizeMsg:
		c.width, c.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		c.env.Theme = look.New(msg.IsDark()).In(c.env.Language)
	case tea.KeyPressMsg:
		c.press(msg)
	case tea.PasteMsg:
		c.paste(msg.Content)
	case tea.MouseWheelMsg:
		c.wheel(msg.Button)
	}
	c.closeSettled()
	c.showUpNext()
	c.followProjects()
	c.offerNeed()
	c.letAutoGoOn()
	c.walkOn()
	c.keepTime()
	return c, c.flush()
}

func (c *console) do(command tea.Cmd) { c.commands = append(c.commands, command) }

func (c *console) flush() tea.Cmd {
	commands := c.commands
	c.commands = nil
	return tea.Batch(commands...)
}

// background runs work on another goroutine, and then the update that it returns.
func (c *console) background(work func() update) { c.do(func() tea.Msg { return work() }) }

// follow hands each item to take, until ctx ends. Posting waits for the console, so nothing queues up.
func follow[T any](ctx context.Context, c *console, items iter.Seq2[T, error], take func(T, error)) {
	c.do(func() tea.Msg {
		for item, err := range items {
			if ctx.Err() != nil {
				break
			}
			c.post(update(func() {
				if ctx.Err() == nil {
					take(item, err)
				}
			}))
		}
		return nil
	})
}

// keepTime runs the one timer, for the clocks of a live run on screen.
func (c *console) keepTime() {
	if !c.ticking && c.shown != nil && c.shown.Live() {
		c.ticking = true
		c.do(c.after(time.Second, func() { c.ticking = false }))
	}
}

// A confirmation covers a row of the screen, and soon stops being news.
const confirmationLife = 4 * time.Second

// confirm says that something was done, until the next key or for a moment.
func (c *console) confirm(words string) {
	c.flash = words
	c.do(c.after(confirmationLife, func() {
		if c.flash == words {
			c.flash = ""
		}
	}))
}

// fail ends the console with err.
func (c *console) fail(err error) {
	c.fatal = err
	c.do(tea.Quit)
}

func is[T view.View](v view.View) bool {
	_, ok := v.(T)
	return ok
}

func (c *console) screen() view.View { return c.screens[len(c.screens)-1] }

// focused returns the view that has the keyboard.
func (c *console) focused() view.View { return cmp.Or(c.topModal(), c.screen()) }

func (c *console) topModal() view.View {
	if len(c.modals) == 0 {
		return nil
	}
	return c.modals[len(c.modals)-1]
}

func (c *console) push(next view.View) { c.screens = append(c.screens, next) }

// back goes up one screen.
func (c *console) back() {
	if len(c.screens) == 1 {
		return
	}
	if is[*screen.Run](c.screen()) {
		c.shown.stop()
		c.shown = nil
	}
	c.screens = c.screens[:len(c.screens)-1]
}

func (c *console) open(modal view.View) { c.modals = append(c.modals, modal) }

func (c *console) close(modal view.View) {
	c.modals = slices.DeleteFunc(c.modals, func(m view.View) bool { return m == modal })
}

// free reports whether the operator is neither deciding nor typing.
func (c *console) free() bool {
	return len(c.modals) == 0 && !is[*screen.Form](c.screen()) && c.field() == nil
}

func (c *console) closeSettled() {
	c.modals = slices.DeleteFunc(c.modals, func(m view.View) bool {
		s, ok := m.(view.Settler)
		if ok = ok && s.Settled(); ok && c.awaited == nil {
			c.flash = cmp.Or(c.flash, c.env.T("That was settled elsewhere."))
			c.stepOn()
		}
		return ok
	})
}
