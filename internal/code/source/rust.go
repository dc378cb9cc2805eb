package source

import (
	"path"
	"slices"
	"strings"

	"okstra/internal/text"
)

var (
	rustTestAttribute = text.Pattern(`#\[\s*(?:cfg\(\s*(?:all\(\s*(?:[^()]*,\s*)?)?test\b|(?:\w+::)*(?:test|rstest|test_case)\s*[\](])`)
	rustContainer     = text.Pattern(`\b(?:mod\s+\w+|impl\b[^{;]*?)\s*\{`)
	rustModule        = text.Pattern(`(?m)^(?:pub(?:\([^)]*\))?\s+)?mod\s+(\w+)\s*;`)
	rustItem          = text.Pattern(`^\s*(?:#|(?:pub|mod|fn|use|impl|async|unsafe|const|static|struct|enum|trait|type|extern)\b|\w+!)`)
)

// InlineTests returns the parts of blanked Rust code that are built only for tests, with their attributes.
func InlineTests(code string) []Span {
	var spans []Span
	for _, at := range rustTestAttribute().FindAllStringIndex(code, -1) {
		if len(spans) == 0 || !spans[len(spans)-1].Holds(at[0]) {
			spans = append(spans, RustItem(code, at[0]))
		}
	}
	return spans
}

// RustItem returns the item, field or statement that the attribute at the offset belongs to, with all its attributes.
func RustItem(code string, attribute int) Span {
	start := attribute
	for before := strings.TrimSpace(code[:start]); strings.HasSuffix(before, "]"); before = strings.TrimSpace(code[:start]) {
		open := strings.LastIndex(code[:start], "#[")
		if open < 0 || strings.TrimSpace(code[Closing(code, open+1):max(start, Closing(code, open+1))]) != "" {
			break
		}
		start = open
	}
	body := Closing(code, attribute+1)
	isItem := rustItem().MatchString(code[body:])
	for i := body; i < len(code); i++ {
		switch c := code[i]; {
		case c == '(', c == '[':
			i = Closing(code, i) - 1
		case c == '{':
			end := Closing(code, i)
			if strings.HasPrefix(code[end:], ";") {
				end++
			}
			return Span{start, end}
		case c == ';', c == ',' && !isItem:
			return Span{start, i + 1}
		case c == '}':
			return Span{start, i}
		}
	}
	return Span{start, len(code)}
}

// A container is a `mod` or `impl` block.
type container struct {
	header string // as in "mod cart {"
	body   Span   // between its braces
}

func containers(code string) []container {
	var all []container
	for _, at := range rustContainer().FindAllStringIndex(code, -1) {
		header := strings.Join(strings.Fields(code[at[0]:at[1]]), " ")
		all = append(all, container{header, Span{at[1], max(at[1], Closing(code, at[1]-1)-1)}})
	}
	return all
}

// around returns the headers of the containers that hold the offset, outermost first.
func around(all []container, offset int) []string {
	var headers []string
	for _, c := range all {
		if c.body.Start <= offset && offset <= c.body.End {
			headers = append(headers, c.header)
		}
	}
	return headers
}

// An inlineTest can be moved to another version of its file.
type inlineTest struct {
	Span
	within []string
}

// movableTests leaves out test-only fields and statements, which mean nothing away from their place.
func movableTests(content string) []inlineTest {
	code := Blank(".rs", content)
	all := containers(code)
	var tests []inlineTest
	for _, span := range InlineTests(code) {
		within := around(all, span.Start)
		if before := code[:span.Start]; strings.Count(before, "{")-strings.Count(before, "}") == len(within) {
			for span.Start > 0 && code[span.Start-1] <= ' ' { // its doc comment goes with it
				span.Start--
			}
			if header := innerDocs().FindString(content[span.Start:span.End]); header != "" {
				span.Start += len(header)
			}
			tests = append(tests, inlineTest{span, within})
		}
	}
	return tests
}

var innerDocs = text.Pattern(`^(?:\s*//!.*)+`)

// WithoutTests returns a Rust file's production code.
func WithoutTests(content string) string {
	for _, test := range slices.Backward(movableTests(content)) {
		content = content[:test.Start] + content[test.End:]
	}
	return content
}

