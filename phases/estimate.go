package phases

import (
	"io/fs"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/prompts"
	"okstra/schemas"
)

// bytesPerToken is about right for English and code. No provider's tokeniser is at hand.
const bytesPerToken = 4

// estimate sizes each worker's first prompt, as far as it is known before the run, and prices their sum as input.
func (a *admission) estimate() (estimates []run.PromptEstimate, least *schemas.Usage) {
	started := a.started(run.Ref{Task: a.Request.Task, Type: a.taskType.Name}, "")
	shared := lead.SharedContext(a.Home.Store, run.State{Setup: started.Setup, Clarifications: started.Inherited}, a.History, "")
	memory := len(shared.GroupContext) + len(shared.Glossary) + jsonSize(shared.Decisions) + jsonSize(shared.Clarifications)
	hint := 0
	for _, attachment := range lead.MapHint(a.Home.Store, a.taskType, schemas.StepAnalyse, "") {
		hint += len(attachment.Text)
	}
	for _, w := range a.roster {
		duty := a.taskType.Duty(w.Role)
		e := run.PromptEstimate{
			Worker: w.ID, Duty: duty, Instructions: tokens(templateSize(duty, w.Role)), Brief: tokens(len(shared.Brief)),
			Earlier: tokens(jsonSize(shared.Earlier)), Memory: tokens(memory),
		}
		if w.Role != run.RoleWriter {
			e.Memory, e.Diff = tokens(memory+hint), tokens(a.DiffBytes)
		}
		usage := schemas.Usage{Input: e.Tokens()}
		usage.Cost = a.Config.DispatchCost(w.Provider, w.Model, "", usage)
		if least != nil {
			usage = least.Add(usage)
		}
		estimates, least = append(estimates, e), &usage
	}
	return estimates, least
}

func tokens(bytes int) int { return (bytes + bytesPerToken - 1) / bytesPerToken }

func jsonSize[T any](list []T) int {
	if len(list) == 0 {
		return 0
	}
	return len(lead.JSON(list))
}

func templateSize(duty string, role run.Role) (size int) {
	for _, path := range prompts.Paths(duty) {
		if info, err := fs.Stat(prompts.Templates(), path); err == nil && (path != "report.md" || role == run.RoleWriter) {
			size += int(info.Size())
		}
	}
	return size
}
