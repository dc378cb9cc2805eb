package panes

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/internal/testkit/cmuxtest"
)

// inCmux detects a backend in a double's console, and fails the test if it ever aims at nothing.
func inCmux(t *testing.T, quirks ...cmuxtest.Quirk) (*cmuxtest.Server, Backend) {
	t.Helper()
	s := cmuxtest.New(t, quirks...)
	s.Setenv(t)
	b, _, err := Detect(t.Context(), Options{Owner: mark})
	if err != nil || b.Kind() != Cmux {
		t.Fatalf("Detect = %v, %v; want cmux", b, err)
	}
	t.Cleanup(func() { same(t, "accidents", s.Accidents(), nil) })
	return s, b
}

func TestCmuxOpensAndReclaimsDespiteQuirks(t *testing.T) {
	for name, quirks := range map[string][]cmuxtest.Quirk{
		"none":         nil,
		"stay on exit": {cmuxtest.StayOnExit},
		"never starts": {cmuxtest.NeverStart},
		"rate limit":   {cmuxtest.Throttle},
		"password":     {cmuxtest.NeedPassword},
		"capability":   {cmuxtest.NeedCapability},
		"no space":     {cmuxtest.NoSpace},
		"lost reply":   {cmuxtest.LoseSplitReply},
		"all at once":  {cmuxtest.Throttle, cmuxtest.NeedPassword, cmuxtest.NeedCapability, cmuxtest.NoSpace, cmuxtest.LoseSplitReply},
	} {
		t.Run(name, func(t *testing.T) {
			s, b := inCmux(t, quirks...)
			s.AddSurface("")
			before := s.Surfaces()
			panes := append(mustOpen(t, b, idlers("w", 4)...), mustOpen(t, b, idlers("critic", 1)...)...)
			wantListed(t, b, panes...)
			same(t, "surfaces created", s.Created(), 5)
			same(t, "focus", s.Focused(), s.Console)
			for i, ours := range s.Surfaces()[2:] {
				same(t, "title", ours.Title, "worker "+panes[i].Name)
			}
			mustClose(t, b, 5, panes...)
			same(t, "surfaces", s.Surfaces(), before)
		})
	}
}

func TestCmuxStartsALateSurface(t *testing.T) {
	s, b := inCmux(t, cmuxtest.StartLate)
	w := newWitness(t)
	panes := mustOpen(t, b, scripted("w", `echo "$CMUX_SURFACE_ID" >"$2"; exec cat`, string(w)))
	same(t, "running", s.Surfaces()[1].Running, false)
	s.StartPending()
	w.await(t, panes[0].ID)
}

func TestCmuxTakesBackTheShellOfAnOldServer(t *testing.T) {
	s, b := inCmux(t, cmuxtest.IgnoreCommand)
	for _, opened := range b.Open(t.Context(), idlers("w", 3)) {
		wantError(t, opened.Err, "update cmux")
	}
	same(t, "surfaces created and left", []int{s.Created(), len(s.Surfaces())}, []int{1, 1})
}

func TestCmuxSparesTheUsersTabInOurPane(t *testing.T) {
	s, b := inCmux(t)
	panes := mustOpen(t, b, idlers("w", 2)...)
	claimed := panes[0]
	claimed.ID = s.AddSurface(s.Surfaces()[1].Pane)
	if err := b.Focus(t.Context(), panes[1]); err != nil {
		t.Fatal(err)
	}
	same(t, "focus", s.Focused(), panes[1].ID)
	s.CloseSurface(panes[1].ID)
	mustClose(t, b, 1, append(panes, claimed)...)
	same(t, "the user's tab", s.Surfaces()[1].ID, claimed.ID)
}

func TestCmuxAttach(t *testing.T) {
	s, b := inCmux(t)
	panes := mustOpen(t, b, idlers("w", 3)...)
	t.Setenv("CMUX_WORKSPACE_ID", "")
	mustClose(t, mustAttach(t, "other", panes[0]), 0, panes...)
	later := mustAttach(t, mark, panes[0])
	mustClose(t, later, 1, panes[0])
	wantListed(t, later, panes[1:]...)

	relaunched := panes[1]
	relaunched.Server = s.Socket + ",00000000-0000-0000-0000-000000000000"
	wantListed(t, mustAttach(t, mark, relaunched))

	s.CloseSurface(s.Console)
	closed, err := later.Close(t.Context(), panes)
	same(t, "closed short of the last surface", closed, 1)
	wantError(t, err, "invalid_state")

	s.Quit()
	mustClose(t, later, 0, panes...)
	wantError(t, b.Open(t.Context(), idlers("late", 1))[0].Err, "cmux has quit")
}

