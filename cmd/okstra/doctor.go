package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"okstra/dispatch/provider"
	"okstra/internal/config"
	"okstra/internal/gh"
	"okstra/internal/git"
	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/phases"
	"okstra/schemas"
)

// gh checks its login over the network.
const ghPatience = 20 * time.Second

// A checkup is one line of what the doctor found.
type checkup struct {
	Subject string    `json:"subject"`
	Check   string    `json:"check"`
	Status  condition `json:"status"`
	Version string    `json:"version,omitempty"`
	Detail  string    `json:"detail"`
	Remedy  string    `json:"remedy,omitempty"`
}

type condition string

const (
	sound  condition = "ok"
	absent condition = "absent" // and okstra can do without
	faulty condition = "fault"
)

func newDoctorCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the agent CLIs, config, git, gh and the pane backend",
		Long: `Check all that a run needs, and say how to mend each fault. It exits 1 if there is one.
No model request is made, so a login that is present may still have expired.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checkups := a.examine(cmd.Context())
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			faults := slices.DeleteFunc(slices.Clone(checkups), func(c checkup) bool { return c.Status != faulty })
			var err error
			if asJSON {
				err = a.printJSON(checkups)
			} else {
				err = a.printCheckups(checkups, faults)
			}
			if err == nil && len(faults) > 0 {
				err = run.Refuse(schemas.Blocked, "there is something to mend")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) examine(ctx context.Context) []checkup {
	cfg, settings := a.examineConfig()
	var providers []checkup
	var ofGit, ofGh, ofBackend checkup
	var checks sync.WaitGroup
	checks.Go(func() { providers = examineProviders(ctx, cfg) })
	checks.Go(func() { ofGit = examineGit(ctx) })
	checks.Go(func() { ofGh = examineGh(ctx) })
	checks.Go(func() { ofBackend = examineBackend(ctx, cfg) })
	checks.Wait()
	return append(providers, settings, ofGit, ofGh, ofBackend)
}

func (a *app) examineConfig() (config.Config, checkup) {
	engine, err := a.engine()
	if err != nil {
		return config.Config{}, checkup{Subject: "project", Check: "root", Status: faulty, Detail: err.Error(), Remedy: "See that `git status` works in this folder"}
	}
	cfg, err := engine.Config()
	switch {
	case err != nil:
		return config.Config{}, checkup{Subject: "config", Check: "valid", Status: faulty, Detail: err.Error(), Remedy: "Mend that line, or remove it: no key is required"}
	case cfg.Untrusted != nil:
		detail := fmt.Sprintf("%s holds %s that you have not trusted", engine.Store.Rel(cfg.Untrusted.Path), text.Count(len(cfg.Untrusted.Commands), "command"))
		return cfg, checkup{Subject: "config", Check: "trust", Status: faulty, Detail: detail, Remedy: "Read it, then run `okstra trust`"}
	default:
		return cfg, checkup{Subject: "config", Check: "valid", Status: sound, Detail: "no fault, and no command awaits your trust"}
	}
}

func examineProviders(ctx context.Context, cfg config.Config) []checkup {
	names := phases.KnownProviders(cfg)
	for _, name := range rostered(cfg) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	available := phases.Providers(cfg)
	checkups := make([][]checkup, len(names))
	var checks sync.WaitGroup
	for i, name := range names {
		// A CLI that is not there is a fault only where the config asks for it, or there is no other.
		dispensable := len(available) > 0 && !slices.Contains(available, name) && !slices.Contains(rostered(cfg), name)
		checks.Go(func() {
			health := provider.Examine(ctx, provider.Spec{Name: name, Command: cfg.Providers[name].Command})
			if checkups[i] = providerCheckups(health, dispensable); len(available) == 0 {
				checkups[i][0].Detail += "; any one agent CLI will do"
			}
		})
	}
	checks.Wait()
	return slices.Concat(checkups...)
}

// rostered lists the providers that the config gives a role.
func rostered(cfg config.Config) []string {
	var names []string
	for _, spec := range slices.Concat(cfg.Workers, []string{cfg.Writer, cfg.Critic}) {
		if name, _, _ := strings.Cut(strings.TrimSpace(spec), ":"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func providerCheckups(health provider.Health, dispensable bool) []checkup {
	checkups := make([]checkup, len(health.Checks))
	for i, check := range health.Checks {
		checkups[i] = checkup{Subject: health.Name, Check: check.Name, Status: faulty, Detail: check.Detail, Remedy: check.Remedy}
		if check.OK {
			checkups[i].Status = sound
		} else if dispensable {
			checkups[i].Status = absent
		}
	}
	checkups[0].Version = health.Version
	return checkups
}

func examineGit(ctx context.Context) checkup {
	version, recent, err := git.Version(ctx)
	c := checkup{Subject: "git", Check: "program", Status: faulty, Version: version, Remedy: "Install git 2.38 or later"}
	switch {
	case err != nil:
		c.Detail = err.Error()
	case !recent:
		c.Detail = "too old to merge stages"
	default:
		c.Status, c.Remedy = sound, ""
	}
	return c
}

func examineGh(ctx context.Context) checkup {
	if !gh.Available() {
		return checkup{
			Subject: "gh", Check: "program", Status: absent,
			Detail: "gh was not found, so a handoff pushes and leaves the pull request to you", Remedy: "Install it from https://cli.github.com",
		}
	}
	ctx, cancel := context.WithTimeout(ctx, ghPatience)
	defer cancel()
	c := checkup{Subject: "gh", Check: "login", Status: faulty}
	switch err := gh.AuthStatus(ctx, "."); {
	case err == nil:
		c.Status, c.Detail = sound, "logged in"
	case errors.Is(err, gh.ErrNotLoggedIn) && ctx.Err() == nil:
		c.Detail, c.Remedy = "not logged in", "Run `gh auth login`"
	default:
		c.Detail, c.Remedy = cmp.Or(ctx.Err(), err).Error(), "See that `gh auth status` works"
	}
	return c
}

func examineBackend(ctx context.Context, cfg config.Config) checkup {
	backend, why, err := panes.Detect(ctx, panes.Options{Kind: panes.Kind(cfg.Backend), Owner: rand.Text()[:12], Layout: panes.Layout(cfg.Panes.Layout)})
	if err != nil {
		return checkup{Subject: "backend", Check: "chosen", Status: faulty, Detail: err.Error(), Remedy: "`backend: pty` in the config works anywhere"}
	}
	return checkup{Subject: "backend", Check: "chosen", Status: sound, Detail: fmt.Sprintf("%s: %s", backend.Kind(), why)}
}

func (a *app) printCheckups(checkups, faults []checkup) error {
	marks := map[condition]string{sound: page.Done, absent: page.Absent, faulty: page.Failed}
	table := schemas.NewTable(nil, checkups, func(c checkup) []string {
		return []string{marks[c.Status] + " " + c.Subject, c.Check, c.Version + " " + c.Detail}
	})
	if err := a.printTable(table); err != nil || len(faults) == 0 {
		return err
	}
	// Remedies stand apart and unwrapped, so that their commands can be copied.
	remedies := []string{"\nTo mend:"}
	for _, c := range faults {
		remedies = append(remedies, fmt.Sprintf("  %s: %s.", text.Line(c.Subject), text.Line(c.Remedy)))
	}
	_, err := fmt.Fprintln(a.stdout, strings.Join(remedies, "\n"))
	return err
}
