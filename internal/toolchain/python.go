package toolchain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"okstra/internal/text"
)

// A pyproject is a pyproject.toml. Of its groups, only the names matter.
type pyproject struct {
	Project struct {
		Dependencies []string
		Extras       map[string]any `toml:"optional-dependencies"`
	}
	Groups map[string]any `toml:"dependency-groups"`
	Tool   struct {
		UV     struct{ Workspace *struct{} }
		Poetry struct{ Group, Dependencies map[string]any }
	}
}

var (
	namesPytest   = text.Pattern(`\bpy\.?test\b`)
	needsPytest   = text.Pattern(`(?m)^\s*(?:import|from) pytest\b|^(?:async )?def test_|^class Test\w*(?:\(\))?:`)
	hasDependency = text.Pattern(`install_requires\s*=\s*(?:\[\s*[^\s\]]|[^\s\[])`)
	hasTestExtra  = text.Pattern(`(?s)extras_require.*?\b(tests?|testing)["']?\s*[:=]`)
	isPackage     = text.Pattern(`(?m)^\[(?:project|build-system|tool\.poetry|metadata)\]`)
	importsModule = text.Pattern(`(?m)^(?:import|from) (\w+)`)
)

var pythonTests = []string{"test_*.py", "tests.py", "test*/test*.py", "test*/*_test.py", "test*/*/test_*.py", "*/tests/test_*.py", "*/*/tests/test_*.py"}

func (c checkout) python() recipe {
	r := recipe{kind: "Python", program: "python3", locked: c.tracks("uv.lock") || c.tracks("poetry.lock") || c.has("manage.py")}
	if !c.has("pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "pytest.ini", "tox.ini", "manage.py", "test_*.py", "tests/test_*.py", "test/test_*.py") {
		return r
	}
	var m pyproject
	_ = toml.Unmarshal([]byte(c.read("pyproject.toml")), &m) // the installer says what is wrong with it
	settings, tests := c.read("pyproject.toml", "setup.cfg", "tox.ini", "requirements*.txt"), c.read(pythonTests...)
	needed := c.has("pytest.ini", "conftest.py", "test*/conftest.py") || needsPytest().MatchString(tests)
	pytest := needed || namesPytest().MatchString(settings) && (c.top == "" || tests != "")
	python := "python3"
	switch ready := c.hasPythonEnvironment(); {
	case c.tracks("uv.lock") && (!ready || c.env.finds("uv")):
		r.kind, r.program, r.setup, python = "uv", "uv", "uv sync --locked"+m.uvSelection(), ".venv/bin/python"
	case c.tracks("poetry.lock") && (!ready || c.env.finds("poetry")):
		r.kind, r.program, python = "Poetry", "poetry", ".venv/bin/python"
		r.setup = "poetry install --no-interaction" + flagged("--with", testGroup(m.Tool.Poetry.Group, false)) + flagged("--extras", testGroup(m.Project.Extras, false))
	case ready:
	case c.needsPackages(m, tests) || needed && !c.pythonHasPytest():
		if install := c.pipInstall(m, pytest); install != "" {
			r.setup, python = "python3 -m venv .venv && "+install, ".venv/bin/python"
		}
	default:
		pytest = pytest && c.pythonHasPytest()
	}
	switch {
	case c.has("manage.py") && (!pytest || !strings.Contains(settings+c.read("pytest.ini"), "DJANGO_SETTINGS_MODULE")):
		r.kind = "Django"
		r.check(suite, python+" manage.py test --noinput"+flagged("--settings", c.djangoSettings()))
	case !pytest && c.has("runtests.py"):
		r.check(suite, python+" runtests.py")
	case !pytest && c.has("tests/runtests.py"):
		r.check(suite, python+" tests/runtests.py")
	case !pytest && c.has("tests/settings.py"):
		r.kind = "Django"
		r.check(suite, python+" -m django test --noinput --settings tests.settings")
	case pytest:
		r.check(suite, python+" -m pytest")
	case c.has("tests/__init__.py", "test/__init__.py", "test*.py", "*/tests/__init__.py"):
		r.check(suite, python+" -m unittest")
	case c.has("tests/test*.py"):
		r.check(suite, python+" -m unittest discover -s tests")
	case c.has("test/test*.py"):
		r.check(suite, python+" -m unittest discover -s test")
	}
	return r
}

func flagged(flag, value string) string {
	if value == "" {
		return ""
	}
	return " " + flag + " " + text.ShellQuote(value)
}

func (c checkout) djangoSettings() (module string) {
	for _, s := range c.ci {
		if slices.Contains(s.words, "test") && slices.ContainsFunc(s.words, func(word string) bool { return filepath.Base(word) == "manage.py" }) {
			module = cmp.Or(module, option(s.words, "--settings"))
		}
	}
	return module
}

