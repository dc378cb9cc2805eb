package team

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func TestAModelThatTheHostCannotRunExactlyIsAnErrorBeforeDispatch(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Env = append(p.Env, "PATH="+gitOnly(t))
	p.Okstra(dispatch("--workers=alpha,claude:opsu")...).Want(2, `can run the model "opsu"`, "fable, opus, sonnet, haiku")
	p.Okstra(dispatch("--writer=codex:opus", "--dry-run")...).Want(2, `can run the model "opus"`)
	p.Okstra(dispatch("--workers=alpha:any,beta", "--dry-run")...).Want(0)
	// These two pass, and meet the next refusal.
	p.Write(gittest.Files{".okstra/config.yaml": "providers: {claude: {model: newer}}"})
	p.Okstra(dispatch("--workers=claude:opus,claude:newer")...).Want(2, "claude is not installed")
	rig.Equal(t, "dispatches", len(p.Calls()), 0)
}

func TestAWorkerMayWriteOnlyIfItsProviderDoes(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Write(gittest.Files{".okstra/config.yaml": "providers: {beta: {read-only: true}}"})
	for _, request := range []string{"fix", "technical-verification", "implementation --executor beta"} {
		for _, dryRun := range []string{"--dry-run", "--dry-run=false"} {
			p.Okstra(append([]string{"team", "dispatch"}, append(strings.Fields(request), rig.Brief, dryRun)...)...).Want(2, "beta would change files")
		}
	}
	p.Okstra(dispatch("--dry-run")...).Want(0)
	rig.Equal(t, "dispatches", len(p.Calls()), 0)
}
