package additions_test

import (
	"strings"
	"testing"

	"okstra/internal/code/additions"
	"okstra/internal/code/source"
)

func listed(all []additions.Addition) string {
	var names []string
	for _, a := range all {
		names = append(names, a.Name)
	}
	return strings.Join(names, " ")
}

func TestNewPublicNamesFlagsAndRoutesAreFound(t *testing.T) {
	for _, c := range [][4]string{
		{"cart.go", "func Old() {}\n", "func Old() {}\nfunc Sum() {}\nfunc (c *Cart) Add() {}\nfunc (c cart) Hidden() {}\nfunc own() {}\ntype Cart struct{}\n", "Sum Add Cart"},
		{"internal/cart.go", "", "func Sum() {\n\tmux.HandleFunc(\"GET /cart\", h)\n}\n", "/cart"},
		{"main.go", "", "package main\nfunc Run() {\n\tflag.BoolVar(&v, \"dry\", false, \"\")\n\tcmd.Flags().String(\"out\", \"\", \"\")\n}\n", "--dry --out"},
		{"cart.go", "", "// r.Get(\"/old\", h)\nvar s = `\nfunc Quoted() {}\n`\n", ""},
		{"cart.py", "", "@app.get('/cart')\ndef show():\n    p.add_argument('-v', '--verbose')\n    client.get('/other')\ndef _own(): pass\n", "show --verbose /cart"},
		{"cart.ts", "", "export async function sum() {}\nfunction own() {}\nrouter.post('/cart/:id', h)\nprogram.option('-d, --debug')\n", "sum --debug /cart/:id"},
		{"src/lib.rs", "", "pub fn sum() {}\npub(crate) fn own() {}\n#[cfg(test)]\nmod tests {\n    pub fn helper() {}\n}\n", "sum"},
		{"cart_test.go", "", "func TestSum() {}\n", ""},
	} {
		added := make([]int, strings.Count(c[2], "\n"))
		for i := range added {
			added[i] = i + 1
		}
		if got := listed(additions.Of([]source.Change{{Path: c[0], Old: c[1], New: c[2], Added: added}})); got != c[3] {
			t.Errorf("%q adds %q, want %q", c[2], got, c[3])
		}
	}
}

func TestANameThatMovedIsNotNew(t *testing.T) {
	moved := []source.Change{{Path: "a.go", Old: "func Sum() {}\n", Deleted: true}, {Path: "b.go", New: "func Sum() {}\n", Added: []int{1}}}
	if got := additions.Of(moved); got != nil {
		t.Errorf("got %v", got)
	}
}

func TestOnlyWhatNoRequirementNamesIsListed(t *testing.T) {
	all := []additions.Addition{{Name: "Sum"}, {Name: "Sum2"}, {Kind: additions.Flag, Name: "--dry"}, {Kind: additions.Flag, Name: "--out"}, {Name: "/cart"}, {Name: "/cart/all"}}
	if got := listed(additions.Unasked(all, []string{"cart.Sum() prints out the total with -dry", "GET /cart/all answers."})); got != "Sum2 --out /cart" {
		t.Errorf("got %q", got)
	}
}
