package proof

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/code/source"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/runner"
)

// A split sorts the files of a change. From it come the two trees between the base and the head:
//
//	red:  the base's product, with the head's tests and harness
//	old:  the head's product, with the base's tests and harness
type split struct {
	// Each changed file is in one of these. The harness is what runs the tests: scripts, build files, manifests and a runner's config.
	Product, Tests, Harness []string
	// Named are those of Tests that are tests only on their author's word. The old tree has them as the head does, so that the word hides nothing.
	Named []string
	// Inline are the source files whose own tests changed. One is in Product only if its other code changed too, and else in Tests.
	Inline []source.Change
}

// A naming is what is said of a change's files: by its author, and by the commands that must pass.
type naming struct {
	tests []Test
	// commands are those that the author did not choose, with the base's text of the build files and scripts that they may go through.
	commands []string
	// strict is for work that claims to leave behaviour alone, and so gains by calling product a test.
	strict bool
}

// split sorts the change's files.
func (r prover) split(ctx context.Context) (split, error) {
	files, err := r.files()
	n := naming{tests: r.Tests, strict: !r.Kind.IsBehaviour()}
	n.commands = linesOf(slices.Concat(r.Checks, QA(r.Config)))
	if slices.ContainsFunc(files, isScript) || slices.ContainsFunc(files, includesTestLibrary) {
		for _, name := range []string{"Makefile", "package.json"} {
			content, _ := r.repo.ReadFile(ctx, r.Base, name) // most projects lack one or both
			n.commands = append(n.commands, testRecipes(content)...)
		}
	}
	return n.split(files), err
}

func (n naming) split(files []source.Change) (s split) {
	for _, c := range files {
		switch {
		case source.IsHarness(c.Path), isScript(c) && (!c.Created || source.RoleOf(c.Path) != source.Test) && slices.ContainsFunc(n.commands, func(line string) bool { return shell.RunsScript(line, c.Path) }):
			s.Harness = append(s.Harness, c.Path)
		case source.RoleOf(c.Path) == source.Test, n.runsAsTest(c), isTestLibrary(c):
			s.Tests = append(s.Tests, c.Path)
		case c.ChangesInlineTests():
			if s.Inline = append(s.Inline, c); c.ChangesProduction() {
				s.Product = append(s.Product, c.Path)
			} else {
				s.Tests = append(s.Tests, c.Path)
			}
		case len(n.tests) == 0 && !n.strict && helpsTests(c, files):
			s.Tests = append(s.Tests, c.Path)
		case n.callsTest(c, files):
			s.Tests, s.Named = append(s.Tests, c.Path), append(s.Named, c.Path)
		default:
			s.Product = append(s.Product, c.Path)
		}
	}
	return s
}

var testLibrary = text.Pattern(`(?m)^#\s*include\s*["<](?:\S*/)?(?:(?:\w*_|[cgu]|acu|cu|doc|minc|grea)?test|\w*unit|unity|cmocka|criterion|catch|tap)\.h`)

// includesTestLibrary holds for a file of C or C++ that always did. One that does so under a condition is product with tests inside.
func includesTestLibrary(c source.Change) bool {
	always, _, _ := strings.Cut(c.Old, "\n#if")
	return strings.Contains(always, "include") && !strings.HasPrefix(always, "#if") && testLibrary().MatchString(always)
}

// isTestLibrary holds for a project's copy of one, in which the assertions can be disarmed.
func isTestLibrary(c source.Change) bool {
	name := path.Base(c.Path)
	return strings.HasSuffix(name, "test.h") && testLibrary().MatchString("#include <"+name)
}

// runsAsTest reports whether a file with no test's name is a program of tests that the commands build. C has no custom for those names.
func (n naming) runsAsTest(c source.Change) bool {
	return includesTestLibrary(c) && wordsOf(n.commands...)[strings.TrimSuffix(path.Base(c.Path), path.Ext(c.Path))]
}

var tooling = text.Pattern(`(?i)(?:^|/)(?:scripts?|tool(?:s|ing)?|hack|ci|dev|support|contrib)/|helper|(?:^|/)(?:check|verify)[_-]`)

