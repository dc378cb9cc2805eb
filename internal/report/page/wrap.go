package page

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const widestCharacter = 2

// wrap breaks clean text into lines of at most width. Indentation and inner spaces stay, so it suits code too.
func wrap(s string, width int) []string {
	if width <= 0 {
		return nil
	}
	var lines []string
	for rest := range strings.SplitSeq(s, "\n") {
		for more := true; more; more = rest != "" {
			var line string
			line, rest = cutLine(rest, width)
			lines = append(lines, line)
		}
	}
	return lines
}

// cutLine returns as much of s as fits, ending at a space where there is one, else after a slash.
func cutLine(s string, width int) (line, rest string) {
	if len(s) <= width {
		return s, ""
	}
	var cells, space, slash int
	indent := len(s) - len(strings.TrimLeft(s, " "))
	for at := 0; at < len(s); {
		character, size := ansi.FirstGraphemeCluster(s[at:], ansi.GraphemeWidth)
		if character == " " && at > indent {
			space = at
		}
		if cells += size; cells > width {
			switch {
			case at == 0:
				return "…", s[len(character):]
			case space > 0:
				return strings.TrimRight(s[:space], " "), strings.TrimLeft(s[space:], " ")
			case slash > at/2:
				return s[:slash], s[slash:]
			default:
				return s[:at], s[at:]
			}
		}
		if at += len(character); character == "/" {
			slash = at
		}
	}
	return s, ""
}
