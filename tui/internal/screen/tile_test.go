package screen

import (
	"testing"

	"okstra/internal/run"
	"okstra/schemas"
	"okstra/tui/internal/view"
)

func TestATileTellsAStallFromATimeout(t *testing.T) {
	for _, failure := range []schemas.Failure{schemas.FailureStalled, schemas.FailureTimeout} {
		ended := tile{of: &Run{env: &view.Env{}, run: &view.Run{}}, dispatch: run.Dispatch{Result: run.Result{Failure: failure}, Status: failure.Status()}}
		if got := ended.doing(); got != string(failure) {
			t.Errorf("after %s, the tile says %q", failure, got)
		}
	}
}
