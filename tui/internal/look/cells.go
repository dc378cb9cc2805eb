package look

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"okstra/internal/list"
)

// Width returns how many cells one line of styled text takes.
func Width(s string) int {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return ansi.StringWidth(s)
		}
	}
	return len(s)
}

// Truncate cuts a line that is wider than width, and ends it with an ellipsis.
func Truncate(s string, width int) string {
	switch {
	case width <= 0:
		return ""
	case len(s) <= width: // no character takes more cells than bytes
		return s
	default:
		return ansi.Truncate(s, width, Ellipsis)
	}
}

// Pad fills a line with spaces on the right, up to width.
func Pad(s string, width int) string { return s + Spaces(width-Width(s)) }

// PadLeft fills a line with spaces on the left, up to width.
func PadLeft(s string, width int) string { return Spaces(width-Width(s)) + s }

// Fit cuts or pads a line to exactly width.
func Fit(s string, width int) string {
	if short := width - Width(s); short >= 0 {
		return s + Spaces(short)
	}
	return Pad(Truncate(s, width), width)
}

// Spread returns exactly width cells with left and right at their ends. Where both do not fit, left is cut.
func Spread(left, right string, width int) string {
	room := width - Width(right) - 1
	if right == "" || room <= 0 {
		return Fit(left, width)
	}
	return Fit(left, room) + " " + right
}

// Spaces returns n spaces, and none for a negative n.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Wrap breaks styled text into lines of at most width, between words where it can. Each line carries its own style.
func Wrap(s string, width int) []string {
	if width <= 0 {
		return nil
	}
	if Width(s) <= width && !strings.Contains(s, "\n") {
		return []string{s}
	}
	// Wrapping by words may leave a hyphen or a wide character past the edge, which the hard wrap moves down.
	lines := strings.Split(lipgloss.Wrap(ansi.Hardwrap(ansi.Wrap(s, width, ""), width, true), 0, ""), "\n")
	for i, line := range lines {
		lines[i] = Truncate(line, width)
	}
	return lines
}

// Pointed marks the selected row of a list with a shape, and indents the others to match.
func (t Theme) Pointed(selected bool) string {
	if selected {
		return t.Key.Render(Pointer) + " "
	}
	return "  "
}

// Picked makes the name in a selected row stand out.
func (t Theme) Picked(name string, selected bool) string {
	if selected {
		return t.Title.Render(name)
	}
	return name
}

// Checkbox draws a box that is ticked or empty.
func (t Theme) Checkbox(ticked bool) string {
	if ticked {
		return "[" + t.Good.Render(Done) + "]"
	}
	return "[ ]"
}

// Tabs draws a choice of one among a few. Where they do not all fit, it starts at the chosen one.
func (t Theme) Tabs(names []string, at, width int) string {
	drawn := list.Map(names, func(name string) string { return t.Dim.Render(" " + name + " ") })
	drawn[at] = t.Title.Render("[" + names[at] + "]")
	for ; at > 0 && Width(strings.Join(drawn[:at+1], " ")) >= width; at-- {
		drawn = drawn[1:]
	}
	return Truncate(strings.Join(drawn, " "), width)
}

// Rule draws a line across, with a label.
func (t Theme) Rule(label string, width int) string {
	if label != "" {
		label = " " + Truncate(label, width-4) + " "
	}
	return t.Border.Render("─") + label + t.Border.Render(strings.Repeat("─", max(width-1-Width(label), 0)))
}
