package run

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"okstra/schemas"
)

// fill gives every stored field a value. All names are alike, so that events refer to each other.
func fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte("1"))
	case v.Type() == reflect.TypeFor[schemas.Resources](): // its two fields are stored as one text, so they must agree
		v.Set(reflect.ValueOf(schemas.Resources{List: []schemas.Resource{schemas.ResourceDB}}))
	case v.Kind() == reflect.String:
		v.SetString("x")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 4))
		fill(v.Index(0))
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag.Get("json") != "-" {
				fill(value)
			}
		}
	}
}

func everyRecord() (records []Record) {
	for _, name := range slices.Sorted(maps.Keys(eventTypes)) {
		event := reflect.New(reflect.TypeOf(eventTypes[name])).Elem()
		fill(event)
		records = append(records, Record{Seq: 1, Key: name, Event: event.Interface().(Event)})
	}
	return records
}

func TestEveryEventRoundTrips(t *testing.T) {
	for _, record := range everyRecord() {
		var read Record
		line, _ := json.Marshal(record)
		if err := json.Unmarshal(line, &read); err != nil || !reflect.DeepEqual(read, record) {
			t.Errorf("%s came back as %+v, %v", line, read, err)
		}
	}
}

func TestApplyNeverChangesAnEarlierState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s, twin State
		records, copies := everyRecord(), everyRecord()
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(records)-1), 20, 60).Draw(t, "events") {
			next := s.Apply(records[i])
			if !reflect.DeepEqual(s, twin) {
				t.Fatalf("%T changed the state before it", records[i].Event)
			}
			s, twin = next, twin.Apply(copies[i])
		}
	})
}

func TestCheck(t *testing.T) {
	s := State{
		Status: schemas.Running, Outcome: &Outcome{Conclusion: schemas.Conclusion{Plan: &schemas.PlanRecord{Digest: "d"}}},
		Setup: Setup{Workers: []Worker{{ID: "a"}}},
	}
	asking := s.Apply(Record{Event: QuestionRaised{schemas.Clarification{ID: "C-001", Status: schemas.Open}}})
	for command, want := range map[Command][2]bool{
		{Verb: Approve, Digest: "d"}:                   {true, false},
		{Verb: Approve, Digest: "changed"}:             {false, false},
		{Verb: Answer, Question: "C-001", Text: "yes"}: {false, true},
		{Verb: Answer, Question: "C-001", Text: " "}:   {false, false},
		{Verb: Stop, Worker: "a"}:                      {true, true},
		{Verb: Retry, Worker: "a"}:                     {false, false},
		{Verb: "dance"}:                                {false, false},
	} {
		if got := [2]bool{s.Check(command) == nil, asking.Check(command) == nil}; got != want {
			t.Errorf("%+v without and with an open question: got %v, want %v", command, got, want)
		}
	}
}

func TestTheGistOfACommandLeavesOutWhatNarrowsIt(t *testing.T) {
	for command, want := range map[string]string{
		"make test": "make test",
		`export OKSTRA_ONLY='a; b|it'\''s'; npm test`:                       "npm test",
		`export GOFLAGS="$(go env GOFLAGS) "'-test.run=^A$'; make test`:     "make test",
		`export PYTEST_ADDOPTS="$PYTEST_ADDOPTS -k 'a or b'"; pytest; true`: "pytest; true",
		"cd web; export CI=1; npm test":                                     "cd web; export CI=1; npm test",
	} {
		var d Dispatch
		if d.Command = command; d.Gist() != want {
			t.Errorf("the gist of %s is %q, want %q", command, d.Gist(), want)
		}
	}
}
