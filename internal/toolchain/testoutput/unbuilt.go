package testoutput

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"okstra/internal/text"
)

// A lack is what kept a test from judging any behaviour.
type lack int

const (
	nothing lack = iota
	// toLoad is a module or a symbol without which nothing runs.
	toLoad
	// onceBegun is a function or a file that the test itself asked for. Most scripting languages miss one no sooner.
	onceBegun
)

var (
	assertion = text.Pattern(`AssertionError|ERR_ASSERTION|AssertionFailedError|ExpectationFailedException|ExpectationNotMet|Minitest::Assertion|Failed asserting that |(?m:^E +(?:assert |Failed: )|^\s*(?:Error: )?expect\(|^\s*--- FAIL|^test result: FAILED)`)
	loadError = text.Pattern(`(?m)^(?:E +|# +|\s*)(?:Uncaught |Exception during run: )?(?:ModuleNotFoundError|ImportError|IndentationError|TabError|LoadError):` +
		`|^(?:E +)?AttributeError: module '[\w.]+' has no attribute|SyntaxError: (?:The requested module|Named export|Export named)` +
		`|\(0 ?, [\w.$]+\) is not a function|Cannot find (?:module|package) ['"]|Failed to (?:load url|resolve import) |\berror TS\d+:|cannot load such file -- |Can't locate \S+ in @INC` +
		`|\b(?:NoClassDefFoundError|ClassNotFoundException|NoSuchMethodError)\b|Failed opening required `)
	// A SyntaxError under a quoted line is in the source. Any other may come of parsing data.
	badSource = text.Pattern(`(?m)^(?:E +|# +)? *\^+ *\n(?:#? *\n)?(?:E +|# +)?SyntaxError:`)
	// A null that lacks a member is behaviour.
	undefined = text.Pattern(`AttributeError: (?:type object )?'\w+'(?: object)? has no attribute|AttributeError: .* does not have the attribute|NameError: |FileNotFoundError: ` +
		`|got an unexpected keyword argument|takes (?:from \d+ to )?\d+ positional arguments? but \d+` +
		`|\S is not (?:a function|a constructor|defined)|ENOENT: no such file|spawn(?:Sync)? \S+ ENOENT` +
		`|undefined (?:local variable or )?method [\x60']|uninitialized constant |Errno::ENOENT` +
		`|Call to undefined (?:function|method) |(?:Class|Interface) ["'][^"']+["'] not found|Undefined subroutine |Can't locate object method `)
	ofNull = text.Pattern(`'NoneType' object has no attribute|method \S+ for nil`)
	// What a shell or Go says of a program that the test tried to start.
	noProgram = text.Pattern(`(?m)failed with status 127$|fork/exec \S+: no such file or directory|executable file not found in `)

	pythonFrame = text.Pattern(`(?m)^\s*File "([^"]+)", line \d+|^(\S+\.py):\d+:`)
	otherFrame  = text.Pattern(`((?:node:)?[^\s():'"]+\.(?:[cm]?[jt]sx?|rb|php))(?::\d+)|(?:^|\s)at (\S+) line \d+`)
	foreign     = text.Pattern(`^node:|(?:^|/)(?:node_modules|site-packages|dist-packages|gems|vendor|lib/python[\d.]+|lib/ruby|share/php)/|^<`)
	testFile    = text.Pattern(`(?:^|/)(?:tests?|specs?|__tests__)/|(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](?:test|spec)\.\w+$|Test\.php$|\.t$`)
)

// lacking tells from what a test said whether it failed only for something that is missing.
func lacking(said string, t Test) lack {
	switch {
	case assertion().MatchString(said):
		return nothing
	case loadError().MatchString(said), badSource().MatchString(said):
		return toLoad
	case noProgram().MatchString(said):
		return onceBegun
	case !undefined().MatchString(said) || ofNull().MatchString(said):
		return nothing
	case t.Name == "":
		return toLoad
	}
	// The same error from within the product is a fault of the product's.
	if file := raisedIn(said); file != "" && (testFile().MatchString(file) || t.File != "" && path.Base(file) == path.Base(t.File)) {
		return onceBegun
	}
	return nothing
}

