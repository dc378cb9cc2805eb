package screen

import "okstra/tui/internal/view"

// Starting is there while the host starts the run that the console was opened for.
type Starting struct {
	Env *view.Env
	// Run has as much of the run's name as is known.
	Run view.Ref
}

func (Starting) Actions() []view.Action { return nil }

func (s Starting) Draw(int, int) view.Page { return view.Page{Title: s.Env.RunTitle(s.Run)} }
