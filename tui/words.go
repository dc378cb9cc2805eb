package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"okstra/internal/report"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/look"
)

// join puts dots between the parts that are not empty.
func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), dot)
}

// tally words a count, and is empty for none.
func tally(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%d %s", n, what)
}

// stopwatch writes d as 0:41 or 1:02:03.
func stopwatch(d time.Duration) string {
	s := int(max(d, 0) / time.Second)
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

// when writes a moment in a way that needs no timer to stay true.
func (c *console) when(t time.Time) string {
	now := c.now()
	switch t = t.In(now.Location()); {
	case t.IsZero():
		return ""
	case t.Format(time.DateOnly) == now.Format(time.DateOnly):
		return t.Format("15:04")
	default:
		return t.Format("Jan 2")
	}
}

// cost is empty until something has been spent.
func cost(u schemas.Usage) string {
	if u.Cost == nil && u.Tokens() == 0 {
		return ""
	}
	return report.Cost(u)
}

// prose wraps text that came from outside.
func prose(s string, width int) []string { return look.Wrap(text.Clean(s), width) }

// pointed marks the selected row of a list with a shape, and indents the others to match.
func (c *console) pointed(selected bool) string {
	if selected {
		return c.theme.Key.Render(look.Pointer) + " "
	}
	return "  "
}

// picked makes the name in a selected row stand out.
func (c *console) picked(name string, selected bool) string {
	if selected {
		return c.theme.Title.Render(name)
	}
	return name
}

// tabs draws a choice of one among a few. Where they do not all fit, it starts at the chosen one.
func (c *console) tabs(names []string, at, width int) string {
	drawn := make([]string, len(names))
	for i, name := range names {
		drawn[i] = c.theme.Dim.Render(" " + name + " ")
	}
	drawn[at] = c.theme.Title.Render("[" + names[at] + "]")
	for ; at > 0 && look.Width(strings.Join(drawn[:at+1], " ")) >= width; at-- {
		drawn = drawn[1:]
	}
	return look.Truncate(strings.Join(drawn, " "), width)
}

// rule draws a line across, with a label.
func (c *console) rule(label string, width int) string {
	if label != "" {
		label = " " + look.Truncate(label, width-4) + " "
	}
	return c.theme.Border.Render("─") + label + c.theme.Border.Render(strings.Repeat("─", max(width-1-look.Width(label), 0)))
}
