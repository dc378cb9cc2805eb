package fix

import (
	"context"
	"slices"

	"okstra/internal/code/shell"
	"okstra/internal/run"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/runner"
	"okstra/phases/lead"
)

// besideBase has the workers write while the config's commands are tried on the base. Only the first batch finds that yet to be done.
func (f *fixer) besideBase(ctx context.Context, write func(context.Context) error) error {
	first := runner.Command{Tree: runner.Tree{Setup: f.Config.Worktree}}
	if len(f.Config.QA) > 0 {
		first.Line = f.Config.QA[0].Command
	}
	if err := f.Runner.Admit(ctx, first); err != nil {
		return err
	}
	return lead.Beside(ctx, f.Lead, func(ctx context.Context) error {
		base := f.origin.Goal.Start
		if m := f.origin.Goal.Merge; m != nil { // nothing works while it has the markers
			base = m.Theirs
		}
		return proof.TryBase(ctx, f.Lead, proof.Change{Base: base})
	}, write)
}

// A headStart runs an attempt's commands side by side, and those of a candidate as soon as its author has answered.
// The assessment then takes the candidates one after the other, and finds the results in the journal.
type headStart struct {
	*fixer
	*runner.Ahead
	// drafts has, by candidate, the commit that stood for it while other workers were still writing.
	drafts map[string]string
}

// answered checks a draft of a worker's files. The commit itself waits, since another worker's question may send all back to work.
func (h headStart) answered(ctx context.Context, batch string, g goal, s seat, answer lead.Answer[solution]) {
	delete(h.drafts, s.id)
	state := h.State()
	d, _ := state.LastAttempt(batch, s.worker.ID)
	// With nobody at work, the commit is about to follow.
	if !slices.ContainsFunc(state.Dispatches, run.Dispatch.Running) || !answer.Value.done() ||
		slices.ContainsFunc(d.Commands, func(command string) bool { return shell.Forbidden(command) != "" }) {
		return
	}
	// What goes wrong here does so again when the work is committed, and is dealt with there.
	s.drafting = true
	if c, err := h.collect(ctx, attempt{Goal: g}, s, answer.Value); err == nil && c.Unusable == "" {
		h.drafts[s.id] = c.Head
		h.check(g, c)
	}
}

func (h headStart) check(g goal, c candidate) {
	h.Go(func(ctx context.Context) error {
		changes, err := h.changes(attempt{Goal: g, Candidates: []candidate{c}})
		if err != nil {
			return err
		}
		return proof.Run(ctx, h.Lead, changes[0].Change, proof.Policy{})
	})
}

// finish runs the checks that no draft has begun, and the matrix. It waits for all, since what has been run has a bearing on what is said of old tests.
func (h headStart) finish(a attempt) {
	for _, c := range a.Candidates {
		switch draft := h.drafts[c.ID]; {
		case c.Unusable != "":
			continue
		case draft != "":
			h.Runner.Drafted(c.Head, draft)
		default:
			h.check(a.Goal, c)
		}
		for _, code := range a.Candidates {
			if code.ID != c.ID && code.Unusable == "" && c.Kind.IsBehaviour() {
				h.Go(func(ctx context.Context) error {
					_, err := h.runCell(ctx, c, code)
					return err
				})
			}
		}
	}
	h.Wait()
}
