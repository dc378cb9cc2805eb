package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/internal/sys/disk"
)

type files = map[string]string

// checkoutOf writes the files, with ROOT for their folder. All are tracked but those that hold "ignored".
func checkoutOf(t *testing.T, content files) checkout {
	root := filepath.Join(t.TempDir(), "my [shop]")
	for name, text := range content {
		if err := disk.Write(filepath.Join(root, name), []byte(strings.ReplaceAll(text, "ROOT", root))); err != nil {
			t.Fatal(err)
		}
	}
	return checkout{root: root, tracks: func(path string) bool {
		text, ok := content[path]
		return ok && text != "ignored"
	}}
}

func TestProposals(t *testing.T) {
	manifest := func(scripts string) string {
		return `{"devDependencies": {"vitest": "3"}, "scripts": {` + scripts + `}}`
	}
	for want, content := range map[string]files{
		"": {"README.md": "", "package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
		"go mod download | go test ./... | go vet ./...": {"go.mod": "", "go.sum": "", "Makefile": "test:\n\tgo test"},
		"cargo test": {"Cargo.toml": "", "Cargo.lock": "ignored"},
		"cargo fetch --locked | cargo test --workspace --locked": {"Cargo.toml": "[workspace]", "Cargo.lock": ""},
		"make check": {"Makefile": "test := 1\nall check: a.o\n\t./run\nlint:\n\t@gofmt -w .\n"},
		"npm test":   {"package.json": "\uFEFF" + `{"scripts": {"test": "node --test"}}`},
		"npm ci | CI=true npm test | npm run typecheck":               {"package.json": manifest(`"test": "vitest", "lint": "eslint --fix .", "typecheck": "tsc"`), "package-lock.json": ""},
		"npm install --no-package-lock | npx --no -- vitest run":      {"package.json": manifest(`"test": "vitest --watch"`)},
		"pnpm install --frozen-lockfile | pnpm test":                  {"package.json": manifest(`"test": "pnpm lint && vitest run", "lint": "eslint ."`), "pnpm-lock.yaml": ""},
		"pnpm install --frozen-lockfile | pnpm exec vitest run":       {"package.json": manifest(`"test": "vitest run", "pretest": "pnpm fmt", "fmt": "prettier -w ."`), "pnpm-lock.yaml": ""},
		"yarn install --frozen-lockfile | yarn test":                  {"package.json": manifest(`"test": "jest"`), "yarn.lock": ""},
		"yarn install --immutable | yarn test":                        {"package.json": manifest(`"test": "jest"`), "yarn.lock": "", ".yarnrc.yml": ""},
		"python3 -m unittest discover -s tests":                       {"tests/test_a.py": "import unittest"},
		"python3 -m pytest":                                           {"requirements.txt": "pytest", ".venv/pyvenv.cfg": ""},
		"uv sync --locked --group tests | .venv/bin/python -m pytest": {"pyproject.toml": "[dependency-groups]\ndev = []\ntests = ['pytest']", "uv.lock": ""},
		"env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction | .venv/bin/python -m pytest": {
			"pyproject.toml": "[tool.pytest.ini_options]", "poetry.lock": ""},
		"python3 -m venv .venv && .venv/bin/pip install -q -e '.[test]' pytest | .venv/bin/python -m pytest": {
			"pyproject.toml": "[project]\n[project.optional-dependencies]\ntest = ['pytest']\n"},
	} {
		p := checkoutOf(t, content).propose()
		var commands []string
		if p.Setup != "" {
			commands = append(commands, p.Setup)
		}
		for _, check := range p.QA {
			commands = append(commands, check.Command)
		}
		if got := strings.Join(commands, " | "); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	mixed := checkoutOf(t, files{"go.mod": "", "package.json": manifest(`"test": "jest"`)}).propose()
	if !slices.Contains(mixed.Lines(), "qa.test-npm: npm test") || !slices.Contains(mixed.Lines(), "qa.test: go test ./...") {
		t.Errorf("two languages: %q", mixed.Lines())
	}
}

func TestRemedies(t *testing.T) {
	c := checkoutOf(t, files{"package.json": `{"devDependencies": {"vitest": "3"}}`, "package-lock.json": ""})
	for _, row := range [][3]string{{"vitest", "", "`npm ci`"}, {"vitest", "true", "does not install vitest"}, {"pnpm", "", "corepack"}, {"pytest", "", "venv"}, {"jq", "", "Install jq"}} {
		if got := c.remedy(row[0], row[1]); !strings.Contains(got, row[2]) {
			t.Errorf("%s: %s", row[0], got)
		}
	}
}

const sitePackages = ".venv/lib/python3.12/site-packages/"

func TestAnEditableInstallIsRedirected(t *testing.T) {
	for record, content := range (files{
		"__editable__.shop.pth":        "# a comment\nROOT/code\n/elsewhere\n",
		"__editable___shop_finder.py":  "MAPPING: dict[str, str] = {'shop': 'ROOT/code/shop'}",
		"_editable_impl_shop.py":       "F.map_module('shop', 'ROOT/code/shop/__init__.py')",
		"__editable___inner_finder.py": "MAPPING = {'shop.inner': 'ROOT/code/shop/inner'}",
	}) {
		root := checkoutOf(t, files{".venv/pyvenv.cfg": "", sitePackages + record: content}).root
		tree := checkoutOf(t, files{"code/shop/__init__.py": ""}).root
		got := environment(Env(root, tree, []string{"PATH=/bin", "PYTHONPATH=/mine"}))
		if got.get("PYTHONPATH") != tree+"/code:/mine" || got.get("PATH") != root+"/.venv/bin:/bin" {
			t.Errorf("%s: %q", record, got)
		}
	}
}

func TestARealVenvImportsTheOtherCheckout(t *testing.T) {
	root := checkoutOf(t, files{"code/shop.py": "print('root')"}).root
	tree := checkoutOf(t, files{"code/shop.py": "print('tree')"}).root
	if output, err := exec.Command("python3", "-m", "venv", "--without-pip", root+"/.venv").CombinedOutput(); err != nil {
		t.Skipf("no venv can be made: %v %s", err, output)
	}
	if err := disk.Write(glob(root, ".venv/lib/*/site-packages")[0]+"/shop.pth", []byte(root+"/code\n")); err != nil {
		t.Fatal(err)
	}
	active := []string{"PATH=" + root + "/.venv/bin:" + os.Getenv("PATH"), "VIRTUAL_ENV=" + root + "/.venv"}
	for want, environ := range map[string][]string{"root\n": active, "tree\n": slices.Concat(active, Env(root, tree, active))} {
		cmd := exec.Command("sh", "-c", "python3 -c 'import shop'")
		cmd.Dir, cmd.Env = tree, environ
		if got, err := cmd.CombinedOutput(); string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestATreesOwnVenvComesFirst(t *testing.T) {
	root, tree := checkoutOf(t, files{".venv/pyvenv.cfg": ""}).root, checkoutOf(t, files{".venv/pyvenv.cfg": ""}).root
	got := environment(Env(root, tree, []string{"PATH=" + root + "/.venv/bin", "VIRTUAL_ENV=" + root + "/.venv", "CARGO_TARGET_DIR=/shared"}))
	if got.list("PATH")[0] != tree+"/.venv/bin" || got.get("VIRTUAL_ENV") != tree+"/.venv" || got.get("CARGO_TARGET_DIR") != tree+"/target" {
		t.Errorf("%q", got)
	}
}

func TestWhyChecksDoNotSeeTheTree(t *testing.T) {
	root := checkoutOf(t, files{".venv/pyvenv.cfg": "", sitePackages + "__editable___shop_finder.py": "MAPPING = {'shop': 'ROOT/lib'}"}).root
	for _, row := range [][3]string{
		{"cd " + root + " && pytest", "lib/a.py", "your own checkout"}, {"pytest | tail", "lib/a.py", "exit code"}, {"pytest", "lib/a.py", "installed editable"},
		{"docker exec app pytest", "lib/a.py", "container"}, {"cargo test", "src/a.rs", "`mod`"}, {"make test", "a.c", "No test loads"},
	} {
		if got := WhyUnseen(root, row[:1], row[1:2], nil); !strings.Contains(got, row[2]) {
			t.Errorf("%s: %s", row[0], got)
		}
	}
}
