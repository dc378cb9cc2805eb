package released

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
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

func TestAnEditLeavesWhatAStoredPlanSaidInWords(t *testing.T) {
	t.Parallel()
	const task = "shop/worded-plan"
	p := second.unpacked(t)
	p.EditPlan(task, "s/^direction: .*/direction: My own way./").Want(0, "Changed P-Dir-1: My own way.")
	record := p.Show(task).Plan
	rig.Equal(t, "the changes", len(record.Edit.Changes), 1)
	rig.Equal(t, "what stage 1 retires", record.Plan.Stages[0].Retires[0], schemas.Retirement{Test: "test_old"})
	rig.Equal(t, "which scripts advise", []bool{record.Plan.Stages[0].Conformance.Advises(), record.Plan.Stages[1].Conformance.Advises()}, []bool{true, false})
	p.EditPlan(task, "s/requires: db/requires: db is not needed/").Want(2, "list any of db, io, http and external")
}
