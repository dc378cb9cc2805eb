package say_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"okstra/internal/lang"
	"okstra/internal/lang/say"
)

const projectRoot = "../../.."

// The lead's words reach a person through these fields, and through these arguments of these functions.
var (
	shownFields = []string{"Title", "Caption", "Text", "Items", "Head", "Statement", "Checked", "Why", "Label", "Options", "Rationale", "Summary"}
	shownCalls  = map[string]int{
		"Violate": 0, "Ready": 1, "NewTable": 0, "table": 0, "section": 1, "captioned": 0, "facts": 0, "shell": 0,
	}
)

// A folder is the source of one package, less its tests.
type folder struct {
	*source
	dir   string
	files []*ast.File
	seen  map[ast.Node]bool
}

// A source is what the project's code says. Each of its maps gives the place of a text.
type source struct {
	positions *token.FileSet
	// sayers has the index of the format among the arguments of each function that hands it on to this package.
	sayers map[string]int
	// said has their formats, and used those and every other literal.
	said, used map[string]string
	// shown has the literals that reach a person, and pieced what reaches one after it was put together in another way.
	shown, pieced map[string]string
}

var readSource = sync.OnceValues(func() (*source, error) {
	s := &source{token.NewFileSet(), map[string]int{"say.F": 0, "say.Errorf": 0}, map[string]string{}, map[string]string{}, map[string]string{}, map[string]string{}}
	folders := map[string]*folder{}
	for _, top := range []string{"app", "dispatch", "internal", "panes", "phases", "schemas", "tui"} {
		err := fs.WalkDir(os.DirFS(projectRoot), top, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata") {
				return err
			}
			file, err := parser.ParseFile(s.positions, filepath.Join(projectRoot, path), nil, 0)
			dir := filepath.Dir(path)
			if folders[dir] == nil {
				folders[dir] = &folder{source: s, dir: dir, seen: map[ast.Node]bool{}}
			}
			folders[dir].files = append(folders[dir].files, file)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for known := 0; known < len(s.sayers); {
		known = len(s.sayers)
		for _, f := range folders {
			f.inspect(f.findSayers)
		}
	}
	for dir, f := range folders {
		f.inspect(f.findSaid)
		if !strings.HasPrefix(dir, "phases") && !slices.Contains([]string{"internal/report", "internal/run", "internal/run/matrix", "internal/run/next"}, dir) {
			continue
		}
		f.files = slices.DeleteFunc(f.files, func(file *ast.File) bool {
			// These word what is published, what a program reads, PROGRESS lines, a command line, and a multiplexer's own status.
			return slices.Contains([]string{"story.go", "sarif.go", "progress.go", "request.go", "sidebar.go"}, filepath.Base(s.positions.Position(file.Pos()).Filename))
		})
		f.inspect(f.findShown)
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

func (f *folder) place(n ast.Node) string {
	return strings.TrimPrefix(f.positions.Position(n.Pos()).String(), projectRoot+"/")
}

// sayer names a function, which is known by its name alone wherever it can be called.
func (f *folder) sayer(fun ast.Expr) string {
	if selector, ok := fun.(*ast.SelectorExpr); ok && slices.Contains([]string{"say", "fmt", "textfile"}, name(selector.X)) {
		return name(selector.X) + "." + name(fun)
	}
	if ast.IsExported(name(fun)) {
		return name(fun)
	}
	return f.dir + "." + name(fun)
}

// format returns the format and the arguments of a call that says something.
func (f *folder) format(n ast.Node) (format ast.Expr, args []ast.Expr) {
	if call, ok := n.(*ast.CallExpr); ok {
		if at, says := f.sayers[f.sayer(call.Fun)]; says && at < len(call.Args) {
			return call.Args[at], call.Args[at+1:]
		}
	}
	return nil, nil
}

func (f *folder) findSayers(n ast.Node) bool {
	note := func(called ast.Expr, signature *ast.FuncType) {
		var parameters []string
		for _, field := range signature.Params.List {
			for _, parameter := range field.Names {
				parameters = append(parameters, parameter.Name)
			}
		}
		ast.Inspect(n, func(inner ast.Node) bool {
			if format, _ := f.format(inner); name(format) == "format" && slices.Contains(parameters, "format") {
				f.sayers[f.sayer(called)] = slices.Index(parameters, "format")
			}
			return true
		})
	}
	switch n := n.(type) {
	case *ast.FuncDecl:
		note(n.Name, n.Type)
	case *ast.AssignStmt:
		if function, ok := n.Rhs[0].(*ast.FuncLit); ok {
			note(n.Lhs[0], function.Type)
		}
	}
	return true
}

func (f *folder) findSaid(n ast.Node) bool {
	if text, ok := literal(n); ok {
		f.used[say.Parse(text).ID] = f.place(n)
		return false
	}
	format, _ := f.format(n)
	text, ok := literal(format)
	// A refusal that is written as a sentence ends a run, and is its summary. The others are errors of a command.
	if call, _ := n.(*ast.CallExpr); ok && (name(call.Fun) != "Refuse" || ast.IsExported(text)) {
		f.said[text] = f.place(n)
	}
	return true
}

// counts returns the formats of a call of text.Count.
func counts(n ast.Node) []string {
	if call, ok := n.(*ast.CallExpr); ok && name(call.Fun) == "Count" && len(call.Args) == 2 {
		if noun, ok := literal(call.Args[1]); ok && name(call.Fun.(*ast.SelectorExpr).X) == "text" {
			return []string{"%d " + noun, "%d " + noun + "s"}
		}
	}
	return nil
}

// literal returns the value of a string literal, or of a sum of them.
func literal(n ast.Node) (string, bool) {
	switch n := n.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(n.Value)
		return text, err == nil
	case *ast.BinaryExpr:
		left, leftOK := literal(n.X)
		right, rightOK := literal(n.Y)
		return left + right, leftOK && rightOK && n.Op == token.ADD
	default:
		return "", false
	}
}

func name(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.ArrayType:
		return name(e.Elt)
	default:
		return ""
	}
}

// forWorkers reports whether n makes something that no report shows: a part of a prompt, a pull request, or an error.
func forWorkers(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return n.Name.Name == "Attachment"
	case *ast.CompositeLit:
		return slices.Contains([]string{"Attachment", "Story", "Draft"}, name(n.Type))
	case *ast.CallExpr:
		return slices.Contains([]string{"Listed", "Errorf", "New", "MustCompile", "Format"}, name(n.Fun))
	default:
		return false
	}
}

func (f *folder) findShown(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.KeyValueExpr:
		if slices.Contains(shownFields, name(n.Key)) {
			f.follow(n.Value)
		}
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			if _, field := target.(*ast.SelectorExpr); field && slices.Contains(shownFields, name(target)) && i < len(n.Rhs) {
				f.follow(n.Rhs[i])
			}
		}
	case *ast.CallExpr:
		if i, ok := shownCalls[name(n.Fun)]; ok && i < len(n.Args) {
			f.follow(n.Args[i])
		}
		if format, _ := f.format(n); format != nil {
			f.follow(n)
		}
	case *ast.CompositeLit:
		if name(n.Type) == "fact" {
			f.follow(n.Elts...)
		}
	}
	return !forWorkers(n)
}

