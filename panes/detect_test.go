package panes

import (
	"os"
	"testing"

	"okstra/internal/testkit/cmuxtest"
	"okstra/internal/testkit/tmuxtest"
)

func TestDetectInsideTmux(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for name, tt := range map[string]struct{ script, want string }{
		"inside cmux too":  {`"$0"`, "chose tmux-pane: this terminal is tmux pane %0."},
		"all redirected":   {`"$0" </dev/null 2>&1 | cat`, "tmux pane %0."},
		"wrong $TMUX_PANE": {`TMUX_PANE=%1 "$0"`, "tmux pane %0."},
		"no $TMUX":         {`TMUX= "$0"`, "chose cmux-pane"},
		"stale pid":        {`TMUX="${TMUX%%,*},1,0" "$0"`, "chose cmux-pane"},
		"cmux's imitation": {`TMUX="$HOME,1,0" "$0"`, "chose cmux-pane"},
		"neither":          {`TMUX=nonsense CMUX_SURFACE_ID= "$0"`, "chose pty"},
	} {
		t.Run(name, func(t *testing.T) {
			s := tmuxtest.New(t, tmuxtest.Options{Env: append(cmuxtest.New(t).Env(), "PANES_TEST_ROLE=detect")})
			s.Tmux("select-pane", "-t", s.Console.Split("-v").ID)
			s.Start("sh", "-c", tt.script, self).WaitFor(tt.want)
		})
	}
}

func TestDetectDistrustsInheritedVariables(t *testing.T) {
	tmux, cmux := tmuxtest.New(t, tmuxtest.Options{}), cmuxtest.New(t)
	const unknown = "00000000-0000-0000-0000-000000000000"
	for _, stale := range [][2]string{
		{"CMUX_SURFACE_ID", unknown},
		{"CMUX_SURFACE_ID", "surface:1"},
		{"CMUX_WORKSPACE_ID", unknown},
		{"CMUX_SOCKET_PATH", cmux.Socket + ".gone"},
	} {
		cmux.Setenv(t)
		t.Setenv(stale[0], stale[1])
		t.Setenv("TMUX", tmux.Console.Format("#{socket_path},#{pid},0")) // Live, but this test is not in it.
		if b, why, err := Detect(t.Context(), Options{Owner: mark}); err != nil || b.Kind() != Pty {
			t.Errorf("with %q: %v, %q, %v; want pty", stale, b, why, err)
		}
		for _, forced := range []Kind{Tmux, Cmux} {
			_, _, err := Detect(t.Context(), Options{Kind: forced, Owner: mark})
			wantError(t, err, "or pass --backend pty")
		}
	}
}

func TestBadOptionsAndRecords(t *testing.T) {
	cmuxtest.New(t).Setenv(t)
	for want, opts := range map[string]Options{
		"choose auto, tmux-pane, cmux-pane or pty": {Kind: "screen", Owner: mark},
		"choose auto, split or window":             {Layout: "grid", Owner: mark},
		"letters and digits":                       {Owner: "*"},
	} {
		_, _, err := Detect(t.Context(), opts)
		wantError(t, err, want)
	}
	for _, pane := range []Pane{{}, {Kind: Tmux, Server: ",1"}, {Kind: Tmux, Server: "/s,}"}, {Kind: Cmux, Server: "/s,workspace:1"}} {
		_, err := Attach(mark, pane)
		wantError(t, err, "damaged")
	}
}
