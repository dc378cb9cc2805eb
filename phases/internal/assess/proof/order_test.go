package proof

import (
	"testing"

	"okstra/internal/config"
	"okstra/phases/internal/assess/gate"
)

func TestWhichChecksWaitForEarlierOnes(t *testing.T) {
	r := prover{Config: config.Config{QA: []config.Check{{Name: "test", Command: "npm test"}, {Name: "lint", Command: "./style"}}}}
	qa := func(line string) gate.Check { return gate.Check{Kind: gate.QA, Command: line} }
	green := func(line string) gate.Check { return gate.Check{Kind: gate.Green, Command: line} }
	for name, c := range map[string]struct {
		earlier, later gate.Check
		want           bool
	}{
		"tests after a build":               {qa("npm run build"), qa("npm test"), true},
		"a linter after a build":            {qa("npm run build"), qa("eslint ."), true},
		"tests after a type check":          {qa("tsc"), qa("npm test"), true},
		"tests after tests":                 {qa("npm test"), qa("npm run test:e2e"), true},
		"anything unknown after a linter":   {qa("eslint ."), qa("./upload"), true},
		"tests after a linter":              {qa("eslint ."), qa("npm test"), false},
		"a linter, by its name, after test": {qa("npm test"), qa("./style"), false},
		"the suite after the new tests":     {green("node t.js"), qa("npm test"), false},
		"a plan's check after them":         {green("node t.js"), gate.Check{Kind: gate.Validation, Command: "test -f out"}, true},
		"new tests that are the suite":      {green("npm test"), qa("./coverage"), true},
		"go vet after go test":              {qa("go test ./..."), qa("go vet ./..."), true},
		"two that would compile the same":   {green("cargo test sums"), qa("cargo clippy"), true},
	} {
		if got := r.waitsFor(c.later, c.earlier); got != c.want {
			t.Errorf("%s: it waits: %t, want %t", name, got, c.want)
		}
	}
}
