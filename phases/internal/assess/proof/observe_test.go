package proof

import (
	"fmt"
	"strings"
	"testing"

	"okstra/internal/list"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/runner"
)

// resultOf reads a run from words: +a passes, -a fails, ?a does not build and ~a is skipped. The others are for the whole run.
func resultOf(words string) (r runner.Result) {
	r.Report = testoutput.Report{Runners: []string{"tap"}, Named: true}
	for word := range strings.FieldsSeq(words) {
		switch word {
		case "cut":
			r.Report.Cut = true
		case "quiet":
			r.Report.Named = false
		case "unknown":
			r.Report = testoutput.Report{}
		case "exit0", "exit1", "exit2":
			r.ExitCode = int(word[4] - '0')
		default:
			t := testoutput.Test{ID: testoutput.ID{Suite: "s", Name: word[1:]}}
			t.Status = map[byte]testoutput.Status{'+': testoutput.Pass, '-': testoutput.Fail, '?': testoutput.Unbuilt, '~': testoutput.Skip}[word[0]]
			if r.Report.Tests = append(r.Report.Tests, t); isFailure(t) {
				r.ExitCode = 1
			}
		}
	}
	return r
}

func TestChanceIsNotEvidence(t *testing.T) {
	for runs, want := range map[string]string{
		"+a":                               "passed [] []",
		"-a +b | -a +b | -a +b":            "failed [a] []",
		"-a exit0 | -a exit0 | -a exit0":   "failed [a] []",
		"-a | -a | +a":                     "passed [] [a]",
		"-a -b | +a -b | -a -b":            "failed [b] [a]",
		"-a +b | +a -b | +a +b":            "passed [] [a b]",
		"-a quiet | -b quiet | -c quiet":   "failed [] [a b c]",
		"-a cut | -b cut | -b cut":         "failed [a b] []",
		"-a cut | +a -b cut | +a -b cut":   "failed [b] [a]",
		"-a | +a exit2 | +a exit2":         "failed [] [a]",
		"-a -b | ~a -b | ~a -b":            "failed [a b] []",
		"? | ?":                            "failed [] []",
		"unknown exit1 | unknown":          "passed [] []",
		"unknown exit1 | exit1 | +a exit1": "failed [] []",
	} {
		results, started := list.Map(strings.Split(runs, "|"), resultOf), 0
		o, _ := toBlock.observe(runner.Command{Line: "sh suite"}, func(c runner.Command) (runner.Result, error) {
			started++
			return results[c.Again], nil
		})
		got := fmt.Sprintf("%s %v %v", map[bool]string{true: "passed", false: "failed"}[o.passed()],
			list.Map(o.Failing, func(t testoutput.Test) string { return t.Name }), list.Map(o.Flaky, func(id testoutput.ID) string { return id.Name }))
		if got != want || started != len(results) {
			t.Errorf("%s: %s after %d runs, want %s", runs, got, started, want)
		}
	}
}
