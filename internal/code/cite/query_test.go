package cite

import (
	"testing"

	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/schemas"
)

func TestACitationOfMCPNamesTheServerTheTableAndAQueryThatWasSent(t *testing.T) {
	const query = "select id from orders where total = 0"
	unasked := In(t.TempDir(), "", secret.Scanner{})
	tree := unasked.Queried([]run.ToolCall{
		{Server: "shop", Tool: "query", Arguments: []byte(`{"sql": "select id\n  from orders where total = 0;"}`)},
		{Server: "shop", Tool: "find", Arguments: []byte(`{"collection": "carts", "filter": {"items": 0}}`)},
		{Server: "shop", Tool: "list_tables"},
	})
	for _, c := range []struct {
		rule, path, quote string
		want              schemas.Check
	}{
		{"white space and a last semicolon do not matter", "mcp:shop/orders", query, schemas.CheckOK},
		{"the server may have the name that the CLI shows", "mcp:okstra-shop/orders", query, schemas.CheckOK},
		{"the table may have its schema", "mcp:shop/public.orders", query, schemas.CheckOK},
		{"the arguments as JSON stand for a query", "mcp:shop/carts", `{"filter":{"items":0},"collection":"carts"}`, schemas.CheckOK},
		{"a call without arguments is real, and proves nothing", "mcp:shop/orders", "list_tables", schemas.CheckPlaceOnly},
		{"another server is invented", "mcp:bank/orders", query, schemas.CheckNotFound},
		{"another table is invented", "mcp:shop/carts", query, schemas.CheckNotFound},
		{"a part of the table's name is invented", "mcp:shop/order", query, schemas.CheckNotFound},
		{"no table is invented", "mcp:shop", query, schemas.CheckNotFound},
		{"a part of the query is invented", "mcp:shop/orders", "select id from orders", schemas.CheckNotFound},
		{"no query is invented", "mcp:shop/orders", "", schemas.CheckNotFound},
	} {
		if got := tree.Check(schemas.Citation{Path: c.path, Line: 1, Quote: c.quote}); got.Check != c.want || got.Line != 0 || Place(got.Citation) != got.Path {
			t.Errorf("%s: got %+v, want %s", c.rule, got, c.want)
		}
	}
	if got := unasked.Check(schemas.Citation{Path: "mcp:shop/orders", Quote: query}); !got.Invented() {
		t.Errorf("with no call: %s", got.Check)
	}
}
