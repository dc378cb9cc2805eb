package world

import (
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
)

// sources says which constant stands behind each row of the manual's tables, as package and name.
var sources = map[string]string{
	"A brief":                                   "internal/brief MaxSize",
	"A brief's front matter":                    "internal/brief maxFrontMatter",
	"A brief's rows that become questions":      "internal/brief maxQuestions",
	"A config file":                             "internal/config maxSize",
	"Each half of a task key":                   "internal/store longestName",
	"Workers of a run":                          "phases mostWorkers",
	"Your answer or note":                       "internal/run longestText",
	"Untracked files in a snapshot":             "internal/git maxUntracked",
	"A group's context":                         "internal/store longestKnowledge",
	"A group's context on disk":                 "internal/store largestKnowledge",
	"A pull request template":                   "phases/internal/publish largestTemplate",
	"A diff in a prompt":                        "phases/internal/assess/proof longestDiff",
	"One event of a CLI's stream":               "dispatch/provider maxEvent",
	"A worker's answer":                         "dispatch/provider maxAnswer",
	"Any list in a worker's answer":             "schemas mostEntries",
	"Questions in a worker's answer":            "schemas mostQuestions",
	"A cited file":                              "internal/code/cite largestFile",
	"One line of a tile":                        "dispatch maxLine",
	"A worker's log":                            "dispatch maxLog",
	"What is kept of a log that was cut":        "dispatch keptLog",
	"The stored output of a shell command":      "dispatch maxOutput",
	"The output of a check":                     "phases/internal/assess/proof longestOutput",
	"The saved diff of a violation":             "internal/git maxDiff",
	"A diff in the console":                     "tui/internal/view LongestDiff",
	"A PROGRESS line that `okstra watch` reads": "internal/run/progress longestCheckpoint",
	"A dispatch or a command":                   "phases/internal/supervisor defaultTimeout",
	"A rate limit":                              "phases/internal/supervisor defaultPatience",
	"A launcher starting in a pane":             "dispatch paneDeadline",
	"A CLI exiting after its final event":       "dispatch exitGrace",
	"A process answering SIGTERM":               "internal/sys/proc termGrace",
}

var units = map[string][]int64{
	"": {1}, "bytes": {1}, "kB": {1e3}, "KB": {1 << 10}, "MB": {1e6, 1 << 20}, "GB": {1e9, 1 << 30},
	"s": {int64(time.Second)}, "min": {int64(time.Minute)},
}

func TestTheManualStatesTheLimitsOfTheCode(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/reference/limits.md")
	must(t, err)
	rows := regexp.MustCompile(`(?m)^\| ([^|,;]+)(?:[,;][^|]*)? \| (\d+) ?(\w*) \|`).FindAllStringSubmatch(string(manual), -1)
	rig.Equal(t, "rows", len(rows), len(sources))
	for _, row := range rows {
		dir, name, _ := strings.Cut(sources[row[1]], " ")
		stated, _ := strconv.ParseInt(row[2], 10, 64)
		value := constantIn(t, dir, name)
		if !slices.ContainsFunc(units[row[3]], func(unit int64) bool { return stated*unit == value }) {
			t.Errorf("%s is %s %s in the manual, and %s in %s is %d", row[1], row[2], row[3], name, dir, value)
		}
	}
}

var durations = strings.NewReplacer("time.Second", "1e9", "time.Minute", "60e9")

// constantIn reads a constant from the source, since most are not exported. One that is not found is 0.
func constantIn(t *testing.T, dir, name string) int64 {
	t.Helper()
	declaration := regexp.MustCompile(`(?m)^(?:const |\t)` + name + ` += (.+)$`)
	files, _ := filepath.Glob(filepath.Join("../..", dir, "*.go"))
	for _, file := range files {
		source, err := os.ReadFile(file)
		must(t, err)
		if match := declaration.FindSubmatch(source); match != nil {
			result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, durations.Replace(string(match[1])))
			must(t, err)
			value, _ := constant.Int64Val(constant.ToInt(result.Value))
			return value
		}
	}
	return 0
}
