package source

import (
	"slices"
	"strings"

	"okstra/internal/text"
)

// A Function is one of a file, at any depth. Line is its first, from 1.
type Function struct {
	Name         string
	Line, Length int
}

var functionStart = text.Pattern(`^\s*(?:(?:func(?: \([^)]*\))?|(?:export )?(?:default )?(?:async )?function\*?|(?:async )?def|(?:pub(?:\([^)]*\))? )?(?:async )?fn) +(\w+)` +
	`|(?:export )?const (\w+) = (?:async )?\(.*=> \{$)`)

// Functions goes by indentation: a function ends before the next line that is no deeper than its first, or with it if that closes it.
func Functions(file, content string) (found []Function) {
	if LanguageOf(file) == Unsupported {
		return nil
	}
	lines, written := strings.Split(Blank(file, content), "\n"), strings.Split(content, "\n")
	for i, line := range lines {
		match := functionStart().FindStringSubmatch(strings.TrimRight(line, " \r"))
		if match == nil {
			continue
		}
		last := i
		for j := i + 1; j < len(lines); j++ {
			code := strings.TrimSpace(lines[j])
			if code == "" {
				continue
			}
			// The end of a string, or of a list of parameters, may stand at any depth.
			inside := depth(lines[j]) > depth(line) || depth(lines[j]) != depth(written[j]) || strings.ContainsAny(code[:1], ")]{`\"'") || code == "where"
			if inside || (code[0] == '}' && depth(lines[j]) == depth(line)) {
				last = j
			}
			if !inside {
				break
			}
		}
		found = append(found, Function{Name: match[1] + match[2], Line: i + 1, Length: last - i + 1})
	}
	return found
}

func depth(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// Outgrown returns the functions of a change that are longer than limit, and were not before.
func (c Change) Outgrown(limit int) []Function {
	before := Functions(c.Path, c.Old)
	return slices.DeleteFunc(Functions(c.Path, c.New), func(f Function) bool {
		return f.Length <= limit || slices.ContainsFunc(before, func(old Function) bool { return old.Name == f.Name && old.Length > limit })
	})
}
