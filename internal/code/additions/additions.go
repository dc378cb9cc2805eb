// Package additions finds what a change newly offers to its callers: public names, flags and routes.
package additions

import (
	"regexp"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/lang/say"
	"okstra/internal/text"
)

// Kind is what an [Addition] is.
type Kind string

// The kinds.
const (
	Name  Kind = "public name"
	Flag  Kind = "flag"
	Route Kind = "route"
)

// An Addition is one thing that callers can newly use.
type Addition struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
}

func (a Addition) String() string {
	return say.F("%s `%s` in %s:%d", a.Kind, a.Name, a.File, a.Line)
}

type pattern = func() *regexp.Regexp

// Each pattern has the name in its last group that matched.
var (
	names = map[source.Language]pattern{
		source.Go:         text.Pattern(`(?m)^(?:func(?: \((?:\w+ )?\*?[A-Z][^)]*\))?|type|var|const) ([A-Z]\w*)`),
		source.Python:     text.Pattern(`(?m)^(?:(?:async )?def|class) ([A-Za-z]\w*)|^    (?:async )?def ([A-Za-z]\w*)\(\s*(?:self|cls)\b`),
		source.JavaScript: text.Pattern(`(?m)^export (?:default )?(?:declare )?(?:abstract |async )?(?:function\*?|class|const|let|var|interface|type|enum) (\w+)`),
		source.Rust:       text.Pattern(`(?m)^[ \t]*pub (?:(?:async|unsafe|const) )*(?:fn|struct|enum|trait|type|const|static|mod) (\w+)`),
	}
	flags = text.Pattern(`\b(?:p?flags?|fs|\w*Flags\(\))\.(?:Bool|String|U?[Ii]nt|Float|Duration|Var|Func|Text|Count)\w*\((?:&?[\w.]+, )?"([\w-]+)"` +
		`|\b(?:add_argument|add_option|[oO]ption|requiredOption)\(\s*(?:["']-\w["'],\s*)?["'](?:-\w, )?--([\w-]+)` +
		`|\blong(?:\(| = )"([\w-]+)"`)
	routes = text.Pattern(`(?:\.(?:Handle|HandleFunc|Get|Post|Put|Patch|Delete|GET|POST|PUT|PATCH|DELETE|Route|Mount|route)|(?:@\w+|\bapp|\b\w*[rR]outer|\bserver|\bfastify)\.(?:get|post|put|patch|delete|all)` +
		`|#\[(?:get|post|put|patch|delete)|@(?:Get|Post|Put|Patch|Delete))\(\s*["'](?:[A-Z]+ )?(/[^"'\s]*)["']`)
)

// Of returns the additions in production code. What was only moved, or was there under another file, is none.
func Of(changes []source.Change) (found []Addition) {
	var before []Addition
	for _, c := range changes {
		if c.ChangesProduction() {
			before = append(before, offered(c.Path, c.Old)...)
		}
	}
	for _, c := range changes {
		if !c.ChangesProduction() {
			continue
		}
		for _, a := range offered(c.Path, c.New) {
			if !slices.ContainsFunc(slices.Concat(before, found), func(other Addition) bool { return other.Kind == a.Kind && other.Name == a.Name }) {
				found = append(found, a)
			}
		}
	}
	return found
}

func offered(file, content string) (found []Addition) {
	declared, known := names[source.LanguageOf(file)]
	if !known {
		return nil
	}
	code := source.ProductionCode(file, content)
	for _, sought := range []struct {
		kind Kind
		pattern
		prefix string
	}{{Name, declared, ""}, {Flag, flags, "--"}, {Route, routes, ""}} {
		if sought.kind == Name && source.LanguageOf(file) == source.Go && isClosed(file, code) {
			continue
		}
		for _, at := range sought.pattern().FindAllStringSubmatchIndex(content, -1) {
			// The match is in the text as written, which has the strings; it counts if it starts in code.
			start := at[0] + len(content[at[0]:at[1]]) - len(strings.TrimLeft(content[at[0]:at[1]], " \t"))
			if code[start] == content[start] {
				found = append(found, Addition{sought.kind, sought.prefix + lastGroup(content, at), file, source.LineAt(content, start)})
			}
		}
	}
	return found
}

var mainPackage = text.Pattern(`(?m)^package main\b`)

// isClosed reports whether no other module can import a Go file.
func isClosed(file, code string) bool {
	return strings.Contains("/"+file, "/internal/") || mainPackage().MatchString(code)
}

func lastGroup(content string, at []int) string {
	for len(at) > 2 && at[len(at)-1] < 0 {
		at = at[:len(at)-2]
	}
	return content[at[len(at)-2]:at[len(at)-1]]
}

// Unasked returns the additions that none of the texts names.
func Unasked(all []Addition, texts []string) []Addition {
	asked := strings.Join(texts, "\n")
	return slices.DeleteFunc(slices.Clone(all), func(a Addition) bool {
		name := regexp.QuoteMeta(a.Name)
		if a.Kind == Flag {
			name = "--?" + regexp.QuoteMeta(strings.TrimPrefix(a.Name, "--"))
		}
		named, _ := regexp.MatchString(`(^|[^\w/-])`+name+`($|[^\w/-])`, asked)
		return named
	})
}
