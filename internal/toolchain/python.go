package toolchain

import (
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/text"
)

var (
	usesPytest     = text.Pattern(`\bpytest\b|(?m:^(?:async )?def test_)`)
	hasDependency  = text.Pattern(`(?m)^dependencies\s*=\s*\[\s*["'#]|install_requires`)
	isPackage      = text.Pattern(`(?m)^\[(?:project|build-system|tool\.poetry|metadata)\]`)
	optionalTables = text.Pattern(`(?ms)^\[(project\.optional-dependencies|dependency-groups)\]$(.*?)(?:^\[|\z)`)
	testGroup      = text.Pattern(`(?m)^(tests?|testing|dev)\s*=`)
)

func (c checkout) isPython() bool {
	return c.has("pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "pytest.ini", "tox.ini", "test_*.py", "tests/test_*.py", "test/test_*.py")
}

func (c checkout) python() recipe {
	r := recipe{kind: "Python"}
	if !c.isPython() {
		return r
	}
	pytest := c.has("pytest.ini", "conftest.py", "tests/conftest.py") ||
		usesPytest().MatchString(c.read("pyproject.toml", "setup.cfg", "tox.ini", "requirements*.txt", "test_*.py", "test*/test_*.py"))
	python := "python3"
	switch ready := c.hasPythonEnvironment(); {
	case c.tracks("uv.lock") && (!ready || c.env.finds("uv")):
		r.kind, r.setup, python = "uv", "uv sync --locked"+c.uvSelection(), ".venv/bin/python"
	case c.tracks("poetry.lock") && (!ready || c.env.finds("poetry")):
		// In an active environment, poetry would point the operator's own install at the worktree.
		r.kind, r.setup, python = "Poetry", "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction", ".venv/bin/python"
	case ready:
	case c.has("requirements*.txt") || hasDependency().MatchString(c.read("pyproject.toml", "setup.py", "setup.cfg")) || pytest && !c.pythonHasPytest():
		if wanted := c.pipArguments(pytest); len(wanted) > 0 {
			r.setup, python = "python3 -m venv .venv && .venv/bin/pip install -q "+strings.Join(wanted, " "), ".venv/bin/python"
		}
	}
	switch {
	case pytest:
		r.check("test", python+" -m pytest")
	case c.has("tests/__init__.py", "test/__init__.py", "test*.py", "*/tests/__init__.py"):
		r.check("test", python+" -m unittest")
	case c.has("tests/test*.py"):
		r.check("test", python+" -m unittest discover -s tests")
	case c.has("test/test*.py"):
		r.check("test", python+" -m unittest discover -s test")
	}
	return r
}

// hasPythonEnvironment reports whether the operator has one for this project, which [Env] lends to other checkouts.
func (c checkout) hasPythonEnvironment() bool {
	return ownVenv(c.root) != "" || c.env.get("VIRTUAL_ENV") != "" || c.env.get("CONDA_PREFIX") != "" && c.env.get("CONDA_DEFAULT_ENV") != "base"
}

// pythonHasPytest goes by the folder, since a pytest from pipx is on the PATH but cannot import the project.
func (c checkout) pythonHasPytest() bool {
	return c.env.finds("pytest") && c.env.folderOf("pytest") == c.env.folderOf("python3")
}

func ownVenv(dir string) string {
	for _, name := range []string{".venv", "venv", "env"} {
		if len(glob(dir, name+"/pyvenv.cfg")) > 0 {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// testGroups returns the extra and the dependency group that tests are likely to need, or "".
func (c checkout) testGroups() (extra, group string) {
	for rest := c.read("pyproject.toml"); ; {
		at := optionalTables().FindStringSubmatchIndex(rest)
		if at == nil {
			return extra, group
		}
		var name string
		for _, m := range testGroup().FindAllStringSubmatch(rest[at[4]:at[5]], -1) {
			if name == "" || name == "dev" {
				name = m[1]
			}
		}
		if rest[at[2]:at[3]] == "dependency-groups" {
			group = name
		} else {
			extra = name
		}
		rest = rest[at[5]:]
	}
}

func (c checkout) uvSelection() string {
	switch extra, group := c.testGroups(); {
	case group != "" && group != "dev":
		return " --group " + group
	case group == "" && extra != "":
		return " --extra " + extra
	}
	return ""
}

func (c checkout) pipArguments(pytest bool) []string {
	var wanted []string
	if c.has("setup.py") || isPackage().MatchString(c.read("pyproject.toml", "setup.cfg")) {
		extra, _ := c.testGroups()
		wanted = append(wanted, "-e", text.ShellQuote(strings.TrimSuffix(".["+extra+"]", "[]")))
	}
	files := []string{"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "requirements-test.txt", "dev-requirements.txt",
		"test-requirements.txt", "requirements/test.txt", "requirements/tests.txt"}
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return !c.has(name) }) {
		wanted = append(wanted, "-r", name)
	}
	if pytest {
		wanted = append(wanted, "pytest")
	}
	return wanted
}
