package provider

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"okstra/schemas"
)

var update = flag.Bool("update", false, "rewrite testdata/captures.golden")

type recording struct {
	*Stream
	tile []string
}

func record(t testing.TB, spec Spec) *recording {
	t.Helper()
	c, err := lookup(spec)
	if err != nil {
		t.Fatal(err)
	}
	r := &recording{}
	r.Stream = newStream(c, Request{Spec: spec, Dir: "/repo"}, func(line string) { r.tile = append(r.tile, line) })
	return r
}

func (r *recording) print(lines ...string) { r.Stdout([]byte(strings.Join(lines, "\n") + "\n")) }

// capture returns the named file of testdata, or nothing if the CLI printed nothing there.
func capture(name string) []byte {
	content, _ := os.ReadFile(filepath.Join("testdata", name))
	return content
}

func providerOf(captureName string) Spec {
	name, _, _ := strings.Cut(captureName, "-")
	return Spec{Name: name}
}

// The captures are of the real CLIs. Those whose scripted model gave no JSON end as invalid.
var captures = []struct {
	name string
	exit int
	want schemas.Failure
}{
	{"claude-structured", 0, ""},
	{"claude-structured-missing", 0, schemas.FailureInvalid},
	{"claude-structured-invalid", 1, schemas.FailureInvalid},
	{"claude-success", 0, schemas.FailureInvalid},
	{"claude-write", 0, schemas.FailureInvalid},
	{"claude-denied-write", 0, schemas.FailureInvalid},
	{"claude-not-logged-in", 1, schemas.FailureLogin},
	{"claude-401", 1, schemas.FailureLogin},
	{"claude-429", 1, schemas.FailureRateLimit},
	{"claude-usage-limit", 1, schemas.FailureRateLimit},
	{"claude-two-results", 0, schemas.FailureInvalid},
	{"claude-500", 1, schemas.FailureCrash},
	{"claude-sigint", 0, schemas.FailureCrash},
	{"claude-sigterm", 143, schemas.FailureCrash},
	{"codex-structured", 0, ""},
	{"codex-success", 0, schemas.FailureInvalid},
	{"codex-write", 0, schemas.FailureInvalid},
	{"codex-unknown-model", 0, schemas.FailureInvalid},
	{"codex-401", 1, schemas.FailureLogin},
	{"codex-429", 1, schemas.FailureRateLimit},
	{"codex-500", 1, schemas.FailureRateLimit},
	{"codex-no-sandbox", 0, schemas.FailureSandbox},
	{"codex-sigterm", 143, schemas.FailureCrash},
	{"gemini-structured", 0, ""},
	{"gemini-success", 0, schemas.FailureInvalid},
	{"gemini-write", 0, schemas.FailureInvalid},
	{"gemini-denied-write", 0, schemas.FailureInvalid},
	{"gemini-not-logged-in", 41, schemas.FailureLogin},
	{"gemini-401", 145, schemas.FailureLogin},
	{"gemini-429", 173, schemas.FailureRateLimit},
	{"gemini-500", 244, schemas.FailureCrash},
	{"gemini-cut", 0, schemas.FailureCrash},
	{"gemini-sigterm", 0, schemas.FailureInvalid},
	{"grok-structured", 0, ""},
	{"grok-success", 0, schemas.FailureInvalid},
	{"grok-denied-write", 0, schemas.FailureCrash},
	{"grok-401", 1, schemas.FailureLogin},
	{"kimi-success", 0, schemas.FailureInvalid},
	{"kimi-denied-write", 0, schemas.FailureInvalid},
	{"kimi-401", 1, schemas.FailureLogin},
	{"kimi-not-logged-in", 1, schemas.FailureLogin},
}

