package panes

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"okstra/internal/testkit/tmuxtest"
)

// onEveryBackend holds all three to one contract.
func onEveryBackend(t *testing.T, test func(*testing.T, Backend)) {
	t.Run("pty", func(t *testing.T) { test(t, NewPty()) })
	t.Run("tmux", func(t *testing.T) { test(t, inTmux(tmuxtest.New(t, tmuxtest.Options{}), LayoutAuto)) })
	t.Run("cmux", func(t *testing.T) {
		_, b := inCmux(t)
		test(t, b)
	})
}

func TestCloseTakesOnlyWhatItIsGiven(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b Backend) {
		panes := mustOpen(t, b, idlers("w", 8)...)
		wantListed(t, b, panes...)

		renamed, elsewhere, nameless := panes[0], panes[0], panes[0]
		renamed.Name, elsewhere.Server, nameless.ID = "other", "/other,1", ""
		mustClose(t, b, 0, renamed, elsewhere, nameless, Pane{})
		mustClose(t, b, 7, append(panes[1:], panes[1])...)
		wantListed(t, b, panes[0])
		if err := b.Focus(t.Context(), panes[1]); !errors.Is(err, ErrNoPane) {
			t.Errorf("focusing a closed pane: %v, want ErrNoPane", err)
		}
		mustClose(t, b, 1, panes...)
		mustClose(t, b, 0, panes...)
	})
}

func TestAwkwardWordsArriveIntact(t *testing.T) {
	words := []string{"a b", `it's "x"`, "#{pane_id} #[x] #(id)", "end;", ";", `back\;`, "한글", "", "$HOME `id` *", "~", "-d", "two\nlines", "{", "}"}
	onEveryBackend(t, func(t *testing.T, b Backend) {
		program := filepath.Join(t.TempDir(), `폴더 "it's" #1;`)
		if err := os.Symlink("/bin/sh", program); err != nil {
			t.Fatal(err)
		}
		w := newWitness(t)
		spec := scripted("w.1-a_b", `w=$2; shift 2; printf '<%s>' "$@" done >"$w"; exec cat`, append([]string{string(w)}, words...)...)
		spec.Argv[0] = program
		panes := mustOpen(t, b, spec)
		same(t, "arguments", w.await(t, "<done>"), "<"+strings.Join(words, "><")+"><done>")
		wantListed(t, b, panes...)
		mustClose(t, b, 1, panes...)
	})
}

const reportHangUp = `trap 'echo hung up >"$2"; exit' HUP; echo ready >"$2"; while :; do sleep 1 & wait; done`

func TestClosingHangsUp(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b Backend) {
		w := newWitness(t)
		panes := mustOpen(t, b, scripted("w", reportHangUp, string(w)))
		w.await(t, "ready")
		mustClose(t, b, 1, panes...)
		w.await(t, "hung up")
	})
}

func TestAPaneThatEndedIsGone(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b Backend) {
		panes := mustOpen(t, b, scripted("w", "exit 1"))
		tmuxtest.Poll(t, "the pane to go", func() bool { return len(listed(t, b)) == 0 })
		mustClose(t, b, 0, panes...)
	})
}

func TestCancelledOpenStartsNothing(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b Backend) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := b.Open(ctx, idlers("w", 1))[0].Err; !errors.Is(err, context.Canceled) {
			t.Errorf("error = %v, want it cancelled", err)
		}
		wantListed(t, b)
	})
}

func TestConcurrentUse(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b Backend) {
		var wg sync.WaitGroup
		for _, prefix := range []string{"a", "b", "c", "d"} {
			wg.Go(func() {
				opened := b.Open(t.Context(), idlers(prefix, 2))
				closed, err := b.Close(t.Context(), []Pane{opened[0].Pane, opened[1].Pane})
				if closed != 2 || err != nil {
					t.Errorf("opened %+v, then closed %d: %v", opened, closed, err)
				}
			})
		}
		wg.Wait()
		wantListed(t, b)
	})
}

func TestSpecsThatCouldNotBeReclaimedAreRefused(t *testing.T) {
	for want, spec := range map[string]Spec{
		"no program":        {Name: "w"},
		"must be made of":   scripted("w,}", "true"),
		"the limit is":      scripted("w", strings.Repeat("x", maxArgv)),
		"NUL":               scripted("w", "\x00"),
		"and then its name": {Name: "w", Argv: []string{"run " + mark + " w"}},
	} {
		wantError(t, owner(mark).check(spec), want)
	}
}
