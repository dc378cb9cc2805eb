package toolchain

import (
	"maps"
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
	tracked := slices.DeleteFunc(slices.Sorted(maps.Keys(content)), func(name string) bool { return content[name] == "ignored" })
	return checkout{root: root, files: tracked}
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

func TestGoRepeatsNoEarlierResultAndKeepsTheOperatorsFlags(t *testing.T) {
	home := checkoutOf(t, files{"bin/go": "", goSettings: "GOFLAGS=-tags=db\n"}).root
	for own, want := range map[string]string{"LANG=C": "-count=1 -tags=db", "GOFLAGS=-count=2": "-count=1 -count=2"} {
		if got := environment(Env(home, "/tree", []string{"HOME=" + home, "PATH=" + home + "/bin", own})).get("GOFLAGS"); got != want {
			t.Errorf("with %s: %q", own, got)
		}
	}
}

func TestMiseTrustsTheTreeOnlyInAProjectThatUsesIt(t *testing.T) {
	for file, want := range (files{"mise.toml": "/mine:/tree", "go.mod": ""}) {
		env := environment(Env(checkoutOf(t, files{file: ""}).root, "/tree", []string{"MISE_TRUSTED_CONFIG_PATHS=/mine"}))
		if got := env.get("MISE_TRUSTED_CONFIG_PATHS"); got != want {
			t.Errorf("%s: %q", file, got)
		}
	}
}

func TestAVenvIsMadeInTheTreeAndFoundThere(t *testing.T) {
	root := checkoutOf(t, files{"api/poetry.lock": ""}).root
	environ := []string{"UV_PROJECT_ENVIRONMENT=/shared", "POETRY_VIRTUALENVS_CREATE=false"}
	ofSetUp, _ := SetUpEnv(root, "/tree", "make deps", environ)
	for _, got := range [][]string{ofSetUp, Env(root, "/tree", environ)} {
		for _, want := range []string{"UV_PROJECT_ENVIRONMENT=.venv", "POETRY_VIRTUALENVS_CREATE=true", "POETRY_VIRTUALENVS_IN_PROJECT=true", "POETRY_VIRTUALENVS_PATH=/tree/.venv/others"} {
			if !slices.Contains(got, want) {
				t.Errorf("no %s in %q", want, got)
			}
		}
	}
	if set, unset := SetUpEnv(checkoutOf(t, nil).root, "/tree", "pip install .", []string{"UV_PROJECT_ENVIRONMENT=env"}); set != nil || unset != nil {
		t.Errorf("another project sets %q and unsets %q", set, unset)
	}
}
