package handoff

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"okstra/phases/internal/earlier"
	"okstra/phases/internal/gate"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/shipping"
)

// work is the release as it is published.
func (h handoff) work() publish.Work {
	w := publish.Work{
		Branch: h.Branch, Base: h.Base, Commit: h.Commit, Trunk: h.Trunk, Story: h.story(),
		Gate: func(ctx context.Context) error {
			_, err := h.checkGate(ctx)
			return err
		},
	}
	// A stage that builds on another has that one's commits beneath it. They were reviewed, unless it was closed by hand.
	done := shipping.Done(h.History)
	for _, number := range slices.Sorted(maps.Keys(done)) {
		if record := done[number]; record.Verdict == gate.Pass {
			for _, commit := range record.Commits {
				w.Reviewed = append(w.Reviewed, commit.ID)
			}
		}
	}
	if len(h.Stages) == 1 && len(done)+len(h.Unbuilt) > 1 {
		w.Part, w.Story.Title = fmt.Sprintf("stage-%d", h.Stages[0]), fmt.Sprintf("%s (%s)", w.Story.Title, h.Name())
	}
	return w
}

// story tells the work from what the task's runs have settled.
func (h handoff) story() publish.Story {
	for _, s := range slices.Backward(h.History) {
		if fix, passed := shipping.Fixed(s); passed && fix.Commit == h.Commit {
			return publish.StoryOf(h.State(), fix)
		}
	}
	story := publish.Story{
		Title: h.State().Title, Summary: h.Summary, Symptom: publish.SymptomOf(h.State()), Cause: earlier.Cause(h.History),
		Risks: slices.Concat(shipping.Lines(h.Conditions), h.ResidualRisks), Waivers: shipping.Lines(h.Waived),
		Verdict: fmt.Sprintf("Verdict at %s: %s. %s", shipping.Short(h.Commit), h.Verdict, h.Ran), Checks: h.CheckLines,
	}
	if planned, ok := h.History.Plan(); ok && len(h.Stages) > 0 {
		story.Approach = planned.Plan().Plan.Direction
	}
	return story
}
