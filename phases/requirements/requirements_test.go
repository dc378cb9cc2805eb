package requirements

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"okstra/internal/run"
	"okstra/schemas"
)

func child(id string, after ...string) schemas.ChildTask {
	return schemas.ChildTask{ID: id, Idea: schemas.Idea{Title: "Part " + id, Brief: "Do it."}, After: after}
}

func TestFaultsOfADraftAreNamed(t *testing.T) {
	s := run.State{Findings: []schemas.Finding{{ID: "F-001", Class: schemas.WorkerUnique}}}
	sound := schemas.StatedRequirement{ID: "R-001", Statement: "It works.", Source: "the brief"}
	for want, faults := range map[string][]string{
		"[1] needs an id of its own": requirementFaults(s, []schemas.StatedRequirement{sound, sound}),
		"where it comes from":        requirementFaults(s, []schemas.StatedRequirement{{ID: "R-001", Statement: "It works."}}),
		"were rejected":              requirementFaults(s, []schemas.StatedRequirement{{ID: "R-001", Statement: "It works.", Findings: []string{"F-001"}}}),
		"has a cycle":                childFaults([]schemas.ChildTask{child("a", "b"), child("b", "a")}),
		"no child's id":              childFaults([]schemas.ChildTask{child("a", "z"), child("b")}),
		"a title and a brief":        childFaults([]schemas.ChildTask{child("a"), {ID: "b"}}),
	} {
		if len(faults) != 1 || !strings.Contains(faults[0], want) {
			t.Errorf("want one fault with %q, got %q", want, faults)
		}
	}
}

func TestAChildsKeyFitsHoweverLongTheNames(t *testing.T) {
	long := child("a")
	long.Title = "x" + strings.Repeat("가", 60)
	id := path.Base(childTasks("shop/y"+strings.Repeat("나", 39), []schemas.ChildTask{long})[0].Task)
	if len(id) > 120 || !utf8.ValidString(id) {
		t.Errorf("the id is %q", id)
	}
}

func TestAChildOfASplitNamesItsOwnFirstType(t *testing.T) {
	small := child("b", "a")
	small.StartWith = "fix"
	tasks := childTasks("shop/cart", []schemas.ChildTask{small, child("a")})
	if tasks[0].Type != "requirements-discovery" || tasks[1].Type != "fix" || tasks[1].After[0] != tasks[0].Task || tasks[1].Origin != schemas.PhaseContinuation {
		t.Errorf("%+v", tasks)
	}
}
