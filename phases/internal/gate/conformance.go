package gate

import (
	"fmt"
	"strings"
)

// weighConformance holds an exemption from conformance against the diff, and a script against its requirements.
func (j *Judgement) weighConformance(e Evidence) {
	var calls []string
	for _, touch := range e.Asked.Unconformed {
		calls = append(calls, fmt.Sprintf("%s in %s:%d", touch.Resource, touch.File, touch.Line))
	}
	if len(calls) > 0 {
		first := e.Asked.Unconformed[0]
		j.hit(NotShown, Hit{Signal: Unconformed, File: first.File, Line: first.Line},
			"the stage is exempt from conformance, yet newly uses %s; give it a script with `okstra approve --edit`", strings.Join(calls, ", "))
	}
	for _, c := range e.Checks {
		if c.Result == Passed && len(c.Unreported) > 0 {
			j.warn("conformance `%s` printed no REQ line for %s", c.Command, strings.Join(c.Unreported, ", "))
		}
	}
}
