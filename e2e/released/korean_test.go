package released

import (
	"slices"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/koreantest"
)

func TestWhatTheReleaseStoredIsDrawnInKoreanToo(t *testing.T) {
	t.Parallel()
	types := koreantest.Check(t, copied(t).Dir)
	slices.Sort(types)
	rig.Equal(t, "the task types", len(slices.Compact(types)), 12)
}
