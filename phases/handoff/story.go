package handoff

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
)

// work is the release as it is published.
func (h handoff) work() publish.Work {
	w := publish.Work{
		Branch: h.Branch, Base: h.Base, Commit: h.Commit, Trunk: h.Trunk, Story: h.story(), Reviewed: h.reviewed(), Create: h.Waits != nil,
		Checks: h.checks(), VerifiedAt: h.VerifiedAt,
		Gate: func(ctx context.Context) error {
			_, err := h.checkGate(ctx)
			return err
		},
	}
	if len(h.Stages) == 1 && len(h.parts) > 1 {
		own, _ := h.parts.find(h.Stages[0])
		w.Part, w.Story.Title, w.Story.Stack = partName(h.Stages), own.title(), h.parts.neighbours(h.Stages)
	}
	return w
}

// checks returns the commands that the release was held to, besides the config's.
func (h handoff) checks() gate.Checks {
	if fix, found := h.fix(); found {
		return fix.Binding()
	}
	checks := h.checksOf(h.Stages)
	if planned, ok := h.History.Plan(); ok && len(h.Stages) > 0 {
		plan := ledger.PlanIn(planned.Plan(), h.Store.Project())
		if h.Scope == ledger.All || (len(plan.Stages) == 1 && len(h.parts) == 1) {
			checks = append(checks, proof.OfTask(plan)...)
		}
	}
	return checks
}

func (h handoff) checksOf(stages []int) (checks gate.Checks) {
	for _, n := range stages {
		checks = append(checks, proof.OfStage(stageOf(h.History, n))...)
	}
	return checks
}

// fix returns the fix that the release is, if it is one.
func (h handoff) fix() (ledger.Fix, bool) {
	for _, s := range slices.Backward(h.History) {
		if fix, passed := ledger.Fixed(s); passed && fix.Commit == h.verifiedAt() {
			return fix, true
		}
	}
	return ledger.Fix{}, false
}

func (p part) title() string { return fmt.Sprintf("Stage %d: %s", p.Stage, p.Title) }

// reviewed returns the commits of the task's stages, which lie beneath those that build on them. One closed by hand has none.
func (h handoff) reviewed() (commits []string) {
	done := ledger.Done(h.History)
	for _, number := range slices.Sorted(maps.Keys(done)) {
		if record := done[number]; record.Verdict == gate.Pass {
			for _, commit := range record.Commits {
				commits = append(commits, commit.ID)
			}
		}
	}
	for _, p := range h.parts {
		commits = append(commits, p.Added...)
	}
	return commits
}

// partsWork is what the pull request of some stages has in common, whether they are one or several. It tells each verdict that they rest on.
func (h handoff) partsWork(own parts) publish.Work {
	stages := own.numbers()
	w := publish.Work{
		Trunk: h.Trunk, Reviewed: h.reviewed(), Part: partName(stages), Key: partName(stages), Checks: h.checksOf(stages),
		Gate: func(ctx context.Context) error { return h.checkParts(ctx, own) },
	}
	w.Story = h.background()
	w.Story.Stack = h.parts.neighbours(stages)
	var verdicts, titles []string
	for _, p := range own {
		verified, _ := verdictOn(h.History, p.Stage) // a part that is not held has one
		v, _ := ledger.VerificationOf(verified)
		w.Story.Risks = slices.Concat(w.Story.Risks, ledger.Lines(v.Conditions), v.ResidualRisks, h.standing(v.Commit))
		w.Story.Waivers = append(w.Story.Waivers, ledger.Lines(v.Waived)...)
		verdicts = list.Add(verdicts, fmt.Sprintf("Verdict on %s, at %s: %s. %s", v.Name(), ledger.Short(v.Commit), v.Verdict, v.Ran))
		titles = append(titles, "- "+p.title())
	}
	w.Story.Summary, w.Story.Verdict = strings.Join(titles, "\n"), strings.Join(verdicts, "\n\n")
	return w
}

// stageWork is one stage of a stack. It lists only the checks that ran on its very commit.
func (h handoff) stageWork(p part) (publish.Work, error) {
	w := h.partsWork(parts{p})
	w.Branch, w.Base, w.Commit, w.Story.Title, w.Story.Summary = p.Branch, p.Base, p.Commit, p.title(), stageOf(h.History, p.Stage).ExitContract
	w.VerifiedAt = p.VerifiedAt
	at := cmp.Or(p.VerifiedAt, p.Commit)
	var checked *run.State
	for _, s := range h.History {
		record, _ := ledger.Records.Of(s)
		v, _ := ledger.Verifications.Of(s)
		built := record.Stage == p.Stage && record.Verdict == gate.Pass && record.Head == at
		if built || (v.ReleaseReady() && v.Commit == at) {
			checked = &s
		}
		if s.Draft != nil && (built || (v.Commit == at && len(v.Stages) == 1)) {
			w.Story.Summary = s.Draft.Summary
		}
	}
	if p.VerifiedAt != "" { // its checks are run again
		return w, nil
	}
	if checked == nil {
		w.Story.Verdict += fmt.Sprintf("\n\nThis stage's own commit, %s, is unchecked without the other stages.", ledger.Short(p.Commit))
		return w, nil
	}
	a, err := assess.Of(*checked, "")
	if w.Story.Checks = publish.CheckLines(a.Evidence.Checks); len(w.Story.Checks) > 0 {
		w.Story.Verdict += fmt.Sprintf("\n\nOn this stage's own commit, %s:", ledger.Short(p.Commit))
	}
	return w, err
}

// story tells the work from what the task's runs have settled.
func (h handoff) story() publish.Story {
	if fix, found := h.fix(); found {
		return publish.StoryOf(h.State(), fix)
	}
	story := h.background()
	story.Title, story.Summary = h.State().Title, h.Summary
	story.Risks, story.Waivers = slices.Concat(ledger.Lines(h.Conditions), h.ResidualRisks, h.standing(h.verifiedAt())), ledger.Lines(h.Waived)
	story.Verdict, story.Checks = fmt.Sprintf("Verdict at %s: %s. %s", ledger.Short(h.verifiedAt()), h.Verdict, h.Ran), h.CheckLines
	return story
}

// standing returns the findings that the last verification of commit left standing.
func (h handoff) standing(commit string) []string {
	for _, s := range slices.Backward(h.History) {
		if v, _ := ledger.Verifications.Of(s); v.Commit == commit {
			a, _ := assess.Of(s, "") // one that cannot be read again has no findings
			return a.Standing(s)
		}
	}
	return nil
}

// background is what any pull request of the task says.
func (h handoff) background() publish.Story {
	story := publish.Story{Symptom: publish.SymptomOf(h.State()), Cause: earlier.Cause(h.History)}
	if planned, ok := h.History.Plan(); ok && len(h.Stages) > 0 {
		story.Approach = planned.Plan().Plan.Direction
	}
	return story
}
