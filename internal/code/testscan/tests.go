package testscan

import (
	"cmp"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/text"
)

// A test is one test function.
type test struct {
	source.Span        // from its decorators to its end
	name, suite string // the suite is its class
	body        source.Span
	skip        skip
	focus       int // the offset of a .only on it or around it, or 0
}

// A skip says whether a test runs, and where that is written.
type skip struct {
	kind skipKind
	at   int
}

type skipKind int

const (
	runs skipKind = iota
	skippedSometimes
	skippedAlways
)

func (t *test) skipped(kind skipKind, at int) {
	if kind > t.skip.kind {
		t.skip = skip{kind, at}
	}
}

// skippedBy marks t for each match of p in the span. A group named "always" marks one that has no condition.
func (t *test) skippedBy(p pattern, code string, span source.Span) {
	always := p().SubexpIndex("always")
	for _, at := range p().FindAllStringSubmatchIndex(span.Of(code), -1) {
		kind := skippedSometimes
		if at[2*always] >= 0 {
			kind = skippedAlways
		}
		t.skipped(kind, span.Start+at[0])
	}
}

// skippedWithin marks t for a call in its body. The call has a condition if it is indented more than the body's first line.
func (t *test) skippedWithin(p pattern, code string) {
	body := t.body.Of(code)
	firstStatement := t.body.Start + len(body) - len(strings.TrimLeft(body, " \t\r\n"))
	for _, at := range p().FindAllStringIndex(body, -1) {
		start := t.body.Start + at[0]
		before := code[max(t.body.Start, strings.LastIndexByte(code[:start], '\n')+1):start]
		kind := skippedSometimes
		if strings.TrimSpace(before) == "" && indentAt(code, start) <= indentAt(code, firstStatement) || alwaysTrue().MatchString(code[t.body.Start:start]) {
			kind = skippedAlways
		}
		t.skipped(kind, start)
	}
}

var alwaysTrue = text.Pattern(`\bif\s*\(?(?:true|True|1)\)?\s*[:{]?\s*$`)

