package projects_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/store/projects"
	"okstra/schemas"
)

var set = projects.Set{{Name: "api", Own: true}, {Name: "web"}}

func stage(title string, files ...string) schemas.Stage {
	return schemas.Stage{Title: title, Steps: []schemas.PlanStep{{Files: files}}}
}

func TestAStageLivesWhereItsTitleSaysOrElseWhereItsFilesAre(t *testing.T) {
	for want, stages := range map[string][]schemas.Stage{
		"web": {stage("[web] Show"), stage(" [ Web ]Show"), stage("[@web] Show"), stage("Show", "./@web/a.js"), stage("[WIP] Show", "@web/a.js")},
		"":    {stage("[api] Sum"), stage("web] Sum"), stage("Sum [web]"), stage("Sum", "@website/a.js", "src/@web/a.js", "@api/a.go")},
	} {
		for _, s := range stages {
			if got := set.Of(s); got != want {
				t.Errorf("%+v lives in %q, want %q", s, got, want)
			}
		}
	}
}

func TestACommandIsRunFromItsProjectsRoot(t *testing.T) {
	for command, want := range map[string]string{
		"cd @web && a && b":      "web|a && b",
		"cd ./@web/&&a":          "web|a",
		`cd "@web/src" && a`:     `web|cd "src" && a`,
		"cd @web/../other && a":  "|cd @web/../other && a",
		"cd src && a":            "|cd src && a",
		"npm test -w @web/forms": "|npm test -w @web/forms",
	} {
		if name, inner := set.SplitCommand(command); name+"|"+inner != want {
			t.Errorf("%q gives %s|%s, want %s", command, name, inner, want)
		}
	}
}

func TestAProjectSeesOnlyItsOwnFilesAndCommands(t *testing.T) {
	plan := func() schemas.Plan {
		return schemas.Plan{
			Stages:     []schemas.Stage{stage("[api] Sum", "README.md"), stage("[web] Show", "@web/README.md"), stage("[web] Style", "page.css")},
			Files:      []schemas.PlanFile{{Path: "README.md", Summary: "api"}, {Path: "@web/README.md", Summary: "web"}, {Path: "page.css"}, {Path: "go.mod"}},
			Validation: []string{"go test", "cd @web && npm test"},
		}
	}
	whole := plan()
	for name, want := range map[string]string{
		"":    "[{README.md  api } {go.mod   }] [go test] [README.md] []",
		"web": "[{README.md  web } {page.css   }] [npm test] [] [README.md]",
	} {
		seen := set.Within(whole, name)
		if got := fmt.Sprint(seen.Files, seen.Validation, projects.Files(seen.Stages[0]), projects.Files(seen.Stages[1])); got != want {
			t.Errorf("%q sees %s, want %s", name, got, want)
		}
	}
	if diff := cmp.Diff(plan(), whole) + cmp.Diff(plan(), projects.Set{}.Within(whole, "")); diff != "" {
		t.Errorf("the plan itself has changed: %s", diff)
	}
}
