package testscan

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/lang/say"
	"okstra/internal/text"
)

// A sign is a way of writing that may be a self-mock. It is one only if its judge finds that it is aimed at what the test tests.
type sign struct {
	language source.Language
	pattern  pattern
	judge    func(scan, match) (Signal, string)
}

const (
	quotedTarget = `["'\x60](?P<target> +)["'\x60]`
	quotedMember = `["'\x60](?P<member> +)["'\x60]`
	owner        = `(?P<owner>[\w$.]+)`
	member       = `(?P<member>[\w$]+)`
	ownerOrCast  = `\(?` + owner + `(?:\s+as\s+any)?\)?`
)

// signs is the one list of what the self-mock scan looks for.
var signs = []sign{
	{source.Python, text.Pattern(`\b(?:patch|setattr)\(\s*(?:target\s*=\s*)?` + quotedTarget), scan.patched},
	{source.Python, text.Pattern(`\b(?:patch\.object|setattr)\(\s*` + owner + `\s*,\s*` + quotedMember), scan.patched},
	{source.Python, text.Pattern(owner + `\.` + member + `\s*=\s*(?:lambda\b|[\w.]*Mock\()`), scan.patched},
	{source.Python, text.Pattern(owner + `\.` + member + `\.(?:return_value|side_effect)\s*=[^=]`), scan.patched},
	{source.Python, text.Pattern(`\bsys\.modules(?:\[|,\s*\{?)\s*` + quotedTarget + `\s*(?:\]\s*=|[:,])\s*[\w.]*(?:Mock|SimpleNamespace|ModuleType)\(`), scan.replacedModule},
	{source.Python, text.Pattern(`(?m)^(?:(?:async +)?def +` + member + `|` + member + ` *= *(?:lambda\b|[\w.]*Mock\())`), scan.redefined},
	{source.Python, text.Pattern(owner + `\.(?P<member>_[A-Za-z]\w*)`), scan.reached},

	{source.JavaScript, text.Pattern(`\b(?:spyOn|stub|replace|replaceProperty|mock\.method)\(\s*` + ownerOrCast + `\s*,\s*` + quotedMember), scan.patched},
	{source.JavaScript, text.Pattern(ownerOrCast + `\.` + member + `\s*=\s*(?:(?:vi|jest|mock|sinon)\.(?:fn|stub|fake)\b|(?:async\s*)?(?:function\b|\([^()]*\)\s*=>))`), scan.patched},
	{source.JavaScript, mockedModule, scan.mocked},
	{source.JavaScript, text.Pattern(`(?m)^(?:(?:async\s+)?function\s+` + member + `|(?:const|let|var)\s+` + member + `\s*=\s*(?:(?:vi|jest)\.fn\b|(?:async\s*)?(?:function\b|\([^()]*\)[^=\n]*=>|\w+\s*=>)))`), scan.redefined},
	{source.JavaScript, text.Pattern(`\(` + owner + `\s+as\s+any\)\.` + member + `|` + owner + `(?:\[` + quotedMember + `\]|\.(?P<member>_[A-Za-z]\w*))`), scan.reached},

	{source.Go, text.Pattern(`(?m)(?:^|[;{])[ \t]*(?:(?P<owner>\w+)\.)?` + member + ` :?= func\b`), scan.patched},
	{source.Go, text.Pattern(`\.(?:Patch|ApplyFunc(?:Return)?|Mock)\((?:(?P<owner>\w+)\.)?` + member + `[,)]`), scan.patched},
	{source.Go, text.Pattern(owner + `\.(?:On\(` + quotedMember + `|EXPECT\(\)\.` + member + `)`), scan.patched},
	{source.Go, text.Pattern(`(?m)^func ` + member + `\(`), scan.redefined},

	{source.Rust, text.Pattern(`(?P<owner>\w+)\s*\.expect_` + member + `\(`), scan.patched},
	{source.Rust, text.Pattern(`(?m)^[ \t]*(?:(?:pub +)?fn +` + member + `\s*(?:<[^(]*>)?\(\s*(?:[^&sm]|s[^e]|m[^u])|let +` + member + ` *= *\|)`), scan.redefined},
}

// A scan is one test file against the production code of its language.
type scan struct {
	file
	subject   subject
	instances map[string][]string // variables, by the class that they are made from
}

func selfMocks(f file, added []int, all subject) []Hit {
	s := scan{f, all.in(f.language), map[string][]string{}}
	for _, m := range f.find(construction) {
		if class, variable := m.groups["type"], m.groups["variable"]; !slices.Contains(s.instances[class], variable) {
			s.instances[class] = append(s.instances[class], variable)
		}
	}
	var hits []Hit
	for _, sign := range signs {
		if sign.language != f.language {
			continue
		}
		for _, m := range f.find(sign.pattern) {
			m.End = max(m.End, m.Start+1)
			first, last := source.LineAt(f.code, m.Start), source.LineAt(f.code, m.End-1)
			if !slices.ContainsFunc(added, func(line int) bool { return first <= line && line <= last }) {
				continue
			}
			if signal, detail := sign.judge(s, m); signal != "" {
				hits = append(hits, f.hit(m.Start, signal, f.testAt(m.Start).name, "%s", detail))
			}
		}
	}
	return hits
}

