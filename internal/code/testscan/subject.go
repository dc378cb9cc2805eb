package testscan

import (
	"cmp"
	"slices"

	"okstra/internal/code/source"
	"okstra/internal/text"
)

// A subject is the production code that a change touches.
type subject []module

// A module is one changed production file.
type module struct {
	path, stem string
	language   source.Language
	functions  map[string]bool // and methods
	types      map[string]bool
	private    map[string]bool // members that TypeScript declares so
	changed    map[string]bool // top-level functions with an added line
}

const (
	javaScriptFunction = `(?:export\s+)?(?:default\s+)?(?:(?:async\s+)?function\s*\*?\s*(?P<function>[\w$]+)` +
		`|(?:(?:const|let|var)\s+|(?:module\.)?exports\.)(?P<function>[\w$]+)\s*(?::[^=\n]+)?=\s*(?:async\s*)?(?:function\b|(?:<[^\n]*>)?\([^)]*\)[^=\n]*=>|[\w$]+\s*=>))`
	pythonFunction = `(?:async +)?def +(?P<function>\w+)`
	rustFunction   = `(?:pub(?:\([^)]*\))?\s+)?(?:(?:const|async|unsafe)\s+)*fn\s+(?P<function>\w+)`
)

var declarations = map[source.Language]pattern{
	source.Go:     text.Pattern(`(?m)^(?:func (?:\([^)]*\) (?P<method>\w+)|(?P<function>\w+))|(?:var |\t)(?P<function>\w+) += func\b|type (?P<type>\w+))`),
	source.Python: text.Pattern(`(?m)^[ \t]*(?:` + pythonFunction + `|class +(?P<type>\w+))`),
	source.Rust:   text.Pattern(`(?m)^[ \t]*(?:` + rustFunction + `|(?:pub(?:\([^)]*\))?\s+)?(?:struct|enum|impl)\b\s*(?P<type>\w*))`),
	source.JavaScript: text.Pattern(`(?m)^[ \t]*(?:` + javaScriptFunction + `|(?:export\s+)?(?:default\s+)?(?:abstract\s+)?class\s+(?P<type>[\w$]+)` +
		`|(?:private|protected)\s+(?:(?:static|async|readonly)\s+)*(?P<private>[\w$]+)` +
		`|(?:(?:public|static|async|override)\s+)*(?P<method>[\w$]+)\s*(?:<[^\n]*>)?\([^()]*\)\s*(?::[^{;\n]+)?\{)`),
}

func subjectOf(changes []source.Change) subject {
	var s subject
	for _, c := range changes {
		if language := source.LanguageOf(c.Path); language != source.Unsupported && c.Role() == source.Production && !c.Deleted {
			s = append(s, moduleOf(c, language))
		}
	}
	return s
}

func moduleOf(c source.Change, language source.Language) module {
	m := module{c.Path, stem(c.Path), language, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	f := file{text: c.New, code: source.ProductionCode(c.Path, c.New)}
	for _, d := range f.find(declarations[language]) {
		m.functions[cmp.Or(d.groups["function"], d.groups["method"], d.groups["private"])] = true
		m.types[d.groups["type"]], m.private[d.groups["private"]] = true, true
		if name := d.groups["function"]; name != "" && indentAt(f.code, d.Start) == 0 {
			first, last := source.LineAt(f.code, d.Start), source.LineAt(f.code, declarationEnd(f.code, d.Start)-1)
			m.changed[name] = slices.ContainsFunc(c.Added, func(line int) bool { return first <= line && line <= last })
		}
	}
	for _, names := range []map[string]bool{m.functions, m.types, m.private} {
		delete(names, "")
	}
	return m
}

// declarationEnd returns the end of the top-level declaration at start: that of its brackets and of the indented lines after them.
func declarationEnd(code string, start int) int {
	end := nextStatement(code, start)
	for end < len(code) && indentAt(code, end) > 0 {
		end = nextStatement(code, end)
	}
	for end > start+1 && code[end-1] <= ' ' {
		end--
	}
	return end
}

func (s subject) in(language source.Language) subject {
	return slices.DeleteFunc(slices.Clone(s), func(m module) bool { return m.language != language })
}

func (s subject) has(holds func(module) bool) bool { return slices.ContainsFunc(s, holds) }

func (s subject) defines(function string) bool {
	return s.has(func(m module) bool { return m.functions[function] })
}
