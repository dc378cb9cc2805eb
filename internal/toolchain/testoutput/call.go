package testoutput

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/shell"
)

// More runners, whose tests are read as TAP or from JUnit XML.
const (
	prove  = "prove"
	bats   = "bats"
	maven  = "mvn"
	gradle = "gradle"
	meson  = "meson test"
)

// A call is one program that a command line runs.
type call struct {
	// runner is empty unless the line itself is seen to start one. Its arguments then begin at words[args].
	runner string
	words  []shell.Word
	args   int
}

var (
	// These run the program that follows them.
	wrappers = []string{
		"env", "exec", "time", "timeout", "nice", "xvfb-run", "uv", "poetry", "pipenv", "pdm", "coverage", "python", "bundle", "npx", "pnpm", "yarn",
	}
	programs = map[string]string{
		"go test": goTest, "cargo test": cargo, "bun test": bun, "pytest": pytest, "py.test": pytest, "-m unittest": unittest, "node --test": nodeTest,
		"jest": jest, "vitest": vitest, "mocha": mocha, "rspec": rspec, "phpunit": phpunit, "ctest": ctest, "prove": prove, "bats": bats,
		"mvn": maven, "mvnw": maven, "gradle": gradle, "gradlew": gradle, "meson test": meson,
	}
)

// callsOf returns the calls of a line, less those that only prepare the shell, and whether one that fails ends the line.
func callsOf(line string) (calls []call, chained bool) {
	written, chained := shell.Written(line)
	for _, words := range written {
		if !slices.Contains([]string{"cd", "export", "unset", "set", ".", "source", "echo", "true"}, words[0].Text) {
			calls = append(calls, recognise(words))
		}
	}
	return calls, chained
}

func recognise(words []shell.Word) call {
	for i, word := range words {
		name := path.Base(word.Text)
		if runner := programs[name]; runner != "" {
			return call{runner, words, i + 1}
		}
		if i+1 < len(words) && programs[name+" "+words[i+1].Text] != "" {
			return call{programs[name+" "+words[i+1].Text], words, i + 2}
		}
		// After a wrapper, only its own words and options may come before the runner.
		passed := i > 0 && (word.Text == "run" || strings.Contains(word.Text, "=") || strings.IndexAny(word.Text, "-0123456789") == 0)
		if !passed && !slices.Contains(wrappers, strings.TrimRight(name, "0123456789.")) {
			break
		}
	}
	return call{words: words}
}

// has reports whether an argument is one of the flags, with a value or without.
func (c call) has(flags ...string) bool {
	return slices.ContainsFunc(c.words[c.args:], func(word shell.Word) bool {
		flag, _, _ := strings.Cut(word.Text, "=")
		return slices.Contains(flags, flag)
	})
}

// An edit puts text in place of some bytes of a line.
type edit struct {
	from, to int
	text     string
}

// first puts arguments before the call's own, and last after them.
func (c call) first(args string) edit {
	at := c.words[c.args-1].To
	return edit{at, at, " " + args}
}

func (c call) last(args string) edit {
	at := c.words[len(c.words)-1].To
	return edit{at, at, " " + args}
}

// without takes out the arguments that match.
func (c call) without(match func(i int, arg string) bool) (edits []edit) {
	for i := c.args; i < len(c.words); i++ {
		if match(i, c.words[i].Text) {
			edits = append(edits, edit{c.words[i-1].To, c.words[i].To, ""})
		}
	}
	return edits
}

func apply(line string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(b.from-a.from, b.to-a.to) })
	for _, e := range edits {
		line = line[:e.from] + e.text + line[e.to:]
	}
	return line
}
