package toolchain

import (
	"strings"
	"testing"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

func TestWhichPackagesAChangeReaches(t *testing.T) {
	node := func(name, uses string) string {
		return `{"name": "@shop/` + name + `", "scripts": {"test": "jest", "build": "tsc"}, "dependencies": {` + uses + `}}`
	}
	type row struct{ changed, line, want string }
	for name, c := range map[string]struct {
		content gittest.Files
		rows    []row
	}{
		"Node": {gittest.Files{
			"package.json":        `{"workspaces": ["p/*"], "scripts": {"all": "pnpm -r test", "hooked": "pnpm -r test", "prehooked": "x"}, "devDependencies": {"@shop/kit": "*"}}`,
			"p/core/package.json": node("core", ""), "p/cart/package.json": node("cart", `"@shop/core": "*"`), "p/web/package.json": node("web", `"@shop/cart": "*"`),
			"p/data/package.json": node("data", ""), "p/kit/package.json": node("kit", ""), "p/tax/package.json": node("tax", ""),
			"p/tax/a.js": "require('../data/rates.json')", "p/tax/README.md": "See '@shop/core'.",
		}, []row{
			{"p/core/a.js", "pnpm -r --no-bail test", "pnpm --filter ./p/cart --filter ./p/core --filter ./p/web --no-bail run test"},
			{"p/web/a.js", "npm run build && CI=true npm test --workspaces --if-present", "npm run build && CI=true npm run test -w ./p/web --if-present"},
			{"p/web/a.js", "yarn workspaces foreach -A run test", "yarn workspaces foreach -A --include @shop/web run test"},
			{"p/web/a.js", "yarn workspaces foreach -Ap -j 2 run test", "yarn workspaces foreach -Ap -j 2 --include @shop/web run test"},
			{"p/web/a.js", "bun run --filter '*' test", "bun run --filter @shop/web test"},
			{"p/web/a.js", "pnpm run all", "pnpm --filter ./p/web run test"},
			{"p/data/rates.json", "pnpm -r test", "pnpm --filter ./p/data --filter ./p/tax run test"},
			{"p/web/a.js", "pnpm run hooked", ""},
			{"p/web/a.js", "pnpm -r --filter ./p/tax test", ""},
			{"p/web/a.js", "pnpm -r test && ./e2e", ""},
			{"p/web/a.js", "cd other && pnpm -r test", ""},
			{"p/web/a.js", "pnpm -r run lint", ""},
			{"p/web/package.json", "pnpm -r test", ""},
			{"p/kit/a.js", "pnpm -r test", ""},
			{"tsconfig.json", "pnpm -r test", ""},
		}},
		"Node, built first": {gittest.Files{
			"package.json":        `{"workspaces": ["p/core", "p/*"], "scripts": {"build": "npm run build --workspaces", "make": "tsc -b"}}`,
			"p/core/package.json": node("core", ""), "p/cart/package.json": node("cart", `"@shop/core": "*"`), "p/web/package.json": node("web", ""),
			"p/tax/package.json": node("tax", ""), "p/kit/package.json": node("kit", ""), "p/web/b.js": "import '@shop/cart'",
			"jest.config.js": "require('@shop/kit')",
		}, []row{
			{"p/web/a.js", "npm run build && CI=true npm test -ws", "npm run build -w ./p/core -w ./p/cart -w ./p/kit -w ./p/web && CI=true npm run test -w ./p/web"},
			{"p/tax/a.js", "pnpm -r build && pnpm -r test", "pnpm --filter ./p/kit --filter ./p/tax run build && pnpm --filter ./p/tax run test"},
			{"p/tax/a.js", "npm run make && npm test -ws", "npm run make && npm run test -w ./p/tax"},
		}},
		"Cargo": {gittest.Files{
			"Cargo.toml": "[workspace]\nmembers = ['*']", "a/Cargo.toml": "[package]\nname = 'shop-a'", "c/Cargo.toml": "[package]\nname = 'shop-c'",
			"b/Cargo.toml": "[package]\nname = 'shop-b'\n[dev-dependencies]\nshop-a.workspace = true",
		}, []row{
			{"a/src/lib.rs", "cargo test --no-fail-fast --workspace --locked", "cargo test --no-fail-fast --locked -p shop-a -p shop-b"},
			{"a/src/lib.rs", "cargo test --workspace --features x", ""},
			{"a/src/lib.rs", "cargo test", ""},
		}},
		"Go": {gittest.Files{
			"go.work": "use (\n.\n./tax\n./mail\n)", "go.mod": "module shop", "tax/go.mod": "module tax", "mail/go.mod": "module mail", "a.go": `import "tax/rates"`,
		}, []row{
			{"tax/a.go", "go test ./... ./tax/... ./mail/...", "go test ./... ./tax/..."},
			{"mail/a.go", "go vet ./... ./tax/... ./mail/...", "go vet ./mail/..."},
			{"mail/a.go", "go test ./... ./tax/...", ""},
			{"mail/a.go", "go test ./tax/rates/... ./mail/...", ""},
			{"b.go", "go test ./... ./tax/... ./mail/...", ""},
		}},
	} {
		repo := gittest.New(t, c.content)
		for i, row := range c.rows {
			base := repo.Head()
			head := repo.Commit("change", gittest.Files{row.changed: c.content[row.changed] + strings.Repeat("\n", i+1)})
			if got, _ := Affected(t.Context(), git.Repo{Dir: repo.Dir}, base, head, row.line); got.Line != row.want {
				t.Errorf("%s: %s after a change of %s:\n got %s\nwant %s", name, row.line, row.changed, got.Line, row.want)
			}
		}
	}
}

func TestASelectionNamesOnlyThePackagesThatTheCommandRunsIn(t *testing.T) {
	const tested = `{"name": "NAME", "scripts": {"test": "jest"}}`
	for line, content := range map[string]gittest.Files{
		"go test ./tax/... ./mail/...": {"go.work": "use (\n./tax\n./mail\n./demo\n)", "tax/go.mod": "module tax", "mail/go.mod": "module mail",
			"demo/go.mod": "module demo", "demo/a.go": `import "tax"`},
		"pnpm -r test": {"pnpm-workspace.yaml": "packages: ['*']", "tax/package.json": strings.ReplaceAll(tested, "NAME", "tax"),
			"mail/package.json": strings.ReplaceAll(tested, "NAME", "mail"), "demo/package.json": `{"name": "demo", "dependencies": {"tax": "*"}}`},
	} {
		repo := gittest.New(t, content)
		base := repo.Head()
		got, _ := Affected(t.Context(), git.Repo{Dir: repo.Dir}, base, repo.Commit("change", gittest.Files{"tax/rates": "1"}), line)
		if strings.Join(got.Packages, " ") != "tax" || got.Of != 2 {
			t.Errorf("%s: %+v", line, got)
		}
	}
}
