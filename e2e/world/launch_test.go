package world

import (
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"okstra/dispatch"
	"okstra/e2e/internal/rig"
)

// Every launcher initialises every package of the program. The limits are a little above today's counts.
func TestPackagesDoLittleBeforeALauncherStarts(t *testing.T) {
	const mostBytes, mostAllocations = 300_000, 2500
	launcher := exec.CommandContext(t.Context(), rig.Binary, dispatch.LauncherCommand)
	launcher.Env = []string{"GODEBUG=inittrace=1", "PATH=/bin"}
	trace, _ := launcher.CombinedOutput() // with no job, it refuses once it has started
	var bytes, allocations int
	for _, counts := range regexp.MustCompile(`(\d+) bytes, (\d+) allocs`).FindAllSubmatch(trace, -1) {
		size, _ := strconv.Atoi(string(counts[1]))
		count, _ := strconv.Atoi(string(counts[2]))
		bytes, allocations = bytes+size, allocations+count
	}
	t.Logf("%d bytes in %d allocations", bytes, allocations)
	if bytes == 0 || bytes > mostBytes || allocations > mostAllocations {
		t.Errorf("the limits are %d bytes and %d allocations; wrap a new package-level value in sync.OnceValue:\n%s", mostBytes, mostAllocations, trace)
	}
}
