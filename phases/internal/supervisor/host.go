package supervisor

import (
	"context"
	"strings"

	"okstra/internal/run"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

// The options of a question that shows commands.
var (
	Allow   = schemas.Choice{ID: "run", Label: "Run them"}
	Decline = schemas.Choice{ID: "do-not-run", Label: "Do not run them"}
)

// AskForHost asks, once for a run that a host leads, before a command or a writer runs with no sandbox. No setting answers: a host may name
// a command, or have a worker run one, which could then approve or push in the operator's name.
func (v *Supervisor) AskForHost(ctx context.Context, first string) error {
	const longestBrief = 4 << 10
	s := v.journal.State()
	request := s.Request
	if !request.ByHost {
		return nil
	}
	// Where one is in force, what runs outside it is the operator's own: a provider's program, or a trial of the base.
	if kind, _ := sandbox.Detect(); kind != sandbox.None && !v.config.Sandbox.Off() {
		return nil
	}
	answer, err := v.asker.Ask(ctx, schemas.Clarification{
		Key: "host/unconfined", Scope: schemas.ScopeRun, Form: schemas.FormOne,
		Detail: strings.TrimSpace(strings.Join([]string{first, request.CommandLine(), text.Head(s.Brief, longestBrief)}, "\n\n")),
		Question: schemas.Question{
			Statement: "An agent session leads this run, and no sandbox is in force. May okstra run its commands, and the code that its workers write?",
			Checked:   "They could do all that you can, even approve and push. Below is what the session asked for.",
		},
	}.Offering(Decline, Allow), questions.Pause)
	if err == nil && !answer.Took(Allow) {
		err = run.Refuse(schemas.Blocked, "Nothing was run, since you did not allow this run's commands without a sandbox.")
	}
	return err
}
