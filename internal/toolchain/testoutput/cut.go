package testoutput

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

var (
	makeFailed  = text.Pattern(`^g?make(?:\[\d+\])?: \*\*\* \[(\S+):(\d+): (\S+)\] Error `)
	mavenPassed = text.Pattern(`^\[INFO\] .* SKIPPED$`)
	failFast    = text.Pattern(`\s-(?:failfast|-stop-on-\w+|-fail-fast)\b`)
	yarnInTurn  = text.Pattern(`\bworkspaces foreach\b`)
	yarnAtOnce  = text.Pattern(`\s(?:-[A-Za-z]*p[A-Za-z]*|--parallel)\s.*(?:-j|--jobs)[ =](?:[2-9]|\d\d|unlimited)`)
	testLike    = text.Pattern(`(?i)test|spec|\bcheck|e2e|verify`)
)

// trail is what wrappers have said of the commands that they ran.
type trail struct {
	// scripts are those that npm and the like have shown.
	scripts []string
	// recipe is where make failed: a file, a line and a target.
	recipe  []string
	skipped bool
}

const mostScripts = 20

func (t *trail) read(line string) {
	if len(t.scripts) < mostScripts && strings.Contains(line, " && ") && (strings.HasPrefix(line, "> ") || strings.HasPrefix(line, "$ ")) {
		t.scripts = append(t.scripts, strings.Clone(line[2:]))
	}
	if m := match(makeFailed, line, ": *** ["); m != nil {
		t.recipe = m[1:]
	}
	// pnpm and Maven stop at a package that has failed.
	t.skipped = t.skipped || strings.Contains(line, "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL") || match(mavenPassed, line, " SKIPPED") != nil
}

// stoppedEarly reports whether a command that has failed left tests unreached, for all that its runners ran to their ends.
func (r *Run) stoppedEarly(report Report) bool {
	if len(report.Runners) == 0 {
		return report.Unloaded
	}
	stops := func(line string) bool { return stopsEarly(line, report.Runners) }
	return r.trail.skipped || stops(r.command.Line) || slices.ContainsFunc(r.trail.scripts, stops) || r.trail.recipe != nil && r.makeStopped(stops)
}

// stopsEarly reports whether a line that has failed may not have come to its last call.
func stopsEarly(line string, runners []string) bool {
	if yarnInTurn().MatchString(line) && !yarnAtOnce().MatchString(line) {
		return true
	}
	calls, chained := callsOf(line)
	if failFast().MatchString(line) || !chained || len(calls) < 2 {
		return failFast().MatchString(line)
	}
	last := calls[len(calls)-1]
	return slices.ContainsFunc(calls[:len(calls)-1], func(c call) bool {
		tests := c.runner != "" || slices.ContainsFunc(c.words, func(word shell.Word) bool { return testLike().MatchString(word.Text) })
		return tests && (c.runner == "" || c.runner == last.runner || !slices.Contains(runners, last.runner))
	})
}

// makeStopped reports whether make had more to do when it failed: another line of the recipe, or of a rule that waits for it.
func (r *Run) makeStopped(stops func(string) bool) bool {
	name, target := r.trail.recipe[0], r.trail.recipe[2]
	name, _ = filepath.Rel(r.root, disk.From(disk.Resolved(r.command.Dir), name)) // one that is not in the tree is not opened
	file, err := openWithin(r.root, name)
	if err != nil {
		return true
	}
	defer file.Close()
	content, _ := io.ReadAll(limited(file)) // a part has too few lines
	lines, at := append(strings.Split(string(content), "\n"), "", ""), number(r.trail.recipe[1])-1
	if at < 0 || at >= len(lines)-2 {
		return true
	}
	first := at
	for at < len(lines)-2 && strings.HasSuffix(lines[at], `\`) {
		at++
	}
	recipe := strings.Join(lines[first:at+1], "\n")
	if strings.HasPrefix(lines[at+1], "\t") || stops(strings.TrimLeft(recipe, "\t@+")) {
		return true
	}
	if goals := strings.Fields(r.command.Line); slices.Contains(goals, target) {
		return goals[len(goals)-1] != target && !strings.Contains(goals[len(goals)-1], "=") && !strings.HasPrefix(goals[len(goals)-1], "-")
	}
	for i, line := range lines[:len(lines)-1] {
		rule, needs, _ := strings.Cut(line, ":")
		needs, _, _ = strings.Cut(needs, "#")
		if after := strings.Fields(needs); !strings.HasPrefix(rule, "\t") && !strings.HasPrefix(rule, ".") && slices.Contains(after, target) &&
			(after[len(after)-1] != target || strings.HasPrefix(lines[i+1], "\t")) {
			return true
		}
	}
	return false
}
