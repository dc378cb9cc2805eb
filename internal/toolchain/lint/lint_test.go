package lint_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"okstra/internal/toolchain/lint"
)

func TestFaultsOnNewLinesAreCounted(t *testing.T) {
	added := map[string][]int{"cart.go": {3}, "web/src/cart.ts": {3}, "cart.py": {3}, "src/lib.rs": {3}}
	for tool, output := range map[string]string{
		"go vet":          "# shop\n# [shop]\n./cart.go:3:2: unreachable code\nvet: ./cart.go:9:2: undefined: x\n",
		"golangci-lint":   "cart.go:3:2: x is unused (unused)\n\tx := 1\n\t^\nold.go:3:1: y is unused (unused)\n2 issues:\n",
		"tsc":             "web/src/cart.ts(3,7): error TS2322: no.\nweb/src/cart.ts(8,7): error TS2322: no.\n",
		"tsc in a folder": "src/cart.ts:3:7 - error TS2322: no.\nsrc/old.ts:3:7 - error TS2322: no.\n",
		"eslint":          "\n/tmp/a b/head/web/src/cart.ts\n  3:7  error  no  semi\n  9:1  warning  no  quotes\n\n2 problems\n",
		"mypy":            "cart.py:3: error: no  [arg-type]\ncart.py:3: note: see the docs\ncart.py:4: error: no\nFound 2 errors in 1 file\n",
		"ruff":            "F401 `os` is unused\n --> cart.py:3:8\n  |\nF401 `re` is unused\n --> cart.py:1:8\n",
		"clippy":          "warning: x\n --> src/lib.rs:3:5\nnote: defined here\n --> src/lib.rs:3:1\nerror: y\n  --> src/lib.rs:12:5\n",
	} {
		if got := lint.CountIn(output, "/tmp/a b/head", added); got != (lint.Count{All: 2, New: 1}) {
			t.Errorf("%s: %+v in %v", tool, got, lint.Faults(output))
		}
	}
}

func TestEachKindOfCheckThatIsNotConfiguredIsNamed(t *testing.T) {
	for want, commands := range map[string][]string{
		"[tests lint type check format]": nil,
		"[format]":                       {"go test ./...", "go vet ./..."},
		"[lint type check format]":       {"python3 -m unittest discover"},
		"[lint]":                         {"npm test", "npm run typecheck", "npx prettier --check ."},
		"[tests type check]":             {"ruff check .", "ruff format --check ."},
		"[tests type check format]":      {"./named"},
	} {
		if got := fmt.Sprint(lint.Missing(commands, map[string]string{"./named": "lint"})); got != want {
			t.Errorf("%q lack %s, want %s", commands, got, want)
		}
	}
}

func FuzzFaults(f *testing.F) {
	f.Add("./cart.go:3:2: unreachable code\nvet: ./cart.go:9:2: undefined: x\n")
	f.Add("web/cart.ts(3,7): error TS2322: no.\n\n/head/web/cart.ts\n  3:7  error  no  semi\n")
	f.Add("warning: x\n --> src/lib.rs:3:5\nnote: defined here\n --> src/lib.rs:99999999999999999999:1\n")
	f.Fuzz(func(t *testing.T, output string) {
		faults := lint.Faults(output)
		for _, fault := range faults {
			if fault.File != path.Clean(fault.File) || strings.Contains(fault.File, "\n") || fault.Line < 0 {
				t.Errorf("%+v is no place", fault)
			}
		}
		// Whatever follows it, a fault on a new line is counted.
		added := map[string][]int{"cart.go": {3}}
		before, after := lint.CountIn(output, "/head", added), lint.CountIn("ok\ncart.go:3:2: no\n"+output, "/head", added)
		if before.All != len(faults) || before.New > before.All || after != (lint.Count{All: before.All + 1, New: before.New + 1}) {
			t.Errorf("%d faults are counted as %+v, and with one more as %+v", len(faults), before, after)
		}
	})
}
