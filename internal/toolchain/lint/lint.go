// Package lint tells which kind of check a command is, and reads the places that a linter or a type check complains of.
package lint

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/text"
)

// A Kind is a kind of check that a project may have.
type Kind string

// The kinds.
const (
	Tests  Kind = "tests"
	Linter Kind = "lint"
	Types  Kind = "type check"
	Format Kind = "format"
)

var signs = []struct {
	kind  Kind
	words func() *regexp.Regexp
}{
	{Tests, text.Pattern(`(?i)(\b|_)(tests?|pytest|unittest|vitest|jest|mocha|rspec|nextest|tox)(\b|_)`)},
	{Linter, text.Pattern(`(?i)lint|\b(vet|staticcheck|clippy|flake8|pyflakes|rubocop|shellcheck|ruff check|biome (check|ci))\b|\bruff( \.|$)`)},
	{Types, text.Pattern(`(?i)\b(tsc|mypy|pyright|type-?check|(check|test)[-:]types|types$|cargo check|go build)\b`)},
	{Format, text.Pattern(`(?i)\b((go|rust|sh)?fmt|gofumpt|goimports|format|prettier|black|biome (check|ci))\b`)},
}

// compiles matches the commands that check types on their way.
var compiles = text.Pattern(`\b(go (test|vet)|golangci-lint|cargo (test|nextest|clippy|build))\b`)

// Of returns the kinds of a command, by its words and by the name that the config gives it.
func Of(name, command string) (kinds []Kind) {
	for _, sign := range signs {
		if sign.words().MatchString(name) || sign.words().MatchString(command) {
			kinds = append(kinds, sign.kind)
		}
	}
	return kinds
}

// Missing returns the kinds that none of the commands is. Names has the config's name for those that have one.
func Missing(commands []string, names map[string]string) (missing []Kind) {
	for _, sign := range signs {
		if !slices.ContainsFunc(commands, func(command string) bool {
			return slices.Contains(Of(names[command], command), sign.kind) || (sign.kind == Types && compiles().MatchString(command))
		}) {
			missing = append(missing, sign.kind)
		}
	}
	return missing
}

// A Fault is a place that a tool complains of, with the path as the tool gave it.
type Fault struct {
	File string
	Line int
}

var (
	// As in a.go:3:2, a.ts(3,2), `--> a.rs:3:2` and `vet: a.go:3`.
	placed = text.Pattern(`^\s*(?:--> |[a-z]+: )?((?:/[^:\n]*/)?[^\s:()]+\.\w+)(?::(\d+)|\((\d+),\d+\))(?:$|[: ])`)
	// ESLint names a file on one line, and its faults below.
	fileAlone = text.Pattern(`^(?:/.*|\S+)\.\w+$`)
	lineAlone = text.Pattern(`^\s+(\d+):\d+\s+(?:error|warning)\b`)
	remark    = text.Pattern(`^\S+ note: |^(?:note|help): `)
)

// Faults reads a tool's output. A note on another fault is none.
func Faults(output string) (faults []Fault) {
	var file, before string
	for line := range strings.Lines(text.Clean(output)) {
		line = strings.TrimRight(line, " \r\n")
		place, below := placed().FindStringSubmatch(line), lineAlone().FindStringSubmatch(line)
		switch {
		case remark().MatchString(line), strings.Contains(line, "--> ") && remark().MatchString(before):
		case place != nil:
			faults = append(faults, fault(place[1], place[2]+place[3]))
		case below != nil && file != "":
			faults = append(faults, fault(file, below[1]))
		case fileAlone().MatchString(line):
			file = line
		}
		before = line
	}
	return faults
}

func fault(file, line string) Fault {
	n, _ := strconv.Atoi(line) // it is all digits, and one too long to read is on no line
	return Fault{path.Clean(file), n}
}

// A Count says how many faults a tool named, and how many of them are on lines that a change adds.
type Count struct {
	All int `json:"all"`
	New int `json:"new"`
}

// CountIn counts the faults in the output of a tool that ran in dir. Added has the new lines of each file, by its path from there.
func CountIn(output, dir string, added map[string][]int) Count {
	faults := Faults(output)
	count := Count{All: len(faults)}
	for _, f := range faults {
		if f.isOn(dir, added) {
			count.New++
		}
	}
	return count
}

// isOn also takes the end of a path for the whole, since a command may have gone into a folder.
func (f Fault) isOn(dir string, added map[string][]int) bool {
	name := f.File
	if _, inside, ok := strings.Cut(name, "/"+path.Base(dir)+"/"); ok && path.IsAbs(name) {
		return slices.Contains(added[inside], f.Line)
	}
	if lines, changed := added[name]; changed {
		return slices.Contains(lines, f.Line)
	}
	for file, lines := range added {
		if strings.HasSuffix(file, "/"+name) && slices.Contains(lines, f.Line) {
			return true
		}
	}
	return false
}
