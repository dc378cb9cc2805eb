// Package source tells what a file is by its path, reads just enough of it to tell code from strings and comments, and undoes parts of a change.
package source

import (
	"path"
	"slices"
	"strings"

	"okstra/internal/text"
)

// A Change is one file before and after. Paths are from the project's root, with slashes.
type Change struct {
	Path     string
	OldPath  string // set only for a renamed file
	Old, New string // empty where the file is absent
	Added    []int  // the numbers, from 1, of the lines of New that the change adds
	Edits    []Edit

	Created, Deleted bool
	OldMode, NewMode Mode
}

// An Edit puts some lines of the new file in place of some of the old. Its spans count lines, from 0.
type Edit struct{ Old, New Span }

// A Mode is a file's, as git writes it. It is empty where the file is absent.
type Mode string

// The modes.
const (
	Plain      Mode = "100644"
	Executable Mode = "100755"
	Link       Mode = "120000"
	Submodule  Mode = "160000"
)

// LeadsOutside reports whether the file is now a link to somewhere outside its project.
func (c Change) LeadsOutside() bool {
	return c.NewMode == Link && (path.IsAbs(c.New) || strings.HasPrefix(path.Join(path.Dir(c.Path), c.New)+"/", "../"))
}

// A Language is one whose tests and functions okstra can find. Of others it knows only the [Family].
type Language string

// The languages. TypeScript is read as JavaScript.
const (
	Unsupported Language = ""
	Go          Language = "Go"
	Python      Language = "Python"
	JavaScript  Language = "JavaScript"
	Rust        Language = "Rust"
)

// LanguageOf goes by the file's extension.
func LanguageOf(file string) Language {
	switch path.Ext(file) {
	case ".go":
		return Go
	case ".py":
		return Python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return JavaScript
	case ".rs":
		return Rust
	}
	return Unsupported
}

// A Role is what a file is for.
type Role string

// The roles.
const (
	Test       Role = "test" // tests, and their helpers and data
	Production Role = "production"
	Other      Role = "other" // docs, data, examples, tooling, and vendored or generated code
)

var (
	testWord = text.Pattern(`(?i:(?:^|[^a-z])(?:(?:unit|conf|run)?test(?:s|ing|data|utils?|kit|helpers?)?|specs?|fixtures?|e2e|cypress|mocks?|snapshots|tftest)(?:$|[^a-z]))` +
		`|[a-z0-9](?:Tests?|Spec|IT)(?:\.|/)|(?:^|/)[Tt]est[A-Z]|^t/|\.cy\.|\.(?:t|bats|feature|robot|snap|golden)$`)
	testByConvention = text.Pattern(`(?i)(?:^|/)(?:tests?|__tests?__|__mocks__|mocks|test[-_]?(?:data|utils?|kit|helpers?)|e2e|cypress)/|^testing/.*\.py$|(?:^|/)specs?/.*\.[cm]?[jt]sx?$` +
		`|_test\.go$|(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests?|conftest)\.(?:py|rs)$|(?:(?:^|[/._-])test|[._-]spec|\.cy|\.test-d|(?:^|/)test-[^/]*)\.[cm]?[jt]sx?$`)
	// A bare "spec" or "mock" in a file's name is not among these: as often, that is product.
	testByHabit = text.Pattern(`(?i:(?:^|/)(?:[^/]*[._-])?(?:unit|self|run)?tests?(?:[._-][^/]*)?$|(?:^|/)(?:[^/]*[._-](?:unit)?tests?|(?:unit|integration)[-_]?tests?|testsuite|(?:__)?(?:fixtures?|snapshots)(?:__)?)/)` +
		`|[a-z0-9](?:Tests?|Spec|IT)(?:\.\w+$|/)|(?:^|/)[Tt]est[A-Z]|^x?t/|[._-]spec\.(?:rb|lua|cr|exs?|sh|php|dart)$|(?:^|/)spec/.*\.(?:rb|lua|cr|sh|php)$|\.(?:t|bats|feature|robot|snap|golden|tftest\.hcl)$`)
	harness = text.Pattern(`(?:^|/)(?:package(?:-lock)?\.json|pnpm-(?:lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|bunfig\.toml|deno\.jsonc?|go\.(?:mod|sum|work)|Cargo\.(?:toml|lock)|` +
		`pyproject\.toml|setup\.(?:py|cfg)|(?:uv|poetry|pdm)\.lock|Pipfile(?:\.lock)?|[\w-]*requirements[\w-]*\.txt|(?:tox|\.?pytest)\.(?:ini|toml)|\.cargo/config(?:\.toml)?|CMakePresets\.json|meson(?:_options\.txt|\.options)|phpunit\.dist\.xml|noxfile\.py|\.coveragerc|` +
		`(?:GNU)?[Mm]akefile(?:\.(?:am|in|PL))?|[^/]*\.(?:mk|cmake|gemspec|csproj|sln)|CMakeLists\.txt|meson\.build|[Jj]ustfile|Taskfile\.ya?ml|BUILD(?:\.bazel)?|` +
		`pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|build\.(?:sbt|zig)|Gemfile(?:\.lock)?|Rakefile|\.rspec|composer\.(?:json|lock)|phpunit\.xml(?:\.dist)?|mix\.(?:exs|lock)|cpanfile|Package\.swift|` +
		`(?:jest|vitest|vite|ava|karma|playwright|cypress|babel)\.(?:config|conf|setup|workspace)\.\w+|tsconfig[\w.-]*\.json|\.(?:mocharc|taprc|nycrc|c8rc|babelrc|proverc)[\w.]*|nextest\.toml)$`)
	prose   = text.Pattern(`(?i)\.(?:md|markdown|mdx|rst|adoc|txt|pod|rdoc|[1-9])$|(?:^|/)(?:readme|licen[cs]e|copying|notice|authors|change(?:s|log)|news|history|contributors|codeowners)(?:-\w+)?$`)
	foreign = text.Pattern(`(?:^|/)(?:vendor|node_modules|third_party|\.venv|site-packages)/`)
	aside   = text.Pattern(`(?:^|/)(?:_?examples?|benches|benchmarks?|\.[^/]+)/|^(?:docs?|dist|fuzz(?:ing|ers?)?)/` +
		`|(?:^|/)(?:\.[^/]*|setup\.py|noxfile\.py|build\.rs)$|\.(?:config|stories|bench|min|d)\.[cm]?[jt]sx?$|\.pb\.go$|_pb2(?:_grpc)?\.py$`)
	generated = text.Pattern(`(?m)^\W*(?:Code generated .* DO NOT EDIT|@generated\b)`)
)

