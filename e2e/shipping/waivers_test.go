package shipping

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestAFindingCanBeWaivedAfterARecheckAndReachesThePullRequest(t *testing.T) {
	s := approved(t, stage(1))
	s.act(acts{
		schemas.StepVerify:  onlyBeta(review(schemas.Fail, finding(schemas.Major)), review(schemas.Pass)),
		schemas.StepAnalyse: onlyBeta(acceptance(schemas.Met, "part 1", fault("a part is exposed", "part 1", "")), acceptance(schemas.Met, "part 1")),
	})
	waiveAfterRecheck := func(reason, verdict, next string) {
		t.Helper()
		s.Okstra("recheck", task).Want(1)
		s.Okstra("answer", task, "F-001", "--as", "accept-risk", reason).Want(0)
		s.want(verdict, next)
		s.Okstra("show", task).Want(0, reason)
		s.Okstra("verify", task).Want(0)
	}
	s.implement().Want(1)
	waiveAfterRecheck("Parts are free.", "PASS", finalVerification)
	s.Okstra("recheck", task).Want(0)
	s.run(finalVerification).Want(1)
	waiveAfterRecheck("It is public.", "accepted", handoff)

	s.run(handoff, "--action", "push", "--base", "main").Want(3)
	for _, reason := range []string{"Parts are free.", "It is public."} {
		rig.Equal(t, "mentions in the pull request of "+reason, strings.Count(s.question().Prefill, reason), 1)
	}
}

func TestAWaiverOutlastsTheFixRunForAnotherFinding(t *testing.T) {
	s := approved(t, stage(1))
	s.act(acts{schemas.StepVerify: onlyBeta(review(schemas.Fail, finding(schemas.Major), fault("a part is exposed", "part 1", "")), review(schemas.Pass))})
	s.implement().Want(1)
	s.Okstra("answer", task, "F-001", "--as", "accept-risk", "Parts are free.").Want(0)
	s.act(s.writes(gittest.Files{"part1.txt": "part 1\nhidden\n"}))
	s.implement().Want(0)
	s.run(finalVerification).Want(0)
	rig.Contains(t, "the reviewers' prompt", s.Calls(schemas.StepAnalyse)[0].Prompt, "Parts are free.")
	s.Okstra("show", task).Want(0, "Parts are free.")
	s.run(handoff, "--action", "push", "--base", "main").Want(3)
	rig.Contains(t, "the pull request's text", s.question().Prefill, "the part has no price", "Parts are free.")
}
