package lang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gopkg.in/yaml.v3"
)

const root = "../.."

// A source is what the project's code asks of the catalogue. It is parsed and not type-checked, to be quick.
type source struct {
	// asked has a place for each key, and kinds one for each kind of token that is named from a variable.
	asked, kinds map[string]string
	// constants has the values of each type, such as schemas.Status.
	constants map[string][]string
	// takers has the fields of each struct and the parameters of each function that has a Key, under its top folder and name.
	takers map[string][]slot
	// unasked has the literals of the console that go neither to the catalogue nor into an error.
	unasked map[token.Pos]string
	places  *token.FileSet
}

type slot struct {
	name  string
	isKey bool
}

var readSource = sync.OnceValues(func() (*source, error) {
	s := &source{
		asked: map[string]string{}, kinds: map[string]string{}, constants: map[string][]string{}, takers: map[string][]slot{},
		unasked: map[token.Pos]string{}, places: token.NewFileSet(),
	}
	parsed := map[string]*ast.File{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && (d.Name() == "testdata" || strings.HasPrefix(d.Name(), ".")):
			return fs.SkipDir
		case d.Name() != "profile.yaml" && (!strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go")):
			return nil
		}
		content, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return err
		}
		if d.Name() == "profile.yaml" {
			return s.readProfile(name, content)
		}
		parsed[name], err = parser.ParseFile(s.places, name, content, parser.SkipObjectResolution)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, pass := range []func(top string, file *ast.File){s.readDeclarations, s.readUses} {
		for name, file := range parsed {
			top, _, _ := strings.Cut(name, "/")
			pass(top, file)
		}
	}
	for kind, place := range s.kinds {
		for _, value := range s.constants[kind] {
			s.asked[kind+"|"+value] = place
		}
	}
	return s, nil
})

func projectSource(t *testing.T) *source {
	s, err := readSource()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// readProfile takes what the phase bar and the new-task form show of a task type.
func (s *source) readProfile(name string, content []byte) error {
	var profile struct {
		About   string
		Entry   bool
		Phases  []string
		Options []struct{ Usage string }
	}
	err := yaml.Unmarshal(content, &profile)
	for _, phase := range profile.Phases {
		s.asked["run.Phase|"+phase] = name
	}
	if profile.Entry {
		s.asked["profile|"+profile.About] = name
		for _, option := range profile.Options {
			s.asked["profile|"+option.Usage] = name
		}
	}
	return err
}

func (s *source) readDeclarations(top string, file *ast.File) {
	declare := func(name string, fields *ast.FieldList) {
		var slots []slot
		takes := false
		for _, field := range fields.List {
			takes = takes || isKey(field.Type)
			for _, name := range field.Names {
				slots = append(slots, slot{name.Name, isKey(field.Type)})
			}
		}
		if takes {
			s.takers[top+"/"+name] = slots
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.BasicLit:
			if top == "tui" {
				s.unasked[n.Pos()] = literal(n)
			}
		case *ast.FuncDecl:
			declare(n.Name.Name, n.Type.Params)
		case *ast.TypeSpec:
			if fields, ok := n.Type.(*ast.StructType); ok {
				declare(n.Name.Name, fields.Fields)
			}
		case *ast.ValueSpec:
			if kind, ok := n.Type.(*ast.Ident); ok && len(n.Values) == 1 && literal(n.Values[0]) != "" {
				name := file.Name.Name + "." + kind.Name
				s.constants[name] = append(s.constants[name], literal(n.Values[0]))
			}
		}
		return true
	})
}

func (s *source) readUses(top string, file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.CallExpr:
			s.readCall(top, n)
		case *ast.CompositeLit:
			s.fill(s.takers[top+"/"+lastName(n.Type)], n.Elts)
			if list, ok := n.Type.(*ast.ArrayType); ok { // its elements leave their type out
				for _, element := range n.Elts {
					if pair, ok := element.(*ast.KeyValueExpr); ok {
						element = pair.Value
					}
					if fields, ok := element.(*ast.CompositeLit); ok {
						s.fill(s.takers[top+"/"+lastName(list.Elt)], fields.Elts)
					}
				}
			}
		}
		return true
	})
}

func (s *source) readCall(top string, call *ast.CallExpr) {
	switch name, args := lastName(call.Fun), call.Args; {
	case isKey(call.Fun), name == "T" && len(args) > 0:
		s.ask("", args[0])
	case name == "N" && len(args) > 2:
		s.ask("", args[2])
		delete(s.unasked, args[1].Pos())
	case name == "Errorf":
		delete(s.unasked, args[0].Pos())
	case name == "Name" && len(args) == 2 && literal(args[0]) != "":
		delete(s.unasked, args[0].Pos())
		if s.ask(literal(args[0])+"|", args[1]); literal(args[1]) == "" {
			s.kinds[literal(args[0])] = s.places.Position(call.Pos()).String()
		}
	default:
		s.fill(s.takers[top+"/"+name], args)
	}
}

// fill asks for the literals that go into a slot for a Key, by position or by name.
func (s *source) fill(slots []slot, values []ast.Expr) {
	for i, value := range values {
		pair, named := value.(*ast.KeyValueExpr)
		for j, slot := range slots {
			if slot.isKey && named && slot.name == lastName(pair.Key) {
				s.ask("", pair.Value)
			} else if slot.isKey && i == j {
				s.ask("", value)
			}
		}
	}
}

func (s *source) ask(prefix string, e ast.Expr) {
	if key := literal(e); key != "" {
		s.asked[prefix+key] = s.places.Position(e.Pos()).String()
		delete(s.unasked, e.Pos())
	}
}

func isKey(e ast.Expr) bool {
	selector, ok := e.(*ast.SelectorExpr)
	return ok && lastName(selector.X) == "lang" && selector.Sel.Name == "Key"
}

func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	default:
		return ""
	}
}

// literal returns the value of a string literal, or of a sum of them, and is empty for anything else.
func literal(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		value, _ := strconv.Unquote(e.Value)
		return value
	case *ast.BinaryExpr:
		if left, right := literal(e.X), literal(e.Y); left != "" && right != "" {
			return left + right
		}
	}
	return ""
}