// follow notes the texts that each of all is made of, through variables and the package's own functions.
func (f *folder) follow(all ...ast.Expr) {
	for _, e := range all {
		if f.seen[e] || forWorkers(e) {
			continue
		}
		f.seen[e] = true
		format, args := f.format(e)
		if text, ok := literal(e); ok {
			f.shown[text] = f.place(e)
		} else if text, ok := literal(format); ok {
			form := say.Parse(text)
			phrase, known := lang.Korean.Phrasebook().Phrase(form.ID)
			for i, from := range form.Takes {
				if known && phrase.Own(i) && from < len(args) {
					f.follow(args[from])
				}
			}
		} else if pieced := piecedFormat(e); pieced != "%s" {
			f.pieced[pieced] = f.place(e)
		} else {
			for _, count := range counts(e) {
				f.said[count] = f.place(e)
			}
			f.follow(f.sources(e)...)
		}
	}
}

// piecedFormat writes a sum of strings, a Sprintf or a strings.Join as one format.
func piecedFormat(e ast.Expr) string {
	if text, ok := literal(e); ok {
		return text
	}
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return piecedFormat(e.X) + piecedFormat(e.Y)
	case *ast.CallExpr:
		if name(e.Fun) == "Sprintf" {
			return piecedFormat(e.Args[0])
		}
		if selector, ok := e.Fun.(*ast.SelectorExpr); ok && name(selector.X) == "strings" && name(e.Fun) == "Join" {
			return "%s" + piecedFormat(e.Args[1]) + "%s"
		}
	}
	return "%s"
}

