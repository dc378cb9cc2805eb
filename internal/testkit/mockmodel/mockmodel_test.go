package mockmodel

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The real CLIs judge the replies in e2e/real. This tests which step is played, and on what grounds.
func TestTheConversationPicksTheStep(t *testing.T) {
	for _, c := range []struct {
		name, path, header, body string
		heard                    Conversation
		reply                    string
	}{
		{
			"first step", "/claude/v1/messages", "X-Api-Key", `{"messages":[{"role":"user","content":"go"}]}`,
			Conversation{Provider: "claude", Key: "key", Prompt: "go\n"}, `"name":"Bash"`,
		},
		{
			"an answer through the tool", "/claude/v1/messages", "X-Api-Key",
			`{"tools":[{"name":"StructuredOutput"}],"messages":[{"role":"user","content":[{"type":"tool_result","content":"out"}]}]}`,
			Conversation{Provider: "claude", Key: "key", Results: []string{"out\n"}, Tools: []string{structuredOutput}}, `"name":"StructuredOutput"`,
		},
		{
			"an answer as text", "/codex/v1/responses", "Authorization", `{"input":[{"type":"function_call_output","output":"out"}]}`,
			Conversation{Provider: "codex", Key: "key", Results: []string{"out\n"}}, `"text":"[42]"`,
		},
		{
			"past the end", "/gemini/v1beta/models/m:streamGenerateContent", "X-Goog-Api-Key",
			`{"contents":[{"parts":[{"functionResponse":{"response":1}},{"functionResponse":{"response":2}}]}]}`,
			Conversation{Provider: "gemini", Key: "key", Results: []string{"1", "2"}}, `"text":"Done."`,
		},
		{
			"a prompt in a file is read first", "/kimi/v1/messages", "X-Api-Key",
			`{"messages":[{"role":"user","content":"Your instructions are in the file /p q\nRead it"}]}`,
			Conversation{}, `{\"path\":\"/p q\"}`,
		},
		{
			"and then stands for the prompt", "/kimi/v1/messages", "X-Api-Key",
			`{"messages":[{"content":"Your instructions are in the file /p"},{"content":[{"type":"tool_result","content":"1\tgo"}]}]}`,
			Conversation{Provider: "kimi", Key: "key", Prompt: "go\n", Results: []string{}}, `"name":"Bash"`,
		},
		{"an unknown provider", "/other/v1/messages", "X-Api-Key", `{}`, Conversation{}, refusalMessage},
		{"a broken request", "/claude/v1/messages", "X-Api-Key", `{`, Conversation{}, refusalMessage},
	} {
		t.Run(c.name, func(t *testing.T) {
			var heard Conversation
			request, response := httptest.NewRequest(http.MethodPost, c.path, strings.NewReader(c.body)), httptest.NewRecorder()
			request.Header.Set(c.header, "key")
			Handler(func(c Conversation) []Step {
				heard = c
				return []Step{Shell("ls"), Answer([]int{42})}
			}).ServeHTTP(response, request)

			if c.heard.Provider != "" { // the other requests never reach the script
				c.heard.Request = c.body
			}
			if diff := cmp.Diff(c.heard, heard); diff != "" {
				t.Error(diff)
			}
			if !strings.Contains(response.Body.String(), c.reply) {
				t.Errorf("the reply lacks %s:\n%s", c.reply, response.Body)
			}
		})
	}
}
