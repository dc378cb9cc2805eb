package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/projects"
	"okstra/internal/sys/disk"
	"okstra/internal/text/textfile"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// Planned returns the run that published the task's plan, approved or not.
// It refuses a plan that reads otherwise in report.json than in the journal.
func Planned(st *store.Store, h run.History, task string) (run.State, error) {
	s, ok := h.Plan()
	if !ok {
		return s, run.Refuse(schemas.Blocked, "task %s has no plan; make one with: okstra run %s --task %s", task, route.Planning, task)
	}
	path := st.Dir(s.Ref).Report("json")
	report, err := disk.ReadJSON[schemas.Report](path)
	if err != nil || report.Plan == nil || !bytes.Equal(lead.JSON(report.Plan.Plan), lead.JSON(s.Plan().Plan)) {
		return s, run.Refuse(schemas.AwaitingInput, "the plan in %s is no longer the one that was published, so it is not approved\n"+
			"put the file back, or change the plan itself: okstra approve %s --edit", st.Rel(path), task)
	}
	return s, nil
}

// Approved is [Planned] for a plan that must have the operator's approval.
func Approved(st *store.Store, h run.History, task string) (run.State, error) {
	s, err := Planned(st, h, task)
	if err != nil {
		return s, err
	}
	if !s.Plan().Approved {
		return s, run.Refuse(schemas.AwaitingInput, "the plan of task %s is not approved; read it with `okstra show %s`, then: okstra approve %s", task, task, task)
	}
	return s, nil
}

// Find returns the stage of plan that has number.
func Find(plan schemas.Plan, number int) (schemas.Stage, bool) {
	return list.Find(plan.Stages, func(s schemas.Stage) bool { return s.Number == number })
}

// Owed returns the requirements that a stage of plan is to meet, which those that the plan leaves open are not.
func Owed(plan schemas.Plan, stage int) []schemas.Coverage {
	return slices.DeleteFunc(slices.Clone(plan.Requirements), func(r schemas.Coverage) bool {
		return r.Stage != stage || r.Status == schemas.Gap || r.Status == schemas.CoverageBlocked
	})
}

// Remaining returns the numbers of the plan's stages that are not done, in order.
func Remaining(plan schemas.Plan, done map[int]Record) []int {
	var numbers []int
	for _, stage := range plan.Stages {
		if _, ok := done[stage.Number]; !ok {
			numbers = append(numbers, stage.Number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// KnowledgeStep is the step of [SaveKnowledge], under the plan's digest.
var KnowledgeStep = run.Step[bool]{Key: "knowledge"}

// SaveKnowledge gives the project the decisions and terms of a plan that has a finished stage.
// It does so once for each plan, since the operator may edit them afterwards.
func SaveKnowledge(l *lead.Lead, plan schemas.Plan, digest string) error {
	step := KnowledgeStep.For(digest)
	if slices.ContainsFunc(l.History, step.Taken) {
		return nil
	}
	_, err := lead.Do(l, step, func() (saved bool, err error) {
		for _, decision := range plan.Decisions {
			err = errors.Join(err, l.Store.AddDecision(decision))
		}
		for _, term := range plan.Glossary {
			err = errors.Join(err, l.Store.AddTerm(term))
		}
		return true, err
	})
	if unusable, ok := errors.AsType[*textfile.Error](err); ok { // the step stays untaken, so the next run tries again
		return l.Notice("The plan's terms are not in the glossary yet: %v.", unusable)
	}
	return err
}

// Covers reports whether file is one of paths, or in a folder among them.
func Covers(paths []string, file string) bool {
	return slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(file+"/", path.Clean(p)+"/") })
}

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
