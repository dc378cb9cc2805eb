package toolchain

import (
	"path"
	"slices"
	"strings"

	"okstra/internal/code/shell"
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
	rules := makeRule().FindAllStringSubmatch(string(m), -1)
	found := false
	for reached, i := []string{target}, 0; i < len(reached); i++ {
		for _, rule := range rules {
			if !slices.Contains(strings.Fields(rule[1]), reached[i]) {
				continue
			}
			script := makePrefix().ReplaceAllString(rule[3], "\n")
			before, _, _ := strings.Cut(rule[2], "#")
			if found = true; !onlyChecks(script) {
				return false
			}
			next := strings.Fields(before)
			for _, words := range shell.Calls(script) {
				if words[0] == "make" {
					next = append(next, words[1:]...)
				}
			}
			reached = append(reached, slices.DeleteFunc(next, func(name string) bool { return slices.Contains(reached, name) })...)
		}
	}
	return found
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
		r.check("lint", "make lint")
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
