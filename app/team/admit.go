// Package team lets an agent session, the host, drive runs from its shell. A detached lead does the work and holds the
// gates as any other does. The host starts it, waits for it, and reads fixed text.
package team

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/config"
	"okstra/internal/config/models"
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
	// A server runs unconfined, with the operator's secrets. A brief that cannot be read is refused below.
	if given, _ := brief.Parse(request.Brief); len(given.List("mcp-servers")) > 0 {
		return run.Preview{}, errors.New("mcp-servers in a brief is the operator's decision, and a host never takes one: nothing was started\n" +
			"leave the key out, or ask the operator to start the task in a terminal or console of their own")
	}
	preview, err := engine.Preview(ctx, request)
	if err != nil {
		return preview, err
	}
	cfg, err := engine.Config()
	if err != nil {
		return preview, err
	}
	if err := checkModels(request, cfg); err != nil {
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

// checkModels refuses a model that neither the catalogue nor the operator's config names, since a host may have made it up.
// A provider of which the catalogue knows nothing judges for itself.
func checkModels(request run.Request, cfg config.Config) error {
	for _, spec := range append([]string{request.Writer, request.Critic, request.Executor}, request.Workers...) {
		w := config.ParseWorker(spec)
		known := models.Names(w.Provider)
		if w.Model == "" || known == nil || cfg.Providers[w.Provider].Program() != nil {
			continue
		}
		if known = slices.Concat(known, cfg.Models(w.Provider)); !slices.Contains(known, w.Model) {
			return fmt.Errorf("okstra does not know that %s can run the model %q: nothing was started\n"+
				"choose from %s, or ask the operator to name it in the config, as providers.%[1]s.model", w.Provider, w.Model, strings.Join(known, ", "))
		}
	}
	return nil
}
