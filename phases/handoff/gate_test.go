package handoff

import (
	"errors"
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

func verification(v ledger.Verification) run.State {
	s := run.State{Setup: run.Setup{Ref: run.Ref{Type: route.FinalVerification}, Workflow: 2}, Finished: true}
	s.Outcome = &run.Outcome{Conclusion: schemas.Conclusion{Verdict: string(v.Verdict), Body: lead.JSON(v)}}
	return s
}

func TestTheGateOfAHandoff(t *testing.T) {
	type world struct {
		v    ledger.Verification
		done map[int]ledger.Record
		now  facts
	}
	condition := func(blocks bool) func(*world) {
		return func(w *world) {
			w.v.Verdict, w.v.Conditions = gate.Conditional, []schemas.ReleaseCondition{{BlocksRelease: blocks}}
		}
	}
	for name, c := range map[string]struct {
		change     func(*world)
		mend, says string
	}{
		"as verified":                {func(*world) {}, "", ""},
		"a condition":                {condition(false), "", ""},
		"a blocking condition":       {condition(true), route.FinalVerification, "does not allow a release"},
		"blocked":                    {func(w *world) { w.v.Verdict = gate.Blocked }, route.FinalVerification, "does not allow a release"},
		"no verdict":                 {func(w *world) { w.v.Verdict = "" }, route.FinalVerification, "does not allow a release"},
		"a protected branch":         {func(w *world) { w.v.Branch = "main" }, route.FinalVerification, "is on main"},
		"renamed to a protected one": {func(w *world) { w.now.renamed = map[string]string{"mine": "prod"} }, route.FinalVerification, "is on prod"},
		"a detached head":            {func(w *world) { w.v.Branch = "" }, route.FinalVerification, "detached HEAD"},
		"a branch that moved":        {func(w *world) { w.now.tips["mine"] = "def" }, route.FinalVerification, "is now def"},
		"a branch that is gone":      {func(w *world) { w.now.tips = nil }, route.FinalVerification, "is now gone"},
		"a reopened stage":           {func(w *world) { w.done = nil }, route.Implementation, "taken up again"},
		"no commit":                  {func(w *world) { w.now.commits = 0 }, schemas.Done, "no commit"},
		"uncommitted work":           {func(w *world) { w.now.dirty = []dirtyTree{{"tree", []string{"a.go"}}} }, route.Handoff, "a.go"},
	} {
		w := world{
			v:    ledger.Verification{Verdict: gate.Accepted, Subject: ledger.Subject{Branch: "mine", Commit: "abc", Stages: []int{1}, Tips: map[string]string{"mine": "abc"}}},
			done: map[int]ledger.Record{1: {}}, now: facts{tips: map[string]string{"mine": "abc"}, commits: 1},
		}
		c.change(&w)
		if got, _ := errors.AsType[publish.Stop](obstacle(verification(w.v), w.done, w.now)); got.Mend != c.mend || !strings.Contains(got.Why, c.says) {
			t.Errorf("%s: %q, to be mended by %q", name, got.Why, got.Mend)
		}
	}
}

func TestTheLatestVerdictOnACommitCounts(t *testing.T) {
	of := func(commit string, verdict gate.Verdict) run.State {
		return verification(ledger.Verification{Verdict: verdict, Subject: ledger.Subject{Commit: commit}})
	}
	h := run.History{of("abc", gate.Accepted), of("abc", gate.Blocked), of("def", gate.Accepted)}
	if got := lastWordOn(h, h[0]).Outcome.Verdict; got != "blocked" {
		t.Errorf("the verdict is %s", got)
	}
}
