package schemas_test

import (
	"testing"

	"okstra/schemas"
)

func TestANewKeyOfAnotherShapeCostsNoRepair(t *testing.T) {
	draft, faults := schemas.Decode[schemas.Draft[struct{}]]([]byte(`{"summary": "s", "questions": [{"ticket": 42, "humanOnly": {"a": 1}}],
		"followUps": [{"title": "t", "scope": ["a.go", "b.go"], "startWith": "planning"}]}`))
	if len(faults) > 0 || draft.Questions[0].Ticket != "42" || draft.FollowUps[0] != (schemas.Idea{Title: "t", Scope: "a.go, b.go"}) {
		t.Errorf("%+v, with the faults %q", draft, faults)
	}
}
