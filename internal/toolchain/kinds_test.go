package toolchain

import (
	"slices"
	"strings"
	"testing"

	"okstra/internal/config"
)

func packageOf(scripts string) string {
	return `{"devDependencies": {"vitest": "3"}, "scripts": {` + scripts + `}}`
}

const workflowFile = ".github/workflows/ci.yml"

func ciRuns(lines ...string) string {
	return "on: [push]\njobs:\n  test:\n    steps:\n      - run: " + strings.Join(lines, "\n      - run: ") + "\n"
}

func commandsOf(p config.Proposal) string {
	var commands []string
	if p.Setup != "" {
		commands = append(commands, p.Setup)
	}
	for _, check := range p.QA {
		commands = append(commands, check.Command)
	}
	return strings.Join(commands, " | ")
}

func TestProposals(t *testing.T) {
	const (
		cargo  = "cargo test --no-fail-fast"
		venv   = "python3 -m venv .venv && .venv/bin/pip install -q "
		pytest = " | .venv/bin/python -m pytest"
		ctest  = " && cmake --build build -j 4 && ctest --test-dir build --output-on-failure"
		bundle = "bundle check || (bundle config set --local path .bundle/gems && bundle install) | bundle exec "
		cmake  = "project(a)\noption(A_BUILD_TESTS \"\" OFF)\noption(A_FUZZ_TESTS \"\" OFF)\nenable_testing()"
		spaces = `{"workspaces": ["packages/*"]}`
		gated  = "[features]\ndefault = ['std']\nstd = []\nserde = []\nnightly = []\nunused = []"
	)
	jest := packageOf(`"test": "jest"`)
	for name, row := range map[string]struct {
		content files
		want    string
	}{
		"npm's placeholder": {files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, ""},

		"Go": {files{"go.mod": "", "go.sum": "", "Makefile": "test:\n\tgo test"}, "go mod download | go test ./... | go vet ./..."},
		"go.work": {files{"go.work": "use (\n\t. // ./old\n\t./tax\n\t./examples\n)\nuse ../out", "go.mod": "", "tax/go.mod": "", "tax/a_test.go": "", "x/go.mod": "", "x/a_test.go": ""},
			"go test ./... ./tax/... | go vet ./... ./tax/... | cd x && GOWORK=off go test ./..."},
		"Go modules without go.work": {files{"go.mod": "", "v2/go.mod": "", "v2/a_test.go": "", "tools/go.mod": "", "_examples/a/go.mod": "", "_examples/a/a_test.go": ""},
			"go test ./... | go vet ./... | cd v2 && go test ./..."},
		"Go with CI's tags":     {files{"go.mod": "", workflowFile: ciRuns("go test -tags=e2e ./e2e", "go test -race -tags fts5 ./...")}, "go test -tags fts5 ./... | go vet ./..."},
		"Go with a docs' theme": {files{"go.mod": "", "requirements.txt": "mkdocs", "docs/package.json": jest, "docs/package-lock.json": ""}, "go test ./... | go vet ./..."},

		"Cargo":           {files{"Cargo.toml": "[dependencies]", "Cargo.lock": "ignored"}, "cargo fetch | " + cargo},
		"Cargo workspace": {files{"Cargo.toml": "[workspace]", "Cargo.lock": "", "a/Cargo.toml": ""}, "cargo fetch --locked | " + cargo + " --workspace --locked"},
		"Cargo features": {files{"Cargo.toml": gated, "src/lib.rs": "#[cfg(all(test, feature = \"serde\"))]\n#[cfg(feature = \"nightly\")]\n#[cfg(feature = \"std\")]"},
			cargo + " --features serde"},
		"Cargo with CI's features": {files{"Cargo.toml": "[features]\na = []", workflowFile: ciRuns("cargo test", "cargo test --all-features")}, cargo + " --all-features"},

		"npm with a byte order mark": {files{"package.json": "\uFEFF" + `{"scripts": {"test": "node --test"}}`}, "npm test"},
		"npm": {files{"package.json": packageOf(`"test": "vitest", "lint": "eslint --fix .", "typecheck": "tsc"`), "package-lock.json": ""},
			"npm ci | CI=true npm test | npm run typecheck"},
		"a script that watches":       {files{"package.json": packageOf(`"test": "vitest --watch"`)}, "npm install --no-package-lock | npx --no -- vitest run"},
		"flags that do not watch":     {files{"package.json": `{"scripts": {"test": "jest -w 2 && mocha -u tdd --ui bdd"}}`}, "npm test"},
		"a lint that the test runs":   {files{"package.json": packageOf(`"test": "pnpm lint && vitest run", "lint": "eslint ."`), "pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile | pnpm test"},
		"a script that formats first": {files{"package.json": packageOf(`"test": "vitest run", "pretest": "pnpm fmt", "fmt": "prettier -w ."`), "pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile | pnpm exec vitest run"},
		"CI's script":                 {files{"package.json": `{"scripts": {"test": "karma start", "test:unit": "node --test"}}`, workflowFile: ciRuns("npm run test:unit")}, "npm run test:unit"},
		"Yarn 1":                      {files{"package.json": jest, "yarn.lock": ""}, "yarn install --frozen-lockfile | yarn test"},
		"Yarn's workspace":            {files{"package.json": spaces, "yarn.lock": "", ".yarnrc.yml": "", "packages/a/package.json": jest}, "yarn install --immutable | yarn workspaces foreach -Ap -j 2 run test"},
		"npm's workspace":             {files{"package.json": spaces, "package-lock.json": "", "packages/a/package.json": jest}, "npm ci | npm test --workspaces --if-present"},
		"pnpm's workspace, built first": {files{"package.json": `{"scripts": {"build": "tsc -b"}}`, "pnpm-workspace.yaml": "packages: ['libs/**']", "pnpm-lock.yaml": "", "libs/a/b/package.json": jest,
			workflowFile: ciRuns("pnpm build", "pnpm -r test")}, "pnpm install --frozen-lockfile | pnpm run build && pnpm -r --no-bail test"},
		"a workspace that imports its sources": {files{"package.json": `{"workspaces": ["libs/*"], "scripts": {"build": "tsc -b"}}`, workflowFile: ciRuns("npm run build", "npm test"),
			"libs/a/package.json": `{"main": "./src/index.ts", "publishConfig": {"main": "dist/index.js"}, "scripts": {"test": "jest"}}`}, "npm install --no-package-lock | " + npmEverywhere},
		"a workspace that exports what it builds": {files{"package.json": `{"workspaces": ["libs/*"], "scripts": {"build": "tsc -b"}}`, workflowFile: ciRuns("npm run build", "npm test"),
			"libs/a/package.json": `{"main": "./src/index.ts", "exports": "./dist/index.js", "scripts": {"test": "jest"}}`}, "npm install --no-package-lock | npm run build && " + npmEverywhere},
		"CI's script fetches a browser": {files{"package.json": `{"scripts": {"test": "jest", "test:ci": "jest && npm run get", "get": "playwright install"}}`,
			workflowFile: ciRuns("npm run test:ci")}, "npm test"},
		"a package with npm's placeholder": {files{"package.json": spaces, "bun.lock": "", "packages/a/package.json": jest, "packages/c/package.json": jest,
			"packages/b/package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
			"bun install --frozen-lockfile | (cd packages/a && bun run test) && (cd packages/c && bun run test)"},
		"Bun": {files{"package.json": packageOf(`"test": "bun test"`), "bun.lock": ""}, "bun install --frozen-lockfile | bun run test"},

		"unittest":                       {files{"tests/test_a.py": "import unittest", "tox.ini": "commands = pytest"}, "python3 -m unittest discover -s tests"},
		"a venv":                         {files{"requirements.txt": "pytest", ".venv/pyvenv.cfg": ""}, "python3 -m pytest"},
		"uv":                             {files{"pyproject.toml": "[dependency-groups]\ndev = []\ntests = ['pytest']", "uv.lock": ""}, "uv sync --locked --group tests" + pytest},
		"uv with a group and an extra":   {files{"pyproject.toml": "[dependency-groups]\ndev = ['ruff']\n[project.optional-dependencies]\ntest = ['pytest']", "uv.lock": ""}, "uv sync --locked --extra test" + pytest},
		"Poetry":                         {files{"pyproject.toml": "[tool.pytest.ini_options]", "poetry.lock": ""}, "poetry install --no-interaction" + pytest},
		"pip with an extra":              {files{"pyproject.toml": "[project]\n[project.optional-dependencies]\ntest = ['pytest']\n", "tests/test_a.py": "def test_a(): pass"}, venv + "-e '.[test]' pytest" + pytest},
		"pip with a group":               {files{"pyproject.toml": "[project]\n[dependency-groups]\ntest = ['pytest']\n", "conftest.py": ""}, venv + "'pip>=25.1' && .venv/bin/pip install -q -e . pytest --group test" + pytest},
		"a package that only tests need": {files{"requirements-dev.txt": "freezegun>=1", "test_a.py": "import os\nimport freezegun"}, venv + "-r requirements-dev.txt | .venv/bin/python -m unittest"},
		"a runner among the tests":       {files{"setup.py": "", "tests/__init__.py": "", "tests/runtests.py": ""}, "python3 tests/runtests.py"},
		"Django":                         {files{"manage.py": "", "requirements.txt": "django", "shop/tests/__init__.py": ""}, venv + "-r requirements.txt | .venv/bin/python manage.py test --noinput"},

		"Maven": {files{"pom.xml": "", "core/pom.xml": ""},
			"mvn -B -q -U --fail-never test '-Dtest=*#noSuchTest' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false | mvn -B --offline --fail-at-end test"},
		"Gradle":                {files{"build.gradle.kts": "", "gradlew": ""}, "./gradlew --no-daemon --continue test --tests NoSuchTest || true | ./gradlew --no-daemon --continue --offline test"},
		"Rake":                  {files{"Gemfile": "", "Rakefile": "Rake::TestTask.new"}, bundle + "rake test"},
		"Rake's spec":           {files{"Rakefile": `task "spec" do`, "test/test.rb": ""}, "rake spec"},
		"a TestTask named spec": {files{"Rakefile": "Rake::TestTask.new(:spec)"}, "rake spec"},
		"no task":               {files{"a.gemspec": "", "test/test.rb": ""}, `ruby -Ilib -Itest -e 'Dir["test/**/{test,test_*,*_test}.rb"].sort.each { |file| require "./#{file}" }'`},
		"RSpec":                 {files{"Gemfile": "", ".rspec": "", "spec/a_spec.rb": ""}, bundle + "rspec"},
		"Composer":              {files{"composer.json": `{"require-dev": {"phpunit/phpunit": "9"}}`, "phpunit.xml.dist": ""}, "composer install --no-interaction --no-progress | vendor/bin/phpunit"},
		"Perl":                  {files{"Makefile.PL": "", "Makefile": "ignored", "lib/A.pm": "", "t/a.t": ""}, "prove -lr t"},
		"bats":                  {files{"test/a.bats": "", "test/unit/b.bats": "", "test/fixtures/c.bats": ""}, "bats test test/unit"},
		"a script":              {files{"tests/run.sh": "#!/usr/bin/env bash", workflowFile: ciRuns("cd tests && ./run.sh")}, "cd tests && bash run.sh"},

		"CMake before make":      {files{"CMakeLists.txt": cmake, "Makefile": "test:\n\t./demo"}, "cmake -S . -B build -DA_BUILD_TESTS=ON" + ctest},
		"an old CMake":           {files{"CMakeLists.txt": "cmake_minimum_required(VERSION 3.0)\nproject(a)\nenable_testing()"}, "cmake -S . -B build -DCMAKE_POLICY_VERSION_MINIMUM=3.5" + ctest},
		"a later CMake":          {files{"CMakeLists.txt": "cmake_minimum_required(VERSION 3.14)\nproject(a)\nenable_testing()"}, "cmake -S . -B build" + ctest},
		"make, if CI has no use": {files{"CMakeLists.txt": cmake, "Makefile": "test:\n\t./run", workflowFile: ciRuns("make test")}, "make test"},
		"Meson, as in CI": {files{"CMakeLists.txt": cmake, "meson.build": "project('a')", "t/meson.build": "test('a', a)", workflowFile: ciRuns("meson test")},
			"meson setup build && meson test -C build --print-errorlogs"},
		"Autotools":                 {files{"configure.ac": "", "Makefile.am": "TESTS = a"}, "autoreconf -i && ./configure | make check"},
		"make":                      {files{"Makefile": "test := 1\nall check: a.o\n\t./run\nlint:\n\t@gofmt -w .\n"}, "make check"},
		"a lint that formats first": {files{"Makefile": "FMT = black\ntest:\n\t./run\n\nlint: tidy\n\tflake8\ntidy:\n\t$(MAKE) fmt\nfmt:\n\t@$(FMT) .\n"}, "make test"},

		"two subfolders": {files{"api/go.mod": "", "api/a_test.go": "", "my web/package.json": jest, "my web/package-lock.json": "", "examples/a/package.json": jest},
			"(cd 'my web' && npm ci) | cd api && go test ./... | cd api && go vet ./... | cd 'my web' && npm test"},
	} {
		if got := commandsOf(checkoutOf(t, row.content).propose()); got != row.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, row.want)
		}
	}
}

func TestTheSystemsPHPUnitIsTheSecondChoiceAndLoadsTheProjectsClasses(t *testing.T) {
	const (
		setup   = "(composer install --no-interaction --no-progress || composer dump-autoload --dev --no-interaction --no-plugins)"
		phpunit = ` | PATH=vendor/bin:"$PATH" phpunit`
	)
	for bootstrap, want := range map[string]string{
		``:                                setup + phpunit + " --bootstrap vendor/autoload.php",
		`bootstrap="vendor/autoload.php"`: setup + phpunit,
		`bootstrap="tests/loads.php"`:     setup + phpunit,
		`bootstrap="tests/bare.php"`: setup + ` && echo '<?php require "vendor/autoload.php"; require "tests/bare.php";' >vendor/bootstrap.php` +
			phpunit + " --bootstrap vendor/bootstrap.php",
	} {
		c := checkoutOf(t, files{"bin/phpunit": "", "composer.json": "{}", "phpunit.xml": "<phpunit " + bootstrap + "/>",
			"tests/loads.php": "require 'vendor/autoload.php';", "tests/bare.php": ""})
		c.env = environment{"PATH=" + c.root + "/bin"}
		if got := commandsOf(c.propose()); got != want {
			t.Errorf("%s:\n got %s\nwant %s", bootstrap, got, want)
		}
	}
}

func TestALintWhoseProgramIsMissingIsLeftOutAndNamed(t *testing.T) {
	for program, want := range (files{"tidy": "make test | make lint", "other": "make test"}) {
		c := checkoutOf(t, files{"bin/make": "", "bin/" + program: "", "Makefile": "test:\n\t./run\nlint: style\n\t./own\nstyle:\n\t@cd src && tidy a.c\n"})
		c.env = environment{"PATH=" + c.root + "/bin"}
		p := c.propose()
		if named := slices.Equal(p.Lacking, []config.Lack{{Kind: "make lint", Program: "tidy"}}); commandsOf(p) != want || named != (program == "other") {
			t.Errorf("with %s: %+v", program, p)
		}
	}
}

func TestEachCheckHasANameOfItsOwn(t *testing.T) {
	lines := checkoutOf(t, files{"go.mod": "", "package.json": packageOf(`"test": "jest"`), "a/B/go.mod": "", "a/B/a_test.go": ""}).propose().Lines()
	for _, want := range []string{"qa.test: go test ./...", "qa.test-npm: npm test", "qa.test-a-b: cd a/B && go test ./..."} {
		if !slices.Contains(lines, want) {
			t.Errorf("no %q in %q", want, lines)
		}
	}
}

func TestAPartWhoseProgramIsMissingIsLeftOutAndNamed(t *testing.T) {
	c := checkoutOf(t, files{"bin/go": "", "go.mod": "", "web/package.json": packageOf(`"test": "jest"`), "web/pnpm-lock.yaml": ""})
	c.env = environment{"PATH=" + c.root + "/bin"}
	if p := c.propose(); p.Setup != "" || len(p.QA) != 2 || !slices.Equal(p.Lacking, []config.Lack{{Kind: "pnpm in web", Program: "pnpm"}}) {
		t.Errorf("%+v", p)
	}
}

func TestStepsThatShipOrNeedSecretsAreNotRead(t *testing.T) {
	const step = "steps: [{run: go test -tags x}]"
	for name, ci := range map[string]string{
		"a secret":       "on: push\njobs: {a: {steps: [{run: go test -tags x, env: {K: '${{ secrets.K }}'}}]}}",
		"an environment": "on: push\njobs: {a: {environment: live, " + step + "}}",
		"a release":      "on: push\njobs: {release: {" + step + "}}",
		"a schedule":     "on: {schedule: []}\njobs: {a: {" + step + "}}",
		"Windows":        "on: push\njobs: {a: {runs-on: windows-latest, " + step + "}}",
		"a matrix":       ciRuns("go test -tags ${{ matrix.tags }}"),
		"no YAML":        "{",
	} {
		if got := checkoutOf(t, files{"go.mod": "", workflowFile: ci}).propose().QA[0].Command; got != "go test ./..." {
			t.Errorf("%s: %s", name, got)
		}
	}
}
