package tui

import (
	"errors"
	"slices"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
)

// A dialog is a modal of a text to read and a few buttons.
type dialog struct {
	title   string
	text    func(width int) []string
	buttons []action
	// moot, if set, says when the dialog has lost its point.
	moot  func() bool
	broad bool
	// unread holds the first button back until the end of the text has been on screen.
	unread bool
	pager  layout.Pager
}

func (d *dialog) settled() bool { return d.moot != nil && d.moot() }
func (d *dialog) wide() bool    { return d.broad }

// Buttons come first, since one may share a letter with scrolling.
func (d *dialog) actions() []action {
	if d.unread {
		return append([]action{onKey(keys.Move, d.pager.Move).as("read to the end first")}, d.buttons[1:]...)
	}
	return append(slices.Clip(d.buttons), onKey(keys.Move, d.pager.Move).as("scroll").shownIf(d.pager.Scrolls()))
}

func (d *dialog) draw(width, height int) page {
	rows := d.pager.Window(d.text(width), height)
	d.unread = d.unread && !d.pager.AtEnd()
	return page{title: d.title, aside: d.pager.Place(), rows: rows}
}

// paragraphs sets blocks of rows apart, leaving out those that are empty.
func paragraphs(blocks ...[]string) []string {
	var rows []string
	for _, block := range blocks {
		if len(rows) > 0 && len(block) > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, block...)
	}
	return rows
}

func bullets(mark string, items []string, width int) []string {
	var rows []string
	for _, item := range items {
		rows = append(rows, layout.Hang(mark+" ", text.Clean(item), width)...)
	}
	return rows
}

// complain shows err whole, over whatever is on screen, and reports whether there was one.
func (c *console) complain(err error) bool {
	if err == nil {
		return false
	}
	d := &dialog{title: look.Failed + " Not done", text: func(width int) []string { return prose(err.Error(), width) }}
	d.buttons = []action{on(keys.Open, func() { c.close(d) }).hidden(), c.closing(d, "close")}
	c.open(d)
	return true
}

// askedTrust reports whether err is a want of trust, and if so asks for it.
func (c *console) askedTrust(err error, trusted, declined func()) bool {
	u, ok := errors.AsType[*config.Untrusted](err)
	if !ok {
		return false
	}
	d := &dialog{title: "Trust this project's commands?", unread: true, text: func(width int) []string {
		return paragraphs(
			prose(c.Store.Rel(u.Path)+" has okstra run these, with your permissions:", width),
			bullets(" ", u.Commands, width),
			look.Wrap(c.theme.Dim.Render("You are asked again whenever they change."), width))
	}}
	trust := func() {
		c.awaited = d
		c.background(func() step {
			err := c.Host.Trust(u.Digest)
			return func() {
				if c.awaited = nil; !c.complain(err) {
					c.close(d)
					trusted()
				}
			}
		})
	}
	d.buttons = []action{on(keys.Yes, trust).as("trust and go on"), on(keys.Back, func() {
		c.close(d)
		declined()
	}).as("do not run")}
	c.openGuarded(d)
	return true
}

func (r *runScreen) teardownModal() view {
	d := &dialog{title: "Keep or clean the panes?", moot: func() bool { return !r.needs(run.NeedTeardown, "") }}
	d.text = func(width int) []string {
		return paragraphs(
			look.Wrap("The report is saved. These are still open:", width),
			bullets(" "+r.theme.Dim.Render(look.Stopped), paneCounts(r.state.Leftovers), width),
			look.Wrap(r.theme.Dim.Render("Cleaning closes only these. Reports, logs, worktrees and branches stay."), width))
	}
	choose := func(verb run.Verb) func() {
		return func() { r.decide(d, r.ref, run.Command{Verb: verb}, func() {}) }
	}
	d.buttons = []action{on(keys.Keep, choose(run.Keep)), on(keys.Clean, choose(run.Clean)), r.closing(d, "later")}
	return d
}

// paneCounts names each worker once, though a repair or a retry leaves it a second pane.
func paneCounts(workers []string) []string {
	panes := map[string]int{}
	for _, worker := range workers {
		panes[worker]++
	}
	var lines []string
	for i, worker := range workers {
		if slices.Index(workers, worker) == i {
			lines = append(lines, worker+dot+text.Count(panes[worker], "pane"))
		}
	}
	return lines
}

func (c *console) openHelp() {
	d := &dialog{title: "Keys", text: c.help, broad: c.width >= readingWidth}
	d.buttons = []action{on(keys.Help, func() { c.close(d) }).hidden(), on(keys.Quit, func() { c.close(d) }).hidden(), c.closing(d, "close")}
	c.open(d)
}

// help draws the table of keys, in two columns where there is room.
func (c *console) help(width int) []string {
	const keyColumn, gutter = 13, 2
	columns := make([][]string, 1)
	if width > modalWidth {
		columns, width = make([][]string, 2), width/2
	}
	column := &columns[0]
	for i, entry := range keys.Table {
		if entry.Section != "" {
			column = &columns[i*len(columns)/len(keys.Table)]
			*column = paragraphs(*column, []string{c.theme.Strong.Render(entry.Section)})
		}
		key := look.Fit(c.theme.Key.Render(entry.Shown), min(keyColumn, width/2))
		*column = append(*column, layout.Hang(key, entry.Help, width-gutter)...)
	}
	height := max(len(columns[0]), len(*column))
	for i := range columns {
		columns[i] = layout.Fill(columns[i], height)
		for y, row := range columns[i] {
			columns[i][y] = look.Fit(row, width)
		}
	}
	return layout.Beside(columns...)
}
