// Package toolchain recognises how a checkout is set up and tested, and says what to do when that does not work.
package toolchain

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/text"
)

// A kind is one way in which a project is set up and tested.
type kind struct {
	// marks are the files that make a folder worth asking about.
	marks string
	// propose returns an empty recipe for a folder that is not of the kind.
	propose func(checkout) recipe
	// fallback is for a tool that any language may use. It counts only in a folder where the rows above it found no suite.
	fallback bool
}

var kinds = []kind{
	{marks: "go.mod go.work", propose: checkout.golang},
	{marks: "Cargo.toml", propose: checkout.cargo},
	{marks: "pyproject.toml setup.py requirements.txt manage.py", propose: checkout.python},
	{marks: "package.json", propose: checkout.node},
	{marks: "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts", propose: checkout.java},
	{marks: "Gemfile Rakefile", propose: checkout.ruby},
	{marks: "composer.json", propose: checkout.php},
	{marks: "Makefile.PL Build.PL cpanfile dist.ini", propose: checkout.perl},
	{marks: "CMakeLists.txt meson.build configure.ac", propose: checkout.native},
	{propose: checkout.bats, fallback: true},
	{propose: checkout.make, fallback: true},
	{propose: checkout.script, fallback: true},
}

// A recipe is what one kind proposes for one folder.
type recipe struct {
	kind, setup string
	qa          []config.Check
	// program must be on the PATH, unless it is "".
	program string
	// lacking are the checks that are left out for want of a program.
	lacking []config.Lack
	// locked says that the folder has a lock file, or is otherwise a project in its own right.
	locked bool
	// leaves, unless nil, reports whether a folder below, of the same kind, is left untested.
	leaves func(folder string) bool
}

const suite = "test"

// IsSuite reports whether a proposed check is meant to run tests.
func IsSuite(c config.Check) bool { return c.Name == suite || strings.HasPrefix(c.Name, suite+"-") }

func (r *recipe) check(name, command string) {
	r.qa = append(r.qa, config.Check{Name: name, Command: command})
}

func (r recipe) hasSuite() bool { return slices.ContainsFunc(r.qa, IsSuite) }

// A part is a recipe, and where it applies.
type part struct {
	recipe
	row    int
	folder string
}

// Recognise proposes commands for the project at root, by its files and by what its CI runs. It runs none of them.
// Installs keep to the lock file, and checks neither rewrite the sources nor watch them. The proposal is empty for an unknown project.
func Recognise(ctx context.Context, root string) config.Proposal {
	return openCheckout(ctx, root).propose()
}

func (c checkout) propose() config.Proposal {
	c.ci = c.readCI()
	parts := c.topParts()
	return c.join(append(parts, c.lowerParts(parts)...))
}

func (c checkout) topParts() (parts []part) {
	for row, k := range kinds {
		if k.fallback && slices.ContainsFunc(parts, part.hasSuite) {
			break
		}
		if r := k.propose(c); r.setup != "" || len(r.qa) > 0 {
			parts = append(parts, part{r, row, "."})
		}
	}
	// Beside a suite that needs nothing of it, a bare set-up is that of the docs or of a formatter.
	if slices.ContainsFunc(parts, func(p part) bool { return p.hasSuite() && !kinds[p.row].fallback }) {
		parts = slices.DeleteFunc(parts, func(p part) bool { return len(p.qa) == 0 })
	}
	return parts
}

// aside matches the folders whose projects are not the project's suites.
var aside = text.Pattern(`(?i)(^|/)([._][^/]*|([^/]*[-_])?(examples?|samples?|demos?|fixtures?|templates?|benchmarks?|docs?|tests?|e2e)|` +
	`testdata|test[-_][^/]*|specs?|t|documentation|website|bench|benches|fuzz|fuzzing|playgrounds?|vendor|vendored|node_modules|deps|extern|external|` +
	`third[-_]?party|3rdparty|subprojects|contrib)(/|$)`)

const deepestProject = 5

// lowerParts finds the suites in subfolders that those at the top leave out.
func (c checkout) lowerParts(top []part) []part {
	rows := map[string][]int{}
	for _, file := range c.files {
		folder, name := path.Split(file)
		if depth := strings.Count(folder, "/"); depth == 0 || depth > deepestProject {
			continue
		}
		for row, k := range kinds {
			if folder := path.Clean(folder); strings.Contains(k.marks, name) && slices.Contains(strings.Fields(k.marks), name) && !slices.Contains(rows[folder], row) {
				rows[folder] = append(rows[folder], row)
			}
		}
	}
	parts, tested := slices.Clone(top), slices.ContainsFunc(top, part.hasSuite)
	for _, folder := range slices.Sorted(maps.Keys(rows)) {
		for _, row := range slices.Sorted(slices.Values(rows[folder])) {
			if aside().MatchString(folder) || slices.ContainsFunc(parts, func(p part) bool { return p.row == row && p.covers(folder) }) {
				continue
			}
			r := kinds[row].propose(c.in(folder))
			if !r.hasSuite() || tested && !r.locked && !c.ci.enters(folder) {
				continue
			}
			if tested {
				r.qa = slices.DeleteFunc(r.qa, func(c config.Check) bool { return !IsSuite(c) })
			}
			parts = append(parts, part{r, row, folder})
		}
	}
	return parts[len(top):]
}

func (p part) covers(folder string) bool {
	rest, isBelow := strings.CutPrefix(folder, p.folder+"/")
	return p.hasSuite() && (isBelow || p.folder == ".") && (p.leaves == nil || !p.leaves(rest))
}

var notInAName = text.Pattern(`[^a-z0-9]+`)

func (c checkout) join(parts []part) config.Proposal {
	var p config.Proposal
	var setups []string
	lacksProgram := func(p part) bool { return p.program != "" && !c.env.finds(p.program) }
	canTest := slices.ContainsFunc(parts, func(p part) bool { return p.hasSuite() && !lacksProgram(p) })
	for _, part := range parts {
		enter, suffix, name := "", "", part.kind
		if part.folder != "." {
			enter, suffix, name = "cd "+text.ShellQuote(part.folder)+" && ", "-"+part.folder, part.kind+" in "+part.folder
		}
		// One set-up that fails would keep every suite from running.
		if canTest && lacksProgram(part) {
			p.Lacking = append(p.Lacking, config.Lack{Kind: name, Program: part.program})
			continue
		}
		p.Lacking = append(p.Lacking, part.lacking...)
		if !slices.Contains(p.Kinds, part.kind) {
			p.Kinds = append(p.Kinds, part.kind)
		}
		if part.setup != "" && len(parts) > 1 && strings.Contains(part.setup, "||") || part.setup != "" && enter != "" {
			setups = append(setups, "("+enter+part.setup+")")
		} else if part.setup != "" {
			setups = append(setups, part.setup)
		}
		for _, check := range part.qa {
			name := notInAName().ReplaceAllString(strings.ToLower(check.Name+suffix), "-")
			for slices.ContainsFunc(p.QA, func(c config.Check) bool { return c.Name == name }) {
				name += "-" + strings.ToLower(part.kind)
			}
			p.QA = append(p.QA, config.Check{Name: name, Command: enter + check.Command})
		}
	}
	p.Setup = strings.Join(setups, " && ")
	return p
}