func indentAt(code string, offset int) int {
	line := code[strings.LastIndexByte(code[:offset], '\n')+1:]
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

func (f file) findTests() []test {
	switch f.language {
	case source.Go:
		return f.goTests()
	case source.Python:
		return f.pythonTests()
	case source.JavaScript:
		return f.javaScriptTests()
	default:
		return f.rustTests()
	}
}

// inside returns what is between the bracket at open and its partner.
func inside(code string, open int) source.Span {
	return source.Span{Start: open + 1, End: max(open+1, source.Closing(code, open)-1)}
}

var (
	goTest     = text.Pattern(`(?m)^func (?:\(\w* ?\*?(?P<suite>\w+)\) )?(?P<name>(?:Test|Fuzz)(?:[^a-z(\s]\w*)?)\([^)]*\)\s*\{`)
	goSubtest  = text.Pattern(`\b\w+\.Run\("(?P<name> +)", func\(\w+ \*testing\.T\) \{`)
	goSkip     = text.Pattern(`\b(?:[tf]|tt|tb|\w+\.T\(\))\.Skip(?:f|Now)?\(`)
	goBuildTag = text.Pattern(`(?m)^//go:build (?P<always>(?:ignore|never|skip|false)\b)?`)
)

func (f file) goTests() []test {
	if !strings.HasSuffix(f.path, "_test.go") {
		return nil
	}
	var tests []test
	for _, m := range f.find(goTest) {
		if m.groups["name"] == "TestMain" {
			continue
		}
		t := test{name: m.groups["name"], suite: m.groups["suite"], body: inside(f.code, m.End-1)}
		t.Span = source.Span{Start: m.Start, End: t.body.End}
		t.skippedWithin(goSkip, f.code)
		t.skippedBy(goBuildTag, f.text, source.Span{End: max(0, strings.Index(f.code, "package "))})
		tests = append(tests, t)
	}
	for _, m := range f.find(goSubtest) { // a subtest counts only where it is skipped: they are often regrouped
		sub := test{body: inside(f.code, m.End-1)}
		sub.skippedWithin(goSkip, f.code)
		if i := slices.IndexFunc(tests, func(t test) bool { return t.Holds(m.Start) }); i >= 0 {
			tests[i].skipped(sub.skip.kind, sub.skip.at)
		}
	}
	return tests
}

const pythonMarks = `(?:\w+\.)*(?:(?P<always>(?:skip|expectedFailure)\b|xfail\b\s*(?:$|\n|\(\s*(?:\)|reason|strict|run|True))|skip[iI]f\(\s*(?:True|1)\b|skipUnless\(\s*(?:False|0)\b)|skip[iI]f\b|skipUnless\b|xfail\b)`

var (
	pythonBlock      = text.Pattern(`(?m)^[ \t]*(?:(?:async +)?def +(?P<function>\w+)|class +(?P<class>\w+))`)
	pythonDecorator  = text.Pattern(`(?m)^[ \t]*@`)
	pythonMark       = text.Pattern(`@` + pythonMarks)
	pythonModuleMark = text.Pattern(`(?m)^pytestmark\s*=\s*\[?\s*` + pythonMarks)
	pythonModuleSkip = text.Pattern(`(?m)^(?P<always>pytest\.skip\(|raise (?:unittest\.)?SkipTest|__test__\s*=\s*False)`)
	pythonSkip       = text.Pattern(`\b(?:pytest\.(?:skip|xfail)|self\.skipTest)\(|\braise (?:unittest\.)?SkipTest`)
)

func (f file) pythonTests() []test {
	decorated := map[int]int{} // from the start of a line to that of the decorators above it
	for _, m := range f.find(pythonDecorator) {
		start, ok := decorated[m.Start]
		if !ok {
			start = m.Start
		}
		decorated[nextStatement(f.code, m.Start)] = start
	}
	var tests, classes []test
	functionEnd := 0
	for _, m := range f.find(pythonBlock) {
		if m.Start < functionEnd {
			continue
		}
		t := test{name: cmp.Or(m.groups["function"], m.groups["class"]), body: pythonBody(f.code, m.Start)}
		start, ok := decorated[m.Start]
		if !ok {
			start = m.Start
		}
		t.Span = source.Span{Start: start, End: t.body.End}
		t.skippedBy(pythonMark, f.code, source.Span{Start: start, End: m.Start})
		for _, class := range classes {
			if class.Holds(m.Start) {
				t.suite = class.name
				t.skipped(class.skip.kind, class.skip.at)
			}
		}
		if m.groups["class"] != "" {
			classes = append(classes, t)
			continue
		}
		if functionEnd = t.End; strings.HasPrefix(t.name, "test") && !strings.Contains(f.code[start:m.Start], "fixture") {
			t.skippedWithin(pythonSkip, f.code)
			tests = append(tests, t)
		}
	}
	var module test
	module.skippedBy(pythonModuleMark, f.code, source.Span{End: len(f.code)})
	module.skippedBy(pythonModuleSkip, f.code, source.Span{End: len(f.code)})
	for i := range tests {
		tests[i].skipped(module.skip.kind, module.skip.at)
	}
	return tests
}

// nextStatement returns the start of the first line with code after the statement at i, which brackets and strings may carry over lines.
func nextStatement(code string, i int) int {
	for i < len(code) && code[i] != '\n' {
		switch c := code[i]; c {
		case '(', '[', '{':
			i = source.Closing(code, i)
		case '"', '\'':
			i += 2 + strings.IndexByte(code[i+1:], c)
		case '\\':
			i = min(len(code), i+2+strings.IndexByte(code[i+1:], '\n'))
		default:
			i++
		}
	}
	rest := strings.TrimLeft(code[i:], " \t\r\n")
	if rest == "" {
		return len(code)
	}
	return strings.LastIndexByte(code[:len(code)-len(rest)], '\n') + 1
}

// pythonBody returns what follows the colon of the def or class whose line starts at start.
func pythonBody(code string, start int) source.Span {
	colon := start
	for colon < len(code) && code[colon] != ':' {
		if code[colon] == '(' || code[colon] == '[' {
			colon = source.Closing(code, colon) - 1
		}
		colon++
	}
	body := source.Span{Start: min(colon+1, len(code))}
	body.End = nextStatement(code, body.Start)
	for body.End < len(code) && indentAt(code, body.End) > indentAt(code, start) {
		body.End = nextStatement(code, body.End)
	}
	return body
}

var (
	javaScriptCall = text.Pattern(`(?m)(?:^|[^\w.$])(?P<call>(?P<prefix>[xf]?)(?P<kind>it|test|specify|describe|suite|context)(?P<chain>(?:\s*\.\w+)*))\s*[(\x60]`)
	javaScriptSkip = text.Pattern(`\b(?:this|t|ctx|context)\.(?:skip|todo)\(`)
	skipOption     = text.Pattern(`\b(?:skip|todo)\s*:\s*(?:(?P<always>true\b|["'])|[^f\s])`)
	onlyOption     = text.Pattern(`\bonly\s*:\s*true`)
	callback       = text.Pattern(`=>\s*\{?|\bfunction\b[^{]*\{`)
	testModifiers  = text.Pattern(`^(?:\s*\.(?:skip|only|todo|each|for|concurrent|sequential|serial|skipIf|runIf|fails|failing|fixme|describe))*$`)
)

func (f file) javaScriptTests() []test {
	var tests, suites []test
	for _, m := range f.find(javaScriptCall) {
		t, ok := f.javaScriptTest(m)
		if !ok {
			continue
		}
		for _, suite := range suites {
			if suite.Holds(t.Start) {
				t.skipped(suite.skip.kind, suite.skip.at)
				t.focus, t.suite = cmp.Or(t.focus, suite.focus), suite.name
			}
		}
		if slices.Contains([]string{"describe", "suite", "context"}, m.groups["kind"]) || strings.Contains(m.groups["chain"], "describe") {
			suites = append(suites, t)
		} else {
			t.skippedWithin(javaScriptSkip, f.code)
			tests = append(tests, t)
		}
	}
	return tests
}

func (f file) javaScriptTest(m match) (test, bool) {
	chain, open := m.groups["chain"], m.End-1
	has := func(words ...string) bool {
		return slices.ContainsFunc(strings.Split(chain, "."), func(word string) bool { return slices.Contains(words, strings.TrimSpace(word)) })
	}
	t := test{Span: source.Span{Start: m.Start + strings.Index(m.Of(f.code), m.groups["kind"])}}
	firstArguments := inside(f.code, open)
	if f.code[open] == '`' { // the table of .each
		open += 2 + strings.IndexByte(f.code[open+1:], '`')
	} else if has("each", "for", "skipIf", "runIf") {
		open = source.Closing(f.code, open)
	}
	if !testModifiers().MatchString(chain) || !strings.HasPrefix(f.code[open:], "(") {
		return t, false
	}
	arguments := inside(f.code, open)
	title, _, _ := strings.Cut(arguments.Of(f.code), ",")
	head := source.Span{Start: arguments.Start, End: arguments.End}
	t.End, t.body = arguments.End, source.Span{Start: arguments.Start + len(title), End: arguments.End}
	if at := callback().FindStringIndex(arguments.Of(f.code)); at != nil {
		head.End, t.body.Start = arguments.Start+at[0], arguments.Start+at[1]
		if f.code[t.body.Start-1] == '{' {
			t.body = inside(f.code, t.body.Start-1)
		}
		t.skippedBy(skipOption, f.code, head)
	} else if !strings.ContainsAny(title, "\"'`") {
		return t, false
	}
	t.name = strings.Trim(f.text[arguments.Start:min(head.End, arguments.Start+len(title))], " \t\r\n\"'`")
	switch {
	case m.groups["prefix"] == "x", has("skip", "todo", "fails", "failing", "fixme"),
		has("skipIf") && firstArguments.Of(f.code) == "true", has("runIf") && firstArguments.Of(f.code) == "false":
		t.skipped(skippedAlways, t.Start)
	case has("skipIf", "runIf"):
		t.skipped(skippedSometimes, t.Start)
	}
	if m.groups["prefix"] == "f" || has("only") || onlyOption().MatchString(head.Of(f.code)) {
		t.focus = t.Start + 1
	}
	return t, true
}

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