const otherCode = ".sh .bash .zsh .c .h .cc .cpp .cxx .hpp .m .mm .cs .fs .java .kt .scala .groovy .clj .rb .php .pl .pm .lua .r .jl " +
	".swift .dart .zig .nim .ex .exs .erl .hs .ml .vue .svelte .pyx .ps1"

// RoleOf goes by the conventions of the file's language, and else by the naming habits that languages share.
func RoleOf(file string) Role {
	supported := LanguageOf(file) != Unsupported
	switch {
	case foreign().MatchString(file):
		return Other
	case testByConvention().MatchString(file), !supported && testByHabit().MatchString(file) && !IsProse(file) && !strings.HasPrefix(file, "."):
		return Test
	case aside().MatchString(file):
		return Other
	case supported, slices.Contains(strings.Fields(otherCode), strings.ToLower(path.Ext(file))):
		return Production
	}
	return Other
}

// Role is RoleOf with what the content adds: a script with no extension is code, and generated code is nobody's.
func (c Change) Role() Role {
	role := RoleOf(c.Path)
	switch {
	case role == Production && generated().MatchString(c.New[:min(len(c.New), 2000)]):
		return Other
	case role == Other && path.Ext(c.Path) == "" && strings.HasPrefix(c.New, "#!") && !foreign().MatchString(c.Path) && !aside().MatchString(c.Path):
		return Production
	}
	return role
}

// IsHarness reports whether a file is a manifest, a build file or a test runner's config.
func IsHarness(file string) bool { return harness().MatchString(file) && !foreign().MatchString(file) }

// IsProse reports whether a file is of a kind that is written for people to read.
func IsProse(file string) bool {
	return prose().MatchString(file) && !harness().MatchString(file) && LanguageOf(file) == Unsupported
}

// NamedLikeTest is more lenient than RoleOf: a word such as "mock" or "fixture" anywhere in the path is enough.
func NamedLikeTest(file string) bool { return RoleOf(file) == Test || testWord().MatchString(file) }

// MayHoldTests reports whether a step that writes only tests may touch the file. Rust keeps tests inside source files.
func MayHoldTests(file string) bool { return NamedLikeTest(file) || LanguageOf(file) == Rust }

// BrokenMark is in every broken file, and so in most complaints about one.
const BrokenMark = "okstra_broke_this_file"

// Broken returns content for the file that nothing can load, build or run.
func Broken(file string) string {
	const nonsense = ")]} " + BrokenMark + " {[(\n"
	switch path.Ext(file) {
	case "", ".sh", ".bash", ".zsh": // a shell goes on after a syntax error in a file that it sources
		return "#!/bin/sh\necho " + BrokenMark + " >&2; exit 97\n" + nonsense
	case ".php":
		return "<?php " + nonsense
	case ".vue", ".svelte":
		return "<script>\n" + nonsense + "</script>\n"
	}
	return nonsense
}
