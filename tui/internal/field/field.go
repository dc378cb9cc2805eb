// Package field holds the console's text fields. They use the terminal's own
// cursor, because an input method draws what it is composing there.
package field

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"charm.land/bubbles/v2/textarea"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"okstra/internal/lang/say"
	"okstra/internal/sys/desktop"
	"okstra/internal/text"
	"okstra/tui/internal/look"
)

// mostLines is where the text area would start to drop lines without a word.
const mostLines = 10_000

// A Field takes keys and pastes.
type Field interface {
	Press(key tea.KeyPressMsg)
	// Insert adds s at the cursor, or says why it does not fit.
	Insert(s string) error
	Value() string
}

// A Line is a field of one line.
type Line struct{ model textinput.Model }

// NewLine returns an empty [Line].
func NewLine() *Line {
	m := textinput.New()
	m.Prompt = ""
	m.SetStyles(textinput.Styles{})
	m.SetVirtualCursor(false)
	m.KeyMap.Paste.SetEnabled(false)
	m.Focus()
	return &Line{m}
}

func (l *Line) Press(key tea.KeyPressMsg) { l.model, _ = l.model.Update(key) }
func (l *Line) Value() string             { return strings.TrimSpace(text.Clean(l.model.Value())) }

func (l *Line) Insert(s string) error {
	l.model, _ = l.model.Update(tea.PasteMsg{Content: text.Line(s)})
	return nil
}

// Set replaces the text.
func (l *Line) Set(s string) { l.model.SetValue(text.Line(s)) }

// Draw returns the part of the line around the cursor, or the hint while it is empty, and the cursor's column.
func (l *Line) Draw(hint string, width int) (string, int) {
	value := []rune(l.model.Value())
	if len(value) == 0 {
		return look.Truncate(hint, width), 0
	}
	start, column := l.model.Position(), 0
	for ; start > 0; start-- {
		cells := look.Width(string(value[start-1]))
		if column+cells >= width {
			break
		}
		column += cells
	}
	return look.Truncate(text.Clean(string(value[start:])), width), column
}

// An Area is a field of several lines.
type Area struct {
	model         textarea.Model
	width, height int
}

// NewArea returns an [Area] that holds s, with the cursor at its start.
func NewArea(s string) *Area {
	m := textarea.New()
	m.Prompt, m.ShowLineNumbers, m.MaxHeight = "", false, 0
	m.SetStyles(textarea.Styles{})
	m.SetVirtualCursor(false)
	m.KeyMap.Paste.SetEnabled(false)
	m.Focus()
	m.SetValue(text.Clean(s))
	m.MoveToBegin()
	return &Area{model: m}
}

func (a *Area) Press(key tea.KeyPressMsg) { a.model, _ = a.model.Update(key) }
func (a *Area) Value() string             { return a.model.Value() }

func (a *Area) Insert(s string) error {
	s = text.Clean(s)
	if err := fits(a.model.LineCount() + strings.Count(s, "\n")); err != nil {
		return err
	}
	a.model, _ = a.model.Update(tea.PasteMsg{Content: s})
	return nil
}

// Set replaces the text.
func (a *Area) Set(s string) error {
	if err := fits(1 + strings.Count(text.Clean(s), "\n")); err != nil {
		return err
	}
	a.model.Reset()
	return a.Insert(s)
}

func fits(lines int) error {
	if lines > mostLines {
		return say.Errorf("the text has %d lines and a field takes %d; put it in a file of the project and name that", lines, mostLines)
	}
	return nil
}

// AtEdge reports whether the cursor is on the first row, for a negative direction, or else on the last.
func (a *Area) AtEdge(direction int) bool {
	info := a.model.LineInfo()
	if direction < 0 {
		return a.model.Line() == 0 && info.RowOffset == 0
	}
	return a.model.Line() == a.model.LineCount()-1 && info.RowOffset >= info.Height-1
}

// MoveRow moves the cursor up a row, for a negative direction, or else down.
func (a *Area) MoveRow(direction int) {
	key := tea.KeyPressMsg{Code: tea.KeyDown}
	if direction < 0 {
		key.Code = tea.KeyUp
	}
	a.Press(key)
}

// Rows returns about how many rows the text takes at width.
func (a *Area) Rows(width int) int {
	rows := 0
	for line := range strings.SplitSeq(a.Value(), "\n") {
		rows += 1 + look.Width(line)/max(width-width/8, 1) // wrapping by words leaves the end of a row empty
	}
	return rows
}

// Draw returns exactly height rows, with the hint while there is no text, and where the cursor is among them.
func (a *Area) Draw(hint string, width, height int) ([]string, tea.Position) {
	rows := make([]string, max(height, 0))
	if height <= 0 {
		return rows, tea.Position{}
	}
	if a.width != width || a.height != height {
		a.resize(width, height)
	}
	if a.Value() == "" {
		rows[0] = look.Truncate(hint, width)
		return rows, tea.Position{}
	}
	copy(rows, strings.Split(a.model.View(), "\n"))
	for i, row := range rows {
		rows[i] = look.Truncate(row, width)
	}
	at := a.model.Cursor().Position
	return rows, tea.Position{X: min(at.X, width), Y: max(min(at.Y, height-1), 0)}
}

// The area scrolls only as far as the cursor needs, so after it has grown the cursor goes to the top and back.
func (a *Area) resize(width, height int) {
	a.width, a.height = width, height
	line, column, scrolled := a.model.Line(), a.model.Column(), a.model.ScrollYOffset() > 0
	a.model.SetWidth(max(width, 2))
	a.model.SetHeight(height)
	if scrolled && a.Rows(width) <= height {
		a.model.MoveToBegin()
		for range height {
			if a.model.Line() < line {
				a.model.CursorDown()
			}
		}
		a.model.SetCursorColumn(column)
	}
	a.model, _ = a.model.Update(nil)
}

// An Edit is a visit of an [Area]'s text to the operator's editor.
type Edit struct {
	// Command runs the editor.
	Command *exec.Cmd

	area *Area
	path string
}

// Edit writes the text to a file for the editor.
func (a *Area) Edit() (Edit, error) {
	file, err := os.CreateTemp("", "okstra-*.md")
	if err == nil {
		_, err = file.WriteString(a.Value())
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return Edit{}, fmt.Errorf("write the text for the editor: %w", err)
	}
	return Edit{Command: desktop.Editor(file.Name(), 0), area: a, path: file.Name()}, nil
}

// Finish takes the text back, given how the editor ended. After a failure the file stays, and the error names it.
func (e Edit) Finish(ended error) error {
	if ended != nil {
		return say.Errorf("editor %q: %w; check $VISUAL and $EDITOR. What it saved is in %s", desktop.EditorName(), ended, e.path)
	}
	data, err := os.ReadFile(e.path)
	if err == nil {
		err = e.area.Set(strings.TrimRight(string(data), "\r\n"))
	}
	if err != nil {
		return fmt.Errorf("read %s back: %w", e.path, err)
	}
	return os.Remove(e.path)
}
