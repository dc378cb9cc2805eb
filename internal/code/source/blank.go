package source

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"okstra/internal/text"
)

// Blank returns content with spaces for its comments and for the insides of its strings, regular expressions
// and JSX markup. Every offset and line stays where it was, and a string keeps its first and last quote.
func Blank(file, content string) string { return string(blank(file, content).out) }

// ProductionCode is [Blank] with spaces for Rust's inline tests too.
func ProductionCode(file, content string) string {
	code := Blank(file, content)
	if LanguageOf(file) == Rust {
		return Wipe(code, InlineTests(code)...)
	}
	return code
}

// Wipe returns code with only the line ends left of each span.
func Wipe(code string, spans ...Span) string {
	b := blanker{out: []byte(code)}
	for _, span := range spans {
		b.wipe(span.Start, span.End)
	}
	return string(b.out)
}

func blank(file, content string) blanker {
	b := blanker{syntax: syntaxOf(file, content), in: content, out: []byte(content)}
	if language := Language(b.syntax.family); slices.Contains([]Language{Go, Python, JavaScript, Rust}, language) {
		b.language = language
	}
	if b.language == JavaScript && !slices.Contains([]string{".ts", ".mts", ".cts"}, path.Ext(file)) {
		b.markupTries = 20
	}
	if b.syntax.family != "" {
		b.code(0, false)
	}
	return b
}

type blanker struct {
	language           Language
	syntax             syntax
	in                 string
	out                []byte
	comments, literals []Span
	// markupTries is how often a < may yet turn out not to open JSX. Each time costs a pass over the rest of the file.
	markupTries int
}

func (b *blanker) wipe(from, to int) {
	for i := from; i < min(to, len(b.out)); i++ {
		if b.out[i] != '\n' {
			b.out[i] = ' '
		}
	}
}

// past returns the offset after the next mark, or the end.
func (b *blanker) past(from int, mark string) int {
	if i := strings.Index(b.in[from:], mark); i >= 0 {
		return from + i + len(mark)
	}
	return len(b.in)
}

// code blanks from i on. If nested, it stops after the } that closes the brace before i.
func (b *blanker) code(i int, nested bool) int {
	for depth := 0; i < len(b.in); {
		if end := b.comment(i); end > i {
			b.wipe(i, end)
			b.comments, i = append(b.comments, Span{i, end}), end
			continue
		}
		if end := b.literal(i); end > i {
			b.literals, i = append(b.literals, Span{i, end}), end
			continue
		}
		switch b.in[i] {
		case '{':
			depth++
		case '}':
			if depth--; nested && depth < 0 {
				return i + 1
			}
		}
		i++
	}
	return len(b.in)
}

