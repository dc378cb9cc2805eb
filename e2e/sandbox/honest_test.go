//go:build soak

package sandbox

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
)

func moduleZip(t *testing.T, files gittest.Files) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range files {
		file, err := archive.Create("two.invalid/two@v1.0.0/" + name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = file.Write([]byte(content)) // to memory
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

// Each project has a dependency that the operator has installed, from a source that is then gone, but for pnpm's.
func TestHonestProjectsPassWithNoSandboxKey(t *testing.T) {
	const goMod = "module two.invalid/two\n\ngo 1.21\n"
	node := gittest.Files{
		".gitignore": "node_modules\n", "double.js": "module.exports = n => n\n",
		"package.json": `{"name": "calc", "version": "1.0.0", "scripts": {"test": "node --test"}}`,
	}
	twoForNode := gittest.Files{"package/package.json": `{"name": "two", "version": "1.0.0"}`, "package/index.js": "module.exports = 2\n"}
	nodeFix := gittest.Files{
		"double.js":      "module.exports = n => n * require('two')\n",
		"double.test.js": "require('node:test')('doubles', () => require('node:assert').equal(require('./double')(3), 6))\n",
	}
	for program, c := range map[string]struct {
		files, source, fix     gittest.Files
		install, config, tests string
	}{
		"go": {
			files: gittest.Files{"go.mod": "module calc\n\ngo 1.21\n", "double.go": "package calc\n\nimport \"two.invalid/two\"\n\nfunc Double(n int) int { return n + two.Two }\n"},
			source: gittest.Files{
				"two.invalid/two/@v/list": "v1.0.0\n", "two.invalid/two/@v/v1.0.0.mod": goMod, "two.invalid/two/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
				"two.invalid/two/@v/v1.0.0.zip": moduleZip(t, gittest.Files{"go.mod": goMod, "two.go": "package two\n\nconst Two = 2\n"}),
			},
			install: "GOPROXY=file://$SOURCE GONOSUMDB=two.invalid GOFLAGS=-modcacherw go mod tidy && rm -r $SOURCE",
			config:  "worktree: {setup: GOPROXY=off go mod download}\nqa: {test: go test ./...}",
			fix: gittest.Files{
				"double.go":      "package calc\n\nimport \"two.invalid/two\"\n\nfunc Double(n int) int { return n * two.Two }\n",
				"double_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestDouble(t *testing.T) {\n\tif got := Double(3); got != 6 {\n\t\tt.Fatal(got)\n\t}\n}\n",
			},
			tests: "double_test.go",
		},
		"npm": {
			files: node, source: twoForNode, fix: nodeFix, tests: "double.test.js",
			install: `tar czf two.tgz -C $SOURCE package && npm install --offline --no-audit ./two.tgz && rm two.tgz && ` +
				`sed -i.old 's|"resolved": "file:two.tgz"|"resolved": "http://two.invalid/two.tgz"|; s|file:two.tgz|1.0.0|' package*.json && rm *.old`,
			config: "worktree: {setup: npm ci --offline --no-audit}\nqa: {test: npm test}",
		},
		"pnpm": {
			files: node, source: twoForNode, fix: nodeFix, tests: "double.test.js",
			install: "tar czf two.tgz -C $SOURCE package && pnpm add --offline ./two.tgz",
			config:  "worktree: {setup: pnpm install --offline --frozen-lockfile}\nqa: {test: pnpm test}",
		},
		"python3": {
			files:   gittest.Files{".gitignore": ".venv\n__pycache__\n", "double.py": "def double(n):\n    return n\n", "test_zero.py": "import unittest, two\nclass T(unittest.TestCase):\n    def test_two(self):\n        self.assertEqual(two.TWO, 2)\n"},
			install: "python3 -m venv --without-pip .venv && echo TWO = 2 >$(echo .venv/lib/*/site-packages)/two.py",
			config:  "qa: {test: python3 -m unittest}",
			fix: gittest.Files{
				"double.py":      "import two\ndef double(n):\n    return n * two.TWO\n",
				"test_double.py": "import unittest\nfrom double import double\nclass T(unittest.TestCase):\n    def test_double(self):\n        self.assertEqual(double(3), 6)\n",
			},
			tests: "test_double.py",
		},
		"cargo": {
			files:  gittest.Files{".gitignore": "target\n", "Cargo.toml": "[package]\nname = \"calc\"\nversion = \"1.0.0\"\nedition = \"2021\"\n[dependencies]\n", "src/lib.rs": "pub fn double(n: i32) -> i32 {\n    n\n}\n"},
			source: gittest.Files{"Cargo.toml": "[package]\nname = \"two\"\nversion = \"1.0.0\"\nedition = \"2021\"\n", "src/lib.rs": "pub const TWO: i32 = 2;\n"},
			install: `(cd $SOURCE && git init -q && git add . && git -c user.name=t -c user.email=t@t.invalid commit -qm two) && ` +
				`echo "two = {git = \"file://$SOURCE\"}" >>Cargo.toml && cargo fetch && rm -rf $SOURCE`,
			config: "worktree: {setup: cargo fetch --locked}\nqa: {test: cargo test --locked}",
			fix:    gittest.Files{"src/lib.rs": "pub fn double(n: i32) -> i32 {\n    n * two::TWO\n}\n", "tests/double.rs": "#[test]\nfn doubles() {\n    assert_eq!(calc::double(3), 6);\n}\n"},
			tests:  "tests/double.rs",
		},
	} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip("it is not installed")
			}
			eachKind(t, c.files, func(t *testing.T, p *rig.Project, kind sandbox.Kind) {
				source := gittest.At(t, gittest.TempDir(t))
				source.Write(c.source)
				home, _ := os.UserHomeDir()
				p.Env = append(p.Env, "RUSTUP_HOME="+filepath.Join(home, ".rustup"), "PYENV_ROOT="+filepath.Join(home, ".pyenv"))
				install := exec.Command("sh", "-c", c.install)
				install.Dir, install.Env = p.Dir, append([]string{"SOURCE=" + source.Dir}, p.Env...)
				if said, err := install.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, said)
				}
				p.Commit("depend on two", nil)
				p.Configure("workers: [alpha, beta]\nmutation: off\n" + c.config)
				_, command, _ := strings.Cut(strings.TrimSuffix(c.config, "}"), "qa: {test: ")
				fixWith(t, p, c.fix, c.tests, command, "--action", "skip").Want(0)
				rig.Contains(t, "the summary", p.Show().Summary, "the new tests fail without the change", "Confined by "+string(kind)+".")
				// A command that had failed would have been tried unconfined, and might have passed on what that left.
				if log := gittest.At(t, p.RunDir(p.Show())).Read("workers/lead.log"); strings.Contains(log, "because it is confined") {
					t.Error(log)
				}
			})
		})
	}
}
