package cite_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"okstra/internal/code/cite"
	"okstra/internal/secret"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

const cart = `package shop

func average(total, count int) int {
	return total /
		count
}

var limit = 10

func reset() {
	limit = 10
}
`

// newTree returns a tree that was entered at its folder shop, and the folder that holds it and a file outside.txt.
func newTree(t *testing.T) (tree *cite.Tree, parent string) {
	t.Helper()
	parent = gittest.TempDir(t)
	gittest.At(t, parent).Write(gittest.Files{
		"outside.txt": "private\n", "tree-2/near.txt": "private\n", "tree/.git/config": "private\n",
		"tree/shop/cart.go": cart, "tree/windows.txt": "one\r\ntwo\r\n", "tree/한글.txt": "장바구니", "tree/empty": "",
		"tree/legacy.c": "// \xb0\xa1\n", "tree/notes.py": "# The cart is never\n# empty here.\n", "tree/wide.txt": "\xff\xfew\x00i\x00d\x00e\x00",
		"tree/settings": "user = me\nkey = made-up-secret-0123\n", "tree/VERSION": "1.2\n",
	})
	dir := filepath.Join(parent, "tree")
	for name, target := range map[string]string{"out": "../outside.txt", "up": parent, "link.go": "shop/cart.go", "loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	return cite.In(dir, "shop", secret.New([]string{"API_KEY=made-up-secret-0123"})), parent
}

func TestQuotes(t *testing.T) {
	tree, _ := newTree(t)
	for _, c := range []struct {
		name, path, quote string
		line, wantLine    int
		want              schemas.Check
	}{
		{"at its line", "shop/cart.go", "func average(total, count int) int {", 3, 3, schemas.CheckOK},
		{"part of a line", "shop/cart.go", "count int", 3, 3, schemas.CheckOK},
		{"other white space", "shop/cart.go", " func  average( total,count int )\t", 3, 3, schemas.CheckOK},
		{"several lines, from the first", "shop/cart.go", "return total /\n\t\tcount\n}", 4, 4, schemas.CheckOK},
		{"several lines, joined, from a later one", "shop/cart.go", "return total / count", 5, 5, schemas.CheckOK},
		{"several lines, moved", "shop/cart.go", "return total / count", 9, 4, schemas.CheckMoved},
		{"elsewhere in the file", "shop/cart.go", "func reset()", 2, 10, schemas.CheckMoved},
		{"no line given", "shop/cart.go", "func reset()", 0, 10, schemas.CheckMoved},
		{"a line past the end", "shop/cart.go", "package shop", 900, 1, schemas.CheckMoved},
		{"the second of two", "shop/cart.go", "limit = 10", 11, 11, schemas.CheckOK},
		{"the nearer of two, above", "shop/cart.go", "limit = 10", 9, 8, schemas.CheckMoved},
		{"the nearer of two, below", "shop/cart.go", "limit = 10", 10, 11, schemas.CheckMoved},
		{"CRLF", "windows.txt", "one\ntwo", 1, 1, schemas.CheckOK},
		{"decomposed letters, and no last line end", "한글.txt", "\u110c\u1161\u11bc바구니", 1, 1, schemas.CheckOK},
		{"short, but all of its file", "VERSION", "1.2", 1, 1, schemas.CheckOK},
		{"short, and part of its file", "VERSION", "1", 1, 1, schemas.CheckPlaceOnly},
		{"invented", "shop/cart.go", "if count == 0 {", 4, 4, schemas.CheckNotFound},
		{"other letter case", "shop/cart.go", "func Average", 3, 3, schemas.CheckNotFound},
		{"only white space", "shop/cart.go", " \n", 2, 2, schemas.CheckPlaceOnly},
		{"trivial", "shop/cart.go", "6: }", 6, 6, schemas.CheckPlaceOnly},
		{"trivial, past the end", "shop/cart.go", "}", 262, 262, schemas.CheckNotFound},
		{"one of two, far from both", "shop/cart.go", "limit = 10", 1, 1, schemas.CheckPlaceOnly},
		{"a line left out unmarked", "shop/cart.go", "var limit = 10\nlimit = 10", 8, 8, schemas.CheckPlaceOnly},
		{"pieces out of order", "shop/cart.go", "func reset() ... func average", 3, 3, schemas.CheckNotFound},
		{"escaped twice", "shop/cart.go", `return total /\n\t\tcount`, 4, 4, schemas.CheckOK},
		{"a sentence across a comment's lines", "notes.py", "is never empty here", 1, 1, schemas.CheckOK},
		{"letters that a legacy file cannot show", "legacy.c", "// 장바구니", 1, 1, schemas.CheckPlaceOnly},
		{"scraps between ellipses", "shop/cart.go", "f ... int ... {", 3, 3, schemas.CheckPlaceOnly},
		{"UTF-16", "wide.txt", "wide", 1, 1, schemas.CheckOK},
		{"an empty file", "empty", "x", 1, 1, schemas.CheckNotFound},
	} {
		if got := tree.Check(schemas.Citation{Path: c.path, Line: c.line, Quote: c.quote}); got.Check != c.want || got.Line != c.wantLine {
			t.Errorf("%s: %s at line %d, want %s at %d", c.name, got.Check, got.Line, c.want, c.wantLine)
		}
	}
}

func TestPathsInsideTheTreeAreGivenFromItsRoot(t *testing.T) {
	tree, parent := newTree(t)
	for path, want := range map[string]string{
		"./shop//cart.go": "shop/cart.go", "shop/../shop/cart.go": "shop/cart.go", "cart.go": "shop/cart.go",
		parent + "/tree/shop/cart.go": "shop/cart.go", "link.go": "link.go",
	} {
		if got := tree.Check(schemas.Citation{Path: path, Line: 1, Quote: "package shop"}); got.Check != schemas.CheckOK || got.Path != want {
			t.Errorf("%q: %s at %q, want ok at %q", path, got.Check, got.Path, want)
		}
	}
}

func TestNothingOutsideTheTreeIsRead(t *testing.T) {
	tree, parent := newTree(t)
	for _, path := range []string{
		"../outside.txt", "shop/../../outside.txt", "../../outside.txt", parent + "/outside.txt", parent + "/tree/../outside.txt",
		parent + "/tree-2/near.txt", "out", "up/outside.txt", ".git/config", "shop/../.git/config",
	} {
		if got := tree.Check(schemas.Citation{Path: path, Line: 1, Quote: "private"}); got.Check != schemas.CheckNotFound || got.Excerpt != nil {
			t.Errorf("Check(%q) = %+v", path, got)
		}
		if contains, readable := tree.Contains(path, "private"); contains || readable {
			t.Errorf("Contains(%q) = %t, %t", path, contains, readable)
		}
		if _, inside := tree.Exists(path); inside {
			t.Errorf("Exists(%q) takes it to be inside", path)
		}
	}
}

func TestWhatIsNoFileIsNotFound(t *testing.T) {
	tree, _ := newTree(t)
	for _, path := range []string{"", "shop", "missing.go", "pipe", "loop", "nul\x00"} {
		if got := tree.Check(schemas.Citation{Path: path, Line: 1, Quote: "package"}); got.Check != schemas.CheckNotFound {
			t.Errorf("%q: %s", path, got.Check)
		}
	}
}

func TestProbesTellAbsentFromUnreadable(t *testing.T) {
	tree, _ := newTree(t)
	for path, want := range map[string]bool{"shop": true, "shop/cart.go": true, "shop/new.go": false} {
		if exists, inside := tree.Exists(path); exists != want || !inside {
			t.Errorf("Exists(%q) = %t, %t", path, exists, inside)
		}
	}
	for literal, want := range map[string]bool{"total / count": true, "total * count": false} {
		if contains, readable := tree.Contains("shop/cart.go", literal); contains != want || !readable {
			t.Errorf("Contains(%q) = %t, %t", literal, contains, readable)
		}
	}
}

func TestAnExcerptSurroundsTheQuoteAndHoldsNoSecret(t *testing.T) {
	tree, _ := newTree(t)
	got := tree.CheckAll([]schemas.Citation{{Path: "shop/cart.go", Line: 8, Quote: "var limit"}, {Path: "settings", Line: 1, Quote: "user = me"}})
	if want := []string{"}", "", "var limit = 10", "", "func reset() {"}; got[0].ExcerptLine != 6 || !slices.Equal(got[0].Excerpt, want) {
		t.Errorf("excerpt %q from line %d", got[0].Excerpt, got[0].ExcerptLine)
	}
	if excerpt := got[1].Excerpt; len(excerpt) != 2 || strings.Contains(excerpt[1], "made-up-secret") {
		t.Errorf("excerpt %q", excerpt)
	}
}

func TestWhatAChangeRemovedIsRealButProvesNothingOfTheTree(t *testing.T) {
	tree, _ := newTree(t)
	tree.After(cite.ChangeOf("diff --git a/basket.go b/shop/cart.go\nrename from basket.go\nrename to shop/cart.go\n--- a/basket.go\n+++ b/shop/cart.go\n" +
		"@@ -3,3 +3,2 @@\n func average(total, count int) int {\n-\tmustHave(count)\n \treturn total /\n"))
	for quote, want := range map[string]schemas.Check{
		"mustHave(count)": schemas.CheckRemoved, "-\tmustHave(count)\n \treturn total /": schemas.CheckRemoved,
		"return total /": schemas.CheckOK, "-\tmustLack(count)\n+\treturn total /": schemas.CheckNotFound,
	} {
		for _, path := range []string{"a/basket.go", "shop/cart.go"} {
			got := tree.Check(schemas.Citation{Path: path, Line: 4, Quote: quote})
			if got.Check != want || got.Path != "shop/cart.go" || got.Holds() != (want == schemas.CheckOK) || got.Invented() != (want == schemas.CheckNotFound) {
				t.Errorf("%q in %s: %+v", quote, path, got)
			}
		}
	}
}
