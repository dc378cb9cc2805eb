package planning

import (
	"fmt"
	"strings"
	"testing"

	"okstra/internal/store/projects"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

func twoProjects() (inputs, plan) {
	in := inputs{Projects: projects.Set{{Name: "api", Own: true}, {Name: "web"}}, Others: []otherProject{{Name: "web"}}}
	p := plantest.Plan(2)
	p.Stages[0].Title, p.Stages[1].Title = "[api] Sum", "[web] Show"
	p.Stages[1].Steps[0].Files, p.Stages[1].Steps[1].Files = []string{"@web/page_test.go"}, []string{"@web/page.go"}
	p.Validation = append(p.Validation, "cd @web && npm test")
	p.Requirements = append(p.Requirements, schemas.Coverage{ID: "R-002", Statement: "It is shown.", Stage: 2, Step: 2})
	return in, p
}

func TestAMissedRuleOfSeveralProjectsIsAWarning(t *testing.T) {
	warnsAndNeverRefuses(t, twoProjects, []rule{
		{"each title starts with its project", "It will be built in [web]", func(_ *inputs, p *plan) { p.Stages[1].Title = "Show" }},
		{"a title names a project of the config", "It will be built in [api]", func(_ *inputs, p *plan) { p.Stages[0].Title = "[mobile] Sum" }},
		{"a one-project plan names none", "though the plan has only one", func(_ *inputs, p *plan) { p.Stages, p.Requirements = p.Stages[:1], p.Requirements[:1] }},
		{"each project validates the finished task", "in project web", func(_ *inputs, p *plan) { p.Validation = p.Validation[:1] }},
		{"no command reaches into another project", "only the planners' tree has", func(_ *inputs, p *plan) { p.Stages[0].Validation = []string{"diff a @web/a"} }},
		{"a stage does not move unseen when its project is gone", "did not see this time", func(in *inputs, p *plan) {
			*in = inputs{Previous: &schemas.PlanRecord{Plan: *p, Projects: in.Projects}}
		}},
		{"a title in brackets is only a title where the config names no project", "", func(in *inputs, _ *plan) { *in = inputs{} }},
	})
}

func TestAStageLivesInOneProject(t *testing.T) {
	for name, spoil := range map[string]func(*plan){
		"a file of another project":         func(p *plan) { p.Stages[0].Steps[1].Files = []string{"@web/page.go"} },
		"files of two projects":             func(p *plan) { p.Stages[1].Steps[1].Files = []string{"@web/page.go", "cart.go"} },
		"a command that enters another one": func(p *plan) { p.Stages[0].Validation = []string{"cd @web && npm test"} },
	} {
		in, p := twoProjects()
		spoil(&p)
		if faults := in.faults(p); len(faults) != 1 || !strings.Contains(faults[0], "a stage of its own") {
			t.Errorf("%s gives %q", name, faults)
		}
	}
}

func TestOneLineSaysWhatRunsSideBySideWhatWaitsAndWhy(t *testing.T) {
	in, p := twoProjects()
	if got, want := in.order(p), "Stages 1 [api], 2 [web] can run side by side. None waits."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	p.Stages[1].DependsOn = []int{1}
	for line, why := range map[string]string{
		"Stage 2 waits for stage 1: it reads the total.":            "it reads the total",
		"Stage 2 [web] waits for stage 1 [api] because it reads it": "it reads it",
		"Stage 2 waits for the total field.":                        "the total field",
		"Stage 2 waits for stage 1's total field.":                  "stage 1's total field",
		"Stage 2 waits for stage 1.":                                "The new test passes",
		"Node 22.":                                                  "The new test passes",
	} {
		p.Dependencies = []string{line}
		if got, want := in.order(p), fmt.Sprintf("No stages run side by side. Stage 2 waits for stage 1: %s.", why); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAOneProjectPlanHasNoLineUnderItsMap(t *testing.T) {
	in, _ := twoProjects()
	if got := in.order(plantest.Plan(2)); got != "" {
		t.Error(got)
	}
}
