package git_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/scratch"
)

type files = gittest.Files

const oddName = `it's "한글" #1 [a]*.txt`

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(scratch.Run(m.Run))
}

// must panics, which fails the test with the line of the call.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
