package cite

import (
	"encoding/json"
	"html"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"okstra/internal/list"
	"okstra/internal/mcp"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

// A reading is what a worker may have meant by a quote.
type reading struct {
	text string
	// removed marks the old side of a quoted diff. Replaces is the old side, of a quote that has both.
	removed  bool
	replaces string
}

var (
	fence = text.Pattern("(?m)^\\s*```[\\w+-]*\\s*$")
	// lineNumber matches what cat -n, grep -n, an editor's gutter and the CLIs' read tools put before a line.
	lineNumber = text.Pattern(`^\s*(?:[>→]\s*)?(?:\S+\.\w+[:-]|L|[Ll]ine )?\d+(?:[-–]\d+)?(?: *[:|│→]|[-.]|\s|$)`)
	diffHeader = text.Pattern(`(?m)^(?:@@ .*|diff --git .*|index \w+\.\..*|(?:---|\+\+\+) (?:[ab]/|/dev/null).*|\\ No newline.*)$\n?`)
	remark     = text.Pattern(`(?m)\s+(?://|#|--)\s*(?:<-+|←).*$`)
)

// readings returns quote as it stands, and then with one more of a model's habits undone each time.
func readings(quote string) []reading {
	all := []reading{{text: quote}}
	add := func(r reading) {
		all = list.Add(all, r)
	}
	for _, undo := range []func(string) string{unwrap, unescape, unremark, unnumber} {
		quote = undo(quote)
		add(reading{text: quote})
	}
	before, after, removes, adds := sides(quote)
	switch {
	case removes && adds:
		add(reading{text: after, replaces: before})
	case removes:
		add(reading{text: before, removed: true})
		add(reading{text: before})
	default:
		add(reading{text: after})
	}
	return all
}

func unwrap(quote string) string {
	if fence().MatchString(quote) {
		return strings.Trim(fence().ReplaceAllString(quote, ""), "\n")
	}
	bare := strings.TrimSpace(quote)
	for _, marks := range [][2]string{{"```", "```"}, {"``", "``"}, {"`", "`"}, {`"`, `"`}, {"“", "”"}} {
		if inner, ok := strings.CutPrefix(bare, marks[0]); ok && strings.HasSuffix(inner, marks[1]) {
			return strings.ReplaceAll(strings.TrimSuffix(inner, marks[1]), "`\n`", "\n")
		}
	}
	return quote
}

// unescape undoes an escaping too many, in a quote that shows no sign of being plain.
func unescape(quote string) string {
	if !strings.ContainsAny(quote, "<>") && (strings.Contains(quote, "&lt;") || strings.Contains(quote, "&gt;") || strings.Contains(quote, "&amp;")) {
		return html.UnescapeString(quote)
	}
	if strings.ContainsAny(quote, "\n\t") || strings.Count(quote, `"`) != strings.Count(quote, `\"`) {
		return quote
	}
	return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\"`, `"`).Replace(quote)
}

func unremark(quote string) string { return remark().ReplaceAllString(quote, "") }

// unnumber takes off line numbers, if every line has one.
func unnumber(quote string) string {
	lines := strings.Split(quote, "\n")
	for i, l := range lines {
		if number := lineNumber().FindString(l); number != "" {
			lines[i] = l[len(number):]
		} else if strings.TrimSpace(ellipsis().ReplaceAllString(l, "")) != "" {
			return quote
		}
	}
	return strings.Join(lines, "\n")
}

// sides reads quote as a part of a diff.
func sides(quote string) (before, after string, removes, adds bool) {
	var old, current []string
	lines := strings.Split(diffHeader().ReplaceAllString(quote, ""), "\n")
	if bare := strings.TrimLeft(lines[0], " "); len(lines) == 1 && strings.IndexAny(bare, "+-") == 0 {
		lines[0] = bare
	}
	for _, l := range lines {
		switch {
		case strings.HasPrefix(l, "+"):
			current, adds = append(current, l[1:]), true
		case strings.HasPrefix(l, "-"):
			old, removes = append(old, l[1:]), true
		default:
			old, current = append(old, l), append(current, l)
		}
	}
	return strings.Join(old, "\n"), strings.Join(current, "\n"), removes, adds
}

const (
	// shortestQuote is in bytes, white space aside.
	shortestQuote = 4
	// everywhere lists the words that say nothing of where in a file they stand.
	everywhere = " break continue default do done else end esac false fi finally nil none null pass return then true try "
)

// trivial reports whether r could stand almost anywhere, as a closing brace can.
func (r reading) trivial() bool {
	words := strings.FieldsFunc(strings.ToLower(r.text), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	if len(strings.Join(strings.Fields(r.text), "")) < shortestQuote {
		return true
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(everywhere, " "+word+" ") })
}

// A citation of an MCP server has the path mcp:SERVER/TABLE, and the query as its quote.
const queryMark = "mcp:"

// IsQuery reports whether c cites an MCP server, and so no file.
func IsQuery(c schemas.Citation) bool { return strings.HasPrefix(c.Path, queryMark) }

// Place returns path:line, or for a query, which has no line, its server and table.
func Place(c schemas.Citation) string {
	if IsQuery(c) {
		return c.Path
	}
	return c.Path + ":" + strconv.Itoa(c.Line)
}

// Queried returns t for the citations of a worker that made these calls, and no others.
func (t *Tree) Queried(calls []run.ToolCall) *Tree {
	own := *t
	own.calls = calls
	return &own
}

// checkQuery looks for a call to the cited server that names the table and sent the whole query.
func (t *Tree) checkQuery(c schemas.Citation) schemas.Evidence {
	server, table, _ := strings.Cut(strings.TrimPrefix(c.Path, queryMark), "/")
	c.Line = 0
	for _, call := range t.calls {
		if server != call.Server && server != mcp.Prefix+call.Server {
			continue
		}
		var arguments any
		_ = json.Unmarshal(call.Arguments, &arguments) // a tool may take none
		texts := textsIn(arguments)
		if len(texts) == 0 && c.Quote == call.Tool { // it was called, and nothing ties it to the table
			return schemas.Evidence{Citation: c, Check: schemas.CheckPlaceOnly}
		}
		if names(texts, table) && sent(arguments, texts, c.Quote) {
			c.Path = queryMark + call.Server + "/" + table
			return schemas.Evidence{Citation: c, Check: schemas.CheckOK}
		}
	}
	return schemas.Evidence{Citation: c, Check: schemas.CheckNotFound}
}

// textsIn returns the strings of a JSON value, at any depth.
func textsIn(value any) (texts []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			texts = append(texts, textsIn(item)...)
		}
	case map[string]any:
		for _, item := range v {
			texts = append(texts, textsIn(item)...)
		}
	}
	return texts
}

// names reports whether the table is a word of one of texts. Its schema, as in public.orders, need not be.
func names(texts []string, table string) bool {
	table = strings.Trim(table[strings.LastIndexByte(table, '.')+1:], "\"` ")
	word, err := regexp.Compile(`(?i)(^|[^\pL\pN_])` + regexp.QuoteMeta(table) + `($|[^\pL\pN_])`)
	return table != "" && err == nil && slices.ContainsFunc(texts, word.MatchString)
}

// sent reports whether quote is all of one argument, or all the arguments as JSON. A part of a query says something else.
func sent(arguments any, texts []string, quote string) bool {
	var quoted any
	if json.Unmarshal([]byte(quote), &quoted) == nil && reflect.DeepEqual(quoted, arguments) {
		return true
	}
	plain := func(query string) string { return strings.TrimRight(strings.Join(strings.Fields(query), " "), "; ") }
	return plain(quote) != "" && slices.ContainsFunc(texts, func(text string) bool { return plain(text) == plain(quote) })
}
