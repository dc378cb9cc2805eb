package tui

import (
	"math"
	"slices"

	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/logs"
)

// The zoomScreen gives the selected tile the whole screen. It follows the log until the
// operator scrolls up, and then holds still on a copy until they are back at the end.
type zoomScreen struct {
	*runScreen
	scrollback []string
	window     layout.Pager
	// width and height are those of the text, and pending the keys that came while the copy was being read.
	width, height int
	pending       []string
}

func (z *zoomScreen) actions() []action {
	if z.selected() == nil {
		return nil
	}
	return append([]action{
		onKey(keys.Move, z.scroll).as("scroll"),
		onKey(keys.Sideways, func(key string) {
			z.scrollback, z.pending = nil, nil
			z.selectBeside(key)
		}).as("worker").shownIf(len(z.tiles) > 1),
	}, z.workerActions()...)
}

func (z *zoomScreen) scroll(key string) {
	switch {
	case z.scrollback != nil:
		if z.window.Move(key); z.window.AtEnd() {
			z.scrollback = nil
		}
	case z.pending != nil:
		z.pending = append(z.pending, key)
	case keys.Step(key) < 0:
		z.pending = []string{key}
		z.readBack()
	}
}

func (z *zoomScreen) readBack() {
	worker, width := z.selected().worker.ID, z.width
	path := z.Store.Dir(z.ref).Log(worker)
	z.background(func() step {
		tail := logs.Read(path, logs.ScrollbackBytes)
		rows := lastRows(tail.Text, width, math.MaxInt)
		if tail.Cut() {
			rows = slices.Concat(prose("[cut: the earlier part is in "+z.Store.Rel(path)+"]", width), rows)
		}
		return func() {
			pending := z.pending
			if z.selected().worker.ID != worker || pending == nil {
				return
			}
			z.scrollback, z.pending = rows, nil
			z.window.Window(rows, z.height)
			for _, key := range append([]string{"end"}, pending...) {
				z.window.Move(key)
			}
			if z.window.AtEnd() {
				z.scrollback = nil
			}
		}
	})
}

func (z *zoomScreen) draw(width, height int) page {
	p, t := page{title: z.runTitle(z.ref), aside: z.figures()}, z.selected()
	if t == nil {
		return p
	}
	if z.width != width-2 {
		z.scrollback = nil // it was wrapped for another width
	}
	z.width, z.height = width-2, height-1
	var rows []string
	label := join(t.title(z.width), t.clock(), t.tokens(), t.remark())
	if z.scrollback == nil {
		rows = t.body(z.width, z.height)
	} else {
		rows = z.window.Window(z.scrollback, z.height)
		label = join(z.theme.Strong.Render(text.Line(t.worker.ID)), z.theme.Warn.Render(z.window.Place()), z.theme.Dim.Render("end follows again"))
	}
	p.rows = layout.Inset(append([]string{z.rule(label, z.width)}, rows...), width)
	return p
}