// sources returns the expressions that the value of e may come from.
func (f *folder) sources(e ast.Expr) (found []ast.Expr) {
	switch e := e.(type) {
	case *ast.CompositeLit:
		if name(e.Type) == "string" {
			return e.Elts
		}
	case *ast.CallExpr:
		if slices.Contains([]string{"append", "Join", "Concat", "Or", "TrimSpace", "Redact", "join", "marked", "withMark", "itemText"}, name(e.Fun)) {
			return e.Args
		}
		f.inspect(func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				return n.Name.Name == name(e.Fun)
			case *ast.FuncLit:
				return false
			case *ast.ReturnStmt:
				found = append(found, n.Results[:min(len(n.Results), 1)]...)
			}
			return true
		})
	case *ast.Ident:
		f.inspect(func(n ast.Node) bool {
			var targets, values []ast.Expr
			switch n := n.(type) {
			case *ast.AssignStmt:
				if targets, values = n.Lhs, n.Rhs; n.Tok == token.ADD_ASSIGN {
					values = []ast.Expr{&ast.BinaryExpr{X: n.Lhs[0], Y: n.Rhs[0]}}
				}
			case *ast.ValueSpec:
				for _, target := range n.Names {
					targets, values = append(targets, target), n.Values
				}
			}
			for i, target := range targets[:min(len(targets), len(values))] {
				if target, ok := target.(*ast.Ident); ok && target.Obj == e.Obj && target.Name == e.Name {
					found = append(found, values[i])
				}
			}
			return true
		})
	}
	return found
}

func (f *folder) inspect(visit func(ast.Node) bool) {
	for _, file := range f.files {
		ast.Inspect(file, visit)
	}
}

var (
	anyVerb = regexp.MustCompile(`%[-+#\d.]*(?:\[\d+\])?[a-z]`)
	// typed is what the operator would type, which stays as it is.
	typed = regexp.MustCompile("`[^`]*`|\\b(okstra (run|answer|approve|fix|revise|resume|review|recheck|show|watch|stage)|git|gh)\\b.*|--[a-z-]+|'[^']*'")
	prose = regexp.MustCompile(`[A-Za-z]{2,} +[A-Za-z]{2,}|^[A-Z][a-z]+\b|\b[a-z]{2,} +%|%[a-z] +[a-z]{2,}`)
)

func isProse(format string) bool {
	return slices.ContainsFunc(strings.Split(anyVerb.ReplaceAllString(format, "%s"), "\n"), func(line string) bool {
		return prose.MatchString(typed.ReplaceAllString(line, ""))
	})
}

