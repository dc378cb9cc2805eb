package rig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Example returns the block of code in a page of the manual that holds some words, so that a test runs what a reader would copy.
func Example(t testing.TB, page, holding string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	for i, part := range strings.Split(string(text), "```") {
		if _, code, _ := strings.Cut(part, "\n"); i%2 == 1 && strings.Contains(code, holding) {
			return code
		}
	}
	t.Fatalf("no example in %s holds %q", page, holding)
	return ""
}
