package api

import (
	"bytes"
	"flag"
	"fmt"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

var checkout = flag.String("store", "", "store the names of the release that is checked out in this `folder`, under the folder's name")

func TestStoreARelease(t *testing.T) {
	if *checkout == "" {
		t.Skip("only with -store")
	}
	packages := compiled(t, *checkout)
	archive := declarations(packages)
	archive.Comment = []byte("The exported names of a release, and as much of other packages as they mention. Generated; never change it.\n")
	if found := breaks(declared(t, archive), packages); len(found) > 0 {
		t.Fatalf("the declarations are not those of the release: %q", found)
	}
	if err := os.WriteFile(filepath.Join("testdata", filepath.Base(*checkout)+".txt"), txtar.Format(archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

// declarations writes what packages export as Go source, which later versions of Go can read, unlike the compiler's export data.
func declarations(packages []*types.Package) *txtar.Archive {
	files := sourceFiles{}
	for _, pkg := range packages {
		files.of(pkg)
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				files.declare(object)
			}
		}
	}
	archive := &txtar.Archive{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		archive.Files = append(archive.Files, txtar.File{Name: path, Data: files[path].source()})
	}
	return archive
}

// sourceFiles has a file for each import path.
type sourceFiles map[string]*sourceFile

type sourceFile struct {
	pkg      *types.Package
	imports  map[string]string // local name → path
	declared map[string]string // name → source
}

func (s sourceFiles) of(pkg *types.Package) *sourceFile {
	if s[pkg.Path()] == nil {
		s[pkg.Path()] = &sourceFile{pkg, map[string]string{}, map[string]string{}}
	}
	return s[pkg.Path()]
}

func (s sourceFiles) declare(object types.Object) {
	if object.Pkg() == nil {
		return // error, any and the like
	}
	file, name := s.of(object.Pkg()), object.Name()
	if _, done := file.declared[name]; done {
		return
	}
	file.declared[name] = "" // a type may mention itself
	s.mention(object.Type())
	var source string
	switch object := object.(type) {
	case *types.Const:
		typeName := " " + file.typeName(object.Type())
		if strings.HasPrefix(typeName, " untyped ") {
			typeName = ""
		}
		source = fmt.Sprintf("const %s%s = %s", name, typeName, object.Val().ExactString())
	case *types.Var:
		source = fmt.Sprintf("var %s %s", name, file.typeName(object.Type()))
	case *types.Func:
		source = "func " + file.function(object)
	case *types.TypeName:
		source = s.defineType(file, object)
	}
	file.declared[name] = source
}

func (s sourceFiles) defineType(file *sourceFile, object *types.TypeName) string {
	if alias, ok := object.Type().(*types.Alias); ok {
		s.mention(alias.Rhs())
		return fmt.Sprintf("type %s = %s", file.typeName(alias), file.typeName(alias.Rhs()))
	}
	named, open := object.Type().(*types.Named), public(object.Pkg().Path())
	underlying := named.Underlying()
	if fields, ok := underlying.(*types.Struct); ok {
		underlying = visibleFields(fields, open)
	}
	s.mention(underlying)
	lines := []string{fmt.Sprintf("type %s %s", file.typeName(named), file.typeName(underlying))}
	for method := range named.Methods() {
		if open && method.Exported() {
			s.mention(method.Type())
			lines = append(lines, fmt.Sprintf("func (%s) %s", file.typeName(method.Signature().Recv().Type()), file.function(method)))
		}
	}
	return strings.Join(lines, "\n")
}

// visibleFields leaves out the fields that nothing is promised of, but keeps whether the struct can be compared.
func visibleFields(all *types.Struct, open bool) *types.Struct {
	var fields []*types.Var
	var tags []string
	for i := range all.NumFields() {
		if field := all.Field(i); open && (field.Exported() || field.Embedded()) {
			fields, tags = append(fields, field), append(tags, jsonTag(all, i))
		}
	}
	if !types.Comparable(all) {
		fields = append(fields, types.NewField(0, nil, "_", types.NewSlice(types.Typ[types.Int]), false))
	}
	return types.NewStruct(fields, tags)
}

// mention declares each named type that t is made of.
func (s sourceFiles) mention(t types.Type) {
	switch t := t.(type) {
	case *types.Named:
		s.declare(t.Obj())
		for argument := range t.TypeArgs().Types() {
			s.mention(argument)
		}
		s.mentionConstraints(t.TypeParams())
	case *types.Alias:
		s.declare(t.Obj())
	case *types.Map:
		s.mention(t.Key())
		s.mention(t.Elem())
	case interface{ Elem() types.Type }:
		s.mention(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			s.mention(field.Type())
		}
	case *types.Signature:
		for _, variable := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			s.mention(variable.Type())
		}
		s.mentionConstraints(t.TypeParams())
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			s.mention(embedded)
		}
		for method := range t.ExplicitMethods() {
			s.mention(method.Type())
		}
	}
}

func (s sourceFiles) mentionConstraints(parameters *types.TypeParamList) {
	for parameter := range parameters.TypeParams() {
		s.mention(parameter.Constraint())
	}
}

func (f *sourceFile) typeName(t types.Type) string { return types.TypeString(t, f.localName) }

func (f *sourceFile) function(function *types.Func) string {
	var signature bytes.Buffer
	types.WriteSignature(&signature, function.Signature(), f.localName)
	return function.Name() + signature.String() + " {}"
}

func (f *sourceFile) localName(pkg *types.Package) string {
	if pkg == f.pkg {
		return ""
	}
	name := pkg.Name()
	for f.imports[name] != "" && f.imports[name] != pkg.Path() {
		name += "_"
	}
	f.imports[name] = pkg.Path()
	return name
}

func (f *sourceFile) source() []byte {
	source := fmt.Appendf(nil, "package %s\n", f.pkg.Name())
	for _, name := range slices.Sorted(maps.Keys(f.imports)) {
		source = fmt.Appendf(source, "import %s %q\n", name, f.imports[name])
	}
	for _, name := range slices.Sorted(maps.Keys(f.declared)) {
		source = fmt.Appendln(source, f.declared[name])
	}
	return source
}
