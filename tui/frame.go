package tui

import (
	"cmp"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/text"
	"okstra/tui/internal/canvas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// A strip of the screen narrower than modalMargin beside a modal is only clutter.
const modalMargin = 6

// draw returns what is on the screen.
func (c *console) draw() canvas.Frame {
	rows, cursor := c.frame()
	f := canvas.Frame{Rows: rows, Width: c.width, Height: c.height}
	if cursor != nil && cursor.X < c.width && cursor.Y < c.height {
		f.Cursor = &image.Point{X: cursor.X, Y: cursor.Y}
	}
	if c.shown != nil {
		c.shown.onlyOutput = false
	}
	return f
}

// View has only the terminal's modes, since frames go through the canvas.
func (*console) View() tea.View {
	return tea.View{AltScreen: true, MouseMode: tea.MouseModeCellMotion}
}

func (c *console) frame() ([]string, *tea.Position) {
	if c.width < view.Narrowest || c.height < view.Lowest {
		return []string{look.Truncate(c.env.T("okstra needs more room"), c.width)}, nil
	}
	var top []string
	if c.Banner != "" {
		top = append(top, c.env.Theme.Banner.Render(look.Fit(" "+text.Line(c.Banner), c.width)))
	}
	rows, cursor := c.drawScreen(c.height - len(top))
	if len(c.modals) > 0 {
		rows, cursor = c.drawModal(rows)
	}
	return append(top, rows...), view.Shifted(cursor, 0, len(top))
}

func (c *console) drawScreen(height int) ([]string, *tea.Position) {
	room := height - 2
	p := c.screen().Draw(c.width, room)
	rows := append([]string{c.header(p)}, layout.Fill(p.Rows, room)...)
	if len(c.modals) > 0 {
		return append(rows, ""), nil
	}
	if remark := cmp.Or(c.flash, c.starting); remark != "" {
		lines := layout.Hang(" "+c.env.Theme.Accent.Render(look.Pointer)+" ", c.env.Theme.Strong.Render(remark), c.width-1)
		lines = lines[:min(len(lines), room)]
		copy(rows[len(rows)-len(lines):], lines)
	}
	return append(rows, c.footer()), view.Shifted(p.Cursor, 0, 1)
}

// footer is the screen's key line, which takes as long to make as a tile does.
func (c *console) footer() string {
	r := c.shown
	if r == nil || c.screen() != r.screen {
		return " " + c.keyLine(c.width-2)
	}
	if !r.onlyOutput || r.keyLine == "" {
		r.keyLine = " " + c.keyLine(c.width-2)
	}
	return r.keyLine
}

// Where the header is tight, its first figures go before any of its title does, and the last before much of it.
func (c *console) header(p view.Page) string {
	left, room := " "+c.env.Theme.Title.Render("okstra")+"  "+p.Title, c.width-1
	figures := strings.Split(p.Aside, view.Dot)
	for len(figures) > 1 && look.Width(left+"  "+strings.Join(figures, view.Dot)) > room {
		figures = figures[1:]
	}
	if look.Width(figures[0])+2 > room-min(look.Width(left), room*2/3) {
		figures = nil
	}
	return look.Spread(left, strings.Join(figures, view.Dot), room)
}

func (c *console) drawModal(backdrop []string) ([]string, *tea.Position) {
	top, width, height := c.focused(), view.ModalWidth+layout.Sides, len(backdrop)
	if w, ok := top.(view.Wide); ok && w.Wide() {
		width = view.ReadingWidth
	}
	d, docked := top.(view.Docked)
	if docked = docked && d.Docked(); docked || c.width-width < 2*modalMargin {
		width = c.width
	}
	inner, roomy := width-layout.Sides, height >= view.RoomyHeight
	// Drawing can change what the keys do, so the room for them is settled first.
	footer := 1
	if roomy {
		height--
		footer = 1 + len(c.keyRows(inner))
	}
	p := top.Draw(inner, height-layout.Ends-footer)
	hints := []string{c.keyLine(inner)}
	if roomy {
		hints = append([]string{""}, c.keyRows(inner)...)
	}
	if c.guarded() {
		hints = make([]string, len(hints))
	}
	rows := slices.Concat(p.Rows[:min(len(p.Rows), height-layout.Ends-len(hints))], hints)
	box := layout.Box{Style: c.env.Theme.Accent, TopLeft: c.env.Theme.Title.Render(p.Title), TopRight: p.Aside}.Draw(rows, width)
	if docked {
		return slices.Concat(backdrop[:max(len(backdrop)-len(box), 0)], layout.Last(box, len(backdrop))), nil
	}
	x, y := (c.width-width)/2, (len(backdrop)-len(box)+1)/2
	cursor := view.Shifted(p.Cursor, x+layout.Sides/2, y+1)
	if x > 0 { // a gutter keeps cut-off words away from the border
		for i, row := range box {
			box[i] = " " + row + " "
		}
		x--
	}
	return layout.Overlay(backdrop, box, x, y, c.width, c.env.Theme.Border), cursor
}

// hints words the actions that are worth showing.
func (c *console) hints() []string {
	var hints []string
	if c.focused() == c.awaited {
		hints = append(hints, c.env.Theme.Dim.Render(c.env.T("working…")))
	}
	for _, a := range c.actions() {
		if !a.Quiet {
			hints = append(hints, c.env.Theme.Key.Render(a.Binding.String())+" "+c.env.Theme.Dim.Render(c.env.T(cmp.Or(a.Label, keys.Table[a.Binding].Label), a.Args...)))
		}
	}
	return hints
}

// keyLine has as many hints as fit on one row. The first is the main one and the last two are the ways out, so those get their room first.
func (c *console) keyLine(width int) string {
	hints := c.hints()
	room, fits := width+look.Width(view.Dot), make([]bool, len(hints))
	take := func(i int) {
		if i >= 0 && i < len(hints) && !fits[i] && (i == 0 || look.Width(hints[i]+view.Dot) <= room) {
			fits[i], room = true, room-look.Width(hints[i]+view.Dot)
		}
	}
	for _, i := range []int{0, len(hints) - 1, len(hints) - 2} {
		take(i)
	}
	var line []string
	for i, hint := range hints {
		if take(i); fits[i] {
			line = append(line, hint)
		}
	}
	return look.Truncate(strings.Join(line, c.env.Theme.Border.Render(view.Dot)), width)
}

// keyRows is like keyLine, but takes a second row rather than leave hints out.
func (c *console) keyRows(width int) []string {
	var rows []string
	for _, hint := range c.hints() {
		if last := len(rows) - 1; last >= 0 && look.Width(rows[last]+view.Dot+hint) <= width {
			rows[last] += c.env.Theme.Border.Render(view.Dot) + hint
		} else {
			rows = append(rows, hint)
		}
	}
	if len(rows) > 2 {
		return []string{c.keyLine(width)}
	}
	return rows
}
