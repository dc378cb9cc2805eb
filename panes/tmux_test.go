package panes

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"okstra/internal/testkit/tmuxtest"
)

// inTmux returns the backend that a console in the server's first pane would detect.
func inTmux(s *tmuxtest.Server, layout Layout) *tmuxBackend {
	server := tmuxServer{socket: s.Socket, pid: s.Console.Format("#{pid}")}
	return &tmuxBackend{server: server, owner: mark, layout: layout, console: s.Console.ID}
}

func besideConsole(s *tmuxtest.Server, panes []Pane) int {
	window := strings.Fields(s.Tmux("list-panes", "-t", s.Console.ID, "-F", "#{pane_id}"))
	return len(slices.DeleteFunc(slices.Clone(panes), func(p Pane) bool { return !slices.Contains(window, p.ID) }))
}

func TestTmuxLeavesTheUsersWorldAsItWas(t *testing.T) {
	for name, tt := range map[string]struct {
		width, height int
		layout        Layout
		user          string // tmux commands
		beside        int    // of 8
	}{
		"wide":              {160, 48, LayoutAuto, "", 8},
		"narrow":            {80, 24, LayoutAuto, "", 0},
		"overflow":          {80, 24, LayoutSplit, "", 4},
		"window asked for":  {300, 60, LayoutWindow, "", 0},
		"between two panes": {320, 50, LayoutAuto, "split-window -hb -l 30 ; split-window -h -l 41 -t %0", 8},
		"above a pane":      {200, 70, LayoutAuto, "split-window -v -l 10", 8},
		"zoomed":            {320, 50, LayoutSplit, "split-window -dh -l 30 ; resize-pane -Z", 0},
		"base index":        {100, 30, LayoutAuto, "set -g base-index 5 ; set -g pane-base-index 3 ; move-window -r ; new-window -d -t 7", 0},
		"border status":     {160, 50, LayoutAuto, "set -g pane-border-status top", 8},
		"remain on exit":    {160, 48, LayoutAuto, "set -g remain-on-exit on", 8},
		"useless shell":     {160, 48, LayoutAuto, "set -g default-shell /usr/bin/false ; set -g default-command false", 8},
		"grouped session":   {160, 48, LayoutAuto, "new-session -d -x 160 -y 48 -t 0", 8},
		"talkative hook":    {160, 48, LayoutAuto, "set-hook -g after-split-window list-sessions", 8},
	} {
		t.Run(name, func(t *testing.T) {
			s := tmuxtest.New(t, tmuxtest.Options{Width: tt.width, Height: tt.height})
			if tt.user != "" {
				s.Tmux(strings.Fields(tt.user)...)
			}
			users := func() (frames []string) {
				for _, id := range []string{"%1", "%2"}[:strings.Count(tt.user, "split-window -")] {
					frames = append(frames, s.Pane(id).Format("#{pane_left},#{pane_top} #{pane_width}x#{pane_height}"))
				}
				return append(frames, s.Focused().ID, s.Console.Format("#{window_zoomed_flag}"))
			}
			b, world, frames := inTmux(s, tt.layout), s.World(), users()

			panes := mustOpen(t, b, idlers("w", 8)...)
			wantListed(t, b, panes...)
			same(t, "panes beside the console", besideConsole(s, panes), tt.beside)
			same(t, "the user's panes, focus and zoom", users(), frames)
			mustClose(t, b, 8, panes...)
			same(t, "the user's world", s.World(), world)
		})
	}
}

func TestTmuxRestoresAnyLayoutAfterAnyOrder(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			s := tmuxtest.New(t, tmuxtest.Options{Width: 300 + random.IntN(200), Height: 50 + random.IntN(30)})
			for range random.IntN(4) {
				s.Console.Split([]string{"-h", "-hb", "-v", "-vb"}[random.IntN(4)], "-l", strconv.Itoa(4+random.IntN(8)))
			}
			world := s.World()
			backends := []*tmuxBackend{inTmux(s, LayoutAuto), inTmux(s, LayoutAuto)}
			backends[1].owner = "other"
			for batch := range 6 {
				b := backends[random.IntN(2)]
				mustOpen(t, b, ownedBy(string(b.owner), idlers(fmt.Sprint("b", batch, "w"), 1+random.IntN(7)))...)
				ended := slices.DeleteFunc(listed(t, b), func(Pane) bool { return random.IntN(4) == 0 })
				mustClose(t, b, len(ended), ended...)
			}
			first, second := listed(t, backends[0]), listed(t, backends[1])
			mustClose(t, backends[0], len(first), slices.Concat(first, second)...)
			mustClose(t, backends[1], len(second), second...)
			same(t, "the user's world", s.World(), world)
		})
	}
}

