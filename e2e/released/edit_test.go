package released

import (
	"testing"

	"okstra/e2e/internal/rig"
)

func TestAStoredPlanCanBeEdited(t *testing.T) {
	t.Parallel()
	p := first.copied(t)
	for _, task := range []string{"shop/waiting-plan", "shop/approved-plan"} {
		p.EditPlan(task, "s/^direction: .*/direction: My own way./").Want(0, "Changed P-Dir-1: My own way.")
		p.run(implementation, task).Want(3, "okstra approve")
		p.Okstra("approve", task).Want(0)
		rig.Equal(t, "notices", len(p.Show(task).Notices), 0)
	}
	p.Okstra("run", "--task", "shop/waiting-plan").Want(0)
}