// says reports whether the code in the span matches the pattern, in which each %s stands for one of the names.
func (s scan) says(span source.Span, expr string, names ...string) bool {
	for _, name := range names {
		expr = strings.Replace(expr, "%s", regexp.QuoteMeta(strings.ToValidUTF8(name, "?")), 1)
	}
	return regexp.MustCompile(expr).MatchString(span.Of(s.code))
}

func (s scan) whole() source.Span { return source.Span{End: len(s.code)} }

// lastName returns what follows the last dot.
func lastName(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// outsideWorld are the names of seams that honest tests replace, even on the object that they test.
var outsideWorld = text.Pattern(`(?i)now|time|clock|today|sleep|rand|uuid|fetch|request|send|connect|log|^_?on[A-Z_]|callback|handler`)

// patched judges a function or method that is replaced.
func (s scan) patched(m match) (Signal, string) {
	owner, name := strings.TrimSuffix(m.groups["owner"], ".prototype"), m.groups["member"]
	if target := m.groups["target"]; target != "" {
		name = lastName(target)
		owner = strings.TrimSuffix(target, "."+name)
	}
	owner = lastName(owner)
	if s.onlyWatches(m) {
		return "", ""
	}
	scope := s.testAt(m.Start).Span
	if scope.Start > 0 || scope.End < len(s.code) {
		scope.Start = m.End // a call before the patch is of the real one
	}
	ownModule := owner == stem(s.path) && len(s.subject) == 0 && s.language != source.Go
	if !s.subject.defines(name) && !ownModule {
		return "", ""
	}
	receivers := append([]string{owner}, s.instances[owner]...)
	for _, receiver := range receivers {
		isModule := receiver == "" || ownModule || s.subject.has(func(m module) bool { return m.stem == receiver && m.changed[name] })
		if receiver != "" && s.says(scope, `\b%s(?:\([^()]*\))?\.%s\(`, receiver, name) || isModule && s.callsBare(scope, name) {
			return PatchedSubject, say.F("The test replaces %s and then calls it, so it tests the replacement.", name)
		}
	}
	if !s.isUnderTest(owner) || outsideWorld().MatchString(name) || s.language == source.Go || s.language == source.Rust {
		return "", ""
	}
	if slices.ContainsFunc(receivers, func(receiver string) bool { return s.says(scope, `\b%s(?:\([^()]*\))?\.[\w$]+\(`, receiver) }) {
		return PatchedObject, say.F("The test replaces %s on %s, the very object that it tests.", name, owner)
	}
	return "", ""
}

func (s scan) callsBare(scope source.Span, name string) bool {
	return s.says(scope, `[^\w$.]%s\(`, name) && !s.says(scope, `\b(?:def|function|func) %s\(`, name)
}

var (
	watcher      = text.Pattern(`^(?:spyOn|mock\.method)\(`)
	replacement  = text.Pattern(`\.mock(?:Return|Resolved|Rejected|Implementation)|\.and\.(?:return|callFake)|=>|\bfunction\b`)
	keepsTheReal = text.Pattern(`\b(?:wraps\s*=|spy\s*:\s*true|callThrough\b)`)
)

// onlyWatches reports whether the patch at m leaves the real code running, as a spy does.
func (s scan) onlyWatches(m match) bool {
	statement := s.code[m.Start:nextStatement(s.code, m.Start)]
	next := s.code[m.Start+len(statement):]
	if next = next[:nextStatement(next, 0)]; strings.HasPrefix(strings.TrimSpace(next), ".") || strings.Contains(next, ".mock") {
		statement += next
	}
	return keepsTheReal().MatchString(statement) || watcher().MatchString(statement) && !replacement().MatchString(statement)
}

var construction = text.Pattern(`(?P<variable>[\w$]+)\s*(?::\s*[\w<>\[\]]+\s*)?=\s*(?:new\s+)?(?:\w+\.)*(?P<type>[A-Z]\w*)\s*(?:<[^(\n]*>)?\(`)

// isUnderTest reports whether name is a class, or an instance of one, that is changed and that the test file is named after.
func (s scan) isUnderTest(name string) bool {
	if name == "sut" {
		return true
	}
	return s.subject.has(func(m module) bool {
		for class := range m.types {
			if (m.stem == stem(s.path) || strings.EqualFold(class, strings.ReplaceAll(stem(s.path), "_", ""))) &&
				(class == name || slices.Contains(s.instances[class], name)) {
				return true
			}
		}
		return false
	})
}

// reached judges the use of a member that may be private.
func (s scan) reached(m match) (Signal, string) {
	owner, name := lastName(m.groups["owner"]), m.groups["member"]
	private := strings.HasPrefix(name, "_") && !slices.Contains([]string{"_asdict", "_replace", "_fields", "_make", "_meta", "_id"}, name) ||
		s.subject.has(func(m module) bool { return m.private[name] })
	if !private || outsideWorld().MatchString(name) || !s.isUnderTest(owner) {
		return "", ""
	}
	return PrivateMember, say.F("The test reaches into %s, a private member of the object that it tests.", owner+"."+name)
}

// redefined judges a function that the test file defines.
func (s scan) redefined(m match) (Signal, string) {
	name := m.groups["member"]
	copied := s.subject.has(func(other module) bool {
		return other.changed[name] && (other.path == s.path || other.stem == stem(s.path) || len(s.subject) == 1)
	})
	if !copied || name == "main" || name == "init" {
		return "", ""
	}
	usesTheReal := s.says(s.whole(), `(?:\.|::)%s\(|\b%s(?: as |\s*:\s*\w+\s*[,}])`, name, name)
	decorated := strings.HasPrefix(strings.TrimSpace(lastLine(s.code[:m.Start])), "@")
	called := slices.ContainsFunc(s.tests, func(t test) bool { return t.name != name && s.says(t.body, `(?:^|[^\w$.])%s\(`, name) })
	if usesTheReal || decorated || len(s.tests) > 0 && !called {
		return "", ""
	}
	return RedefinedSubject, say.F("The test file has its own %s, which hides the one that the change wrote.", name)
}

func lastLine(code string) string {
	code = strings.TrimRight(code, " \t\r\n")
	return code[strings.LastIndexByte(code, '\n')+1:]
}

// replacedModule judges an entry that is put into Python's sys.modules.
func (s scan) replacedModule(m match) (Signal, string) {
	name := lastName(m.groups["target"])
	if name != stem(s.path) || !s.subject.has(func(m module) bool { return m.stem == name }) {
		return "", ""
	}
	return MockedModule, say.F("The test replaces %s, the module that it tests.", m.groups["target"])
}

var (
	mockedModule = text.Pattern(`\b(?:(?:vi|jest)\.(?:mock|doMock|unstable_mockModule)|mock\.module)\(\s*(?:import\()?` + quotedTarget)
	imported     = text.Pattern(`(?:\bfrom\s+|\b(?:require|import)\(\s*)` + quotedTarget)
	partialMock  = text.Pattern(`\b(?:requireActual|importActual|importOriginal)\b`)
	replacedKey  = text.Pattern(`([\w$]+)\s*:`)
)

// mocked judges a module that vitest, jest or node is told to replace.
func (s scan) mocked(m match) (Signal, string) {
	target := m.groups["target"]
	call := source.Span{Start: m.Start, End: source.Closing(s.code, m.Start)}.Of(s.code)
	if !isLocal(target) || keepsTheReal().MatchString(call) {
		return "", ""
	}
	var unmocked []string // the project's modules that the file imports and does not replace
	for _, other := range s.find(imported) {
		name := other.groups["target"]
		if isLocal(name) && source.RoleOf(path.Join(path.Dir(s.path), name)+".js") != source.Test &&
			!slices.ContainsFunc(s.find(mockedModule), func(m match) bool { return withoutExtension(m.groups["target"]) == withoutExtension(name) }) {
			unmocked = append(unmocked, stem(name))
		}
	}
	changed := s.subject.has(func(m module) bool { return m.stem == stem(target) })
	namesake := stem(target) == stem(s.path) && !slices.Contains(unmocked, stem(target)) && (changed || len(unmocked) == 0)
	if !namesake && (!changed || len(unmocked) > 0) {
		return "", ""
	}
	if partialMock().MatchString(call) {
		keys := replacedKey().FindAllStringSubmatch(call, -1)
		i := slices.IndexFunc(keys, func(key []string) bool { return s.subject.defines(key[1]) && s.says(s.whole(), `\b%s\(`, key[1]) })
		if i < 0 {
			return "", ""
		}
		return PatchedSubject, say.F("The test replaces %s and then calls it, so it tests the replacement.", keys[i][1])
	}
	return MockedModule, say.F("The test replaces %s, the module that it tests.", target)
}

// isLocal reports whether an import names a file of the project, by a relative path or a usual alias.
func isLocal(name string) bool {
	return slices.ContainsFunc([]string{".", "@/", "~", "#", "src/"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func withoutExtension(name string) string {
	if source.LanguageOf(name) == source.JavaScript {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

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