// helpsTests reports whether a new tool, which comes with a change to other code, is there for the tests alone.
// A fault in it would show nothing of that code.
func helpsTests(c source.Change, all []source.Change) bool {
	if !c.Created || c.Role() != source.Production && !isScript(c) {
		return false
	}
	name := strings.TrimSuffix(path.Base(c.Path), path.Ext(c.Path))
	isTool := tooling().MatchString(c.Path) || source.NamedLikeTest(c.Path)
	if !isTool && !isScript(c) { // so most files are not held against all the others
		return false
	}
	var tested, besideCode bool
	for _, other := range all {
		takesUp := other.Path != c.Path && strings.Count(other.New, name) > strings.Count(other.Old, name)
		if !takesUp && (other.Created || besideCode) {
			continue
		}
		switch role := other.Role(); {
		case source.IsHarness(other.Path):
			tested = tested || takesUp && (isTool || isScript(c) && role == source.Test)
		case role == source.Test:
			tested = tested || takesUp && isTool
		case role == source.Production && takesUp:
			return false
		case role == source.Production && !other.Created:
			besideCode = true
		}
	}
	// Where a folder is a package, its files use each other without a word.
	shares := slices.ContainsFunc(all, func(other source.Change) bool {
		return !isScript(c) && source.LanguageOf(c.Path) == source.Go && !other.Created && other.Role() == source.Production && path.Dir(other.Path) == path.Dir(c.Path)
	})
	return tested && besideCode && !shares
}

func isScript(c source.Change) bool {
	return slices.Contains([]string{".sh", ".bash"}, path.Ext(c.Path)) || strings.HasPrefix(c.Old, "#!") || strings.HasPrefix(c.New, "#!")
}

// testRecipes returns the lines of a Makefile or a package.json that belong to a target or a script with "test" or "check" in its name.
func testRecipes(content string) (lines []string) {
	var inTarget bool
	for line := range strings.Lines(content) {
		if !strings.HasPrefix(line, "\t") || strings.HasPrefix(strings.TrimSpace(line), `"`) {
			var name string
			name, line, _ = strings.Cut(line, ":")
			inTarget = strings.Contains(name, "test") || strings.Contains(name, "check")
		}
		if line = strings.Trim(line, " \t\r\n@-\","); inTarget && line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// callsTest reports whether the author's word makes a test of a file that is not named like one.
// It does not for a file that the product uses, nor for one that was there before, unless their command runs it.
func (n naming) callsTest(c source.Change, all []source.Change) bool {
	listed := slices.ContainsFunc(n.tests, func(t Test) bool { return ledger.Covers(t.Files, c.Path) })
	given := slices.ContainsFunc(n.tests, func(t Test) bool { return shell.Mentions(t.Command, c.Path) })
	run := slices.ContainsFunc(n.tests, func(t Test) bool { return shell.RunsScript(t.Command, c.Path) })
	switch {
	case source.LanguageOf(c.Path) == source.Rust && source.RoleOf(c.Path) == source.Production:
		return false
	case !c.Created:
		return !n.strict && listed && (run || source.NamedLikeTest(c.Path) && (given || c.Role() != source.Production))
	case given && (listed || source.NamedLikeTest(c.Path) || run && strings.Contains(c.Path, "check")):
		return true
	case !listed:
		return false
	}
	name := path.Base(c.Path)
	if c.Role() == source.Production {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return !slices.ContainsFunc(all, func(other source.Change) bool {
		isListed := slices.ContainsFunc(n.tests, func(t Test) bool { return ledger.Covers(t.Files, other.Path) })
		return other.Role() == source.Production && (!isListed || !other.Created) && other.Path != c.Path &&
			strings.Count(other.New, name) > strings.Count(other.Old, name) && !source.NamedLikeTest(c.Path)
	})
}

// whole returns those of names that are laid over a tree as they are, which leaves out the files with tests inside.
func (s split) whole(names ...[]string) []string {
	inline := map[string]bool{}
	for _, c := range s.Inline {
		inline[c.Path] = true
	}
	return slices.DeleteFunc(slices.Concat(names...), func(name string) bool { return inline[name] })
}

// redTree is the base's product, with the head's tests and harness.
func (r prover) redTree(s split) runner.Tree {
	red := r.at(r.Base)
	red.From, red.Paths = r.Head, s.whole(s.Tests, s.Harness)
	if len(s.Inline) > 0 {
		files, _ := r.files() // the split was made from them
		red.Written = map[string]string{}
		for _, c := range s.Inline {
			if !c.Created {
				red.Written[c.Path] = source.WithoutTests(c.Old)
			}
		}
		maps.Copy(red.Written, source.RedFiles(files))
	}
	return red
}
