// Package hidetmux hides $TMUX while the program's packages are initialised.
//
// Lip Gloss works out a default colour profile as it is initialised, and inside tmux that runs
// `tmux info`. Every okstra process would pay for it, the launcher in each pane too, and none
// uses the result. This package comes first because Go initialises packages that are ready in
// the order of their paths: it needs only "os", and sorts before the "os/exec" that Lip Gloss needs.
package hidetmux

import "os"

var tmux, inTmux = os.LookupEnv("TMUX")

func init() { _ = os.Unsetenv("TMUX") }

// End gives $TMUX back. It is the first thing that main does.
func End() {
	if inTmux {
		_ = os.Setenv("TMUX", tmux)
	}
}
