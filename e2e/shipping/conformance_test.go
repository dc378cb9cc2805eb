package shipping

import (
	"fmt"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestAnExemptionIsHeldAgainstTheDiffAndAScriptAgainstItsREQLines(t *testing.T) {
	s := approved(t, stage(1), stage(2))
	s.act(s.writes(gittest.Files{"send.py": "import requests\nrequests.post(url)\n"}))
	s.implement().Want(1, "exempt from conformance, yet newly uses http in send.py:2")

	conforming := stage(1)
	conforming.Conformance = schemas.Conformance{Command: "echo QA-RESULT: PASS; echo REQ R-001: FAIL: no part", Requires: schemas.ResourcesIn("io")}
	s.propose(planOf(conforming, stage(2)))
	s.Okstra("approve", task).Want(0)
	s.Okstra("recheck", task).Want(1, "REQ R-001: FAIL: no part")
	s.EditPlan(task, "s/R-001: FAIL/R-009: PASS/").Want(0)
	s.Okstra("approve", task).Want(0)
	s.Okstra("recheck", task)
	rig.Contains(t, "the warnings", fmt.Sprint(s.Show(task).Sections), "printed no REQ line for R-001")
}

func TestAOneStagePlanWithNoSurfaceIsAskedNothingAboutConformance(t *testing.T) {
	s := pythonShop(t, unitTests)
	s.executorWrites(cartWith("import os\n\n\n"+newCart+"\n\ndef forget(path):\n    os.remove(path)\n", oldTest+newTest))
	const notShown = "conformance of io in cart.py:11 (it has no script)"
	s.implement().Want(0, notShown)
	rig.Equal(t, "questions", len(s.want("PASS", finalVerification).Clarifications), 0)
	s.run(finalVerification).Want(0, notShown)
	rig.Equal(t, "questions", len(s.want("accepted", handoff).Clarifications), 0)
}

func TestAListOfStagesAddsThoseThatTheyNeed(t *testing.T) {
	s := approved(t, stage(1), stage(2), stage(3, 2), stage(4))
	s.implement("--stage", "3,9").Want(2, "no stage 9")
	s.implement("--stage", "3,4").Want(0, "Still to build: stage 1.")
	var built []int
	for _, c := range s.Calls(schemas.StepExecute) {
		built = append(built, stageOf(c))
	}
	rig.Equal(t, "the stages built", built, []int{2, 3, 4})
}

func TestVerifiersGetTheArchitectureAndALightweightVoteOpensNoFile(t *testing.T) {
	s := approved(t, stage(1))
	s.Configure("workers: [alpha, beta]\nvote: {mode: lightweight}\narchitecture: {style: layered}")
	s.act(acts{schemas.StepVerify: onlyBeta(review(schemas.Fail, finding(schemas.Major)), review(schemas.Pass))})
	s.implement().Want(1)
	rig.Contains(t, "the verifiers' prompt", s.Calls(schemas.StepVerify)[0].Prompt, "a layer on one above it blocks")
	rig.Contains(t, "the voters' prompt", s.Calls(schemas.StepVote)[0].Prompt, "open no file")
}
