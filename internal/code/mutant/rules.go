package mutant

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/text"
)

// A rank says how much a kind of mutant tells. Lower is more.
type rank int

const (
	decision rank = iota // a comparison, a condition or a connective
	result               // arithmetic, or a returned constant
	detail               // a flag, a counter, a check of an error
	fallback rank = 8    // shows only that a test looks at what is returned
	slight   rank = 9    // any text or number, which may be for people only
	// far is added for code that the tests do not name.
	far rank = 6
)

// A line is one line of code, in tokens.
type line struct {
	adapter
	code, text string // blanked, and as written
	tokens     []source.Span
}

var token = text.Pattern(`" *"|' *'|` + "` *`" + `|\d[\w.]*(?:[eE][-+]\d+)?|is +not\b|not +in\b|[\pL_$][\pL\d_$]*` +
	`|===|!==|=~|!~|~=|<<=?|>>>?=?|\*\*=?|//=?|&&=?|\|\|=?|\?\?=?|\.\.[.=]?|\+\+|--|->|=>|<-|::|[-+*/%&|^<>=!:]=|\S`)

func newLine(a adapter, code, text string) line {
	l := line{adapter: a, code: code, text: text}
	for _, at := range token().FindAllStringIndex(code, -1) {
		l.tokens = append(l.tokens, source.Span{Start: at[0], End: at[1]})
	}
	return l
}

