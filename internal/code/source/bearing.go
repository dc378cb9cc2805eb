package source

import (
	"maps"
	"slices"
	"strings"

	"okstra/internal/text"
)

// Bearing is how a change to a file bears on a text that was written about it.
type Bearing int

// The bearings.
const (
	Bears     Bearing = iota
	Cosmetic          // only white space and comments have changed
	Elsewhere         // only functions have, which neither the text nor what it names refers to
)

var (
	word     = text.Pattern(`[\pL_$][\pL\pN_$]*`)
	token    = text.Pattern(`[\pL\pN_$]+|\S`)
	function = text.Pattern(`(?m)^(?:func(?: \([^)]*\))?|(?:export )?(?:default )?(?:async )?function\*?|(?:async )?def|(?:pub(?:\([^)]*\))? )?(?:async )?fn) +(\w+)`)
	// A line at the margin starts a declaration, unless it closes one.
	margin = text.Pattern(`(?m)^[^\s})\]]`)
	// These comments are read by a compiler or a shell.
	directive = text.Pattern(`(?m)^\s*(?://go:|// \+build|#!|//\s*@ts-).*$`)
)

// BearingOn says whether a change from before to after may matter to what about says. In doubt, it does.
func BearingOn(about, file, before, after string) Bearing {
	if LanguageOf(file) == Unsupported {
		if slices.Equal(filledLines(before), filledLines(after)) {
			return Cosmetic
		}
		return Bears
	}
	was, now := declarations(file, before), declarations(file, after)
	if maps.Equal(was, now) {
		return Cosmetic
	}
	named := word().FindAllString(about, -1)
	relied := slices.DeleteFunc(slices.Collect(maps.Keys(was)), func(name string) bool { return !slices.Contains(named, name) })
	if len(relied) == 0 {
		return Bears
	}
	relied = append(append(relied, "", "init"), named...)
	for i := 0; i < len(relied); i++ {
		if was[relied[i]] != now[relied[i]] {
			return Bears
		}
		for _, used := range word().FindAllString(was[relied[i]], -1) {
			if !slices.Contains(relied, used) && was[used]+now[used] != "" {
				relied = append(relied, used)
			}
		}
	}
	return Elsewhere
}

func filledLines(content string) (lines []string) {
	for line := range strings.Lines(content) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// declarations returns the essence of each top-level function by its name, and that of all else under "".
func declarations(file, content string) map[string]string {
	b := blank(file, content)
	code, bare := string(b.out), []byte(content)
	for _, comment := range b.comments {
		copy(bare[comment.Start:comment.End], code[comment.Start:comment.End])
	}
	parts := map[string]string{"": strings.Join(directive().FindAllString(content, -1), "\n")}
	starts := append(margin().FindAllStringIndex(code, -1), []int{len(code)})
	from := 0
	for _, start := range starts {
		var name string
		if match := function().FindStringSubmatch(code[from:start[0]]); match != nil {
			name = match[1]
		}
		parts[name] += essence(code[from:start[0]], string(bare[from:start[0]]), b.language == Python)
		from = start[0]
	}
	return parts
}

// essence drops the white space that means nothing. Code has its strings blanked, and bare has them as written.
func essence(code, bare string, indented bool) string {
	var out strings.Builder
	from := 0
	for _, at := range token().FindAllStringIndex(code, -1) {
		gap := bare[from:at[0]]
		switch quote := from > 0 && code[from-1] == code[at[0]] && strings.ContainsRune("\"'`", rune(code[at[0]])); {
		case quote || strings.TrimSpace(gap) != "":
			out.WriteString(gap)
		case indented && strings.Contains(gap, "\n"):
			out.WriteString(gap[strings.LastIndex(gap, "\n"):])
		}
		out.WriteString(bare[at[0]:at[1]] + " ")
		from = at[1]
	}
	return out.String() + strings.TrimSpace(bare[from:])
}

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
