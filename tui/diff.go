package tui

import (
	"fmt"
	"io"
	"os"

	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/reading"
)

const (
	longestDiff = 4 << 20
	// The list of files stands beside the diff on a screen this wide, and above it on any other.
	sideBySideWidth = 120
	fileListWidth   = 40
)

// The diffScreen shows a run's diff, a file at a time.
type diffScreen struct {
	*runScreen
	unified string
	cut     bool
	list    layout.List
	window  layout.Pager
	files   layout.Memo[drawKey, []reading.DiffFile]
	count   int
}

func (r *runScreen) openDiff() {
	dir, name := string(r.Store.Dir(r.ref)), r.state.Outcome.Diff
	r.background(func() step {
		data, err := readWithin(dir, name, longestDiff+1)
		return func() {
			if !r.complain(err) && r.screen() == view(r) {
				r.push(&diffScreen{runScreen: r, unified: string(data), cut: len(data) > longestDiff})
			}
		}
	})
}

// readWithin does not leave dir, whatever a journal names.
func readWithin(dir, name string, limit int64) ([]byte, error) {
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		return nil, fmt.Errorf("open the diff in %s: %w", dir, err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func (d *diffScreen) actions() []action {
	return []action{
		onKey(keys.Move, d.window.Move).as("scroll"),
		onKey(keys.Sideways, func(key string) {
			d.list.At, d.window = layout.Cycle(d.list.At, d.count, key), layout.Pager{}
		}).as("file").shownIf(d.count > 1),
		on(keys.Diff, d.back).hidden(),
	}
}

func (d *diffScreen) draw(width, height int) page {
	p := page{title: d.runTitle(d.ref)}
	beside, listWidth, textWidth := width >= sideBySideWidth, width-2, width-2
	if beside {
		listWidth, textWidth = fileListWidth, width-4-fileListWidth
	}
	files := d.files.Get(d.drawKey(textWidth, 0), func() []reading.DiffFile {
		return reading.Diff(d.theme, d.unified, d.state.Findings, textWidth)
	})
	if d.count = len(files); d.count == 0 {
		p.rows = layout.Inset([]string{d.theme.Dim.Render("The diff is empty.")}, width)
		return p
	}
	var total reading.DiffFile
	for _, file := range files {
		total.Added, total.Removed = total.Added+file.Added, total.Removed+file.Removed
	}
	if p.aside = join(text.Count(len(files), "file"), d.counts(total)); d.cut {
		p.aside = join(p.aside, d.theme.Warn.Render("cut at 4 MB"))
	}
	if !beside {
		list := d.fileList(files, listWidth, height/4)
		p.rows = layout.Inset(append(list, d.file(files[d.list.At], textWidth, height-len(list))...), width)
		return p
	}
	list := layout.Fill(d.fileList(files, listWidth, height), height)
	for i, row := range list {
		list[i] = look.Pad(row, listWidth+2)
	}
	p.rows = layout.Inset(layout.Beside(list, layout.Fill(d.file(files[d.list.At], textWidth, height), height)), width)
	return p
}

func (d *diffScreen) counts(file reading.DiffFile) string {
	counts := d.theme.Added.Render(fmt.Sprintf("+%d", file.Added)) + " " + d.theme.Removed.Render(fmt.Sprintf("-%d", file.Removed))
	if file.Findings > 0 {
		return d.theme.Warn.Render(fmt.Sprintf("%s%d", look.Alert, file.Findings)) + " " + counts
	}
	return counts
}

func (d *diffScreen) fileList(files []reading.DiffFile, width, height int) []string {
	var rows []string
	for i := range d.list.Window(len(files), height) {
		selected := i == d.list.At
		rows = append(rows, look.Spread(d.pointed(selected)+d.picked(text.Line(files[i].Path), selected), d.counts(files[i]), width))
	}
	return rows
}

func (d *diffScreen) file(file reading.DiffFile, width, height int) []string {
	rows := d.window.Window(file.Lines, height-1)
	return append([]string{d.rule(join(d.theme.Strong.Render(text.Line(file.Path)), d.window.Place()), width)}, rows...)
}