func TestCmuxDenialStopsTheRun(t *testing.T) {
	for _, tt := range []struct {
		quirk      cmuxtest.Quirk
		key, value string
	}{
		{cmuxtest.DenyAccess, "TMUX", ""},
		{cmuxtest.DenySilently, "TMUX", ""},
		{cmuxtest.NeedPassword, "CMUX_SOCKET_PASSWORD", ""},
		{cmuxtest.NeedPassword, "CMUX_SOCKET_PASSWORD", "mistyped"},
		{cmuxtest.NeedCapability, "CMUX_SOCKET_CAPABILITY", ""},
	} {
		cmuxtest.New(t, tt.quirk).Setenv(t)
		t.Setenv(tt.key, tt.value)
		for _, kind := range []Kind{Auto, Cmux} {
			if _, _, err := Detect(t.Context(), Options{Kind: kind, Owner: mark}); !errors.Is(err, ErrDenied) {
				t.Errorf("%+v on %s: %v, want ErrDenied", tt, kind, err)
			}
		}
	}

	_, b := inCmux(t, cmuxtest.NeedPassword)
	t.Setenv("CMUX_SOCKET_PASSWORD", "")
	if err := b.Open(t.Context(), idlers("w", 1))[0].Err; !errors.Is(err, ErrDenied) {
		t.Errorf("denied during a run: %v, want ErrDenied", err)
	}
}

func TestCmuxToleratesAPasswordThatItDoesNotNeed(t *testing.T) {
	_, b := inCmux(t)
	t.Setenv("CMUX_SOCKET_PASSWORD", "left over")
	wantListed(t, b)
}

func TestCmuxSidebar(t *testing.T) {
	s, b := inCmux(t)
	show := func(status Status) cmuxtest.Sidebar {
		t.Helper()
		if err := b.Show(t.Context(), status); err != nil {
			t.Fatal(err)
		}
		return s.Sidebar()
	}
	for words, want := range map[string]string{
		"2 running · 한글":          "2 running · 한글",
		`a" --tab=x \n "b\`:       `a" --tab=x \n "b\`,
		"--tab=x":                 "–tab=x",
		"a\nclear_progress\x1b[m": "a clear_progress",
	} {
		sidebar := show(Status{Text: words, Progress: 0.25})
		same(t, "status", sidebar.Status, map[string]string{"okstra-" + mark: want})
		same(t, "progress", sidebar.Progress, 0.25)
	}
	same(t, "too much progress", show(Status{Text: "x", Progress: 7}).Progress, 1)
	same(t, "progress of 0 in 0", show(Status{Text: "x", Progress: math.NaN()}).HasProgress, false)
	show(Status{Text: "x", Progress: 1})
	if cleared := show(Status{}); len(cleared.Status) > 0 || cleared.HasProgress {
		t.Errorf("the zero status left %+v", cleared)
	}
}

func TestCmuxNotifiesOnTheConsole(t *testing.T) {
	s, b := inCmux(t)
	if err := b.Notify(t.Context(), "needs\nyou", "\x1b[31mC-001"); err != nil {
		t.Fatal(err)
	}
	same(t, "notifications", s.Notifications(), []cmuxtest.Notification{{Surface: s.Console, Title: "needs you", Body: "C-001"}})
}

func TestCmuxSocketDiscovery(t *testing.T) {
	home := t.TempDir()
	state := filepath.Join(home, ".local/state/cmux")
	if err := errors.Join(os.MkdirAll(state, 0o700), os.WriteFile(state+"/last-socket-path", []byte("/last.sock\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	same(t, "given a path", cmuxSockets("/given.sock", home), []string{"/given.sock"})
	same(t, "given none", cmuxSockets("", home),
		[]string{"/last.sock", state + "/cmux.sock", home + "/Library/Application Support/cmux/cmux.sock", "/tmp/cmux.sock"})
	wantError(t, checkSocket(cmuxtest.New(t).Socket, os.Getuid()+1), "another user")
}

func FuzzCmuxReply(f *testing.F) {
	for _, seed := range []string{
		`{"ok":true,"result":{"surface_id":"S"}}`, `{"ok":true}`, `{"ok":false,"error":{"code":"x","message":"\u001b[2J","data":7}}`, "OK", "null",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		err := decodeReply(line, &surfaceReply{})
		if err == nil && !strings.Contains(line, "true") {
			t.Errorf("%q passed for success", line)
		}
		if err != nil && slices.Contains([]byte(err.Error()), '\x1b') {
			t.Errorf("%q carries an escape sequence", err)
		}
	})
}

func TestAnAlertReachesCmux(t *testing.T) {
	s, _ := inCmux(t)
	same(t, "on the desktop", Alert(t.Context(), "shop needs you", "C-001"), true)
	same(t, "notifications", s.Notifications(), []cmuxtest.Notification{{Surface: s.Console, Title: "shop needs you", Body: "C-001"}})
}
