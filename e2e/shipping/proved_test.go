package shipping

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestAStageMustPassTheCheckThatFailedItsLastRun(t *testing.T) {
	s := approved(t, stage(1))
	const priced = "test ! -e part1.txt || grep -q for part1.txt"
	script := s.writes(nil)
	script[schemas.StepVerify] = onlyBeta(review(schemas.Fail, fault("it has no price", "part 1", priced), fault("it has no colour", "part 1", "")), review(schemas.Pass))
	s.act(script)
	s.implement().Want(1, "F-001 it has no price")

	s.act(s.writes(gittest.Files{"part1.txt": "part 1, in red\n"}))
	s.implement().Want(1, "F-001 it has no price")
	rig.Contains(t, "the executor's prompt", s.Calls(schemas.StepExecute)[1].Prompt, priced, "it has no colour", `"unvoted"`)

	s.act(s.writes(gittest.Files{"part1.txt": "part 1, in red, for 5\n"}))
	s.implement().Want(0)
	rig.Equal(t, "votes", len(s.Calls(schemas.StepVote)), 0)
}
