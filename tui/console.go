package tui

import (
	"context"
	"iter"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/look"
)

// The console is the root model. Only the goroutine of Update and View touches it.
type console struct {
	Options
	// ctx is the caller's, which the host's runs outlive the console on. following ends with the console.
	ctx, following context.Context
	stopFollowing  context.CancelFunc

	// post, now and after are the ways to the outside, which tests replace.
	post  func(tea.Msg)
	now   func() time.Time
	after func(time.Duration, step) tea.Cmd
	// commands collects what an update wants done.
	commands []tea.Cmd

	theme         look.Theme
	width, height int
	// Both are stacks. The top modal, or else the top screen, has the keyboard.
	screens, modals []view
	// flash is a remark that stays until the next key.
	flash string
	guard guard
	// awaited is the modal whose decision is on its way to the host.
	awaited view

	tasks             []store.Task
	listening, loaded bool
	// changes counts the lists of tasks that have come, so that what is made from one can be kept.
	changes int
	inbox   inbox
	// shown is the run on screen, if any, and upNext takes its place once the operator is free.
	shown  *runScreen
	upNext *run.Ref
	last   run.Ref

	// What has been typed is kept here, so that it outlasts its modal.
	drafts map[draftKey]*field.Area
	form   *form

	// starting names what the host is starting, and leaving says that the operator wants out after that.
	starting string
	leaving  bool
	ticking  bool
	fatal    error
}

// A step is a message that changes the console.
type step func()

func newConsole(ctx context.Context, o Options) *console {
	c := &console{
		Options: o, ctx: ctx, now: time.Now, theme: look.New(true),
		drafts: map[draftKey]*field.Area{}, inbox: inbox{known: map[needKey]bool{}},
		after: func(d time.Duration, s step) tea.Cmd { return tea.Tick(d, func(time.Time) tea.Msg { return s }) },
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
	c.screens = []view{newHome(c)}
	switch {
	case c.Open != nil:
		c.show(*c.Open)
	case c.Start != nil && c.Host != nil:
		c.push(startScreen{c})
		c.launch(c.starter(*c.Start), c.fail)
	case c.Resume != nil && c.Host != nil:
		c.push(startScreen{c})
		c.launch(c.resumer(*c.Resume), c.fail)
	}
	c.followTasks()
	if c.Host != nil {
		c.followChained()
	}
	return c.flush()
}

func (c *console) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case step:
		msg()
	case tea.WindowSizeMsg:
		c.width, c.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		c.theme = look.New(msg.IsDark())
	case tea.KeyPressMsg:
		c.press(msg)
	case tea.PasteMsg:
		c.paste(msg.Content)
	case tea.MouseWheelMsg:
		c.wheel(msg.Button)
	}
	c.closeSettled()
	c.showUpNext()
	c.followTasks()
	c.offerNeed()
	c.keepTime()
	return c, c.flush()
}

func (c *console) do(command tea.Cmd) { c.commands = append(c.commands, command) }

func (c *console) flush() tea.Cmd {
	commands := c.commands
	c.commands = nil
	return tea.Batch(commands...)
}

// background runs work on another goroutine, and then the step that it returns on this one.
func (c *console) background(work func() step) { c.do(func() tea.Msg { return work() }) }

// follow hands each item to take, until ctx ends. Posting waits for the console, so nothing queues up.
func follow[T any](ctx context.Context, c *console, items iter.Seq2[T, error], take func(T, error)) {
	c.do(func() tea.Msg {
		for item, err := range items {
			if ctx.Err() != nil {
				break
			}
			c.post(step(func() {
				if ctx.Err() == nil {
					take(item, err)
				}
			}))
		}
		return nil
	})
}

// followTasks waits until the first run has started: following makes the store's folder, and a refusal must leave nothing behind.
func (c *console) followTasks() {
	if !c.listening && c.Feed == nil && c.screen() != view(startScreen{c}) {
		c.listening = true
		follow(c.following, c, c.Store.FollowTasks(c.following), c.setTasks)
	}
}

func (c *console) setTasks(tasks []store.Task, err error) {
	c.tasks = tasks
	c.changes++
	c.refreshInbox(c.loaded)
	c.loaded = true
	if err != nil {
		c.flash = "The list of tasks will not follow changes: " + text.Line(err.Error())
	}
}

func (c *console) task(key string) store.Task {
	if i := slices.IndexFunc(c.tasks, func(t store.Task) bool { return t.Key == key }); i >= 0 {
		return c.tasks[i]
	}
	return store.Task{Key: key}
}

// keepTime runs the one timer, for the clocks of a live run on screen.
func (c *console) keepTime() {
	if !c.ticking && c.shown != nil && c.shown.state.Status == schemas.Running {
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

func (c *console) screen() view { return c.screens[len(c.screens)-1] }

// focused returns the view that has the keyboard.
func (c *console) focused() view {
	if len(c.modals) > 0 {
		return c.modals[len(c.modals)-1]
	}
	return c.screen()
}

func (c *console) push(screen view) { c.screens = append(c.screens, screen) }

// back goes up one screen.
func (c *console) back() {
	if len(c.screens) == 1 {
		return
	}
	if shown, ok := c.screen().(*runScreen); ok {
		shown.stop()
		c.shown = nil
	}
	c.screens = c.screens[:len(c.screens)-1]
}

func (c *console) open(modal view) { c.modals = append(c.modals, modal) }

func (c *console) close(modal view) {
	c.modals = slices.DeleteFunc(c.modals, func(m view) bool { return m == modal })
}

// free reports whether the operator is neither deciding nor typing.
func (c *console) free() bool {
	_, filling := c.screen().(*form)
	return len(c.modals) == 0 && !filling && c.field() == nil
}

// A settler is a modal that can lose its point, as when its question is answered from another terminal.
type settler interface{ settled() bool }

func (c *console) closeSettled() {
	c.modals = slices.DeleteFunc(c.modals, func(m view) bool {
		s, ok := m.(settler)
		if ok = ok && s.settled(); ok && c.awaited == nil && c.flash == "" {
			c.flash = "That was settled elsewhere."
		}
		return ok
	})
}
