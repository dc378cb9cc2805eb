package mcp

import (
	"encoding/json"
	"fmt"
	"slices"
)

// mostPages bounds a list of tools whose server never comes to an end.
const mostPages = 1000

// A listing is a client's request for the tools. The relay turns the server's pages itself, since not every client does.
type listing struct {
	request message
	pages   int
	// result is the first page, and tools are those of all pages that may be called.
	result map[string]json.RawMessage
	tools  []json.RawMessage
	found  []string
}

// add takes in a page, and returns the cursor of the next one if a tool is still missing.
func (l *listing) add(result json.RawMessage, wanted []string) (cursor json.RawMessage) {
	var page map[string]json.RawMessage
	var tools []json.RawMessage
	if json.Unmarshal(result, &page) != nil || json.Unmarshal(page["tools"], &tools) != nil {
		return nil // no client can take a tool from it
	}
	if l.pages++; l.result == nil {
		l.result, l.tools = page, []json.RawMessage{}
	}
	for _, tool := range tools {
		var named callParams
		if json.Unmarshal(tool, &named) == nil && slices.Contains(wanted, named.Name) && !slices.Contains(l.found, named.Name) {
			l.tools, l.found = append(l.tools, tool), append(l.found, named.Name)
		}
	}
	if cursor = page["nextCursor"]; len(l.found) == len(wanted) || l.pages == mostPages || string(cursor) == "null" {
		return nil
	}
	return cursor
}

// next returns the request for the page at cursor, under an id of the relay's own.
func (l *listing) next(cursor json.RawMessage) message {
	var params map[string]json.RawMessage
	if json.Unmarshal(l.request.Params, &params) != nil || params == nil {
		params = map[string]json.RawMessage{}
	}
	params["cursor"] = cursor
	m := l.request
	m.ID, m.Params = encode(fmt.Sprintf("okstra-page-%d-of-%s", l.pages+1, m.ID)), encode(params)
	return m
}

// answer returns the reply to the client, given the server's last. A page that fails takes nothing from those before it.
func (l *listing) answer(last message) message {
	if last.ID = l.request.ID; l.result != nil {
		delete(l.result, "nextCursor")
		l.result["tools"] = encode(l.tools)
		last.Result, last.Error = encode(l.result), nil
	}
	return last
}
