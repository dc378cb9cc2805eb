package schemas

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// strict is the part of JSON Schema that model servers accept.
type strict struct {
	Type, Description    string
	Enum, Required       []string
	Items                *strict
	Properties           map[string]*strict
	AdditionalProperties *bool
}

func (s *strict) holds() bool {
	if s.Type != "object" {
		return s.Type != "array" || s.Items.holds()
	}
	return s.AdditionalProperties != nil && !*s.AdditionalProperties &&
		slices.Equal(slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(slices.Values(s.Required))) &&
		!slices.ContainsFunc(slices.Collect(maps.Values(s.Properties)), func(p *strict) bool { return !p.holds() })
}

func TestSchemasAreStrictAndValid(t *testing.T) {
	for _, schema := range []*Schema{For[Analysis](), For[Ballot](), For[PlanBallot](), For[Draft[Plan]](), For[Draft[struct{}]]()} {
		data, _ := json.Marshal(schema)
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		var s strict
		if err := decoder.Decode(&s); err != nil || !s.holds() {
			t.Errorf("not strict (%v): %s", err, data)
		}
		document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("answer.json", document); err != nil {
			t.Fatal(err)
		}
		compiled := compiler.MustCompile("answer.json")
		if compiled.Validate(map[string]any{}) == nil {
			t.Errorf("an empty answer passes %s", data)
		}
	}
}

var faults = map[string]string{
	`{"findings":[],"other":1}`:           "",
	`{"questions":null}`:                  `lacks the key "findings"`,
	`{"findings":{}}`:                     "answer.findings must be of type array",
	`{"findings":[{"severity":"grave"}]}`: "one of: critical, major, minor",
	`{"findings":[`:                       "not JSON",
}

func TestDecode(t *testing.T) {
	for answer, want := range faults {
		if _, got := Decode[Analysis]([]byte(answer)); (len(got) == 0) != (want == "") || !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("%s: got %q, want %q", answer, got, want)
		}
	}
	got, _ := Decode[Analysis]([]byte(`{"findings":[{"id":7,"severity":"MAJOR","evidence":[{"line":"3"}]}]}`))
	if diff := cmp.Diff([]Claim{{ID: "7", Severity: Major, Evidence: []Citation{{Line: 3}}, Check: ClaimCheck{Files: []CheckFile{}}}}, got.Findings); diff != "" {
		t.Error(diff)
	}
}

func FuzzDecode(f *testing.F) {
	for answer := range faults {
		f.Add([]byte(answer))
	}
	f.Fuzz(func(t *testing.T, answer []byte) {
		if first, faults := Decode[Analysis](answer); faults == nil {
			data, _ := json.Marshal(first)
			if second, _ := Decode[Analysis](data); !cmp.Equal(first, second) {
				t.Errorf("%+v came back as %+v", first, second)
			}
		}
	})
}

func TestPick(t *testing.T) {
	for _, test := range []struct {
		form         Form
		answer, want string
		refused      bool
	}{
		{FormFree, " 2 ", "B: two", false},
		{FormFree, "a", "", false},
		{FormOne, "a", "A: one", false},
		{FormOne, "3", "", true},
		{FormMany, "2, a 2", "B: two|A: one", false},
		{FormMany, "none", "", false},
		{FormMany, "1 x", "", true},
	} {
		picked, err := Clarification{Form: test.form, Question: Question{Options: []string{"A: one", "B: two"}}}.Pick(test.answer)
		if strings.Join(picked, "|") != test.want || (err != nil) != test.refused {
			t.Errorf("%+v: got %q, %v", test, picked, err)
		}
	}
}

func TestAnUnknownCostIsNeverFree(t *testing.T) {
	priced, unpriced := Usage{Input: 1, Cost: new(0.5)}, Usage{Output: 2}
	got := []Usage{priced.Add(Usage{}), unpriced.Add(Usage{}), unpriced.Add(priced).Add(priced)}
	want := []Usage{priced, {Output: 2, Unpriced: true}, {Input: 2, Output: 2, Cost: new(1.0), Unpriced: true}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestUpheldAndRejected(t *testing.T) {
	for _, class := range []Class{"", FullConsensus, PartialConsensus, WorkerUnique, Contested, Unverified} {
		cited := Finding{Class: class, Evidence: []Evidence{{Check: CheckNotFound}, {Check: CheckMoved}}}
		invented := Finding{Class: class, Evidence: cited.Evidence[:1]}
		if cited.Upheld() != strings.HasSuffix(string(class), "consensus") || cited.Rejected() != (class == WorkerUnique) || invented.Upheld() || !invented.Rejected() {
			t.Errorf("class %q is judged wrongly", class)
		}
	}
}