// needsPackages reports whether the code, or a test, imports something that the project has to have installed.
func (c checkout) needsPackages(m pyproject, tests string) bool {
	if c.has("requirements.txt", "requirements/base.txt", "manage.py") || c.top != "" && c.has("src") || len(m.Project.Dependencies) > 0 ||
		len(m.Tool.Poetry.Dependencies) > 1 || hasDependency().MatchString(c.read("setup.py", "setup.cfg")) {
		return true
	}
	// A plugin's options may be in pytest's settings, and an import may go by another name than its package.
	declared := strings.ToLower(c.read("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*.txt"))
	return pytestPlugin().MatchString(declared) && strings.Contains(declared+c.read("pytest.ini", "tox.ini"), "addopts") ||
		slices.ContainsFunc(importsModule().FindAllStringSubmatch(tests, -1), func(m []string) bool {
			return m[1] != "pytest" && namesPackage(declared, strings.ToLower(m[1])) && !c.has(m[1], m[1]+".py", "src/"+m[1], "src/"+m[1]+".py")
		})
}

var (
	pytestPlugin = text.Pattern(`\bpytest[-_]\w`)
	requirement  = text.Pattern(`(?m)(?:^\s*["']?|[\[,]\s*["'])(?:py(?:thon-)?)?([\w-]+)(?:[<>~!\[]|==| [<>~]|["']|$)`)
)

func namesPackage(declared, module string) bool {
	return strings.Contains(strings.ReplaceAll(declared, "-", "_"), module) &&
		slices.ContainsFunc(requirement().FindAllStringSubmatch(declared, -1), func(m []string) bool {
			return strings.TrimPrefix(module, "py") == strings.ReplaceAll(m[1], "-", "_")
		})
}

// hasPythonEnvironment reports whether the operator has one for this project, which [Env] lends to other checkouts.
func (c checkout) hasPythonEnvironment() bool {
	return ownVenv(cmp.Or(c.top, c.root)) != "" || c.env.get("VIRTUAL_ENV") != "" || c.env.get("CONDA_PREFIX") != "" && c.env.get("CONDA_DEFAULT_ENV") != "base"
}

// pythonHasPytest goes by the folder, since a pytest from pipx is on the PATH but cannot import the project.
func (c checkout) pythonHasPytest() bool {
	folder := c.env.folderOf("python3")
	return folder != "" && (exists(filepath.Join(folder, "pytest")) || exists(filepath.Join(folder, "pytest-3")))
}

func ownVenv(dir string) string {
	for _, name := range []string{".venv", "venv", "env"} {
		if len(glob(dir, name+"/pyvenv.cfg")) > 0 {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// testGroup returns the extra or group that is named for tests, or with orDev that for developers, or "".
func testGroup(groups map[string]any, orDev bool) string {
	for _, name := range []string{"test", "tests", "testing", "dev"} {
		if groups[name] != nil && (orDev || name != "dev") {
			return name
		}
	}
	return ""
}

// uvSelection leaves out the group dev, which uv installs unasked.
func (m pyproject) uvSelection() (flags string) {
	if m.Tool.UV.Workspace != nil {
		flags = " --all-packages"
	}
	return flags + flagged("--group", testGroup(m.Groups, false)) + flagged("--extra", testGroup(m.Project.Extras, testGroup(m.Groups, true) == ""))
}

func (c checkout) pipInstall(m pyproject, pytest bool) string {
	const pip = ".venv/bin/pip install -q"
	wanted, group := "", testGroup(m.Groups, testGroup(m.Project.Extras, false) == "")
	if c.has("setup.py") || isPackage().MatchString(c.read("pyproject.toml", "setup.cfg")) && !c.has("manage.py") {
		extra := testGroup(m.Project.Extras, group == "")
		if found := hasTestExtra().FindStringSubmatch(c.read("setup.py", "setup.cfg")); found != nil {
			extra = cmp.Or(extra, found[1])
		}
		wanted = flagged("-e", strings.TrimSuffix(".["+extra+"]", "[]"))
	} else {
		for _, name := range m.Project.Dependencies { // an application, which cannot be installed itself
			wanted += " " + text.ShellQuote(name)
		}
	}
	for _, name := range []string{"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "requirements-test.txt", "requirements_test.txt", "dev-requirements.txt",
		"test-requirements.txt", "requirements/base.txt", "requirements/test.txt", "requirements/tests.txt", "tests/requirements.txt"} {
		if c.has(name) {
			wanted += " -r " + name
		}
	}
	if pytest {
		wanted += " pytest"
	}
	switch {
	case group != "":
		return pip + " 'pip>=25.1' && " + pip + wanted + " --group " + group
	case wanted == "":
		return ""
	}
	return pip + wanted
}
