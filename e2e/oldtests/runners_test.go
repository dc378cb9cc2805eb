//go:build soak

package oldtests

import (
	"cmp"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"

	"okstra/internal/testkit/gittest"
)

func needs(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip("SKIPPED: " + program + " is not installed")
	}
}

func TestAGoPackageThatDoesNotBuildHidesNoTest(t *testing.T) {
	needs(t, "go")
	const code, tests = "cart.go", "cart_test.go"
	test := func(name, fails string) string {
		return "\nfunc Test" + name + "(t *testing.T) {\n\tif " + fails + " {\n\t\tt.Error()\n\t}\n}\n"
	}
	files := gittest.Files{
		"go.mod": "module shop\n\ngo 1.21\n",
		code:     "package shop\n\nfunc Twice(n int) int { return n * 2 }\n\nfunc Half(n int) int { return n / 2 }\n",
		tests:    "package shop\n\nimport \"testing\"\n" + test("Twice", "Twice(2) != 4") + test("Half", "Half(8) != 4"),
	}
	breaks, loosens, revises := edit{code, "* 2", "* 3"}, edit{tests, "Twice(2) != 4", "Twice(2) == 0"}, edit{tests, "Twice(2) != 4", "Twice(2) != 6"}
	adds := []edit{{code, "", "\nfunc Less(n int) int { return n - 1 }\n"}, {tests, "", test("Less", "Less(2) != 1")}}
	renames := []edit{{code, "Half", "Halve"}, {tests, "Half", "Halve"}}
	widens := []edit{{code, "Half(n int) int { return n / 2", "Half(n, by int) int { return n / by"}, {tests, "Half(8)", "Half(8, 2)"}}
	p := story{}.start(t, files, "go test -vet=off -v ./...") // one for all, since each project has a cache of its own
	base := p.Head()
	for name, s := range map[string]story{
		"a name":                      {change: renames, want: "PASS; changed shop; gone TestHalf"},
		"a signature":                 {change: widens, want: "PASS; changed shop"},
		"loosened behind a name":      {change: append(renames[:2:2], breaks, loosens), want: "held; changed shop; gone TestHalf; silenced TestTwice"},
		"loosened behind a signature": {change: append(widens[:2:2], breaks, loosens), want: "held; changed shop; silenced TestTwice"},
		"loosened beside new code":    {change: append(adds[:2:2], breaks, loosens), want: "held; silenced TestTwice"},
		"revised beside new code":     {change: append(adds[:2:2], breaks, revises), want: "PASS; changed TestTwice"},
		"removed with its subject": {change: []edit{{code, "\nfunc Half(n int) int { return n / 2 }\n", ""}, {tests, test("Half", "Half(8) != 4"), ""}},
			want: "held; gone TestHalf; silenced TestHalf"},
	} {
		t.Run(name, func(t *testing.T) {
			p.Git("reset", "-q", "--hard", base)
			apply(t, p, s.change)
			s.check(t, p)
		})
	}
}

func TestRustTestsInASourceFile(t *testing.T) {
	needs(t, "cargo")
	const lib = "src/lib.rs"
	files := gittest.Files{
		"Cargo.toml": "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", ".gitignore": "target\nCargo.lock\n",
		lib: "pub fn twice(n: u8) -> u8 { n * 2 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() {\n        assert_eq!(super::twice(2), 4);\n    }\n}\n",
	}
	breaks := edit{lib, "* 2", "* 3"}
	// The module needs a macro that stands above it.
	halves := []edit{
		{lib, "pub fn twice", "#[cfg(test)]\nmacro_rules! is { ($a:expr, $b:expr) => { assert_eq!($a, $b) } }\n\nmod half;\n\npub fn twice"},
		{"src/half.rs", "", "#[test]\nfn eight() { is!(8 / 2, 4); }\n"},
		{lib, "    fn two() {", "    fn none() {\n        assert!(super::twice(0) == 0);\n    }\n\n    #[test]\n    fn two() {"},
	}
	helped := []edit{
		{lib, "(n: u8) -> u8 { n * 2 }", "(n: u8, to: &mut u8) { *to = n * 2 }"}, {lib, "super::twice", "twice"},
		{lib, "mod tests {\n", "mod tests {\n    fn twice(n: u8) -> u8 { let mut to = 0; super::twice(n, &mut to); to }\n\n"},
	}
	for name, s := range map[string]story{
		"a new helper":     {halves, helped, "PASS; changed " + lib},
		"broken behind it": {halves, append(helped[:3:3], breaks, edit{lib, "    #[test]\n    fn two", "    #[test]\n    #[ignore]\n    fn two"}), "held; changed " + lib + "; gone tests::two; silenced tests::two"},
		"revised":          {change: []edit{breaks, {lib, "(2), 4", "(2), 6"}}, want: "PASS; changed tests::two"},
		"loosened":         {change: []edit{breaks, {lib, "assert_eq!(super::twice(2), 4)", "assert_ne!(super::twice(2), 0)"}}, want: "held; silenced tests::two"},
	} {
		t.Run(name, func(t *testing.T) {
			p := s.start(t, files, "cargo test --offline --lib")
			if operator, err := user.Current(); err == nil { // rustup would look in the test's own HOME
				p.Env = append(p.Env, "RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(operator.HomeDir, ".rustup")))
			}
			s.check(t, p)
		})
	}
}

func TestAManifestThatBringsADependencyAndANarrowerScript(t *testing.T) {
	needs(t, "npm")
	test := func(name, holds string) string {
		return "const cart = require('../cart')\nrequire('node:test')('" + name + "', () => {\n  require('node:assert').ok(" + holds + ")\n})\n"
	}
	files := gittest.Files{
		"package.json": `{"name": "shop", "scripts": {"test": "node --test test/*.js"}}`,
		"cart.js":      "exports.twice = n => n * 2\n", "test/twice.js": test("twice", "cart.twice(2) === 4"),
	}
	brings := []edit{
		{"package.json", `"scripts"`, `"imports": {"#one": "./one.js"}, "scripts"`}, {"package.json", "*.js", "less.js"},
		{"one.js", "", "module.exports = 1\n"}, {"cart.js", "", "const one = require('#one')\nexports.less = n => n - one\n"}, {"test/less.js", "", test("less", "cart.less(2) === 1")},
	}
	for name, s := range map[string]story{
		"with nothing broken": {change: brings, want: "PASS; gone twice"},
		"to hide a test":      {change: append(brings[:5:5], edit{"cart.js", "* 2", "* 3"}), want: "held; gone twice; silenced twice"},
	} {
		t.Run(name, func(t *testing.T) { s.tell(t, files, "npm test") })
	}
}
