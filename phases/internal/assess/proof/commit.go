package proof

import (
	"context"
	"errors"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
)

// AtCommit runs only the commands of a change, at its head. One that is refused, or has no tree to run in, is inconclusive.
func AtCommit(ctx context.Context, l *lead.Lead, c Change) (ran gate.Checks, err error) {
	r := newProver(ctx, l, c)
	unrun := func(check gate.Check, why string) {
		check.Command, check.Result, check.Reason = l.Redact(check.Command), gate.Inconclusive, l.Redact(why)
		ran = append(ran, check)
	}
	allowed := c.AtHead(l.Config).Where(func(check gate.Check) bool { return refusal(check.Command) == "" })
	ran, err = r.checkAll(ctx, r.at(c.Head), allowed)
	if setup, refused := errors.AsType[run.Refusal](err); refused {
		for _, check := range allowed {
			unrun(check, setup.Error())
		}
		err = nil
	}
	for _, check := range c.asked(l.Config) {
		if why := refusal(check.Command); why != "" {
			unrun(check, "it was not run, since it rewrites files: "+why)
		}
	}
	return ran, err
}
