// Package team lets an agent session, the host, drive runs from its shell. A detached lead does the work and holds the
// gates as any other does. The host starts it, waits for it, and reads fixed text.
package team

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"okstra/internal/run"
	"okstra/phases"
)

// MayGive reports whether a host may give a task type's option: one that says what to work on. The others
// approve, accept a risk or publish. An option that is not listed is refused, so a new one is safe by default.
func MayGive(option string) bool {
	return slices.Contains([]string{
		"base", "branch", "build-on", "change", "direction", "exclude", "fact", "feature", "lenses",
		"max-candidates", "recheck", "repro", "revise", "scope", "stage", "staged", "target",
	}, option)
}

// RunChecksFlag is the one flag of every task type that is the operator's consent.
const RunChecksFlag = "run-checks"

// Admit says what a host's request would start, or why it may not, and changes nothing.
func Admit(ctx context.Context, engine *phases.Engine, request run.Request) (run.Preview, error) {
	reserved := slices.DeleteFunc(slices.Sorted(maps.Keys(request.Options)), MayGive)
	if request.RunChecks {
		reserved = append(reserved, RunChecksFlag)
	}
	if len(reserved) > 0 {
		return run.Preview{}, fmt.Errorf("--%s is the operator's decision, and a host never takes one: nothing was started\n"+
			"leave the flag out, and ask the operator to decide in a terminal or console of their own", reserved[0])
	}
	preview, err := engine.Preview(ctx, request)
	if err != nil {
		return preview, err
	}
	cfg, err := engine.Config()
	if err != nil {
		return preview, err
	}
	// A run goes on without a worker that is not installed. Here nobody watches it do so.
	installed := phases.Providers(cfg)
	for _, w := range preview.Roster {
		if !w.Out && !slices.Contains(installed, w.Provider) {
			return preview, fmt.Errorf("%s cannot run as asked, since %s is not installed: nothing was started\n"+
				"`okstra doctor` lists the providers that can run here; name them with --workers", w.ID, w.Provider)
		}
	}
	return preview, nil
}
