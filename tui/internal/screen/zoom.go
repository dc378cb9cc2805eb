package screen

import (
	"math"
	"slices"

	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/logs"
	"okstra/tui/internal/view"
)

// The zoom screen gives the selected tile the whole screen. It follows the log until the
// operator scrolls up, and then holds still on a copy until they are back at the end.
type zoom struct {
	env *view.Env
	run *view.Run
	// of is the screen whose tiles these are.
	of         *Run
	scrollback []string
	window     layout.Pager
	// width and height are those of the text, and pending the keys that came while the copy was being read.
	width, height int
	pending       []string
}

func (z *zoom) Actions() []view.Action {
	if z.of.selected() == nil {
		return nil
	}
	return append([]view.Action{
		{Binding: keys.Move, Take: z.scroll, Label: "scroll"},
		view.OnKey(keys.Sideways, func(key string) {
			z.scrollback, z.pending = nil, nil
			z.of.selectBeside(key)
		}).As("worker").ShownIf(len(z.of.tiles) > 1),
	}, slices.Concat(z.of.workerActions(), z.of.steerActions())...)
}

func (z *zoom) scroll(key string) view.Decision {
	switch {
	case z.scrollback != nil:
		if z.window.Move(key); z.window.AtEnd() {
			z.scrollback = nil
		}
	case z.pending != nil:
		z.pending = append(z.pending, key)
	case keys.Direction(key) < 0:
		z.pending = []string{key}
		return z.readBack()
	}
	return nil
}

func (z *zoom) readBack() view.Decision {
	worker, width, words := z.of.selected().worker.ID, z.width, z.env.Language
	wrap := func(tail logs.Tail, path string) []string {
		rows := lastRows(tail.Text, width, math.MaxInt)
		if tail.Cut() {
			rows = slices.Concat(view.Prose(words.T("[cut: the earlier part is in %s]", path), width), rows)
		}
		return rows
	}
	return view.ReadLog{Run: z.run.Ref, Worker: worker, Wrap: wrap, Then: func(rows []string) {
		pending := z.pending
		if z.of.selected().worker.ID != worker || pending == nil {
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
	}}
}

func (z *zoom) Draw(width, height int) view.Page {
	p, t := view.Page{Title: z.env.RunTitle(z.run.Ref), Aside: z.of.figures()}, z.of.selected()
	if t == nil {
		return p
	}
	if z.width != width-2 {
		z.scrollback = nil // it was wrapped for another width
	}
	z.width, z.height = width-2, height-1
	var rows []string
	label := view.Join(t.title(z.width), t.clock(), t.tokens(), t.remark())
	if z.scrollback == nil {
		rows = t.body(z.width, z.height)
	} else {
		rows = z.window.Window(z.scrollback, z.height)
		label = view.Join(z.env.Theme.Strong.Render(text.Line(t.worker.ID)), z.env.Theme.Warn.Render(z.window.Place(z.env.Language)), z.env.Theme.Dim.Render(z.env.T("end follows again")))
	}
	p.Rows = layout.Inset(append([]string{z.env.Theme.Rule(label, z.width)}, rows...), width)
	return p
}
