package screen

import (
	"fmt"

	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/reading"
	"okstra/tui/internal/view"
)

const (
	// The list of files stands beside the diff on a screen this wide, and above it on any other.
	sideBySideWidth = 120
	fileListWidth   = 40
)

// The diff screen shows a run's diff, a file at a time.
type diff struct {
	env     *view.Env
	run     *view.Run
	unified string
	cut     bool
	list    layout.List
	window  layout.Pager
	files   layout.Memo[view.DrawKey, []reading.DiffFile]
	count   int
	// shown is the file that was last drawn.
	shown reading.DiffFile
}

func openDiff(env *view.Env, r *view.Run) view.Decision {
	return view.ReadDiff{Run: r.Ref, Name: r.State.Outcome.Diff, Then: func(unified string, cut bool) view.Decision {
		return view.Push{Screen: &diff{env: env, run: r, unified: unified, cut: cut}}
	}}
}

func (d *diff) Actions() []view.Action {
	place := schemas.Citation{Path: d.shown.Path, Line: d.shown.LineAmong(d.window.InView())}
	return append([]view.Action{
		view.OnKey(keys.Move, d.window.Move).As("scroll"),
		view.OnKey(keys.Sideways, func(key string) {
			d.list.At, d.window = layout.Cycle(d.list.At, d.count, key), layout.Pager{}
		}).As("file").ShownIf(d.count > 1),
		view.On(keys.Edit, view.EditCode{Run: d.run.Ref, Citation: place}).ShownIf(d.count > 0),
		view.On(keys.Diff, view.Back{}).Hidden(),
	}, shellAction(d.env, d.run)...)
}

func (d *diff) Draw(width, height int) view.Page {
	p := view.Page{Title: d.env.RunTitle(d.run.Ref)}
	beside, listWidth, textWidth := width >= sideBySideWidth, width-2, width-2
	if beside {
		listWidth, textWidth = fileListWidth, width-4-fileListWidth
	}
	files := d.files.Get(d.env.DrawKey(d.run, textWidth, 0), func() []reading.DiffFile {
		var unheld []schemas.Lines
		if outcome := d.run.State.Outcome; outcome != nil {
			unheld = outcome.Unheld
		}
		return reading.Diff(d.env.Theme, d.unified, d.run.State.Findings, textWidth, unheld...)
	})
	if d.count = len(files); d.count == 0 {
		p.Rows = layout.Inset([]string{d.env.Theme.Dim.Render(d.env.T("The diff is empty."))}, width)
		return p
	}
	d.shown = files[d.list.At]
	var total reading.DiffFile
	for _, file := range files {
		total.Added, total.Removed = total.Added+file.Added, total.Removed+file.Removed
	}
	if p.Aside = view.Join(d.env.N(len(files), "%d file", "%d files"), d.counts(total)); d.cut {
		p.Aside = view.Join(p.Aside, d.env.Theme.Warn.Render(d.env.T("cut at 4 MB")))
	}
	if !beside {
		list := d.fileList(files, listWidth, height/4)
		p.Rows = layout.Inset(append(list, d.file(files[d.list.At], textWidth, height-len(list))...), width)
		return p
	}
	list := layout.Fill(d.fileList(files, listWidth, height), height)
	for i, row := range list {
		list[i] = look.Pad(row, listWidth+2)
	}
	p.Rows = layout.Inset(layout.Beside(list, layout.Fill(d.file(files[d.list.At], textWidth, height), height)), width)
	return p
}

func (d *diff) counts(file reading.DiffFile) string {
	counts := d.env.Theme.Added.Render(fmt.Sprintf("+%d", file.Added)) + " " + d.env.Theme.Removed.Render(fmt.Sprintf("-%d", file.Removed))
	if file.Findings > 0 {
		return d.env.Theme.Warn.Render(fmt.Sprintf("%s%d", look.Alert, file.Findings)) + " " + counts
	}
	return counts
}

func (d *diff) fileList(files []reading.DiffFile, width, height int) []string {
	var rows []string
	for i := range d.list.Window(len(files), height) {
		selected := i == d.list.At
		rows = append(rows, look.Spread(d.env.Theme.Pointed(selected)+d.env.Theme.Picked(text.Line(files[i].Path), selected), d.counts(files[i]), width))
	}
	return rows
}

func (d *diff) file(file reading.DiffFile, width, height int) []string {
	rows := d.window.Window(file.Lines, height-1)
	return append([]string{d.env.Theme.Rule(view.Join(d.env.Theme.Strong.Render(text.Line(file.Path)), d.window.Place(d.env.Language)), width)}, rows...)
}
