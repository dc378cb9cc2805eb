package ledger

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store/projects"
	"okstra/prompts"
	"okstra/schemas"
)

// PlanIn returns a plan as a project sees it.
func PlanIn(record *schemas.PlanRecord, project string) schemas.Plan {
	return projects.Set(record.Projects).Within(record.Plan, project)
}

// ProjectOf returns the project that a stage lives in: where the plan has it, or for a stage of an earlier plan where it was finished.
func ProjectOf(h run.History, number int) string {
	if planned, ok := h.Plan(); ok {
		if stage, ok := Find(planned.Plan().Plan, number); ok {
			return projects.Set(planned.Plan().Projects).Of(stage)
		}
	}
	return Done(h)[number].Project
}

// NextProject returns the project whose turn it is, when a task is verified and shipped whole, one project at a time.
// That is the first with a stage which is neither shipped nor accepted, or else the first with one that is not shipped.
func NextProject(h run.History) string {
	accepted := map[int]bool{}
	for _, s := range h {
		if r, ok := Records.Of(s); ok {
			delete(accepted, r.Stage)
		}
		if v, ok := Verifications.Of(s); ok {
			for _, number := range v.Stages {
				accepted[number] = v.ReleaseReady() && v.Scope == All
			}
		}
	}
	done := Done(h)
	unshipped, _ := Unshipped(h)
	waiting := slices.DeleteFunc(slices.Clone(unshipped), func(number int) bool { return accepted[number] })
	return done[slices.Concat(waiting, unshipped, slices.Sorted(maps.Keys(done)), []int{0})[0]].Project
}

// In returns those of the stages that live in a project.
func In(h run.History, project string, numbers []int) []int {
	return slices.DeleteFunc(slices.Clone(numbers), func(number int) bool { return ProjectOf(h, number) != project })
}

// OtherProjects tells those who judge work in one project which stages lie in the others, so that they do not miss them here.
func OtherProjects(h run.History, project string) []prompts.Attachment {
	planned, ok := h.Plan()
	if !ok {
		return nil
	}
	set := projects.Set(planned.Plan().Projects)
	var lines []string
	for _, stage := range planned.Plan().Plan.Stages {
		if in := set.Of(stage); in != project {
			lines = append(lines, say.F("Stage %d, in %s: %s", stage.Number, set.Label(in), stage.ExitContract))
		}
	}
	if lines == nil {
		return nil
	}
	return []prompts.Attachment{{Title: "Stages in other projects", Text: fmt.Sprintf("This tree is project %s. These stages are built and verified in other repositories, "+
		"so it is no fault that their work is not here. Hold this change to its own part of the brief and of each requirement.\n%s", set.Label(project), strings.Join(lines, "\n"))}}
}
