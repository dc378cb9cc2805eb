package secret

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
)

func TestInCommits(t *testing.T) {
	const value = "made-up value 1"
	s := New([]string{"SHOP_TOKEN=" + value, "SHOP_KEY=" + pem(7)}, Value{Name: "DB_PASSWORD", Text: "bookshop", Common: true})
	for name, c := range map[string]struct {
		work func(gittest.Repo)
		// want has a hit's place, its rule, and its commit's subject.
		want []string
	}{
		"at the line that it has last": {func(r gittest.Repo) {
			r.Commit("add", gittest.Files{"a.py": value + "\n" + value})
			r.Commit("shift", gittest.Files{"a.py": "\n\n" + value})
		}, []string{"a.py:3 SHOP_TOKEN add"}},
		"removed later": {func(r gittest.Repo) {
			r.Commit("add", gittest.Files{"a.py": "\n" + token(2)})
			r.Commit("remove", gittest.Files{"a.py": ""})
		}, []string{"a.py:2 github-token add gone"}},
		"behind an LFS pointer": {func(r gittest.Repo) {
			id := strings.Repeat("ab", 32)
			r.Write(gittest.Files{".git/lfs/objects/ab/ab/" + id: "\n" + value})
			r.Commit("add", gittest.Files{"a.bin": "oid sha256:" + id + "\nsize 16\n"})
		}, []string{"a.bin:2 SHOP_TOKEN add"}},
		"in a message and a name": {func(r gittest.Repo) {
			r.Commit("add\n\n"+value, gittest.Files{value + ".txt": ""})
		}, []string{":3 SHOP_TOKEN add", "[redacted SHOP_TOKEN].txt:0 SHOP_TOKEN add"}},
		"in files that no diff shows": {func(r gittest.Repo) {
			r.Commit("add", gittest.Files{".gitattributes": "* -diff\n", "a.db": "\x00me" + token(2) + "\x00", "b.ps1": utf16("\r\n" + value)})
		}, []string{"a.db:1 github-token add", "b.ps1:2 SHOP_TOKEN add"}},
		"across the end of a window": {func(r gittest.Repo) {
			r.Commit("add", gittest.Files{"big": strings.Repeat("\n", window-5) + value})
		}, []string{fmt.Sprintf("big:%d SHOP_TOKEN add", window-4)}},
		"only in a merge": {func(r gittest.Repo) {
			r.Git("switch", "-qc", "side")
			r.Commit("side", gittest.Files{"b": ""})
			r.Git("switch", "-q", "-")
			r.Commit("own", gittest.Files{"c": ""})
			r.Git("merge", "--no-commit", "side")
			r.Commit("merge", gittest.Files{"c": value})
			r.Commit("after", gittest.Files{"d": token(2)})
		}, []string{"c:1 SHOP_TOKEN merge", "d:1 github-token after"}},
		"behind a replacement": {func(r gittest.Repo) {
			r.Commit("add", gittest.Files{"a": value})
			r.Git("replace", "HEAD:a", "HEAD:name")
		}, []string{"a:1 SHOP_TOKEN add"}},
		"a key is one hit": {func(r gittest.Repo) {
			r.Commit("add", gittest.Files{"old.pem": pem(2), "ours.pem": pem(7)})
		}, []string{"old.pem:2 private-key add", "ours.pem:2 SHOP_KEY add"}},
		"a mark": {func(r gittest.Repo) {
			r.Commit("add [redacted SHOP_TOKEN]", gittest.Files{"a.py": "[redacted by law]\n[redacted SHOP_TOKEN]"})
		}, []string{"a.py:2 SHOP_TOKEN add mark"}},
		"what was there may stay, move and be used again": {func(r gittest.Repo) {
			r.Git("mv", "old.pem", "new.pem")
			r.Commit("add", gittest.Files{"fixture": "\n" + token(1), "other": token(1) + " bookshop"})
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t, gittest.Files{"fixture": token(1), "old.pem": pem(1), "name": "bookshop"})
			r.AddOrigin()
			c.work(r)
			hits, err := s.InCommits(t.Context(), git.Repo{Dir: r.Dir}, r.Head(), "--remotes=origin")
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, h := range hits {
				subject, _, _ := strings.Cut(r.Git("log", "-1", "--format=%s", h.Commit), " ")
				got = append(got, fmt.Sprintf("%s:%d %s %s%s%s", h.File, h.Line, h.Rule, subject, map[bool]string{true: " gone"}[h.Gone], map[bool]string{true: " mark"}[h.Mark]))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
			if stored, _ := json.Marshal(hits); s.Redact(string(stored)) != string(stored) {
				t.Errorf("a hit holds its secret: %s", stored)
			}
		})
	}
}