// hasKorean reports whether the catalogue has a line for a format.
func hasKorean(format string) bool {
	book, form := lang.Korean.Phrasebook(), say.Parse(format)
	_, phrase := book.Phrase(form.ID)
	_, text := book.Text(say.Fill(form.ID, []string{"1"})) // as in "1 file"
	return phrase || text && (len(form.Verbs) == 0 || strings.HasPrefix(format, "%d "))
}

func TestEveryQuestionNoticeAndLabelOfTheLeadHasItsKorean(t *testing.T) {
	s := projectSource(t)
	all := maps.Clone(s.said)
	for text, place := range s.shown {
		all[strings.ReplaceAll(text, "%", "%%")] = place
	}
	for _, way := range []string{
		"Which direction should be planned?", "Stop the run", "Rests on", "No other worker has judged it.", "Done when", "raised as: %s", "%d questions",
		"Other okstra processes cannot reach this run: %v.",
	} {
		if all[way] == "" {
			t.Errorf("%q was not found in the source", way)
		}
	}
	for format, place := range all {
		if isProse(format) && !hasKorean(format) {
			t.Errorf("%s has no Korean; add it to a file in internal/lang/ko, with the verbs that its README.md lists:\n%q: \"…\"", place, say.Parse(format).ID)
		}
	}
}

func TestNoShownTextIsPiecedTogetherWithoutItsID(t *testing.T) {
	for format, place := range projectSource(t).pieced {
		form := say.Parse(format)
		holdsTexts := say.Wordless(form.ID) && strings.Contains(form.ID, "%s") && (strings.ContainsAny(format, " \n") || strings.HasSuffix(format, ".") || format == "%s%s")
		if isProse(format) || holdsTexts {
			t.Errorf("%s: %q would be English in a Korean report; make it with say.F or say.Join", place, format)
		}
	}
}

// labels returns the HTML page's source, and the labels that it has worded.
func labels(t *testing.T) (pages string, all []string) {
	for _, page := range []string{"report.html", "review.html"} {
		content, err := os.ReadFile(filepath.Join(projectRoot, "internal/report", page))
		if err != nil {
			t.Fatal(err)
		}
		pages += string(content)
	}
	for _, label := range regexp.MustCompile(`\{\{say "([^"]+)"`).FindAllStringSubmatch(pages, -1) {
		all = append(all, label[1])
	}
	return pages, all
}

func TestEveryLabelOfTheHTMLPageHasItsKorean(t *testing.T) {
	pages, all := labels(t)
	for _, label := range all {
		if !hasKorean(label) {
			t.Errorf("%q has no Korean", label)
		}
	}
	static := regexp.MustCompile(`(?s)\{\{.*?\}\}`).ReplaceAllString(pages, "")
	if left := regexp.MustCompile(`(>\s*|aria-label=")[A-Za-z][^<"]*`).FindAllString(static, -1); left != nil {
		t.Errorf("%q must go through say", left)
	}
}

// A line of a few words and no arguments may be a token that is spelled out.
func TestNoStoredTextOfTheCatalogueIsUnused(t *testing.T) {
	used := projectSource(t).used
	_, all := labels(t)
	for _, e := range lang.Korean.Entries() {
		english, held := e.Stored()
		id := say.Parse(english).ID
		// The code may add a full stop, have the words that begin it, count a noun, or say "it" for a provider's name.
		ways := []string{id, id + ".", strings.TrimSuffix(id, "%s"), strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(id, "%d "), "1 "), "s"), "%s " + strings.TrimPrefix(id, "it ")}
		token := !strings.Contains(id, "%") && strings.Count(id, " ") < 3 && e.File != "refusals.yaml" || say.Wordless(id)
		if held && !token && e.File != "released.yaml" && !slices.ContainsFunc(ways, func(way string) bool { return used[way] != "" }) && !slices.Contains(all, english) {
			t.Errorf("no code says %q. If a release stored it, move line %d of internal/lang/ko/%s to released.yaml; else delete it", english, e.Line, e.File)
		}
	}
}
