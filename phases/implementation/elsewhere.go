package implementation

import (
	"os"
	"slices"

	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/ledger"
)

// longestForeignDiff bounds what is shown of each stage of another project, in bytes.
const longestForeignDiff = 12 << 10

// An elsewhere is a stage that this one waits for, and whose code is not in its tree.
type elsewhere struct {
	Stage        int    `json:"stage"`
	ExitContract string `json:"exitContract,omitempty"`
	Diff         string `json:"diff,omitempty"`
}

func (a attempt) elsewhere() (stages []elsewhere) {
	for _, number := range a.stage.DependsOn {
		for _, s := range slices.Backward(a.history) {
			claim, _ := ledger.ClaimOf(s)
			if record, _ := ledger.Records.Of(s); record.Stage != number || !record.Done() {
				continue
			}
			if stage, _ := ledger.Find(claim.Plan, number); claim.Project != a.claim.Project {
				diff, _ := os.ReadFile(a.Store.Dir(s.Ref).Path(assess.DiffFile(""))) // a stage that was closed by hand has none
				stages = append(stages, elsewhere{number, stage.ExitContract, text.Head(string(diff), longestForeignDiff)})
			}
			break
		}
	}
	return stages
}
