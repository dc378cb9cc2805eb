package planning

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/code/cite"
	"okstra/internal/list"
	"okstra/internal/secret"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

func ids(items []schemas.PlanItem) string {
	var all []string
	for _, item := range items {
		all = append(all, item.ID)
	}
	return strings.Join(all, " ")
}

func TestAPlanIsCutIntoItems(t *testing.T) {
	p := plantest.Plan(1)
	p.Dependencies, p.DesignInputs = []string{"Go 1.26"}, []schemas.DesignInput{{Need: "a limit"}}
	want := "P-Dir-1 P-Dep-1 P-Step-1.1 P-Step-1.2 P-Val-1 P-Dep-2 P-Val-2 P-Rb-1 P-Rb-2 P-Req-1 P-Prep-1 P-Var-0"
	if got := ids(itemsOf(p)); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestARewriteKeepsToWhatWasDisputed(t *testing.T) {
	newCommand := func(p *schemas.Plan) { p.Stages[0].Steps[1].Command = "make test" }
	for _, c := range []struct {
		name, disputed string
		rewrite        func(*schemas.Plan)
		refused        bool
		votedAgain     string
	}{
		{"the step", "P-Step-1.2", newCommand, false, "P-Step-1.2"},
		{"another step", "P-Step-1.1", newCommand, true, ""},
		{"another stage", "P-Val-2", newCommand, true, ""},
		{"the step behind a requirement", "P-Req-1", newCommand, false, "P-Step-1.2 P-Req-1"},
		{"the order of the rollback", "P-Rb-1", func(p *schemas.Plan) { slices.Reverse(p.Rollback) }, false, "P-Rb-1 P-Rb-2"},
		{"a step put in", "P-Val-2", func(p *schemas.Plan) {
			p.Stages[1].Steps = slices.Insert(p.Stages[1].Steps, 1, schemas.PlanStep{Action: "log it"})
		}, false, "P-Step-2.2 P-Val-2"},
		{"nothing", "P-Step-1.2", func(*schemas.Plan) {}, false, ""},
	} {
		before, after := plantest.Plan(2), plantest.Plan(2)
		c.rewrite(&after)
		disputed := list.Where(itemsOf(before), func(item schemas.PlanItem) bool { return item.ID == c.disputed })
		if faults := overreach(before, after, disputed); c.refused != (len(faults) > 0) {
			t.Errorf("%s: faults are %q", c.name, faults)
		}
		if got := ids(affected(before, after, disputed)); !c.refused && got != c.votedAgain {
			t.Errorf("%s: voted again on %q, want %q", c.name, got, c.votedAgain)
		}
	}
}

func TestTheLeadReproducesProbes(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.go"), []byte("const limit = 5\nconst most = 6\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	differ := func(quotes ...string) schemas.Probe {
		p := schemas.Probe{Kind: schemas.ProbeCitationsDiffer}
		for _, quote := range quotes {
			p.Citations = append(p.Citations, schemas.Citation{Path: "a.go", Line: 1, Quote: quote})
		}
		return p
	}
	for want, probes := range map[bool][]schemas.Probe{
		true: {
			{Kind: schemas.ProbePathExists, Path: "a.go"},
			{Kind: schemas.ProbePathAbsent, Path: "b.go"},
			{Kind: schemas.ProbeLiteralPresent, Path: "a.go", Literal: "limit = 5"},
			{Kind: schemas.ProbeLiteralAbsent, Path: "a.go", Literal: "least"},
			differ("limit = 5", "most = 6"),
		},
		false: {
			{Kind: schemas.ProbeNone, Path: "a.go"},
			{Kind: schemas.ProbePathExists},
			{Kind: schemas.ProbePathExists, Path: "b.go"},
			{Kind: schemas.ProbePathAbsent, Path: "a.go"},
			{Kind: schemas.ProbePathAbsent, Path: "../b.go"},
			{Kind: schemas.ProbeLiteralPresent, Path: "a.go", Literal: " "},
			{Kind: schemas.ProbeLiteralAbsent, Path: "a.go", Literal: "limit"},
			{Kind: schemas.ProbeLiteralAbsent, Path: "b.go", Literal: "limit"},
			differ("limit = 5"), differ("limit = 5", "limit=5"), differ("limit = 5", "invented"),
		},
	} {
		for _, p := range probes {
			if reproduces(cite.In(dir, "", secret.Scanner{}), p) != want {
				t.Errorf("%+v: want %t", p, want)
			}
		}
	}
}

func TestAnswersReopenStagesOnlyIfAllOfThemNameOne(t *testing.T) {
	plan := plantest.Plan(3)
	previous := schemas.PlanRecord{Plan: plan, Items: itemsOf(plan)}
	said := func(key, answer string) schemas.Clarification {
		return schemas.Clarification{Key: key, Answer: answer, Status: schemas.Answered}
	}
	for _, c := range []struct {
		answers []schemas.Clarification
		want    []int
	}{
		{nil, nil},
		{[]schemas.Clarification{said("", "Stage 2 needs a log line")}, []int{2}},
		{[]schemas.Clarification{said("", "rename stages 3 and 1")}, []int{1, 3}},
		{[]schemas.Clarification{said("plan-item/P-Step-3.1", "use make"), {Status: schemas.Resolved}}, []int{3}},
		{[]schemas.Clarification{said("", "stage 2 is slow"), said("", "use make")}, nil},
		{[]schemas.Clarification{said("", "add a stage 4")}, nil},
		{[]schemas.Clarification{said("plan-item/P-Dir-1", "not so, see stage 1")}, nil},
	} {
		if got := reopened(previous, c.answers); !slices.Equal(got, c.want) {
			t.Errorf("%+v reopens %v, want %v", c.answers, got, c.want)
		}
	}
}

func TestChangesSayWhatDiffers(t *testing.T) {
	before, after := plantest.Plan(1), plantest.Plan(1)
	after.Stages[0].Steps[1].Command, after.Risks, after.Rollback = "make test", []string{"Callers may expect a panic."}, after.Rollback[:1]
	want := []string{
		"Changed P-Step-1.2: Command: make test (was: Command: go test -run Part1)",
		"Added risk: Callers may expect a panic.",
		"Removed P-Rb-2: Rollback, move 2: Revert the tests.",
	}
	if diff := cmp.Diff(want, changes(before, after)); diff != "" {
		t.Error(diff)
	}
}
