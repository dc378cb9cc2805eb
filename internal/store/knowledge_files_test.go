package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/internal/sys/disk"
	"okstra/schemas"
)

func storeWith(t *testing.T, files map[string]string) *Store {
	t.Helper()
	s := Open(t.TempDir())
	for name, content := range files {
		if err := disk.Write(s.path(name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestAnEditedGlossaryIsReadAndAddedTo(t *testing.T) {
	for _, saved := range []string{"é", "\uFEFFé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00"} {
		s := storeWith(t, map[string]string{glossaryFile: saved})
		err := s.AddTerm(schemas.Term{Term: "cart", Meaning: "장바구니"})
		after, _ := os.ReadFile(s.path(glossaryFile))
		if k := s.Knowledge("g/t"); err != nil || k.Glossary != "é\n- **cart**: 장바구니" || !strings.HasPrefix(string(after), saved) {
			t.Errorf("%q became %q, and reads as %+v; %v", saved, after, k, err)
		}
	}
}

func TestAnUnusableFileIsNamedAndLeftAlone(t *testing.T) {
	for cause, spoil := range map[string]func(path string) error{
		"line 1: is not UTF-8":          func(path string) error { return os.WriteFile(path, []byte("caf\xe9"), 0o600) },
		"larger than the limit of 8 MB": func(path string) error { return os.Truncate(path, largestKnowledge+1) },
		"is not a regular file": func(path string) error {
			if err := os.Remove(path); err != nil {
				return err
			}
			return os.Symlink("elsewhere", path)
		},
	} {
		files := map[string]string{glossaryFile: "x", "tasks/g/context.md": "x", "decisions/0001-x.md": "x"}
		s, before := storeWith(t, files), map[string]os.FileInfo{}
		for name := range files {
			if err := spoil(s.path(name)); err != nil {
				t.Fatal(err)
			}
			before[name], _ = os.Lstat(s.path(name))
		}
		k := s.Knowledge("g/t")
		if len(k.Unusable) != 3 || slices.ContainsFunc(k.Unusable, func(err error) bool { return !strings.Contains(err.Error(), ".md: "+cause) }) {
			t.Errorf("%s: %+v", cause, k)
		}
		if s.AddTerm(schemas.Term{Term: "a"}) == nil || s.AddConclusion(schemas.Report{Task: "g/t"}) != nil || s.AddDecision(schemas.Decision{Title: "x"}) != nil {
			t.Errorf("%s: only the term should be refused", cause)
		}
		for name := range files {
			if after, _ := os.Lstat(s.path(name)); !os.SameFile(before[name], after) {
				t.Errorf("%s: %s was replaced", cause, filepath.Base(name))
			}
		}
	}
}

func TestDecisionTitles(t *testing.T) {
	s := storeWith(t, map[string]string{
		"decisions/1.md": "\uFEFF# One\r\n", "decisions/2.md": "---\nstatus: accepted\n---\n# Use C#\n", "decisions/3.md": "\nThree\n",
		"decisions/4.md": "Draft\n```sh\n# no\n```\nFour\n====\n", "decisions/.DS_Store": "\x00",
	})
	if k := s.Knowledge("g/t"); !slices.Equal(k.Decisions, []string{"One", "Use C#", "Three", "Four"}) || k.Unusable != nil {
		t.Errorf("%+v", k)
	}
	if got := newest(slices.Repeat([]string{strings.Repeat("x", 256)}, 100)); len(got) != 65 || got[0] != "[cut: 36 earlier decisions]" {
		t.Errorf("%d titles, from %q", len(got), got[0])
	}
}
