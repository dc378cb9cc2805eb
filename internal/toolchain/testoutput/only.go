package testoutput

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/list"
	"okstra/internal/text"
)

const longestNarrowed = 8000

// Only returns a command line that runs the given tests of line and as little else as it can, or false.
// The report is one that line gave. The caller must see that the narrowed run does report those tests,
// and go by what it says of them: a part of the line that is left with no test may fail.
func Only(line string, report Report, ids []ID) (string, bool) {
	if len(ids) == 0 || len(ids) > longestNarrowed || len(report.Runners) != 1 {
		return "", false
	}
	wanted := map[ID]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	tests := list.Where(report.Tests, func(t Test) bool { return wanted[t.ID] })
	for _, id := range ids { // a whole suite need have no result of its own
		if id.Name == "" && !slices.ContainsFunc(tests, func(t Test) bool { return t.ID == id }) {
			if member, found := list.Find(report.Tests, func(t Test) bool { return t.Suite == id.Suite }); found {
				tests = append(tests, Test{ID: id, File: member.File})
			}
		}
	}
	if len(tests) < len(wanted) {
		return "", false
	}
	n := narrowing{line: line, tests: tests, call: soleCall(line)}
	narrowed := n.byArguments(report.Runners[0])
	if narrowed == "" {
		narrowed = n.byEnvironment(report.Runners[0])
	}
	if narrowed == "" || len(narrowed) > longestNarrowed {
		return "", false
	}
	return narrowed, true
}

func soleCall(line string) call {
	calls, _ := callsOf(line)
	if direct := list.Where(calls, func(c call) bool { return c.runner != "" }); len(direct) == 1 {
		return direct[0]
	}
	return call{}
}

// OnlyFiles is [Only] for whole files, of a runner that gives each a process of its own and is told which to run.
func OnlyFiles(line string, files []string) (string, bool) {
	c := soleCall(line)
	ending, known := map[string]string{prove: ".t", bats: ".bats"}[c.runner]
	if !known || len(files) == 0 || strings.Contains(line, "cd ") || slices.ContainsFunc(files, func(file string) bool { return path.Ext(file) != ending }) {
		return "", false
	}
	covers := func(arg, file string) bool {
		matches, _ := path.Match(path.Clean(arg), file) // a bad pattern matches nothing
		return matches || path.Dir(file) == path.Clean(arg) || strings.HasPrefix(file, path.Clean(arg)+"/") && (c.has("-r", "--recurse", "--recursive") || c.has("-lr", "-rl", "-br"))
	}
	var args []string
	edits := c.without(func(i int, arg string) bool {
		if arg == "" || c.words[i-1].Text == "-I" || !slices.ContainsFunc(files, func(file string) bool { return covers(arg, file) }) {
			return false
		}
		args = append(args, arg)
		return true
	})
	if c.runner == prove && !slices.ContainsFunc(c.words[c.args:], func(w shell.Word) bool { return !strings.HasPrefix(w.Text, "-") }) {
		args, edits = []string{"t"}, []edit{c.last("")}
	}
	// A file that the line does not run must not begin to count.
	if slices.ContainsFunc(files, func(file string) bool {
		return !slices.ContainsFunc(args, func(arg string) bool { return covers(arg, file) })
	}) {
		return "", false
	}
	edits[0].text = " " + quoted(files)
	return apply(line, edits), true
}

type narrowing struct {
	line  string
	tests []Test
	// call is the line's one call of a runner, if it has just one.
	call call
}

// each returns one part of every test, without repeats, or nil if a test lacks it.
func (n narrowing) each(part func(Test) string) []string {
	parts := slices.Compact(slices.Sorted(slices.Values(list.Map(n.tests, part))))
	if parts[0] == "" {
		return nil
	}
	return parts
}

func nameOf(t Test) string  { return t.Name }
func fileOf(t Test) string  { return t.File }
func suiteOf(t Test) string { return t.Suite }

// top returns the part of a name that comes before any of the separators.
func top(separators ...string) func(Test) string {
	return func(t Test) string {
		for _, separator := range separators {
			t.Name, _, _ = strings.Cut(t.Name, separator)
		}
		return t.Name
	}
}

func anyOf(parts []string) string { return strings.Join(list.Map(parts, regexp.QuoteMeta), "|") }

func exactly(parts []string) string {
	if parts == nil {
		return ""
	}
	return "^(" + anyOf(parts) + ")$"
}

func quoted(words []string) string { return strings.Join(list.Map(words, text.ShellQuote), " ") }

