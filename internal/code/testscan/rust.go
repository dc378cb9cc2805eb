package testscan

import (
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/text"
)

var (
	rustTest   = text.Pattern(`#\[\s*(?:\w+::)*(?:test|rstest)\s*[\](]`)
	rustName   = text.Pattern(`\bfn\s+(\w+)[^{]*\{`)
	rustIgnore = text.Pattern(`#\[\s*(?:(?P<always>ignore\b|cfg\(\s*(?:any\(\)|false)\s*\))|cfg_attr\([^\]]*\bignore\b|cfg\()`)
)

func (f file) rustTests() []test {
	var tests []test
	for _, m := range f.find(rustTest) {
		t := test{Span: source.RustItem(f.code, m.Start)}
		if at := rustName().FindStringSubmatchIndex(t.Of(f.code)); at != nil {
			t.name, t.body = t.Of(f.code)[at[2]:at[3]], inside(f.code, t.Start+at[1]-1)
			t.skippedBy(rustIgnore, strings.ReplaceAll(f.code, "#[cfg(test)]", "            "), source.Span{Start: t.Start, End: t.Start + at[0]})
			tests = append(tests, t)
		}
	}
	return append(tests, f.rustMacroTests()...)
}

var (
	rustMacro     = text.Pattern(`\bmacro_rules!\s*(?P<macro>\w+)\s*[({]`)
	rustMacroCall = text.Pattern(`\b(?P<macro>\w+)!\s*(?P<rest>[({\[]\s*(?P<name>[A-Za-z_]\w*))`)
)

// rustMacroTests returns the calls of the file's own macros that write a test. Each is named by its first word.
func (f file) rustMacroTests() []test {
	writesTest := map[string]bool{}
	for _, m := range f.find(rustMacro) {
		writesTest[m.groups["macro"]] = rustTest().MatchString(inside(f.code, m.End-1).Of(f.code))
	}
	var tests []test
	for _, m := range f.find(rustMacroCall) {
		if writesTest[m.groups["macro"]] {
			call := source.Span{Start: m.Start, End: source.Closing(f.code, m.End-len(m.groups["rest"]))}
			tests = append(tests, test{Span: call, name: m.groups["name"], body: call})
		}
	}
	return tests
}
