package toolchain

import (
	"path"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/config"
	"okstra/internal/text"
)

// A makefile is the text of one, with continued lines joined and plain variables filled in.
type makefile string

var (
	makeRule     = text.Pattern(`(?m)^([\w ./-]+?) *::?([^=\n].*)?$((?:\n(?:\t.*|#.*|if.*|else.*|endif.*)?$)*)`)
	makeVariable = text.Pattern(`(?m)^(\w+)[ \t]*[:?]?=[ \t]*(.*)`)
	makePrefix   = text.Pattern(`\n\t[@+-]+`)
)

func (c checkout) makefile() makefile {
	i := slices.IndexFunc(makefileNames, func(name string) bool {
		return c.has(name) && (c.tracks(name) || !c.has("Makefile.*", "CMakeCache.txt"))
	})
	if i < 0 {
		return ""
	}
	source := strings.ReplaceAll(c.read(makefileNames[i]), "\\\n", " ")
	pairs := []string{"$(MAKE)", "make", "${MAKE}", "make"}
	for _, m := range makeVariable().FindAllStringSubmatch(source, -1) {
		pairs = append(pairs, "$("+m[1]+")", m[2], "${"+m[1]+"}", m[2])
	}
	return makefile(strings.NewReplacer(pairs...).Replace(source))
}

var makefileNames = []string{"GNUmakefile", "makefile", "Makefile"}

// offers reports whether there is such a target, and neither it nor one that it leads to writes or watches.
func (m makefile) offers(target string) bool {
	scripts := m.scripts(target)
	return len(scripts) > 0 && !slices.ContainsFunc(scripts, func(script string) bool { return !onlyChecks(script) })
}

// scripts returns that of a target, and of each that it leads to.
func (m makefile) scripts(target string) (scripts []string) {
	rules := makeRule().FindAllStringSubmatch(string(m), -1)
	for reached, i := []string{target}, 0; i < len(reached); i++ {
		for _, rule := range rules {
			if !slices.Contains(strings.Fields(rule[1]), reached[i]) {
				continue
			}
			script := makePrefix().ReplaceAllString(rule[3], "\n")
			before, _, _ := strings.Cut(rule[2], "#")
			scripts = append(scripts, script)
			next := strings.Fields(before)
			for _, words := range shell.Calls(script) {
				if words[0] == "make" {
					next = append(next, words[1:]...)
				}
			}
			reached = append(reached, slices.DeleteFunc(next, func(name string) bool { return slices.Contains(reached, name) })...)
		}
	}
	return scripts
}

var (
	plainProgram  = text.Pattern(`^[a-z][\w.+-]*$`)
	shellBuiltins = strings.Fields("cd command echo eval exec exit export hash printf read set source test trap type unset true false ifdef ifeq ifndef ifneq else endif")
)

// lacked returns a program that the scripts call and the PATH does not have, or "".
func (e environment) lacked(scripts []string) string {
	for line := range strings.Lines(strings.Join(scripts, "\n")) {
		calls, _ := shell.Written(line)
		for _, words := range calls {
			if name := words[0].Text; plainProgram().MatchString(name) && !slices.Contains(shellBuiltins, name) && !e.finds(name) {
				return name
			}
		}
	}
	return ""
}

func (c checkout) make() recipe {
	r, m := recipe{kind: "make", program: "make"}, c.makefile()
	targets := slices.DeleteFunc([]string{"test", "tests", "check", "unit", "unittest", "test-unit"}, func(target string) bool { return !m.offers(target) })
	if target := c.ci.prefer(targets, "make"); target != "" {
		r.check(suite, "make "+target)
	} else if i := slices.IndexFunc(testFolders, func(folder string) bool { return c.in(folder).makefile().offers("test") }); i >= 0 {
		r.check(suite, "make -C "+testFolders[i]+" test")
	}
	if m.offers("lint") {
		// A linter that is not installed would block every check, though the tests can run.
		if program := c.env.lacked(m.scripts("lint")); program != "" && r.hasSuite() {
			r.lacking = []config.Lack{{Kind: "make lint", Program: program}}
		} else {
			r.check("lint", "make lint")
		}
	}
	return r
}

var testFolders = []string{"test", "tests"}

var (
	testScript = text.Pattern(`^((bin|ci|scripts?|tests?)/)?((run|unit)[-_]?)?(tests?|run)(\.(ba)?sh)?$`)
	shebang    = text.Pattern(`\A#! *(\S*/env +)?(\S*/)?(sh|bash|zsh)\b`)
)

// script finds a shell script that runs the tests, for a project that has no tool for it.
func (c checkout) script() recipe {
	r := recipe{kind: "shell"}
	var found []string
	for _, file := range c.files {
		if len(file) < 32 && strings.Contains(file, "test") && testScript().MatchString(file) {
			if source := c.read(file); shebang().MatchString(source) && onlyChecks(source) && shell.Forbidden(source) == "" {
				found = append(found, file)
			}
		}
	}
	if len(found) == 0 {
		return r
	}
	file, enter := found[0], ""
	for _, candidate := range found {
		if folder, name := path.Split(candidate); folder != "" && len(c.ci.in(path.Clean(folder)).calls(name)) > 0 {
			file, enter = candidate, folder
			break
		} else if len(c.ci.calls(name)) > 0 {
			file = candidate
			break
		}
	}
	command := shebang().FindStringSubmatch(c.read(file))[3] + " " + strings.TrimPrefix(file, enter)
	if enter != "" {
		command = "cd " + path.Clean(enter) + " && " + command
	}
	r.check(suite, command)
	return r
}

func (c checkout) bats() recipe {
	r := recipe{kind: "bats", program: "bats"}
	var folders []string
	for _, file := range c.named("*.bats") {
		top, rest, _ := strings.Cut(file, "/")
		if folder := text.ShellQuote(path.Dir(file)); !slices.Contains(folders, folder) && (rest == "" || slices.Contains(testFolders, top) || top == "spec") && !batsHelpers().MatchString(file) {
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return r
	}
	program := "bats"
	for _, own := range []string{"bin/bats", "test/bats/bin/bats", "tests/bats/bin/bats", "test/libs/bats/bin/bats"} {
		if c.has(own) {
			program, r.program = own, ""
		}
	}
	r.check(suite, program+" "+strings.Join(folders, " "))
	return r
}

var batsHelpers = text.Pattern(`/(fixtures?|libs?|test_helpers?|bats[^/]*|examples?)/`)
