package mutant

import (
	"regexp"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/text"
)

// An adapter is what the rules need to know of a language.
type adapter struct {
	language source.Language
	// inert matches a blanked line on which a change would not build, or would change nothing that a test can see.
	inert func() *regexp.Regexp
	// opposites are pairs of methods or functions that have the same signature.
	opposites string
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
	typeDeclaration = text.Pattern(`(?m)^\s*(?:export\s+)?(?:interface\s+\w[^{]*|type\s+\w[^=\n]*=[^{;\n]*)\{?`)
)

func adapterOf(language source.Language) adapter {
	a := adapter{language: language}
	switch language {
	case source.Go:
		a.inert, a.opposites = inertGo, "min max HasPrefix HasSuffix TrimPrefix TrimSuffix ToUpper ToLower Before After Floor Ceil"
	case source.Python:
		a.inert, a.opposites, a.untyped = inertPython, "min max any all startswith endswith upper lower lstrip rstrip floor ceil", true
	case source.JavaScript:
		a.inert, a.opposites = inertJavaScript, "min max some every startsWith endsWith toUpperCase toLowerCase floor ceil"
		a.angles, a.untyped = true, true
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
