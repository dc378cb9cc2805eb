package internal

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders from the bottom up. A package imports from its own folder, and from the layers beneath.
var layers = [][]string{
	{"internal/lang", "internal/list"},
	{"internal/text"},
	{"internal/sys"},
	{"schemas"},
	{"internal/run"},
	{"internal/mcp"},
	{"internal/config", "internal/brief", "internal/git"},
	{"internal/secret"},
	{"internal/forge", "internal/code", "internal/services"},
	{"internal/workspace", "internal/toolchain"},
	{"internal/store"},
	{"internal/report"},
	{"prompts", "panes"},
	{"dispatch"},
	{"phases"},
	{"app", "tui"},
	{"cmd"},
	{"e2e", "bench"},
}

// testkit stands aside: any test may import it, and it imports nothing above internal.
const testkit = "internal/testkit"

func layerOf(folder string) int {
	if folder == testkit {
		folder = "prompts"
	}
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) })
}

// folderOf returns the folder of the layers that a path in the module lies in.
func folderOf(path string) string {
	first, rest, _ := strings.Cut(path, "/")
	if first != "internal" {
		return first
	}
	second, _, _ := strings.Cut(rest, "/")
	return first + "/" + second
}

func TestInternalHasFewFoldersAndEachHasALayer(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	folders := slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() })
	if len(folders) > 20 {
		t.Errorf("internal has %d folders, and may have 20; put the new one beneath that which has its job", len(folders))
	}
	for _, folder := range folders {
		if layerOf("internal/"+folder.Name()) < 0 {
			t.Errorf("internal/%s is in no layer; add it to the table", folder.Name())
		}
	}
}

func TestNoImportRunsBackUp(t *testing.T) {
	for _, folder := range append(slices.Concat(layers...), testkit) {
		err := fs.WalkDir(os.DirFS(".."), folder, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == "testdata":
				return fs.SkipDir
			case !strings.HasSuffix(path, ".go"):
				return nil
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../"+path, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, spec := range file.Imports {
				imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "okstra/")
				if ours && !mayImport(path, folderOf(imported)) {
					t.Errorf("%s imports %s, which is not in a layer beneath %s", path, imported, folder)
				}
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func mayImport(file, folder string) bool {
	own := folderOf(file)
	if folder == own || folder == testkit { // a lint rule keeps the product from the test kit
		return true
	}
	return layerOf(folder) >= 0 && layerOf(folder) < layerOf(own)
}
