package panes

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/internal/testkit/tmuxtest"

	"github.com/google/go-cmp/cmp"
)

const mark = "k7Qx2"

// TestMain lets the test binary stand in for okstra: in a pane, or as a parent that dies.
func TestMain(m *testing.M) {
	ctx := context.Background()
	switch os.Getenv("PANES_TEST_ROLE") {
	case "detect":
		backend, why, err := Detect(ctx, Options{Owner: mark})
		if err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		fmt.Printf("chose %s: %s.\n", backend.Kind(), why)
	case "parent":
		NewPty().Open(ctx, []Spec{scripted("child", os.Args[1], os.Args[2])})
		select {} // Until the test kills it.
	default:
		os.Exit(m.Run())
	}
}

// scripted is a pane that runs a shell script. The mark is its $0, the name $1, and args follow.
func scripted(name, script string, args ...string) Spec {
	return Spec{Name: name, Title: "worker " + name, Argv: append([]string{"/bin/sh", "-c", script, mark, name}, args...)}
}

// idlers are panes that stay until they are closed, named prefix1, prefix2 and so on.
func idlers(prefix string, n int) []Spec {
	specs := make([]Spec, n)
	for i := range specs {
		specs[i] = scripted(fmt.Sprint(prefix, i+1), "exec cat")
	}
	return specs
}

// ownedBy gives specs another owner's mark.
func ownedBy(other string, specs []Spec) []Spec {
	for _, spec := range specs {
		spec.Argv[slices.Index(spec.Argv, mark)] = other
	}
	return specs
}

func mustOpen(t testing.TB, b Backend, specs ...Spec) []Pane {
	t.Helper()
	var panes []Pane
	for i, opened := range b.Open(t.Context(), specs) {
		if opened.Err != nil || opened.Pane.Name != specs[i].Name {
			t.Fatalf("opening %s gave %+v", specs[i].Name, opened)
		}
		panes = append(panes, opened.Pane)
	}
	return panes
}

func mustClose(t testing.TB, b Backend, want int, panes ...Pane) {
	t.Helper()
	if got, err := b.Close(t.Context(), panes); got != want || err != nil {
		t.Fatalf("Close = %d, %v; want %d", got, err, want)
	}
}

func mustAttach(t *testing.T, owner string, pane Pane) Backend {
	t.Helper()
	b, err := Attach(owner, pane)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func listed(t *testing.T, b Backend) []Pane {
	t.Helper()
	panes, err := b.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return panes
}

func wantListed(t *testing.T, b Backend, want ...Pane) {
	t.Helper()
	byName := func(a, b Pane) int { return strings.Compare(a.Name, b.Name) }
	same(t, "open panes", slices.SortedFunc(slices.Values(listed(t, b)), byName), slices.SortedFunc(slices.Values(want), byName))
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("error = %v, want %q in it", err, words)
	}
}

// A witness is a file in which a pane's script says what happened to it.
type witness string

func newWitness(t *testing.T) witness { return witness(filepath.Join(t.TempDir(), "witness")) }

func (w witness) await(t *testing.T, words string) string {
	t.Helper()
	var said []byte
	tmuxtest.Poll(t, words, func() bool {
		said, _ = os.ReadFile(string(w))
		return strings.Contains(string(said), words)
	})
	return string(said)
}
