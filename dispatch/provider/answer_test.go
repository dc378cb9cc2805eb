package provider

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func extract(pieces ...string) (answer, fault string) {
	s := newSpeech(func(string) {}, `"findings"`)
	for _, piece := range pieces {
		s.write([]byte(piece))
	}
	s.end()
	if answer, fault = s.answer(); fault != "" {
		return "", fault
	}
	return answer, ""
}

var answerCases = map[string]struct{ said, want string }{
	"bare":                 {`{"a":1}`, `{"a":1}`},
	"fenced":               {"Here:\n```json\n{\n \"a\": [1, {\"b\": null}]\n}\n```\nDone.", "{\n \"a\": [1, {\"b\": null}]\n}"},
	"the last of two":      {`{"a":1} then {"a":2}.`, `{"a":2}`},
	"stray braces":         {`if x { y } } { {{"a":"}{"} } {`, `{"a":"}{"}`},
	"an unclosed quote":    {"see {\"x\n{\"a\":1}", `{"a":1}`},
	"code after it":        {`{"a":1} func main() {}`, `{"a":1}`},
	"only empty":           {`{}`, `{}`},
	"escapes":              {`{"a":"\"}\\"}`, `{"a":"\"}\\"}`},
	"colours":              {"\x1b[1m{\x1b[34;1m\"a\"\x1b[0m:1}\x1b[0m\r\n", `{"a":1}`},
	"after a wreck":        {`like {"a": ...}. Answer: {"a":1}`, `{"a":1}`},
	"after a cut draft":    {"{\"a\":[{\"b\":1},{\"b\":\"x\n```json\n{\"a\":2}", `{"a":2}`},
	"truncated":            {`{"findings":[{"id":1},{"id":2}`, ""},
	"truncated, with talk": {"{\"findings\":[{\"id\":1},\nSorry, out of room.", ""},
	"a trailing comma":     {`{"findings":[{"id":1,},]}`, `{"findings":[{"id":1}]}`},
	"comments":             {"{ // all\n\"findings\": [1 /* \"} */, \"//\"]}", `{"findings":[1,"//"]}`},
	"an elision":           {"{\"findings\": [{\"id\":1}, // ... 4 more\n]}", ""},
	"a glob before it":     {`see {/*,x} {"a":1}`, `{"a":1}`},
	"an example after it":  {`{"findings":[1]} as in {"items":[],"x":{"findings":[]}}`, `{"findings":[1]}`},
	"a draft, then cut":    {`{"findings":[]} No, rather: {"findings":[{"id":1},{"id`, ""},
	"cut, then an example": {"{\"findings\":[]} {\"findings\":[{\"id\":\"x\n{\"a\":1}", ""},
	"a missing comma":      {`{"findings":[{"id":1} {"id":2}]}`, ""},
	"a raw line end":       {"{\"a\":\"x\n\t{y\",\"b\":{}}", `{"a":"x\u000a\u0009{y","b":{}}`},
	"a raw quote":          {"{\"a\":\"x\n\"y\",\"body\":{\"summary\":1},\"e\":[{\"p\":1},{\"p\":{}}]}", ""},
	"a bad literal":        {`{"a":tru,"b":{"c":1}}`, ""},
	"prose":                {"I could not tell.", ""},
	"nothing":              {"", ""},
}

func TestAnswer(t *testing.T) {
	for name, c := range answerCases {
		if got, fault := extract(c.said); got != c.want {
			t.Errorf("%s: got %q (%s), want %q", name, got, fault, c.want)
		}
	}
}

func TestAnAnswerOverTheLimitIsRefused(t *testing.T) {
	_, fault := extract(`{"draft":1} {"a":"`, strings.Repeat("x", maxAnswer), `"}`)
	if !strings.Contains(fault, "over the limit of 4.0 MB") {
		t.Errorf("fault: %q", fault)
	}
}

func TestFloodsKeepMemoryBounded(t *testing.T) {
	for _, unit := range []string{"x", "{", `{"a":`, `{"a":"`, "{\"a\":1}\n"} {
		s := newSpeech(func(string) {}, `"findings"`)
		block := bytes.Repeat([]byte(unit), 64_000/len(unit))
		for range 100 {
			s.write(block)
		}
		s.write([]byte("\nHere it is:\n{\"ok\":1}"))
		if answer, _ := s.answer(); answer != `{"ok":1}` {
			t.Errorf("after a flood of %q the answer is %.40q", unit, answer)
		}
		if size := cap(s.finder.candidate) + cap(s.finder.last) + cap(s.finder.stack) + cap(s.held) + cap(s.words); size > 1_000_000 {
			t.Errorf("a flood of %q holds %d bytes", unit, size)
		}
	}
}

func TestAnObjectIsFoundWholeOrNotAtAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		item := rapid.MapOf(rapid.String(), rapid.String())
		encoded, _ := json.MarshalIndent(map[string]any{"items": rapid.SliceOf(item).Draw(t, "items")}, "", " ")
		object, prose := string(encoded), rapid.StringMatching(`[a-z {}\[\]:,\n]*`)
		before, after := prose.Draw(t, "before"), prose.Draw(t, "after")
		split := rapid.IntRange(0, len(object)-1).Draw(t, "split")
		if got, _ := extract(before, object[:split], object[split:], after); got != object {
			t.Fatalf("got %q", got)
		}
		if got, _ := extract(object[:split]); got != "" {
			t.Fatalf("cut short, it gave %q", got)
		}
	})
}

func FuzzAnswer(f *testing.F) {
	for _, c := range answerCases {
		f.Add(c.said, uint(3))
	}
	f.Fuzz(func(t *testing.T, said string, split uint) {
		whole, _ := extract(said)
		if whole != "" && (whole[0] != '{' || !json.Valid([]byte(whole))) {
			t.Errorf("not an object: %q", whole)
		}
		split %= uint(len(said) + 1)
		if inPieces, _ := extract(said[:split], said[split:]); inPieces != whole {
			t.Errorf("%q in two pieces, %q in one", inPieces, whole)
		}
		isObject := strings.HasPrefix(said, "{") && json.Valid([]byte(said)) && len(said) < maxDepth
		if isObject && whole != strings.TrimSpace(said) {
			t.Errorf("got %q", whole)
		}
	})
}

func BenchmarkFlood(b *testing.B) {
	block := bytes.Repeat([]byte("some prose with a { brace and more words to fill the line\n"), 1000)
	s := newSpeech(func(string) {}, `"findings"`)
	b.SetBytes(int64(len(block)))
	for b.Loop() {
		s.write(block)
	}
}

func TestNoStartOfALenientAnswerIsAnAnswer(t *testing.T) {
	const said = "{\"findings\": [ // two\n{\"a\": \"x\n}]}\",}, /* ]} */ {\"findings\": [],},\n],}"
	for end := range len(said) + 1 {
		if got, _ := extract(said[:end]); (got != "") != (end == len(said)) {
			t.Errorf("%q gave %q", said[:end], got)
		}
	}
}
