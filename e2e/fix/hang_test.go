package fix

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// The timeout is short so that the test need not wait out the minute after which tests count as hanging.
func TestAFixOfCodeThatNeverEndsIsShownWithNoRepair(t *testing.T) {
	p := newProject(t)
	p.Commit("wait for nothing", gittest.Files{"double.sh": "sleep 600\n"})
	p.script(right, right, nil)
	p.fix("--timeout", "10s", "--action", "skip").Want(0)
	rig.Equal(t, "proof", p.Show().Proof, schemas.ProofShown)
	rig.Equal(t, "writers", len(p.Calls(schemas.StepExecute)), 2)
	p.wantCode(p.Repo, right)
}
