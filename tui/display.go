package tui

import (
	"sync"

	tea "charm.land/bubbletea/v2"

	"okstra/tui/internal/canvas"
)

// A display is the model that Bubble Tea runs. It lets one update at a time reach the console, and draws what comes of it.
type display struct {
	*console
	canvas  *canvas.Canvas
	program *tea.Program

	mu    sync.Mutex
	ended bool
}

func (d *display) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended {
		return d, nil
	}
	_, command := d.console.Update(msg)
	_ = d.canvas.Show(d.draw()) // a terminal that is gone ends the program through its input
	return d, command
}

// updateNow updates on the caller's goroutine. Going through the program would wake three others and a timer for each line of a log.
func (d *display) updateNow(msg tea.Msg) {
	if _, command := d.Update(msg); command != nil {
		d.program.Send(tea.BatchMsg{command})
	}
}

// end lets no more updates through.
func (d *display) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ended = true
}