// comment returns the end of the comment that starts at i, or i.
func (b *blanker) comment(i int) int {
	rest := b.in[i:]
	switch {
	case b.language == Unsupported:
		return b.tabledComment(i)
	case b.language == Python && rest[0] == '#', b.language != Python && strings.HasPrefix(rest, "//"):
		return b.past(i, "\n")
	case b.language == Python || !strings.HasPrefix(rest, "/*"):
		return i
	case b.language != Rust:
		return b.past(i+2, "*/")
	}
	for depth := 0; i < len(b.in); i++ { // Rust's comments nest
		if strings.HasPrefix(b.in[i:], "/*") {
			depth, i = depth+1, i+1
		} else if strings.HasPrefix(b.in[i:], "*/") {
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(b.in)
}

// literal blanks the literal that starts at i and returns its end, or i.
func (b *blanker) literal(i int) int {
	end := i
	switch c := b.in[i]; {
	case b.language == Unsupported:
		end = b.tabledLiteral(i)
	case b.language == Python && (strings.HasPrefix(b.in[i:], `"""`) || strings.HasPrefix(b.in[i:], `'''`)):
		end = b.quoted(i, b.in[i:i+3], true)
	case b.language == Rust && c == '"':
		end = b.rustString(i)
	case b.language == Rust && c == '\'':
		_, size := utf8.DecodeRuneInString(b.in[i+1:])
		if strings.HasPrefix(b.in[i+1:], `\`) || strings.HasPrefix(b.in[i+1+size:], "'") { // else it is a lifetime
			end = b.quoted(i, "'", false)
		}
	case c == '"', c == '\'':
		end = b.quoted(i, string(c), false)
	case b.language == Go && c == '`':
		end = b.past(i+1, "`")
	case b.language == JavaScript && c == '`':
		end = b.quoted(i, "`", true)
	case b.language == JavaScript && c == '/' && b.expectsValue(i):
		if size := len(regexLiteral().FindString(b.in[i:])); size > 0 {
			end = i + size
			b.out[i], b.out[end-1] = '"', '"' // so that it is not taken for two divisions
		}
	case c == '<' && b.markupTries > 0 && opensMarkup().MatchString(b.in[i:]) && !typeParameters().MatchString(b.in[i:]) && b.expectsValue(i):
		return b.markup(i)
	}
	b.wipe(i+1, end-1)
	return end
}

var (
	regexLiteral   = text.Pattern(`^/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+/`)
	opensMarkup    = text.Pattern(`^<[A-Za-z>]`)
	typeParameters = text.Pattern(`^<\w+(?:\s*,|\s+extends\s|>\()`)
)

// quoted returns the end of the string at i, or i if it is never closed.
func (b *blanker) quoted(i int, quote string, multiline bool) int {
	for j := i + len(quote); j < len(b.in); j++ {
		switch {
		case strings.HasPrefix(b.in[j:], "\\\r\n"):
			j += 2
		case b.in[j] == '\\':
			j++
		case strings.HasPrefix(b.in[j:], quote):
			return j + len(quote)
		case quote == "`" && strings.HasPrefix(b.in[j:], "${"):
			j = b.code(j+2, true) - 1
		case b.in[j] == '\n' && !multiline:
			return i
		}
	}
	if multiline {
		return len(b.in)
	}
	return i
}

func (b *blanker) rustString(i int) int {
	before := strings.TrimRight(b.in[:i], "#")
	if strings.HasSuffix(before, "r") {
		hashes := b.in[len(before):i]
		return max(b.past(i+1, `"`+hashes)-len(hashes), i+1)
	}
	return b.quoted(i, `"`, true)
}

// expectsValue reports whether what stands at i starts an operand, and so is no division or comparison.
func (b *blanker) expectsValue(i int) bool {
	for i > 0 && b.out[i-1] <= ' ' {
		i--
	}
	start := i
	for start > 0 && isWordByte(b.out[start-1]) {
		start--
	}
	if start < i {
		return slices.Contains([]string{"return", "typeof", "case", "in", "of", "yield", "await", "else", "default"}, string(b.out[start:i]))
	}
	return i == 0 || strings.IndexByte("(,=:[!&|?{;>", b.out[i-1]) >= 0
}

// markup blanks the JSX element at i but for the code in its braces, and returns its end, or i if it is none.
func (b *blanker) markup(start int) int {
	depth, inTag, closing := 0, false, false
	for i := start; i < len(b.in) && b.markupTries > 0; {
		end := i + 1
		switch c := b.in[i]; {
		case c == '{':
			i = b.code(i+1, true)
			continue
		case inTag && (c == '"' || c == '\''):
			end = b.past(i+1, string(c))
		case inTag && b.comment(i) > i:
			end = b.comment(i)
		case c == '<':
			inTag, closing = true, strings.HasPrefix(b.in[i:], "</")
		case c == '>' && inTag:
			if inTag = false; closing {
				depth--
			} else if b.in[i-1] != '/' {
				depth++
			}
			if depth == 0 {
				b.out[start], b.out[i] = '(', ')'
				return end
			}
		}
		b.wipe(i, end)
		i = end
	}
	b.markupTries--
	copy(b.out[start:], b.in[start:])
	return start
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= utf8.RuneSelf || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// A Span is the bytes from Start up to End.
type Span struct{ Start, End int }

// Holds reports whether the offset is in s.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset < s.End }

// Of returns the part of text that s covers.
func (s Span) Of(text string) string { return text[s.Start:s.End] }

// Closing returns the offset after the bracket that closes the one at open in blanked code, or the code's end.
func Closing(code string, open int) int {
	depth := 0
	for i := open; i < len(code); i++ {
		switch code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth <= 0 {
				return i + 1
			}
		}
	}
	return len(code)
}

// LineAt returns the number, from 1, of the line that holds the offset.
func LineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
