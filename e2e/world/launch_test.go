package world

import (
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"okstra/dispatch"
	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
)

// Every launcher initialises every package of the program. The limits are a little above today's counts.
// The Markdown parser builds its tables then, and has limits of its own so that it hides no other package's growth.
func TestPackagesDoLittleBeforeALauncherStarts(t *testing.T) {
	type cost struct{ bytes, allocations int }
	const markdown, rest = "goldmark", ""
	most, spent := map[string]cost{rest: {300_000, 2500}, markdown: {270_000, 1500}}, map[string]cost{}
	launcher := exec.CommandContext(t.Context(), rig.Binary, dispatch.LauncherCommand)
	launcher.Env = []string{"GODEBUG=inittrace=1", "PATH=/bin"}
	trace, _ := launcher.CombinedOutput() // with no job, it refuses once it has started
	for _, counts := range regexp.MustCompile(`init (?:github.com/yuin/(goldmark)/)?.* (\d+) bytes, (\d+) allocs`).FindAllStringSubmatch(string(trace), -1) {
		size, _ := strconv.Atoi(counts[2])
		count, _ := strconv.Atoi(counts[3])
		spent[counts[1]] = cost{spent[counts[1]].bytes + size, spent[counts[1]].allocations + count}
	}
	for part, limit := range most {
		if got := spent[part]; got.bytes == 0 || got.bytes > limit.bytes || got.allocations > limit.allocations {
			t.Errorf("%+v, and the limit is %+v; wrap a new package-level value in sync.OnceValue:\n%s", got, limit, trace)
		}
	}
}

// Once any method can be called by its name, the linker keeps them all.
func TestTheProgramCallsNoMethodByItsName(t *testing.T) {
	program := disk.Text(rig.Binary)
	if !strings.Contains(program, "reflect.Value.Field") || strings.Contains(program, "reflect.Value.MethodByName") {
		t.Error("the program is 3 MB larger than it need be; do not run the standard library's templates, or cobra's")
	}
}
