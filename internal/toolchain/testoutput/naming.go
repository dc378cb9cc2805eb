package testoutput

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// Where no option has a runner name its tests through make or npm, a file of these does, which the language loads at its start.
// Each is idle unless OKSTRA_HOOKS is its own folder, and the first runner unsets that for all that its tests start.
//
//go:embed hooks
var hooks embed.FS

// pytestOptions name each test as it ends (from pytest 8 on) and in the summary, and go on after a failure.
const pytestOptions = " -o verbosity_test_cases=1 -rfEpxX --maxfail=0 --continue-on-collection-errors"

var pytestOverrides = text.Pattern(`^-[qsv]*(?:x|r[a-zA-Z]*)[qsv]*$|^--(?:maxfail|exitfirst)`)

// named returns the line with the arguments that have its runners name every test, and whether it has left nothing to the environment.
func named(line string) (edited string, complete bool) {
	calls, _ := callsOf(line)
	var edits []edit
	complete = len(calls) > 0
	for _, c := range calls {
		complete = complete && c.runner == goTest && !c.has("-C")
		switch {
		case c.runner == goTest && !c.has("-C", "-v", "-json"), c.runner == prove && !c.has("-v", "--verbose"):
			edits = append(edits, c.first("-v"))
		case c.runner == cargo:
			edits = append(edits, c.without(func(_ int, arg string) bool { return arg == "-q" || arg == "--quiet" })...)
			if !c.has("--no-fail-fast") {
				edits = append(edits, c.first("--no-fail-fast"))
			}
		case c.has("--"):
		case c.runner == pytest && slices.ContainsFunc(c.words[c.args:], func(w shell.Word) bool { return pytestOverrides().MatchString(w.Text) }):
			edits = append(edits, c.last("-rfEpxX --maxfail=0"))
		case c.runner == unittest && strings.Contains(line, "PYTHONPATH="): // that shuts the hook out
			edits = append(edits, c.last("-v"))
		case c.runner == maven && !c.has("-ff", "-fae", "-fn", "--fail-fast", "--fail-at-end", "--fail-never"):
			edits = append(edits, c.first("-fae"))
		case c.runner == gradle && !c.has("--continue"):
			edits = append(edits, c.first("--continue"))
		}
	}
	return apply(line, edits), complete
}

// namingEnv returns the variables that have runners name every test, for the languages that have files with the given endings.
// It puts the hooks into scratch.
func namingEnv(endings map[string]bool, scratch string, getenv func(string) string) (env []string, err error) {
	add := func(name, separator, value string) {
		env = append(env, name+"="+strings.TrimPrefix(getenv(name)+separator+value, string(os.PathListSeparator)))
	}
	if endings[".go"] {
		// No other command of go's has a flag of this name, so they pass over it.
		env = append(env, "GOFLAGS="+strings.TrimSpace(goFlags(getenv)+" -test.v"))
	}
	if strings.ContainsAny(scratch, "\"\\:\n$") {
		return env, nil
	}
	before := len(env)
	if endings[".py"] {
		add("PYTHONPATH", string(os.PathListSeparator), scratch)
		env = append(env, "PYTEST_ADDOPTS="+getenv("PYTEST_ADDOPTS")+pytestOptions, "OKSTRA_PYTEST="+pytestOptions)
	}
	if endings["package.json"] {
		add("NODE_OPTIONS", " ", `--require "`+scratch+`/node.cjs"`)
	}
	if endings[".rb"] && !strings.ContainsAny(scratch, " \t") {
		add("RUBYOPT", " ", "-r"+scratch+"/ruby.rb")
	}
	if endings[".php"] {
		env = append(env, "PHP_INI_SCAN_DIR="+getenv("PHP_INI_SCAN_DIR")+string(os.PathListSeparator)+scratch) // an empty entry is PHP's own folder
	}
	if len(env) == before {
		return env, nil
	}
	files, _ := fs.Sub(hooks, "hooks") // the name is valid
	if err := os.CopyFS(scratch, files); err != nil {
		return nil, err
	}
	return append(env, "OKSTRA_HOOKS="+scratch), os.WriteFile(filepath.Join(scratch, "okstra.ini"), []byte(`auto_prepend_file="`+scratch+"/phpunit.php\"\n"), 0o600)
}

// goFlags returns the flags in force, since the variable hides those of `go env -w`.
func goFlags(getenv func(string) string) string {
	flags, file := getenv("GOFLAGS"), getenv("GOENV")
	if flags != "" {
		return flags
	}
	if config, err := os.UserConfigDir(); err == nil && file == "" {
		file = filepath.Join(config, "go", "env")
	}
	for line := range strings.Lines(disk.Text(file)) {
		if value, ok := strings.CutPrefix(line, "GOFLAGS="); ok {
			flags = strings.TrimSpace(value)
		}
	}
	return flags
}
