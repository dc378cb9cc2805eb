package stored_test

import (
	"go/ast"
	goparser "go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"okstra/internal/lang"
)

const projectRoot = "../../.."

// The lead's words reach a person through these fields, and through these arguments of these functions.
var (
	shownFields = []string{"Title", "Caption", "Text", "Items", "Head", "Statement", "Checked", "Why", "Label", "Options", "Rationale", "Summary"}
	shownCalls  = map[string]int{
		"Notice": 0, "Violate": 0, "Ready": 1, "NewTable": 0, "table": 0, "section": 1, "captioned": 0, "facts": 0, "shell": 0, "fail": 1, "hit": 2, "warn": 0,
	}
)

// A folder is the source of one package, less its tests.
type folder struct {
	positions *token.FileSet
	files     []*ast.File
	// shown has the format of each text that reaches a person, with where it stands.
	shown map[string]string
	seen  map[ast.Node]bool
}

func readFolders(t *testing.T, tops ...string) map[string]*folder {
	folders, positions := map[string]*folder{}, token.NewFileSet()
	for _, top := range tops {
		err := filepath.WalkDir(filepath.Join(projectRoot, top), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata") {
				return err
			}
			file, err := goparser.ParseFile(positions, path, nil, 0)
			dir := filepath.Dir(path)
			if folders[dir] == nil {
				folders[dir] = &folder{positions: positions, shown: map[string]string{}, seen: map[ast.Node]bool{}}
			}
			folders[dir].files = append(folders[dir].files, file)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return folders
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
		return slices.Contains([]string{"Listed", "Errorf", "New", "Refuse", "MustCompile", "Count", "Format"}, name(n.Fun))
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
		// A refusal that is written as a sentence ends a run, and is its summary. The others are errors of a command.
		if name(n.Fun) == "Refuse" && unicode.IsUpper(rune(formatOf(n.Args[1], new([]ast.Expr))[0])) {
			f.follow(n.Args[1])
		}
	case *ast.CompositeLit:
		if name(n.Type) == "fact" && len(n.Elts) > 0 {
			f.follow(n.Elts[0])
		}
	}
	return !forWorkers(n)
}

// follow notes the texts that e is made of, through variables and the package's own functions.
func (f *folder) follow(e ast.Expr) {
	if f.seen[e] || forWorkers(e) {
		return
	}
	f.seen[e] = true
	var inner []ast.Expr
	if format := formatOf(e, &inner); format != "%s" {
		f.shown[format] = f.positions.Position(e.Pos()).String()
	} else {
		inner = f.sources(e)
	}
	for _, e := range inner {
		f.follow(e)
	}
}

// formatOf writes a literal, a sum of strings or a Sprintf as one format, and adds its arguments to inner.
func formatOf(e ast.Expr, inner *[]ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		if literal, err := strconv.Unquote(e.Value); err == nil {
			return literal
		}
	case *ast.BinaryExpr:
		return formatOf(e.X, inner) + formatOf(e.Y, inner)
	case *ast.CallExpr:
		if name(e.Fun) == "Sprintf" || name(e.Fun) == "F" {
			*inner = append(*inner, e.Args[1:]...)
			return formatOf(e.Args[0], inner)
		}
	}
	*inner = append(*inner, e)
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
		if slices.Contains([]string{"append", "Join", "Concat", "Or", "join", "marked"}, name(e.Fun)) {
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
				targets, values = n.Lhs, n.Rhs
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

// worded reports whether a line of a format comes out in Korean, or is a piece of a longer text that does.
func worded(line string, keys []string) bool {
	piece := anyVerb.ReplaceAllString(line, "%s")
	if !prose.MatchString(typed.ReplaceAllString(piece, "")) {
		return true
	}
	sample := strings.TrimSpace(anyVerb.ReplaceAllStringFunc(line, func(verb string) string {
		if strings.HasSuffix(verb, "q") {
			return `"7"`
		}
		return "7"
	}))
	w := korean()
	// An argument at either end may be a sentence of its own.
	for _, s := range []string{sample, strings.TrimSpace(strings.Trim(sample, "7")), strings.TrimSuffix(sample, ".")} {
		if w.Of(s) != s {
			return true
		}
	}
	if whole := line[0] >= 'A' && line[0] <= 'Z' && !strings.Contains(line, "%") && !strings.HasSuffix(line, " "); whole {
		return false
	}
	return !slices.ContainsFunc(strings.Split(piece, "%s"), func(words string) bool {
		words = strings.Trim(words, " ,.")
		return !slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(key, words) })
	})
}

