package shipping

import (
	"maps"
	"slices"

	"okstra/internal/projects"
	"okstra/phases"
	"okstra/schemas"
)

// PlanIn returns a plan as a project sees it.
func PlanIn(record *schemas.PlanRecord, project string) schemas.Plan {
	return projects.Set(record.Projects).Within(record.Plan, project)
}

// ProjectOf returns the project that a stage lives in: where the plan has it, or for a stage of an earlier plan where it was finished.
func ProjectOf(h phases.History, number int) string {
	if planned, ok := h.Plan(); ok {
		if stage, ok := Find(planned.Plan().Plan, number); ok {
			return projects.Set(planned.Plan().Projects).Of(stage)
		}
	}
	return Done(h)[number].Project
}

// NextProject returns the project whose turn it is, when a task is verified and shipped whole, one project at a time.
// That is the first with a stage which is neither shipped nor accepted, or else the first with one that is not shipped.
func NextProject(h phases.History) string {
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
func In(h phases.History, project string, numbers []int) []int {
	return slices.DeleteFunc(slices.Clone(numbers), func(number int) bool { return ProjectOf(h, number) != project })
}
