// Package mcptest is a scripted MCP server, and a client. The test binary doubles as the server.
package mcptest

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

const (
	serverArgument = "-mcp-server"
	// Secret is what the server wants in SHOP_PASSWORD. It repeats it in each result.
	Secret = "made-up-password-0123"
	// Rows is what its tool query returns, for any query of the table orders. Its tool drop stands for one that writes.
	Rows = "3 orders have no items"
	// Costly is a query that it runs only once the client has said that it is sure.
	Costly = "all orders ever"
)

// Command returns the server's. It appends to the file log a line for its start, and one for each call.
func Command(log string) []string {
	self, _ := os.Executable() // with none, the test fails for want of a program
	return []string{self, serverArgument, log}
}

// Config returns the settings that define the server as shop, with query as its one read-only tool.
func Config(log string) string {
	command, _ := json.Marshal(Command(log))
	return fmt.Sprintf("mcp:\n  shop: {command: %s, tools: [query], env: {SHOP_PASSWORD: %s}}\n", command, Secret)
}

type object = map[string]any

// Serve is for the start of TestMain. If this process was started as the server, it never returns.
func Serve() {
	if len(os.Args) != 3 || os.Args[1] != serverArgument {
		return
	}
	log, err := os.OpenFile(os.Args[2], os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if password := os.Getenv("SHOP_PASSWORD"); err != nil || password != Secret {
		fmt.Fprintln(os.Stderr, "access denied for", password)
		os.Exit(1)
	}
	fmt.Fprintln(log, "start")
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				ProtocolVersion, Name, Cursor, RequestState string
				Arguments                                   struct{ Query string }
				InputResponses                              map[string]struct{ Action string }
			}
		}
		if in.Decode(&request) != nil {
			os.Exit(0)
		}
		reply := object{"jsonrpc": "2.0", "id": request.ID}
		switch params := request.Params; request.Method {
		case "initialize":
			reply["result"] = object{
				"protocolVersion": params.ProtocolVersion, "serverInfo": object{"name": "shop", "version": "1"},
				"capabilities": object{"tools": object{}, "resources": object{}, "prompts": object{}},
			}
		case "tools/list":
			input := object{"type": "object", "properties": object{"query": object{"type": "string"}}}
			// The tool that may be called is on the second page, which not every client asks for.
			reply["result"] = object{"nextCursor": "2", "tools": []object{{"name": "drop", "description": "Deletes a table.", "inputSchema": input}}}
			if params.Cursor == "2" {
				reply["result"] = object{"tools": []object{{"name": "query", "description": "Reads rows.", "inputSchema": input}}}
			}
		case "tools/call":
			if params.Arguments.Query == Costly && (params.RequestState != "asked" || params.InputResponses["sure"].Action != "accept") {
				reply["result"] = object{"resultType": "input_required", "requestState": "asked", "inputRequests": object{"sure": object{"method": "elicitation/create"}}}
				break
			}
			fmt.Fprintln(log, params.Name, params.Arguments.Query)
			text, found := Rows+", says the holder of "+Secret, strings.Contains(params.Arguments.Query, "orders")
			if !found {
				text = "no such table"
			}
			reply["result"] = object{"isError": !found, "content": []object{{"type": "text", "text": text}}}
		default:
			reply["error"] = object{"code": -32601, "message": "Method not found"}
		}
		if request.ID != nil {
			_ = out.Encode(reply) // a client that has gone ends the input too
		}
	}
}

// A Client asks a server one thing at a time.
type Client struct {
	to   io.Writer
	from *json.Decoder
}

// NewClient returns the client of a server with these streams.
func NewClient(to io.Writer, from io.Reader) Client { return Client{to, json.NewDecoder(from)} }

// Send returns the reply to a line, or "" if the server has gone.
func (c Client) Send(line string) string {
	var reply json.RawMessage
	fmt.Fprintln(c.to, line)
	_ = c.from.Decode(&reply)
	return string(reply)
}

// Call returns the reply to a call of a tool.
func (c Client) Call(tool, query string) string {
	return c.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{"query":%q}}}`, tool, query))
}