func TestTmuxSharesTheSpaceEvenlyAndInOrder(t *testing.T) {
	s := tmuxtest.New(t, tmuxtest.Options{Width: 160, Height: 47})
	b := inTmux(s, LayoutAuto)
	panes := mustOpen(t, b, idlers("w", 3)...)
	mustClose(t, b, 2, panes[0], panes[2])
	panes = append(panes[1:2], mustOpen(t, b, idlers("retry", 3)...)...)

	var frames []string
	for _, pane := range panes {
		frames = append(frames, s.Pane(pane.ID).Format("#{pane_left},#{pane_top} #{pane_width}x#{pane_height}"))
	}
	same(t, "frames", frames, []string{"101,0 59x11", "101,12 59x11", "101,24 59x11", "101,36 59x11"})
}

func TestTmuxRefusesOnlyWhatCannotOpen(t *testing.T) {
	s := tmuxtest.New(t, tmuxtest.Options{Width: 20, Height: 5})
	specs := idlers("w", 3)
	specs[0].Argv = append(specs[0].Argv, strings.Repeat("x", 20_000))
	opened := inTmux(s, LayoutSplit).Open(t.Context(), specs)
	wantError(t, opened[0].Err, "the limit is")
	if opened[1].Err != nil || !errors.Is(opened[2].Err, errNoRoom) {
		t.Errorf("want room for one pane, got %+v", opened[1:])
	}
}

func TestTmuxSpreadsLongCommandsOverSeveralCalls(t *testing.T) {
	b, specs := inTmux(tmuxtest.New(t, tmuxtest.Options{}), LayoutAuto), idlers("w", 6)
	for i := range specs {
		specs[i].Argv = append(specs[i].Argv, strings.Repeat("x", 6000))
	}
	mustClose(t, b, 6, mustOpen(t, b, specs...)...)
}

func TestTmuxOpensTheRestWhenOneEndsAtOnce(t *testing.T) {
	for ending := range 3 {
		b, specs := inTmux(tmuxtest.New(t, tmuxtest.Options{}), LayoutAuto), idlers("w", 3)
		specs[ending].Argv[0] = "/no/such/program"
		for i, opened := range b.Open(t.Context(), specs) {
			if i != ending && (opened.Err != nil || !slices.Contains(listed(t, b), opened.Pane)) {
				t.Errorf("when pane %d ends at once, pane %d is %+v", ending, i, opened)
			}
		}
	}
}

func TestTmuxTitlesStayText(t *testing.T) {
	s := tmuxtest.New(t, tmuxtest.Options{})
	for title, want := range map[string]string{
		"#{pane_id} #(id) #S ## %H 한글;": "#{pane_id} #(id) #S ## %H 한글;",
		"#[fg=red]a ##[b":               "# [fg=red]a ## [b",
		"-a\x1b[31m\nb":                 "-a b",
	} {
		spec := scripted("w", "exec cat")
		spec.Title = title
		pane := mustOpen(t, inTmux(s, LayoutAuto), spec)[0]
		same(t, "title", s.Pane(pane.ID).Format("#{pane_title}"), want)
	}
}

func TestTmuxKeepsSynchronizedKeysFromWorkers(t *testing.T) {
	s := tmuxtest.New(t, tmuxtest.Options{})
	s.Tmux("set-option", "-w", "synchronize-panes", "on")
	worker := s.Pane(mustOpen(t, inTmux(s, LayoutAuto), idlers("w", 1)...)[0].ID)
	s.Console.Type("for the console")
	worker.Type("for the worker")
	same(t, "the worker's screen", worker.WaitFor("for the worker"), "for the worker")
}

func TestTmuxCloseKeepsTheZoom(t *testing.T) {
	s := tmuxtest.New(t, tmuxtest.Options{})
	s.Console.Split("-v", "-l", "5")
	b := inTmux(s, LayoutAuto)
	panes := mustOpen(t, b, idlers("w", 3)...)
	s.Tmux("resize-pane", "-Z", "-t", s.Console.ID)
	mustClose(t, b, 3, panes...)
	same(t, "zoom", s.Focused().Format("#{pane_id} #{window_zoomed_flag}"), "%0 1")
}

func TestTmuxSparesTheUsersSplitOfOurPane(t *testing.T) {
	for _, layout := range []Layout{LayoutSplit, LayoutWindow} {
		s := tmuxtest.New(t, tmuxtest.Options{})
		b := inTmux(s, layout)
		panes := mustOpen(t, b, idlers("w", 2)...)
		users := s.Pane(panes[0].ID).Split("-v")
		wantListed(t, b, panes...)
		claimed := panes[0]
		claimed.ID = users.ID
		mustClose(t, b, 2, append(panes, claimed)...)
		same(t, "panes left", len(s.Panes()), 2)
		same(t, "the user's split", users.Format("#{pane_id}"), users.ID)
		same(t, "its window's borders", users.Format("#{pane-border-status}"), "off")
	}
}

