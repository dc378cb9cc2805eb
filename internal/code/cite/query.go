package cite

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/mcp"
	"okstra/internal/run"
	"okstra/schemas"
)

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
