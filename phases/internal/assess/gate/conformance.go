package gate

import (
	"strings"

	"okstra/internal/lang/say"
)

// weighConformance holds an exemption from conformance against the diff, and a script against its requirements.
func (j *Judgement) weighConformance(e Evidence) {
	switch calls := e.Asked.newCalls(); {
	case calls == nil:
	case e.Asked.MayLackConformance:
		j.risk(say.F("no conformance script has tried these new calls against the real thing: %s", say.Join(calls, ", ")), "one of them fails there")
	default:
		first := e.Asked.Unconformed[0]
		j.hit(NotShown, Hit{Signal: Unconformed, File: first.File, Line: first.Line, About: some(e.Asked.newResources())},
			"the stage is exempt from conformance, yet newly uses %s; give it a script with `okstra approve --edit`", strings.Join(calls, ", "))
	}
	for _, c := range e.Checks {
		if c.Result == Passed && len(c.Unreported) > 0 {
			j.warn("conformance `%s` printed no REQ line for %s", c.Command, strings.Join(c.Unreported, ", "))
		}
	}
}

func (d Demand) newCalls() (calls []string) {
	for _, touch := range d.Unconformed {
		calls = append(calls, say.F("%s in %s:%d", touch.Resource, touch.File, touch.Line))
	}
	return calls
}

func (d Demand) newResources() (resources []string) {
	for _, touch := range d.Unconformed {
		resources = append(resources, say.F("%s in %s", touch.Resource, touch.File))
	}
	return resources
}
