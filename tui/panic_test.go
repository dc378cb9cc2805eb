package tui

import (
	"errors"
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/testkit/tmuxtest"
)

// panicVariable has the test binary play a console that panics in the place that it names.
const panicVariable = "OKSTRA_TEST_PANIC"

type panickyHost struct{ fakeHost }

func (*panickyHost) Profiles() []run.Profile { panic("on purpose") }

// A panickyError panics when the console words it, which is on the goroutine of Update.
type panickyError struct{}

func (panickyError) Error() string { panic("on purpose") }

func TestAPanicRestoresTheTerminal(t *testing.T) {
	if place := os.Getenv(panicVariable); place != "" {
		o := Options{Store: store.Open(t.TempDir()), Host: &panickyHost{}}
		if place == "update" {
			o.Feed = func(yield func(run.State, error) bool) { yield(run.State{}, panickyError{}) }
		}
		if _, err := Run(t.Context(), o); !errors.Is(err, tea.ErrProgramPanic) {
			t.Errorf("the console ended with %v", err)
		}
		return
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, place := range []string{"background", "update"} {
		t.Run(place, func(t *testing.T) {
			pane := tmuxtest.New(t, tmuxtest.Options{Env: []string{panicVariable + "=" + place}}).Console
			before := pane.Modes()
			if pane.Start(self, "-test.run=^TestAPanicRestoresTheTerminal$"); place == "background" {
				pane.WaitFor("No tasks yet.")
				pane.Keys("n")
			}
			code := pane.WaitExit()
			pane.WaitFor("PASS")
			if output := pane.History(); code != 0 || !strings.Contains(output, "on purpose") {
				t.Errorf("exit code %d, and on the terminal:\n%s", code, output)
			}
			if after := pane.Modes(); after != before {
				t.Errorf("the modes are %s, and were %s", after, before)
			}
		})
	}
}