// at returns the i-th token, or "" beyond the line.
func (l line) at(i int) string {
	if i < 0 || i >= len(l.tokens) {
		return ""
	}
	return l.tokens[i].Of(l.code)
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func isString(token string) bool { return len(token) > 1 && strings.ContainsAny(token[:1], "\"'`") }

var (
	operandEnd = text.Pattern("[\\pL\\d_$)\\]\"'`?]$")
	typeName   = text.Pattern(`^(?:[A-Z]\w*[a-z]\w*|[A-Z]|['?])$`)
	plainTest  = text.Pattern(`^\s*\(?[\pL_][\w.:]*(?:\([^;{]*\)|\[[^;{]*\])?\)?\s*(?:[{:]|return\b|throw\b|$)`)
)

// binary reports whether the i-th token follows an operand.
func (l line) binary(i int) bool {
	return operandEnd().MatchString(l.at(i-1)) && !among(l.at(i-1), "return if else in case yield await move mut match function while and or not ? const dyn")
}

// spaces reports whether there is white space before and after the i-th token.
func (l line) spaces(i int) (before, after bool) {
	t := l.tokens[i]
	return t.Start == 0 || l.code[t.Start-1] <= ' ', t.End == len(l.code) || l.code[t.End] <= ' '
}

// mutate returns what the i-th token becomes, if a rule has something for it.
func (l line) mutate(i int) (to string, r rank, ok bool) {
	rules := []func(int) (string, rank, bool){l.comparison, l.logic, l.arithmetic, l.constant, l.call, l.keyword, l.literal}
	if l.family == source.Shell {
		rules = []func(int) (string, rank, bool){l.shell, l.keyword, l.literal}
	}
	for _, rule := range rules {
		if to, r, ok = rule(i); ok {
			break
		}
	}
	return to, r, ok
}

// comparison negates, since a moved boundary too often changes nothing.
func (l line) comparison(i int) (string, rank, bool) {
	word := l.at(i)
	if l.language == source.Python {
		switch strings.Join(strings.Fields(word), " ") {
		case "is":
			return "is not", decision, true
		case "is not":
			return "is", decision, true
		case "not in":
			return "in", decision, true
		case "in":
			return "not in", decision, !slices.ContainsFunc(l.tokens[:i], func(t source.Span) bool { return t.Of(l.code) == "for" }) && i > 0
		}
	}
	to := partner(cmp.Or(l.comparisons, "== != === !== < >= > <="), word)
	if before, after := l.spaces(i); to == "" || l.angles && strings.ContainsAny(word, "<>") && (!before || !after || !l.binary(i)) {
		return "", 0, false
	}
	if l.language == source.Go && l.at(i-1) == "err" {
		return to, detail, true
	}
	return to, decision, true
}

func (l line) logic(i int) (string, rank, bool) {
	word, python := l.at(i), l.language == source.Python
	switch {
	case python && among(word, "and or"):
		return partner("and or", word), decision, true
	case !python && among(word, "&& ||"): // in Rust they also start a closure and a reference, and chain a `let`
		ambiguous := l.language == source.Rust && (!l.binary(i) || strings.Contains(l.code, "if let ") || l.at(i+1) == "let")
		return partner("&& ||", word), decision, !ambiguous
	case python && word == "not", !python && word == "!" && !l.binary(i) && l.at(i-1) != "->" && l.at(i-1) != "!" && l.at(i+1) != "!":
		return "", decision, true
	case word == "(" && l.at(i-1) == "if" && l.bracketed:
		condition := l.code[l.tokens[i].Start:source.Closing(l.code, l.tokens[i].Start)]
		return "(!", decision, strings.HasSuffix(condition, ")") && !strings.ContainsAny(condition, "<>=!&|")
	case l.bracketed, l.language == source.Unsupported:
	case word == "if" || python && word == "elif":
		rest := l.code[l.tokens[i].End:]
		if !plainTest().MatchString(rest) || strings.ContainsAny(rest, "<>=!&|") {
			return "", 0, false
		}
		if python {
			return word + " not", decision, true
		}
		return "if !", decision, true
	}
	return "", 0, false
}

func (l line) arithmetic(i int) (string, rank, bool) {
	word := l.at(i)
	before, after := l.spaces(i)
	if !l.binary(i) || before != after || isString(l.at(i-1)) || isString(l.at(i+1)) {
		return "", 0, false
	}
	switch {
	case word == "+" && l.language == source.Rust && (typeName().MatchString(l.at(i+1)) || l.at(i+1) == "&"): // a bound, or text
	case word == "*" && l.at(i-1) == "]" && !before: // Go's []*T
	case l.language == source.Unsupported && (!before || word == "*" && l.family == source.Braces && (l.at(i+2) == "=" || among(l.at(i-1), "char void int"))): // a pointer, a sigil or a pattern
	case among(word, "* / //") && l.at(i+1) == "1", among(word, "+ -") && l.at(i+1) == "0":
	case among(word, "+ - * /"):
		return partner("+ - * /", word), result, true
	case among(word, "% //"):
		return "*", result, true
	case among(word, "+= -= *= /="):
		return partner("+= -= *= /=", word), detail, true
	}
	return "", 0, false
}

// returned reports whether the i-th token starts what a function or a match arm gives back.
func (l line) returned(i int) bool {
	tail := l.language == source.Rust && (i == 0 && l.at(1) == "" || among(l.at(i-2), "Ok Some") && l.at(i-1) == "(" && l.at(i+1) == ")" && l.at(i+2) != "=>")
	return tail || among(l.at(i-1), "return =>")
}

func (l line) constant(i int) (string, rank, bool) {
	word, booleans := l.at(i), "true false"
	if l.language == source.Python {
		booleans = "True False"
	}
	r := detail
	if l.returned(i) {
		r = result
	}
	if to := partner(booleans, word); to != "" {
		return to, r, l.language != source.Rust || l.at(i+1) != "=>"
	}
	if n, err := strconv.ParseInt(word, 10, 32); err == nil && (word == "0" || word[0] != '0') {
		assigned := l.at(i-1) == "=" && (l.at(i+1) == "" || l.at(i+1) == ";")
		return strconv.FormatInt(n+1, 10), r, r == result || assigned
	}
	isChar := strings.HasPrefix(word, "'") && l.hasChars()
	if isString(word) && len(word) > 2 && !isChar && l.returned(i) && l.text[l.tokens[i].Start] != '/' {
		return `""`, detail, true
	}
	return "", 0, false
}

func (l line) call(i int) (string, rank, bool) {
	if to := partner(l.opposites, l.at(i)); to != "" && l.at(i+1) == "(" && !among(l.at(i-1), "def fn func function") {
		declaresMethod := l.at(i-1) != "." && (l.language == source.JavaScript || l.at(0) == "func" && l.at(i-1) == ")")
		return to, result, !declaresMethod
	}
	if l.untyped && l.at(i) == "return" && i+2 < len(l.tokens) && !among(l.at(i+1), "{ ; } None null undefined function class async") && !l.simple(i+1) {
		if l.language == source.Python {
			return "return None and", fallback, true
		}
		return "return void", fallback, true
	}
	return "", 0, false
}

func (l line) hasChars() bool {
	return l.language == source.Go || l.language == source.Rust || l.family == source.Braces
}

func (l line) keyword(i int) (string, rank, bool) {
	to := partner(l.keywords, l.at(i))
	return to, decision, to != "" && !among(l.at(i-1), ". -> $ :")
}

// literal changes any text or whole number.
func (l line) literal(i int) (string, rank, bool) {
	word := l.at(i)
	if n, err := strconv.ParseInt(word, 10, 32); err == nil && (word == "0" || word[0] != '0') {
		return strconv.FormatInt(n+1, 10), slight, !among(l.at(i-1), "$ & .") && !among(l.at(i+1), "> >>")
	}
	isText := isString(word) && len(word) > 2 && (word[0] != '\'' || !l.hasChars()) && l.text[l.tokens[i].Start] == word[0]
	return word[:1] + "x" + word[:1], slight, isText && !isString(l.at(i-1)) && !isString(l.at(i+1)) && l.at(i-1) != "require" && l.at(i-2) != "require"
}

// shell knows the operators of a test and of arithmetic, and a status that is returned.
func (l line) shell(i int) (string, rank, bool) {
	word, before := l.at(i), l.code[:l.tokens[i].Start]
	inTest := strings.Contains(before, "[ ") || strings.Contains(before, "test ")
	switch {
	case inTest && strings.HasSuffix(before, " -") && partner(shellTests, word) != "":
		return partner(shellTests, word), decision, true
	case inTest && strings.HasSuffix(before, " ") && among(word, "= == !="):
		return partner("!= = == !=", word), decision, true
	case strings.Count(before, "((") > strings.Count(before, "))") && among(word, "+ - * /"):
		return partner("+ - * /", word), result, true
	case among(l.at(i-1), "return exit") && among(word, "0 1"):
		return partner("0 1", word), result, true
	}
	return "", 0, false
}

const shellTests = "eq ne lt ge gt le z n"

// simple reports whether the i-th token ends its statement.
func (l line) simple(i int) bool { return l.at(i+1) == "" || l.at(i+1) == ";" }

// An adapter is what the rules need to know of a language.
type adapter struct {
	family source.Family
	// language is set for the families of one.
	language source.Language
	// inert matches a blanked line on which a change would not build, or would change nothing that a test can see.
	inert func() *regexp.Regexp
	// opposites are pairs of methods or functions that have the same signature.
	opposites string
	// comparisons and keywords are pairs of opposites too, where the language has its own.
	comparisons, keywords string
	// bracketed is set where a condition stands in brackets.
	bracketed bool
	// angles is set where < and > also enclose types.
	angles bool
	// untyped is set where a function may leave out the value that it returns.
	untyped bool
}

var (
	bookkeeping = text.Pattern(`^\s*(?:(?:self\.|this\.)?_?(?i:s?log|logger|logging|console|warnings|tracing)(?:\.|::)|(?:debug_)?assert|(?:trace|debug|info|warn)!)` +
		`|\b(?:with_capacity|reserve|Grow)\(|\bmake\(`)
	inertGo         = text.Pattern(`^\s*(?:import|package|type)\b`)
	inertPython     = text.Pattern(`^\s*(?:import\b|from\b|@|while True\b)|\b(?:__name__ ==|TYPE_CHECKING|version_info|Literal\[)`)
	inertJavaScript = text.Pattern(`^\s*(?:import\b|export\s+\*|declare\b|#!|@|while \(true\))|\brequire\.main\b`)
	inertRust       = text.Pattern(`^\s*(?:#!?\[|(?:pub\s+)?(?:use|type|trait)\b|impl\b|where\b)`)
	inertOther      = text.Pattern(`^\s*(?:#|@\w+\b(?:\(|\s*$)|(?:import|use|using|require\w*|include|package|namespace|typedef|template|source|class|module)\b|\. )`)
	typeDeclaration = text.Pattern(`(?m)^\s*(?:export\s+)?(?:interface\s+\w[^{]*|type\s+\w[^=\n]*=[^{;\n]*)\{?`)
)

func adapterOf(family source.Family) (a adapter, known bool) {
	a = adapter{family: family, inert: inertOther, angles: true, opposites: "min max"}
	switch family {
	case "", source.Data:
		return a, false
	case source.Braces, source.PHP:
		a.bracketed = true
	case source.Perl:
		a.comparisons, a.keywords = "== != < >= > <= =~ !~", "if unless eq ne and or"
	case source.Ruby:
		a.comparisons, a.keywords = "== != < >= > <= =~ !~", "if unless and or"
	case source.Lua:
		a.comparisons, a.keywords = "== ~= < >= > <=", "and or"
	case source.Shell:
		a.keywords = "&& ||"
	case source.Unusual:
	default:
		a = adapterOfOne(source.Language(family))
	}
	return a, true
}

func adapterOfOne(language source.Language) adapter {
	a := adapter{family: source.Family(language), language: language}
	switch language {
	case source.Go:
		a.inert, a.opposites = inertGo, "min max HasPrefix HasSuffix TrimPrefix TrimSuffix ToUpper ToLower Before After Floor Ceil"
	case source.Python:
		a.inert, a.opposites, a.untyped = inertPython, "min max any all startswith endswith upper lower lstrip rstrip floor ceil", true
	case source.JavaScript:
		a.inert, a.opposites = inertJavaScript, "min max some every startsWith endsWith toUpperCase toLowerCase floor ceil"
		a.angles, a.untyped, a.bracketed = true, true, true
	default:
		a.inert = inertRust
		a.opposites = "min max any all is_some is_none is_ok is_err starts_with ends_with to_uppercase to_lowercase floor ceil " +
			"checked_add checked_sub saturating_add saturating_sub"
		a.angles = true
	}
	return a
}

// mutable returns the new production code of c, blanked. That leaves out type declarations, which are gone by the time that a test runs.
func mutable(c source.Change) string {
	code := source.ProductionCode(c.Path, c.New)
	if source.LanguageOf(c.Path) != source.JavaScript {
		return code
	}
	var spans []source.Span
	for _, at := range typeDeclaration().FindAllStringIndex(code, -1) {
		if code[at[1]-1] == '{' {
			at[1] = source.Closing(code, at[1]-1)
		}
		spans = append(spans, source.Span{Start: at[0], End: at[1]})
	}
	return source.Wipe(code, spans...)
}

// partner returns the other half of word's pair in a list of pairs, or "".
func partner(pairs, word string) string {
	words := strings.Fields(pairs)
	for i, w := range words {
		if w == word {
			return words[i^1]
		}
	}
	return ""
}
