package look

import (
	"strings"

	"okstra/internal/list"
)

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
