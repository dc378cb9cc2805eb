package toolchain

import (
	"slices"
	"testing"

	"okstra/internal/testkit/gittest"
)

func TestACommitIsRecognisedByItsOwnFiles(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"Makefile": "test:\n\tsh t.sh\n", "t.sh": "true\n", "src/a.c": ""})
	byMake := repo.Head()
	repo.Git("rm", "--quiet", "Makefile")
	byNothing := repo.Commit("Drop the tests", gittest.Files{"src/a.c": "int a;\n"})
	byGo := repo.Commit("Begin anew", gittest.Files{"api/go.mod": "module api\n", "api/a_test.go": "package api\n"})
	repo.Write(gittest.Files{"go.mod": "module top\n", "Makefile": "check:\n\ttrue\n"})
	before := repo.Git("status", "--porcelain")

	proposals, err := RecogniseAt(t.Context(), repo.Dir, byMake, byNothing, byGo)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"qa.test: make test", "", "qa.test-api: cd api && go test ./..."} {
		if lines := append(proposals[i].Lines(), ""); slices.Index(lines, want) != 0 {
			t.Errorf("commit %d: got %q, want %q first", i+1, lines, want)
		}
	}
	if after := repo.Git("status", "--porcelain"); after != before || repo.Read("Makefile") != "check:\n\ttrue\n" {
		t.Errorf("the checkout was changed:\n%s", after)
	}
}
