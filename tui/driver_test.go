package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
)

const patience = 30 * time.Second

// A driver plays Bubble Tea and the operator. Commands really run; timers fire only when it says.
type driver struct {
	*console
	t        testing.TB
	messages chan tea.Msg
	timers   map[time.Duration][]update
	running  sync.WaitGroup
	bells    int
	quit     bool
}

func drive(t testing.TB, o Options) *driver {
	d := &driver{console: newConsole(t.Context(), o), t: t, messages: make(chan tea.Msg), timers: map[time.Duration][]update{}}
	d.env.Now = func() time.Time { return noon }
	d.copyThroughTmux, d.openBrowser = func(context.Context, string) {}, func(string) error { return nil }
	d.post = func(msg tea.Msg) {
		select {
		case d.messages <- msg:
		case <-t.Context().Done():
		}
	}
	d.after = func(delay time.Duration, s update) tea.Cmd {
		d.timers[delay] = append(d.timers[delay], s)
		return nil
	}
	t.Cleanup(d.running.Wait)
	d.start(d.Init())
	d.resize(80, 24)
	return d
}

func (d *driver) start(command tea.Cmd) {
	if command != nil {
		d.running.Go(func() { d.post(command()) })
	}
}

func (d *driver) handle(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		for _, command := range msg {
			d.start(command)
		}
	case tea.QuitMsg:
		d.quit = true
	case tea.RawMsg:
		d.bells++
	default:
		_, command := d.Update(msg)
		d.start(command)
		d.View()
	}
}

// View is the frame as a whole.
func (d *driver) View() tea.View {
	frame := d.draw()
	v := tea.NewView(strings.Join(frame.Rows, "\n"))
	if frame.Cursor != nil {
		v.Cursor = tea.NewCursor(frame.Cursor.X, frame.Cursor.Y)
	}
	return v
}

func (d *driver) resize(width, height int) { d.handle(tea.WindowSizeMsg{Width: width, Height: height}) }

// text is the screen as it is under NO_COLOR.
func (d *driver) text() string {
	rows := strings.Split(ansi.Strip(d.View().Content), "\n")
	for i, row := range rows {
		rows[i] = strings.TrimRight(row, " ")
	}
	return strings.Join(rows, "\n") + "\n"
}

func (d *driver) until(what string, holds func() bool) {
	d.t.Helper()
	for deadline := time.After(patience); !holds(); {
		select {
		case msg := <-d.messages:
			d.handle(msg)
		case <-time.After(5 * time.Millisecond):
		case <-deadline:
			d.t.Fatalf("waited in vain for %s:\n%s", what, d.text())
		}
	}
}

func (d *driver) shows(words string) bool { return strings.Contains(d.text(), words) }

func (d *driver) see(words ...string) {
	d.t.Helper()
	for _, w := range words {
		d.until(w, func() bool { return d.shows(w) })
	}
}

func (d *driver) seeNo(words string) {
	d.t.Helper()
	d.until("no "+words, func() bool { return !d.shows(words) })
}

// pause lets typing rest, which lifts a modal's guard.
func (d *driver) pause() {
	timers := d.timers[typingPause]
	delete(d.timers, typingPause)
	for _, timer := range timers {
		d.handle(timer)
	}
}

// meet waits for a modal that opens by itself, until it listens.
func (d *driver) meet(words string) {
	d.t.Helper()
	d.until("a modal", func() bool { return len(d.modals) > 0 })
	d.see(words)
	d.pause()
}

var keyCodes = map[string]rune{
	"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "up": tea.KeyUp, "down": tea.KeyDown,
	"left": tea.KeyLeft, "right": tea.KeyRight, "pgup": tea.KeyPgUp, "home": tea.KeyHome, "end": tea.KeyEnd,
}

func (d *driver) hit(names ...string) {
	for _, name := range names {
		key := tea.KeyPressMsg{Code: keyCodes[name]}
		if letter, ok := strings.CutPrefix(name, "ctrl+"); ok {
			key = tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl}
		} else if key.Code == 0 {
			key.Code, _ = utf8.DecodeRuneInString(name)
			key.Text = name
		}
		d.handle(key)
	}
}

func (d *driver) write(words string) { d.hit(strings.Split(words, "")...) }

// A fakeHost notes what it is asked, and does what the test has set.
type fakeHost struct {
	Queuer
	store *store.Store

	mu        sync.Mutex
	commands  []run.Command
	requests  []run.Request
	resumed   []run.Ref
	trusted   []string
	deleted   []string
	questions []ask.Question
	// refusals are returned by the next calls that can fail, one each.
	refusals []error

	started run.Ref
	losses  []string
	// about, if set, describes every task type.
	about string
	// starts, if set, holds Start back until it is closed.
	starts chan struct{}
}

func note[T any](h *fakeHost, list *[]T, item T) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.refusals) > 0 {
		err := h.refusals[0]
		h.refusals = h.refusals[1:]
		return err
	}
	*list = append(*list, item)
	return nil
}

// received waits until the host has noted something in list, and returns it all.
func received[T any](d *driver, h *fakeHost, list *[]T) []T {
	d.t.Helper()
	var items []T
	d.until("the host to be called", func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		items = slices.Clone(*list)
		return len(items) > 0 && d.awaited == nil
	})
	return items
}

func (h *fakeHost) Providers() []string  { return []string{"claude", "codex", "gemini"} }
func (h *fakeHost) Trust(d string) error { return note(h, &h.trusted, d) }

func (h *fakeHost) Adopt(f schemas.FollowUp) error { return h.store.Adopt(f) }

func (h *fakeHost) Resume(_ context.Context, ref run.Ref) error { return note(h, &h.resumed, ref) }

func (h *fakeHost) Send(_ context.Context, _ run.Ref, c run.Command) error {
	return note(h, &h.commands, c)
}

func (h *fakeHost) Cancel(ctx context.Context, ref run.Ref) error {
	return h.Send(ctx, ref, run.Command{Verb: run.Cancel})
}

func (h *fakeHost) Start(_ context.Context, r run.Request) (run.Ref, error) {
	if h.starts != nil {
		<-h.starts
	}
	return h.started, note(h, &h.requests, r)
}

func (h *fakeHost) Profiles() []run.Profile {
	roles := []run.Seat{
		{Role: run.RoleAnalyser, Count: 2, OptionalCount: 1},
		{Role: run.RoleCritic, OptionalCount: 1, Dynamic: true},
		{Role: run.RoleWriter, Count: 1},
	}
	return []run.Profile{
		{
			Name: "error-analysis", About: cmp.Or(h.about, "Find the cause of a bug."), Entry: true, Roles: roles,
			Options: []run.Option{{Name: "repro", Usage: "run `CMD` to reproduce it"}},
		},
		{Name: "implementation", About: "Build a stage."},
		{Name: "project-analysis", About: cmp.Or(h.about, "Map the project."), Entry: true, Roles: roles},
	}
}

func (h *fakeHost) Preview(_ context.Context, r run.Request) (run.Preview, error) {
	r.Task = "default/cart"
	return run.Preview{Request: r, Fewest: 3, Most: 7, Roster: []run.Worker{
		{ID: "claude", Role: run.RoleAnalyser, Provider: "claude"},
		{ID: "codex", Role: run.RoleAnalyser, Provider: "codex"},
		{ID: run.WriterID, Role: run.RoleWriter, Provider: "claude"},
	}}, nil
}
