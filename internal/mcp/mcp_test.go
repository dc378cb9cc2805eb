package mcp

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/internal/testkit/mcptest"
)

func TestMain(m *testing.M) {
	mcptest.Serve()
	os.Exit(m.Run())
}

// session has talk use the test server through a relay. It returns what the server saw, and the relay's record.
func session(t *testing.T, password string, talk func(mcptest.Client)) (saw string, calls []run.ToolCall, faults []string) {
	private := t.TempDir()
	log := filepath.Join(private, "log")
	servers := []Server{{Name: "shop", Command: mcptest.Command(log), Env: []string{"SHOP_PASSWORD=" + password}, Tools: []string{"query"}}}
	links, err := Prepare(servers, private, private, nil)
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(links[0].Args[1]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file with the server's secrets: %v, %v", info, err)
	}
	requests, toRelay := io.Pipe()
	fromRelay, replies := io.Pipe()
	go func() { replies.CloseWithError(serve(links[0].Args[1], requests, replies)) }()
	talk(mcptest.NewClient(toRelay, fromRelay))
	toRelay.Close()
	_, _ = io.Copy(io.Discard, fromRelay)
	content, _ := os.ReadFile(log)
	calls, faults = Record(servers, private)
	return string(content), calls, faults
}

func TestOnlyTheListedToolsAreOfferedOrReachTheServer(t *testing.T) {
	saw, _, faults := session(t, mcptest.Secret, func(c mcptest.Client) {
		if list := c.Send(`{"jsonrpc":"2.0","id":"a","method":"tools/list"}`); !strings.Contains(list, `"id":"a"`) ||
			!strings.Contains(list, "Reads rows") || strings.Contains(list, "drop") || strings.Contains(list, "nextCursor") {
			t.Errorf("the list is %s", list)
		}
		for what, line := range map[string]string{
			"an unlisted tool":           `{"id":1,"method":"tools/call","params":{"name":"drop"}}`,
			"a name in another case":     `{"id":1,"method":"tools/call","params":{"name":"Query"}}`,
			"a name that is given twice": `{"id":1,"method":"tools/call","params":{"name":"query","name":"drop"}}`,
			"no name":                    `{"id":1,"method":"tools/call"}`,
			"a batch":                    `[{"id":1,"method":"tools/call","params":{"name":"drop"}}]`,
			"a resource":                 `{"id":1,"method":"resources/read","params":{"uri":"shop://orders"}}`,
			"no JSON":                    `drop orders`,
		} {
			if reply := c.Send(line); !strings.Contains(reply, "okstra") && !strings.Contains(reply, "only these tools") {
				t.Errorf("%s got %s", what, reply)
			}
		}
		// With no id there is no reply, so the next call shows what became of it.
		c.Send(`{"method":"tools/call","params":{"name":"drop"}}` + "\n" + `{"id":2,"method":"tools/call","params":{"name":"query","arguments":{"query":"orders"}}}`)
	})
	if saw != "start\nquery orders\n" || faults != nil {
		t.Errorf("the server saw %q, and the faults are %q", saw, faults)
	}
}

func TestOnlyCallsThatSucceededAreOnRecord(t *testing.T) {
	_, calls, _ := session(t, mcptest.Secret, func(c mcptest.Client) {
		c.Call("query", "select * from nothing")
		c.Call("drop", "orders")
		if reply := c.Call("query", "select * from orders"); !strings.Contains(reply, mcptest.Rows) {
			t.Errorf("the reply is %s", reply)
		}
	})
	if want := `[{"server":"shop","tool":"query","arguments":{"query":"select * from orders"}}]`; string(encode(calls)) != want {
		t.Errorf("the record has %s", encode(calls))
	}
}

func TestAServerThatEndsEarlyIsOnRecordWithItsLastWords(t *testing.T) {
	_, _, faults := session(t, "wrong", func(c mcptest.Client) { c.Call("query", "orders") })
	if len(faults) != 1 || faults[0] != "shop: access denied for wrong" {
		t.Errorf("the faults are %q", faults)
	}
}

func TestACallThatIsMadeAgainKeepsItsAnswersAndCountsOnce(t *testing.T) {
	_, calls, _ := session(t, mcptest.Secret, func(c mcptest.Client) {
		if reply := c.Call("query", mcptest.Costly); !strings.Contains(reply, "input_required") {
			t.Errorf("the first reply is %s", reply)
		}
		again := `{"id":2,"method":"tools/call","params":{"name":"query","arguments":{"query":"` + mcptest.Costly + `"},` +
			`"requestState":"asked","inputResponses":{"sure":{"action":"accept"}}}}`
		if reply := c.Send(again); !strings.Contains(reply, mcptest.Rows) {
			t.Errorf("the second reply is %s", reply)
		}
	})
	if len(calls) != 1 {
		t.Errorf("the record has %s", encode(calls))
	}
}

func TestAListOfToolsEnds(t *testing.T) {
	wanted, page := []string{"query", "missing"}, []byte(`{"tools":[{"name":"query"}],"nextCursor":"again"}`)
	l := listing{request: message{ID: []byte("7"), Params: []byte(`{"_meta":{"a":1}}`)}}
	if next := l.next(l.add(page, wanted)); string(next.Params) != `{"_meta":{"a":1},"cursor":"again"}` || string(next.ID) == "7" {
		t.Errorf("the next page is asked for with %s", encode(next))
	}
	for l.add(page, wanted) != nil {
		if l.pages > mostPages {
			t.Fatal("it turns pages for ever")
		}
	}
	if reply := l.answer(message{Error: []byte(`{}`)}); string(reply.ID) != "7" || reply.Error != nil || string(reply.Result) != `{"tools":[{"name":"query"}]}` {
		t.Errorf("the reply is %s", encode(reply))
	}
}
