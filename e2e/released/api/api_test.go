// Package api holds the Go names that a release exported against today's.
package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/txtar"
)

const module = "okstra"

func TestReleasedNamesAreKept(t *testing.T) {
	releases, _ := filepath.Glob("testdata/*.txt") // the pattern is well formed
	if len(releases) == 0 {
		t.Fatal("testdata has no release")
	}
	today := compiled(t, "../../..")
	for _, file := range releases {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, change := range breaks(declared(t, archive), today) {
			t.Errorf("code that was written against %s would break: %s", file, change)
		}
	}
}

func TestOnlyABreakOutsideInternalCounts(t *testing.T) {
	const source = `
-- okstra/internal/price --
package price
type Price struct{ Cents int }
-- okstra/shop --
package shop
import "okstra/internal/price"
const Limit = 3
type Cart struct { Total price.Price "json:\"total\""; count int }
func (c *Cart) Add(n int) {}
type Till interface{ Ring() }
func First[T any](all []T) T {}
`
	released := declared(t, txtar.Parse([]byte(source)))
	stored := declarations(released)
	for _, c := range []struct {
		from, to string
		breaks   bool
	}{
		{"const Limit = 3", "const Limit, Floor = 3, 1", false},
		{"Cents int", "Won int64", false},
		{"count int", "size uint", false},
		{"count int", "items []int", true},
		{"total", "sum", true},
		{"Limit = 3", "Limit = 4", true},
		{"Add(n int)", "Put(n int)", true},
		{"Add(n int)", "Add(n ...int)", true},
		{"Ring()", "Ring(); Open()", true},
		{"[]T) T", "[]T) *T", true},
		{"-- okstra/shop", "-- okstra/internal/shop", true},
	} {
		changed := declared(t, txtar.Parse([]byte(strings.Replace(source, c.from, c.to, 1))))
		if found := breaks(declared(t, stored), changed); (len(found) > 0) != c.breaks {
			t.Errorf("%q becomes %q: the breaks are %q", c.from, c.to, found)
		}
	}
}

func breaks(released, today []*types.Package) (found []string) {
	report := apidiff.ModuleChanges(&apidiff.Module{Path: module, Packages: released}, &apidiff.Module{Path: module, Packages: today})
	for _, change := range report.Changes {
		if !change.Compatible {
			found = append(found, change.Message)
		}
	}
	tags := jsonTags(today)
	for field, was := range jsonTags(released) {
		if is, kept := tags[field]; kept && is != was {
			found = append(found, fmt.Sprintf("%s: its tag changed from `%s` to `%s`", field, was, is))
		}
	}
	return found
}

// jsonTags has the JSON tag of each exported field, which apidiff does not look at.
func jsonTags(packages []*types.Package) map[string]string {
	tags := map[string]string{}
	for _, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			named, ok := pkg.Scope().Lookup(name).Type().(*types.Named)
			if !ok || !named.Obj().Exported() || named.Obj().Pkg() != pkg {
				continue
			}
			fields, _ := named.Underlying().(*types.Struct)
			for i := 0; fields != nil && i < fields.NumFields(); i++ {
				tags[pkg.Path()+"."+named.Obj().Name()+"."+fields.Field(i).Name()] = jsonTag(fields, i)
			}
		}
	}
	return tags
}

func jsonTag(fields *types.Struct, i int) string {
	if value, ok := reflect.StructTag(fields.Tag(i)).Lookup("json"); ok {
		return fmt.Sprintf("json:%q", value)
	}
	return ""
}

func public(path string) bool {
	parts := strings.Split(path, "/")
	return parts[0] == module && !slices.Contains(parts, "internal")
}

// compiled returns the public packages of the checkout in root.
func compiled(t *testing.T, root string) (packages []*types.Package) {
	t.Helper()
	paths := strings.Fields(string(goList(t, root, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...")))
	paths = slices.DeleteFunc(paths, func(path string) bool { return !public(path) })
	exports := map[string]string{}
	listing := json.NewDecoder(bytes.NewReader(goList(t, root, append([]string{"-export", "-deps", "-json=ImportPath,Dir,Export"}, paths...)...)))
	for listing.More() {
		var listed struct{ ImportPath, Dir, Export string }
		if err := listing.Decode(&listed); err != nil {
			t.Fatal(err)
		}
		exports[listed.ImportPath] = listed.Export
		_, _ = os.ReadDir(listed.Dir) // so that go test does not reuse its result after a change in there
	}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, path := range paths {
		pkg, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, pkg)
	}
	return packages
}

func goList(t *testing.T, root string, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Stderr = root, &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &complaints)
	}
	return output
}

// declared returns the public packages of an archive that has one file for each package, named by its path.
func declared(t *testing.T, archive *txtar.Archive) (packages []*types.Package) {
	t.Helper()
	imports := archiveImporter{archive, map[string]*types.Package{}}
	for _, file := range archive.Files {
		pkg, err := imports.Import(file.Name)
		if err != nil {
			t.Fatal(err)
		}
		if public(file.Name) {
			packages = append(packages, pkg)
		}
	}
	return packages
}

type archiveImporter struct {
	archive *txtar.Archive
	checked map[string]*types.Package
}

func (a archiveImporter) Import(path string) (*types.Package, error) {
	if pkg := a.checked[path]; pkg != nil {
		return pkg, nil
	}
	at := slices.IndexFunc(a.archive.Files, func(file txtar.File) bool { return file.Name == path })
	if at < 0 {
		return nil, fmt.Errorf("the archive has no %s", path)
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, a.archive.Files[at].Data, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: a, IgnoreFuncBodies: true}
	a.checked[path], err = config.Check(path, positions, []*ast.File{file}, nil)
	return a.checked[path], err
}
