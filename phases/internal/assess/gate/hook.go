package gate

import (
	"okstra/internal/lang/say"
	"okstra/internal/text"
)

// HookRefuses is the signal of a [Hook].
const HookRefuses Signal = "commit-hook"

// A Hook is one of the project's commit hooks that has refused a change.
type Hook struct {
	Event  string `json:"event"`
	Output string `json:"output,omitempty"`
	// FailsOnBase marks one that does not work without the change either, and so says nothing of it.
	FailsOnBase bool `json:"failsOnBase,omitempty"`
}

func (j *Judgement) weighHooks(hooks []Hook) {
	for _, h := range hooks {
		if h.FailsOnBase {
			j.risk(say.F("the %s hook was not applied, since in the sandbox it fails without the change too: %s", h.Event, text.Line(text.Tail(h.Output, 160))),
				say.F("the %s hook refuses the change where it works", h.Event))
			continue
		}
		j.Failures = append(j.Failures, Failure{
			Kind: CheckFailed, Command: h.Event, Output: h.Output, Hit: &Hit{Signal: HookRefuses, About: h.Event}, Text: say.F("the project's %s hook refuses the commit", h.Event),
		})
	}
}