func TestEveryQuestionNoticeAndLabelOfTheLeadHasItsKorean(t *testing.T) {
	var keys []string
	for _, e := range lang.Korean.Entries() {
		if english, held := e.Stored(); held {
			keys = append(keys, anyVerb.ReplaceAllString(english, "%s"))
		}
	}
	all := map[string]string{}
	for _, f := range readFolders(t, "phases", "internal/report", "internal/run", "internal/run/matrix", "internal/run/next") {
		f.files = slices.DeleteFunc(f.files, func(file *ast.File) bool {
			// These word what is published, what a program reads, PROGRESS lines, and a multiplexer's own status.
			return slices.Contains([]string{"story.go", "sarif.go", "progress.go", "sidebar.go"}, filepath.Base(f.positions.Position(file.Pos()).Filename))
		})
		f.inspect(f.findShown)
		for format, position := range f.shown {
			all[format] = strings.TrimPrefix(position, projectRoot+"/")
		}
	}
	for _, way := range []string{"Which direction should be planned?", "Stop the run", "Rests on", "No other worker has judged it.", "Done when"} {
		if all[way] == "" {
			t.Errorf("%q was not found in the source", way)
		}
	}
	for format, position := range all {
		for line := range strings.SplitSeq(format, "\n") {
			if !worded(line, keys) {
				t.Errorf("%s has no Korean; add it to a file in internal/lang/ko, with the verbs that its README.md lists:\n%q: \"…\"", position, strings.TrimSpace(line))
			}
		}
	}
}

func TestEveryLabelOfTheHTMLPageHasItsKorean(t *testing.T) {
	for _, page := range []string{"../report.html", "../review.html"} {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, label := range regexp.MustCompile(`\{\{say "([^"]+)"`).FindAllStringSubmatch(string(content), -1) {
			if korean().Of(label[1]) == label[1] {
				t.Errorf("%s: %q has no Korean", page, label[1])
			}
		}
		static := regexp.MustCompile(`(?s)\{\{.*?\}\}`).ReplaceAllString(string(content), "")
		if left := regexp.MustCompile(`(>\s*|aria-label=")[A-Za-z][^<"]*`).FindAllString(static, -1); left != nil {
			t.Errorf("%s: %q must go through say", page, left)
		}
	}
}

// mostlyIn reports whether source has words, but for the first or the last three, which may be an argument there.
func mostlyIn(source, words string) bool {
	all := strings.Fields(words)
	return strings.Contains(source, strings.Join(all[1:], " ")) || len(all) > 5 && strings.Contains(source, strings.Join(all[:len(all)-3], " "))
}

// A text that is pieced together has no literal of its own, so its longest run of words is looked for.
func TestNoStoredTextOfTheCatalogueIsUnused(t *testing.T) {
	var source strings.Builder
	for _, f := range readFolders(t, "phases", "internal", "schemas", "dispatch") {
		f.inspect(func(n ast.Node) bool {
			if e, ok := n.(ast.Expr); ok {
				source.WriteString(formatOf(e, new([]ast.Expr)) + "\n")
			}
			return true
		})
	}
	for _, page := range []string{"../report.html", "../review.html"} {
		content, _ := os.ReadFile(page) // the test above reads them too
		source.Write(content)
	}
	between := regexp.MustCompile(`%[a-z]|[.,:;()]|^1 `)
	for _, e := range lang.Korean.Entries() {
		english, held := e.Stored()
		longest := strings.TrimSpace(slices.MaxFunc(between.Split(english, -1), func(a, b string) int { return len(a) - len(b) }))
		sentence := strings.Count(longest, " ") >= 3
		if held && sentence && e.File != "released.yaml" && e.File != "refusals.yaml" && !mostlyIn(source.String(), longest) {
			t.Errorf("no code says %q. If a release stored it, move line %d of internal/lang/ko/%s to released.yaml; else delete it", longest, e.Line, e.File)
		}
	}
}