// raisedIn returns the project's innermost file in a trace. Python prints that last, and the others first.
func raisedIn(said string) string {
	frames := pythonFrame().FindAllStringSubmatch(said, -1)
	if slices.Reverse(frames); len(frames) == 0 {
		frames = otherFrame().FindAllStringSubmatch(said, -1)
	}
	for _, frame := range frames {
		if file := cmp.Or(frame[1:]...); !foreign().MatchString(file) {
			return file
		}
	}
	return ""
}

// signs are what any line may show of a command that could not get as far as its tests.
type signs struct {
	tool, module       string
	unloaded, asserted bool
	// caret says that the last line with words pointed into source, and goHeading that the last line named a Go package.
	caret, goHeading bool
}

var (
	missingModule = text.Pattern(`No module named '([\w.]+)'|Cannot find (?:module|package) '([^']+)'`)
	notCompiled   = text.Pattern(`^error: could not compile |Exception during run: .*SyntaxError|^\[ERROR\] COMPILATION ERROR|^> Compilation (?:failed|error)`)
	goCompile     = text.Pattern(`^(?:vet: )?\S+\.go:\d+:\d+: `)
	// Only what the command's own shell, make or a package manager says counts. In a test script, the missing name may be what is tested.
	notFound = text.Pattern(`^(?:\S*/)?(?:sh|bash|dash|zsh|env|make(?:\[\d+\])?): (?:(?:line )?\d+: )?['‘]?([^\s:'’]+)['’]?: (?:not found|command not found|No such file or directory)` +
		`|^zsh:(?:\d+:)? command not found: (\S+)|^pyenv: (\S+): command not found` +
		`|^\S*python[\d.]*: No module named '?(pytest|ruff|mypy|flake8|black|pylint|coverage|tox|nox|pip|venv|build)\b` +
		`|^(?:E +)?ModuleNotFoundError: No module named '(pytest)'` +
		`|^error: no such (?:sub)?command: .([\w-]+)|^error: '([\w-]+)' is not installed for the toolchain|^error: Failed to spawn: .([\w.-]+)` +
		`|Command "([^"]+)" not found|^Command not found: (\S+)|npx canceled due to missing packages.*\["(@?[^@"]+)` +
		`|^npm (?:error|ERR!) Missing script: "([^"]+)"|Cannot find (?:module|package) '(?:\S*/node_modules/)?(vitest|jest|mocha)[/']`)
)

func (s *signs) read(line string) {
	has := func(pieces ...string) bool {
		return slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(line, piece) })
	}
	if s.goHeading && has(".go:") && goCompile().MatchString(line) || s.caret && strings.HasPrefix(strings.TrimLeft(line, "E# "), "SyntaxError:") {
		s.unloaded = true
	}
	if s.goHeading = strings.HasPrefix(line, "# "); strings.Trim(line, "# ") != "" {
		s.caret = strings.HasSuffix(strings.TrimSpace(line), "^") && strings.Trim(line, "E# ^") == ""
	}
	if !has("rror", "ERR", "not ", "No ", "Missing", "missing", "xpect", "assert", "FAIL", "ailed", "Can't") {
		return
	}
	s.asserted = s.asserted || assertion().MatchString(line)
	s.unloaded = s.unloaded || !s.asserted && (loadError().MatchString(line) || notCompiled().MatchString(line))
	if s.module == "" && has("module", "package") {
		s.module = firstGroup(missingModule, line)
	}
	if s.tool == "" && has("found", "such", "module", "package", "installed", "spawn", "script") {
		s.tool = asTool(firstGroup(notFound, line))
	}
}

func firstGroup(p pattern, line string) string {
	if m := p().FindStringSubmatch(line); m != nil {
		return strings.Clone(cmp.Or(m[1:]...))
	}
	return ""
}

func asTool(name string) string {
	switch {
	case !strings.Contains(name, "/") || strings.HasPrefix(name, "@"):
		return name
	case strings.Contains(name, "node_modules/") || strings.Contains(name, "venv/"):
		return path.Base(name)
	default:
		return "" // a script of the project, which the change may be about to add
	}
}
