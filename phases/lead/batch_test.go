package lead

import (
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/schemas"
)

func TestABatchWithBothTheExecutorAndVerifiersIsRefused(t *testing.T) {
	workers := []run.Worker{{ID: "alpha", Role: run.RoleAnalyser}, {ID: "beta", Role: run.RoleExecutor}}
	if _, err := Gather(t.Context(), &Lead{}, Batch[schemas.Analysis]{Key: "verify", Workers: workers}); err == nil || !strings.Contains(err.Error(), "holds the executor and others") {
		t.Errorf("got %v", err)
	}
}