// WithTestsOf returns the production code of one version of a Rust file with the tests of another.
func WithTestsOf(base, head string) string {
	product := Blank(".rs", WithoutTests(base))
	merged, homeless := inPlace(base, head, slices.DeleteFunc(movableTests(head), func(test inlineTest) bool {
		_, crate, is := strings.Cut(Blank(".rs", test.Of(head)), "extern crate ")
		return is && strings.Count(crate, ";") == 1 && strings.Contains(product, "extern crate "+crate) // the product has come to use it too
	}))
	for _, test := range homeless {
		all := containers(Blank(".rs", merged))
		at, missing := len(merged), test.within
		for _, c := range all {
			if chain := around(all, c.body.Start); len(chain) <= len(test.within) && slices.Equal(chain, test.within[:len(chain)]) &&
				len(test.within)-len(chain) < len(missing) {
				at, missing = c.body.End, test.within[len(chain):]
			}
		}
		added := "\n" + strings.Join(missing, " ") + test.Of(head) + "\n" + strings.Repeat("}", len(missing))
		merged = merged[:at] + added + merged[at:]
	}
	return merged
}

// inPlace puts tests of head where base has those of the same heading, since a macro is known only below its place.
// One that base lacks goes before the next that it has, or else is returned.
func inPlace(base, head string, tests []inlineTest) (merged string, homeless []inlineTest) {
	heading := func(test inlineTest, content string) string {
		before, _, _ := strings.Cut(Blank(".rs", test.Of(content)), "{")
		return strings.Join(append(strings.Fields(before), test.within...), " ")
	}
	places, free := movableTests(base), map[string][]int{}
	for i, place := range places {
		key := heading(place, base)
		free[key] = append(free[key], i)
	}
	put := make([]string, len(places))
	for _, test := range tests {
		homeless = append(homeless, test)
		if key := heading(test, head); len(free[key]) > 0 {
			homeless = slices.DeleteFunc(homeless, func(waiting inlineTest) bool {
				fits := slices.Equal(waiting.within, test.within)
				if fits {
					put[free[key][0]] += "\n" + strings.TrimPrefix(waiting.Of(head), "\n")
				}
				return fits
			})
			free[key] = free[key][1:]
		}
	}
	for i, place := range slices.Backward(places) {
		base = base[:place.Start] + put[i] + base[place.End:]
	}
	return base, homeless
}

// ChangesProduction reports whether c changes production code. In a Rust source file, it may change only the tests.
func (c Change) ChangesProduction() bool {
	if c.Role() != Production {
		return false
	}
	return LanguageOf(c.Path) != Rust || !slices.Equal(strings.Fields(WithoutTests(c.Old)), strings.Fields(WithoutTests(c.New)))
}

// ChangesInlineTests reports whether c changes tests that lie inside a source file.
func (c Change) ChangesInlineTests() bool {
	if LanguageOf(c.Path) != Rust || c.Role() != Production {
		return false
	}
	words := func(content string) (all []string) {
		for _, test := range movableTests(content) {
			all = append(all, strings.Fields(test.Of(content))...)
		}
		return all
	}
	return !slices.Equal(words(c.Old), words(c.New))
}

// RedFiles returns, by path, what to write into a checkout of the base so that it has the head's inline Rust tests
// and none of the head's production code. A new module with tests is declared, or they would not be built.
func RedFiles(changes []Change) map[string]string {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return c.Deleted || LanguageOf(c.Path) != Rust || RoleOf(c.Path) != Production
	})
	files := map[string]string{}
	for _, c := range changes {
		if len(movableTests(c.New)) > 0 {
			files[c.Path] = WithTestsOf(c.Old, c.New)
		}
	}
	for grew := true; grew; {
		grew = false
		for _, c := range changes {
			for _, declaration := range rustModule().FindAllStringSubmatch(Blank(c.Path, c.New), -1) {
				content, ok := files[c.Path]
				if !ok {
					content = c.Old
				}
				declared := content + "\n" + declaration[0] + "\n" // unless an unclosed comment swallows it
				if name := declaration[1]; hasModule(files, c.Path, name) && !declares(content, name) && declares(declared, name) {
					files[c.Path], grew = declared, true
				}
			}
		}
	}
	return files
}

func declares(content, module string) bool {
	return slices.ContainsFunc(rustModule().FindAllStringSubmatch(Blank(".rs", content), -1), func(m []string) bool { return m[1] == module })
}

func hasModule(files map[string]string, parent, name string) bool {
	dir := strings.TrimSuffix(parent, ".rs")
	if slices.Contains([]string{"lib", "main", "mod"}, path.Base(dir)) {
		dir = path.Dir(dir)
	}
	_, flat := files[path.Join(dir, name+".rs")]
	_, nested := files[path.Join(dir, name, "mod.rs")]
	return flat || nested
}
