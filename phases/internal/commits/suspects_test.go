package commits

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/code/source"
)

func created(name, content string) source.Change {
	c := source.Change{Path: name, New: content, Created: true, NewMode: source.Plain}
	for n := range strings.Count(content, "\n") {
		c.Added = append(c.Added, n+1)
	}
	return c
}

func link(name, target string) source.Change {
	return source.Change{Path: name, New: target, Created: true, NewMode: source.Link}
}

func TestWhatIsSuspect(t *testing.T) {
	mended := source.Change{Path: "cart.py", Old: "x = 1\n", New: "from money import ZERO\nx = process.env\n", Added: []int{1, 2}}
	reEnded := source.Change{Path: "docs/guide.md", Old: "a\r\nb\r\n", New: "a\nb\n"}
	added := func(names ...string) (files []source.Change) {
		for _, name := range names {
			files = append(files, created(name, "x\n"))
		}
		return files
	}
	for name, c := range map[string]struct {
		more []source.Change
		work Work
		want suspects
	}{
		"scratch at the root": {more: added("repro.py", "NOTES.md", ".env", "test_output.txt"), want: suspects{"repro.py": unaccounted, "NOTES.md": unaccounted, ".env": unaccounted, "test_output.txt": unaccounted}},
		"copies and dumps": {
			more: append(added("cart.py.orig", "tests/test_old.py~", "app/main.py.rej", "app/out.prof"), created("app/db/dump.sql", strings.Repeat("x", largest+1))), work: Work{Said: "I mended cart.py."},
			want: suspects{"cart.py.orig": unaccounted, "tests/test_old.py~": unaccounted, "app/main.py.rej": unaccounted, "app/out.prof": unaccounted, "app/db/dump.sql": unaccounted},
		},
		"what lies among its kind": {more: added("app/db/0002.sql", "migrations/1.sql", "app/gen/c.pb", "docs/api/cart.md", "app/view.js", "tests/data/a.json", "test_cart.py", "cart_windows.go", "package.json", ".gitignore")},
		"outside a plan":           {more: added("send.py", "notes.txt", ".env", "core.12"), work: Work{Planned: true}, want: suspects{".env": unaccounted, "core.12": unaccounted}},
		"what the change uses":     {more: []source.Change{created("money.py", "open('rates.csv')\n"), created("rates.csv", "1\n")}},
		"what only strays use":     {more: []source.Change{created("repro.py", "open('in.csv')\n"), created("in.csv", "1\n")}, want: suspects{"repro.py": unaccounted, "in.csv": unaccounted}},
		"what someone names":       {more: added("CHANGELOG.md", "Dockerfile", "ci/nightly.yml", "plan/a.bin"), work: Work{Said: "Added a changelog, and CI.", Asked: "a Dockerfile", Named: []string{"plan"}}},
		"what was moved":           {more: append(added("NEWS.rst"), source.Change{Path: "NEWS.txt", Old: "y\n", Deleted: true})},
		"links": {
			more: []source.Change{link("app/lib.py", "/home/me/lib.py"), link("docs/up.md", "../../up.md"), link("docs/cart.md", "../cart.py")}, work: Work{Said: "lib.py"},
			want: suspects{"app/lib.py": leadsOutside, "docs/up.md": leadsOutside},
		},
		"ignored, but for a habit": {more: added("debug.log", "app/gen/b.pb"), work: Work{Said: "see debug.log"}, want: suspects{"debug.log": ignored}},
		"the set-up's":             {more: []source.Change{{Path: "deps.lock", Old: "1\n", New: "2\n"}}, want: suspects{"deps.lock": bySetUp}},
		"line endings":             {more: []source.Change{reEnded}, want: suspects{"docs/guide.md": onlyEndings}},
		"line endings on purpose":  {more: []source.Change{reEnded}, work: Work{Asked: "Drop the CRLF"}},
	} {
		f := facts{
			Work: c.work, changed: append(c.more, mended), asSetUp: []string{"deps.lock"}, ignored: []string{"debug.log", "app/gen/a.pb", "app/gen/b.pb"},
			before: []string{"cart.py", "README.md", "docs/guide.md", "app/main.py", "app/db/0001.sql", "app/gen/a.pb", "tests/test_old.py"},
		}
		if got := f.suspects(); len(got)+len(c.want) > 0 && !cmp.Equal(got, c.want) {
			t.Errorf("%s (-want +got):\n%s", name, cmp.Diff(c.want, got))
		}
	}
	if got := (facts{changed: added("LICENSE", ".editorconfig")}).suspects(); len(got) > 0 {
		t.Errorf("all of a change is suspect: %v", got)
	}
}

func TestNewCodeThatNothingNamesIsPointedOut(t *testing.T) {
	f := facts{Work: Work{Said: "Added a migration, 0002_tax.", Named: []string{"plan"}}, before: []string{"cart.py", "app/main.py", "pay/pay.go"}, changed: []source.Change{
		{Path: "cart.py", Old: "x = 1\n", New: "from app.money import ZERO\n", Added: []int{1}}, created("app/money.py", "ZERO = 0\n"), created("app/0002_tax.py", "up()\n"),
		created("plan/a.py", "x\n"), created("pay/tax.go", "package pay\n"), created("tests/test_cart.py", "x\n"), created("docs/cart.md", "x\n"),
		created("app/try_it.py", "print('try_it')\n"), created("tmp/poke.go", "package main\n"), created("repro.py", "import app.try_it\n"),
	}}
	if got, want := f.unnamed(f.suspects()), []string{"app/try_it.py", "tmp/poke.go"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoNeededFileIsSparedAndTheTrialsAreBounded(t *testing.T) {
	for count := 1; count < 40; count++ {
		files := strings.Split("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMN"[:count], "")
		for _, needed := range files {
			trials := 0
			spared, _ := spare(files, func(gone []string) (bool, error) {
				trials++
				return !slices.Contains(gone, needed), nil
			})
			if slices.Contains(spared, needed) || trials > mostTrials || count <= 8 && len(spared) != count-1 {
				t.Fatalf("of %d files, with %s needed, %d trials spared %q", count, needed, trials, spared)
			}
		}
	}
}
