package ledger

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

func TestAStageThatIsTakenUpAgainKeepsItsNumberButIsNotDone(t *testing.T) {
	attempt := func(stage int, verdict gate.Verdict) run.State {
		s := run.State{Setup: run.Setup{Ref: run.Ref{Type: route.Implementation}}}
		for key, value := range map[string]json.RawMessage{ClaimStep.Key: lead.JSON(Claim{Stage: stage}), WorkspaceStep.Key: lead.JSON(Workspace{})} {
			s = s.Apply(run.Record{Key: key, Event: run.Remembered{Value: value}})
		}
		s.Outcome = &run.Outcome{Conclusion: schemas.Conclusion{Body: lead.JSON(Record{Stage: stage, Verdict: verdict})}}
		return s
	}
	h := run.History{attempt(3, gate.Fail), attempt(3, gate.Pass), attempt(1, gate.Pass), attempt(2, gate.Undecided), attempt(4, gate.Closed), attempt(1, gate.Fail)}
	if got := Finished(h); !slices.Equal(got, []int{1, 3, 4}) {
		t.Errorf("finished are %v", got)
	}
	plan := schemas.Plan{Stages: []schemas.Stage{{Number: 4}, {Number: 3}, {Number: 2}, {Number: 1}}}
	if got := Remaining(plan, Done(h)); !slices.Equal(got, []int{1, 2}) {
		t.Errorf("remaining are %v", got)
	}
}

func TestAStoredClaimKeepsItsDigestWhenPlansGainAField(t *testing.T) {
	const plan = `{"direction":"a \u003c b"}`
	s := run.State{}.Apply(run.Record{Key: "claim", Event: run.Remembered{Value: json.RawMessage(`{"stage":1,"plan":` + plan + `}`)}})
	if claim, _ := ClaimOf(s); claim.PlanDigest != fmt.Sprintf("%x", sha256.Sum256([]byte(plan))) {
		t.Errorf("the digest is %q", claim.PlanDigest)
	}
}