// byArguments narrows a line that starts the runner itself.
func (n narrowing) byArguments(runner string) string {
	c := n.call
	with := func(value string, edits ...edit) string {
		if value == "" {
			return ""
		}
		return apply(n.line, edits)
	}
	switch {
	case c.runner == goTest && runner == goTest && !c.has("-args"):
		return n.goTest()
	case c.runner == cargo && runner == cargo && !c.has("--") && !slices.ContainsFunc(n.tests, func(t Test) bool { return strings.HasSuffix(t.Suite, " doc") }):
		names := quoted(n.each(nameOf))
		return with(names, c.last("-- --exact "+names))
	case c.runner == nodeTest && runner == nodeTest && !c.has("--test-name-pattern"):
		names := exactly(n.each(top(" > ")))
		return with(names, c.first("--test-name-pattern="+text.ShellQuote(names)))
	case c.runner == bun && runner == bun:
		files := quoted(n.each(fileOf))
		return with(files, c.first(files))
	case c.runner == ctest && runner == ctest && !c.has("-R", "--tests-regex"):
		names := exactly(n.each(nameOf))
		return with(names, c.last("-R "+text.ShellQuote(names)))
	case c.runner == bats && runner == tap && !c.has("-f", "--filter"):
		// It filters by the name as that is written, before the shell has read it.
		names := strings.NewReplacer("`", `\\?`+"`", `"`, `\\?"`, `\$`, `\\?\$`).Replace(exactly(n.each(nameOf)))
		return with(names, c.first("-f "+text.ShellQuote(names)))
	case c.runner == prove && runner == tap:
		line, _ := OnlyFiles(n.line, n.each(suiteOf))
		return line
	case c.runner == meson && runner == junit && !slices.ContainsFunc(n.tests, func(t Test) bool { return !plainWord().MatchString(t.Name) }):
		names := quoted(n.each(nameOf))
		return with(names, c.last(names))
	case c.runner == maven && runner == junit && !c.has("-Dtest"):
		classes := strings.Join(n.each(suiteOf), ",")
		return with(classes, c.first(text.ShellQuote("-Dtest="+classes)+" -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"))
	case c.runner == gradle && runner == junit && strings.HasSuffix(c.words[len(c.words)-1].Text, "test"):
		classes := strings.Join(list.Map(n.each(suiteOf), text.ShellQuote), " --tests ")
		return with(classes, c.last("--tests "+classes))
	default:
		return ""
	}
}

func (n narrowing) goTest() string {
	c, packages := n.call, n.each(suiteOf)
	var edits []edit
	// Only ./... is surely a list of packages, and no flag's value.
	if patterns := c.without(func(_ int, arg string) bool { return strings.HasSuffix(arg, "/...") && !strings.HasPrefix(arg, "-") }); len(patterns) > 0 &&
		packages != nil && !c.has("-coverpkg") && !strings.Contains(n.tests[0].Suite, " ") {
		edits = patterns
		edits[0].text = " " + quoted(packages)
	}
	if names := exactly(n.each(top("/"))); names != "" && !c.has("-run") {
		edits = append(edits, c.last("-run "+text.ShellQuote(names)))
	}
	if len(edits) == 0 {
		return ""
	}
	return apply(n.line, edits)
}

var plainWord = text.Pattern(`^[\w.-]+$`)

// byEnvironment narrows any line, through make, npm or a script. OKSTRA_ONLY is a regular expression for the hooks.
func (n narrowing) byEnvironment(runner string) string {
	var parts []string
	switch runner {
	case goTest:
		if names := exactly(n.each(top("/"))); names != "" && n.call.runner == "" {
			return `export GOFLAGS="$(go env GOFLAGS) "` + text.ShellQuote("-test.run="+names) + "; " + n.line
		}
	case pytest:
		words := n.each(func(t Test) string {
			name := top("[")(t)
			if name == "" {
				return path.Base(t.File)
			}
			return name[strings.LastIndex(name, ":")+1:]
		})
		if words != nil && !slices.ContainsFunc(words, func(word string) bool { return !plainWord().MatchString(word) }) {
			return `export PYTEST_ADDOPTS="$PYTEST_ADDOPTS -k '` + strings.Join(words, " or ") + `'"; ` + n.line
		}
	case unittest:
		parts = n.each(func(t Test) string { return t.Suite + "." + t.Name })
	case jest, vitest, rspec:
		parts = n.each(func(t Test) string {
			if t.File == "" {
				return ""
			}
			return path.Base(t.File)
		})
	case mocha:
		parts = n.each(func(t Test) string { return strings.ReplaceAll(t.Name, " > ", " ") })
	case testUnit:
		parts = n.each(nameOf)
	case minitest, phpunit:
		if parts = n.each(top(" with data set")); strings.Contains(anyOf(parts), "/") {
			return ""
		}
	}
	if parts == nil {
		return ""
	}
	return "export OKSTRA_ONLY=" + text.ShellQuote(anyOf(parts)) + "; " + n.line
}