func TestTmuxClosesAPaneThatRemainedOnExit(t *testing.T) {
	s := tmuxtest.New(t, tmuxtest.Options{})
	s.Tmux("set-option", "-g", "remain-on-exit", "on")
	b := inTmux(s, LayoutAuto)
	panes := mustOpen(t, b, scripted("w", "exit 1"))
	tmuxtest.Poll(t, "the pane to die", func() bool { return s.Pane(panes[0].ID).Format("#{pane_dead}") == "1" })
	mustClose(t, b, 1, panes...)
}

func TestTmuxFocusAndReturn(t *testing.T) {
	s := tmuxtest.New(t, tmuxtest.Options{})
	s.NewWindow()
	b, world := inTmux(s, LayoutWindow), s.World()
	panes := mustOpen(t, b, idlers("w", 3)...)
	if err := b.Focus(t.Context(), panes[2]); err != nil {
		t.Fatal(err)
	}
	same(t, "focus", s.Focused().ID, panes[2].ID)
	mustClose(t, b, 3, panes...)
	same(t, "the user's world", s.World(), world)
}

func TestTmuxWithAUserWatching(t *testing.T) {
	s, terminal := tmuxtest.New(t, tmuxtest.Options{}), tmuxtest.New(t, tmuxtest.Options{Width: 80, Height: 24})
	s.Tmux("set-option", "-g", "status-right", "") // It would repeat the focused title.
	s.Console.Type("the console")
	screen := terminal.Start("env", "TMUX=", "TERM=screen", "tmux", "-u", "-S", s.Socket, "attach-session")
	screen.WaitFor("the console")
	b, world := inTmux(s, LayoutAuto), s.World()

	panes := mustOpen(t, b, idlers("w", 16)...)
	if err := b.Focus(t.Context(), panes[0]); err != nil {
		t.Fatal(err)
	}
	screen.WaitUntil("16 titles", func(shown string) bool { return strings.Count(shown, `"worker`) == 16 })
	mustClose(t, b, 16, panes...)
	screen.WaitFor("the console")
	same(t, "the user's world", s.World(), world)
}

func TestTmuxAttach(t *testing.T) {
	s := tmuxtest.New(t, tmuxtest.Options{})
	panes := mustOpen(t, inTmux(s, LayoutAuto), idlers("w", 2)...)
	mustClose(t, mustAttach(t, "other", panes[0]), 0, panes...)
	later := mustAttach(t, mark, panes[0])
	wantListed(t, later, panes...)

	s.Tmux("kill-pane", "-t", s.Console.ID)
	mustClose(t, later, 2, panes...) // The server ends with them.
	wantListed(t, later)

	s.Restart()
	reborn := mustOpen(t, inTmux(s, LayoutAuto), idlers("w", 2)...)
	same(t, "a reused id", reborn[0].ID, panes[0].ID)
	wantListed(t, later)
	mustClose(t, later, 0, panes...)
	same(t, "panes of the new server", len(s.Panes()), 3)
}

func FuzzTmuxListing(f *testing.F) {
	f.Add("7\t%1\t@0\t$0\t80\t24\t1\t0\t99\t/dev/pts/1\tokstra " + mark + " w1\n")
	f.Add("7\t\t\t\t\t\t\t\t\t\t\n0: 1 windows\n")
	f.Fuzz(func(t *testing.T, out string) {
		b := &tmuxBackend{server: tmuxServer{pid: "7"}, owner: mark}
		for _, pane := range b.oursAmong(b.server.parse(out)) {
			if strings.ContainsAny(pane.ID+pane.Name, " ,;#{}*'\"\n") || len(pane.ID) < 2 {
				t.Errorf("%+v is not safe in a tmux command", pane)
			}
		}
	})
}

func BenchmarkTmuxOpenAndCloseEight(b *testing.B) {
	backend := inTmux(tmuxtest.New(b, tmuxtest.Options{}), LayoutAuto)
	for b.Loop() {
		mustClose(b, backend, 8, mustOpen(b, backend, idlers("w", 8)...)...)
	}
}

// The floor: one call to open, one to close.
func BenchmarkPlainTmuxOpenAndCloseEight(b *testing.B) {
	s := tmuxtest.New(b, tmuxtest.Options{})
	split := append(strings.Fields("split-window -d -l 4 -t %0 --"), append(idlers("w", 1)[0].Argv, ";")...)
	for b.Loop() {
		s.Tmux(slices.Repeat(split, 8)...)
		s.Tmux("kill-pane", "-a", "-t", s.Console.ID)
	}
}
