package assess

import (
	"context"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/questions"
	"okstra/phases/lead"
	"okstra/schemas"
)

// mend is the answer that waives nothing.
var mend = schemas.Choice{ID: schemas.MendID, Label: "no: it has to be mended"}

// Ask raises what only the operator can settle: what they may waive, and the undecided findings,
// if the verdict may come to hang on those or the policy waits for them.
func Ask(ctx context.Context, l *lead.Lead, p Policy, a Assessment) error {
	var undecided []schemas.Clarification
	if a.Clearable() || p.Undecided == questions.Pause {
		for _, f := range a.Undecided {
			c, err := l.Ask(ctx, lead.Refer(l.State(), f, p.Stake), questions.Leave)
			if err != nil {
				return err
			}
			undecided = append(undecided, c)
		}
	}
	if _, err := askWaivers(ctx, l, a.checkedAs(), a.Failures, schemas.BlocksNothing); err != nil {
		return err
	}
	if err := a.Fates.askWaivers(ctx, l); err != nil {
		return err
	}
	for _, c := range undecided {
		if _, err := l.Ask(ctx, c, p.Undecided); err != nil {
			return err
		}
	}
	return nil
}

// waivedIn returns the reason with which the question under key was answered as a risk that is accepted, and who gave it.
func waivedIn(s run.State, key string) (reason, by string, waived bool) {
	c, _ := s.Asked(key)
	return c.Answer, say.F("the answer to %s", c.ID), c.Disposition == schemas.AsAcceptRisk && len(c.Picked) == 0
}