func TestCaptures(t *testing.T) {
	var got strings.Builder
	for _, c := range captures {
		r := record(t, providerOf(c.name))
		r.Stderr(capture(c.name + ".stderr"))
		for piece := range slices.Chunk(capture(c.name+".jsonl"), 97) {
			r.Stdout(piece)
		}
		o := r.Finish(c.exit)
		if o.Failure != c.want {
			t.Errorf("%s: failure %q (%s), want %q", c.name, o.Failure, o.Reason, c.want)
		}
		usage, _ := json.Marshal(o.Usage)
		fmt.Fprintf(&got, "== %s\n", c.name)
		for _, line := range slices.Compact(r.tile) {
			fmt.Fprintf(&got, "| %s\n", line)
		}
		fmt.Fprintf(&got, "answer %q\nreason %q\nran %q on %q for %s\n\n", o.Answer, o.Reason, o.Commands, o.Model, usage)
	}
	if *update {
		if err := os.WriteFile("testdata/captures.golden", []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(capture("captures.golden")), got.String()); diff != "" {
		t.Errorf("-want +got (-update accepts it):\n%s", diff)
	}
}

func TestTheFirstRetryTellsTheCause(t *testing.T) {
	for file, login := range map[string]bool{
		"claude-401.jsonl": true, "codex-401.jsonl": true,
		"claude-429.jsonl": false, "gemini-429.stderr": false,
	} {
		r := record(t, providerOf(file))
		feed := r.Stdout
		if filepath.Ext(file) == ".stderr" {
			feed = r.Stderr
		}
		for _, line := range slices.Collect(strings.Lines(string(capture(file))))[:3] {
			feed([]byte(line))
		}
		if s := r.Status(); s.Doomed != login || s.LimitedUntil.After(time.Now()) == login {
			t.Errorf("%s: after three lines the status is %+v", file, s)
		}
	}
}

func TestAModelsWordsAreNeverAFailure(t *testing.T) {
	const answer = `{"title":"status 401 Unauthorized, 429 Too Many Requests, bwrap: not logged in"}`
	words, _ := json.Marshal("rate limit exceeded\n```json\n" + answer + "\n```")
	for name, stream := range map[string]string{
		"claude": `{"type":"assistant","message":{"content":[{"type":"text","text":%[1]s}]}}` + "\n" + `{"type":"result","result":%[1]s}`,
		"grok":   `{"type":"result","result":%s}`,
		"codex":  `{"type":"item.completed","item":{"type":"agent_message","text":%s}}` + "\n" + `{"type":"turn.completed"}`,
		"gemini": `{"type":"message","role":"assistant","content":%s}` + "\n" + `{"type":"result","status":"success"}`,
		"kimi":   `{"role":"assistant","content":%s}`,
		"antigravity": `{"event":"step_update","step_update":{"text_delta":%[1]s}}` + "\n" +
			`{"event":"result","result":{"status":"SUCCESS","response":%[1]s}}`,
	} {
		r := record(t, Spec{Name: name})
		r.print(fmt.Sprintf(stream, words))
		if o := r.Finish(0); o.Failure != "" || o.Answer != answer {
			t.Errorf("%s: %+v", name, o)
		}
		if want := []string{"rate limit exceeded", answerLine(len(answer))}; !slices.Equal(r.tile, want) {
			t.Errorf("%s: the tile shows %q, want %q", name, r.tile, want)
		}
	}
}

func TestClaudeSaysWhenItsLimitEnds(t *testing.T) {
	r := record(t, Spec{Name: "claude"})
	r.Stdout(capture("claude-usage-limit.jsonl"))
	if got := r.Finish(1).ResetsAt.Unix(); got != 1798219834 {
		t.Errorf("it resets at %d", got)
	}
}

func TestEndings(t *testing.T) {
	const geminiSaid, geminiResult = `{"type":"message","role":"assistant","content":"{\"a\":1}"}` + "\n", `{"type":"result","status":"success","stats":`
	for name, c := range map[string]struct {
		stream  string
		failure schemas.Failure
		tokens  int
	}{
		"claude-remarks on its answer": {`{"type":"result","structured_output":{"a":1},"usage":{"output_tokens":5}}
{"type":"assistant","message":{"content":[{"type":"text","text":"The task ended."}]}}
{"type":"result","result":"The task ended.","usage":{"output_tokens":2}}`, "", 7},
		"codex-out of credits":  {`{"type":"turn.failed","error":{"message":"Your workspace is out of credits. Add credits to continue."}}`, schemas.FailureRateLimit, 0},
		"gemini-thinks":         {geminiSaid + geminiResult + `{"total_tokens":5150,"input_tokens":120,"output_tokens":30}}`, "", 5150},
		"gemini-sends nothing":  {geminiResult + `{}}`, schemas.FailureCrash, 0},
		"gemini-fills up":       {geminiResult + `{"input_tokens":1048570}}`, schemas.FailureCrash, 1048570},
		"gemini-is only silent": {geminiResult + `{"input_tokens":200}}`, schemas.FailureInvalid, 200},
	} {
		r := record(t, providerOf(name))
		r.print(c.stream)
		if o := r.Finish(0); o.Failure != c.failure || o.Usage.Tokens() != c.tokens {
			t.Errorf("%s: %+v", name, o)
		}
	}
}

func TestCommandGoesByItsExitCode(t *testing.T) {
	for exit, want := range map[int]schemas.Failure{0: "", 75: schemas.FailureRateLimit, 1: schemas.FailureCrash, 137: schemas.FailureCrash} {
		r := record(t, Spec{Name: "alpha", Command: []string{"agent"}})
		r.print("thinking", "{", `  "findings": []`, "}", "{ not JSON")
		r.Stderr([]byte("401 Unauthorized {\"on\":\"stderr\"}\n"))
		o := r.Finish(exit)
		if o.Failure != want || (o.Answer == "{\n  \"findings\": []\n}") != (exit == 0) {
			t.Errorf("exit %d: %+v", exit, o)
		}
		if want := []string{"thinking", "answer 20 B", "{ not JSON", `401 Unauthorized {"on":"stderr"}`}; !slices.Equal(r.tile, want) {
			t.Errorf("the tile shows %q, want %q", r.tile, want)
		}
	}
}

func TestLongEvents(t *testing.T) {
	r := record(t, Spec{Name: "codex"})
	message := func(size int, end string) string {
		return `{"type":"item.completed","item":{"type":"agent_message","text":"` + strings.Repeat("x", size) + end + `"}}`
	}
	r.print(message(20_000_000, `{\"ok\":1}`))
	r.print(message(maxEvent, ""), `{"type":"turn.completed"}`)
	if o := r.Finish(0); o.Answer != `{"ok":1}` || !strings.HasPrefix(r.tile[len(r.tile)-1], "[cut:") {
		t.Errorf("failure %q, answer %.40q, last line %.40q", o.Failure, o.Answer, r.tile[len(r.tile)-1])
	}
}

func TestUnwrapShell(t *testing.T) {
	for wrapped, want := range map[string]string{
		`/bin/bash -lc 'git push'`:           `git push`,
		`/bin/zsh -lc ls`:                    `ls`,
		`bash -c "echo 'a' \"b\" \n"`:        `echo 'a' "b" \n`,
		`/bin/bash -lc 'echo '"'"'a'"'"''`:   `echo 'a'`,
		`/bin/bash -lc 'echo $0' "git push"`: `/bin/bash -lc 'echo $0' "git push"`,
		`git log`:                            `git log`,
	} {
		if got := unwrapShell(wrapped); got != want {
			t.Errorf("unwrapShell(%s) = %s, want %s", wrapped, got, want)
		}
	}
}

func FuzzStream(f *testing.F) {
	for _, c := range captures {
		f.Add(capture(c.name+".jsonl"), capture(c.name+".stderr"), uint8(c.exit))
	}
	f.Fuzz(func(t *testing.T, stdout, stderr []byte, exit uint8) {
		for _, name := range Names() {
			r := record(t, Spec{Name: name})
			r.Stdout(stdout)
			r.Stderr(stderr)
			o := r.Finish(int(exit))
			if (o.Failure == "") != (o.Reason == "") || (o.Failure == "" && !json.Valid([]byte(o.Answer))) {
				t.Errorf("%s: %+v", name, o)
			}
		}
	})
}
