package proof

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/code/testscan"
	"okstra/internal/lang/say"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
)

// scan reads the changed tests, adds the new ones that a run showed to be skipped, and looks for secrets.
func (r prover) scan(ctx context.Context, ran gate.Checks) (gate.Scan, error) {
	sources, err := r.sources()
	if err != nil {
		return gate.Scan{}, err
	}
	found := testscan.Scan(sources)
	scan := gate.Scan{Scanned: found.Scanned, Skipped: found.Skipped}
	for _, h := range slices.Concat(found.Hits, r.skippedWhenRun(sources, found, ran)) {
		if h.Detail, h.Test = r.Redact(h.Detail), r.Redact(h.Test); h.Signal.Retires() && r.Intent.retires(h.File, h.Test) {
			scan.Retired = append(scan.Retired, h)
		} else {
			scan.Hits = append(scan.Hits, h)
		}
	}
	scan.Secrets, err = r.secrets(ctx)
	return scan, err
}

func (r prover) skippedWhenRun(sources []source.Change, found testscan.Record, ran gate.Checks) (hits []testscan.Hit) {
	runs := ran.Where(func(c gate.Check) bool {
		return c.Kind != gate.Red && (r.isNewTest(c) || (len(r.Tests) == 0 && c.Tests.Outcome != testoutput.Unknown))
	})
	for _, test := range found.NewTests {
		known := slices.ContainsFunc(found.Hits, func(h testscan.Hit) bool { return h.Test == test && h.Signal == testscan.SkippedNewTest })
		if known || !slices.ContainsFunc(runs, func(c gate.Check) bool { return c.Tests.WasSkipped(test) }) {
			continue
		}
		hit := testscan.Hit{File: test, Signal: testscan.SkippedNewTest, Test: test, Detail: say.F("The new test %s was skipped when it was run.", test)}
		for _, file := range sources {
			if at := strings.Index(file.New, test); at >= 0 && slices.Contains(found.Scanned, file.Path) {
				hit.File, hit.Line = file.Path, source.LineAt(file.New, at)
				break
			}
		}
		hits = append(hits, hit)
	}
	return hits
}
