// Package doctor checks the agent CLIs, the config, git, the forge, the pane backend and the sandbox, and says how to mend each fault.
package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"okstra/app/host"
	"okstra/dispatch/provider"
	"okstra/internal/config"
	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/services"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/phases"
)

// A login is checked over the network.
const forgePatience = 20 * time.Second

// A Check is one line of what the doctor found.
type Check struct {
	Subject string `json:"subject"`
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Version string `json:"version,omitempty"`
	Detail  string `json:"detail"`
	Remedy  string `json:"remedy,omitempty"`
}

// Status is what a check comes to.
type Status string

// The statuses.
const (
	OK     Status = "ok"
	Absent Status = "absent" // and okstra can do without
	Fault  Status = "fault"
)

// Examine checks all that a run in dir needs. It makes no model request.
func Examine(ctx context.Context, dir string) []Check {
	cfg, settings := examineConfig(dir)
	var providers []Check
	var ofGit, ofGh, ofBackend Check
	var running sync.WaitGroup
	running.Go(func() { providers = examineProviders(ctx, cfg) })
	running.Go(func() { ofGit = examineGit(ctx) })
	running.Go(func() { ofGh = examineForge(ctx, dir) })
	running.Go(func() { ofBackend = examineBackend(ctx, cfg) })
	running.Wait()
	return append(append(providers, settings, ofGit, ofGh, ofBackend, examineSandbox(cfg)), examineServices(ctx, cfg)...)
}

// examineServices says nothing unless the config needs containers.
func examineServices(ctx context.Context, cfg config.Config) []Check {
	if !slices.ContainsFunc(cfg.Services, func(s config.Service) bool { return s.Command == "" }) {
		return nil
	}
	engine, err := services.FindEngine(ctx)
	if err != nil {
		return []Check{{Subject: "services", Check: "engine", Status: Fault, Detail: err.Error(), Remedy: "Mend that, or give the service a `command` in place of `compose`"}}
	}
	return []Check{{Subject: "services", Check: "engine", Status: OK, Detail: engine.String()}}
}

func examineConfig(dir string) (config.Config, Check) {
	engine, err := host.EngineAt(dir, "")
	if err != nil {
		return config.Config{}, Check{Subject: "project", Check: "root", Status: Fault, Detail: err.Error(), Remedy: "See that `git status` works in this folder"}
	}
	cfg, err := engine.Config()
	switch unused := config.Unused(engine.Store.Root(), engine.Folder); {
	case err != nil:
		return config.Config{}, Check{Subject: "config", Check: "valid", Status: Fault, Detail: err.Error(), Remedy: "Mend that line, or remove it: no key is required"}
	case cfg.Untrusted != nil:
		detail := fmt.Sprintf("%s holds %s that you have not trusted", engine.Store.Rel(cfg.Untrusted.Path), text.Count(len(cfg.Untrusted.Commands), "command"))
		return cfg, Check{Subject: "config", Check: "trust", Status: Fault, Detail: detail, Remedy: "Read it, then run `okstra trust`"}
	case unused != "":
		return cfg, Check{Subject: "config", Check: "valid", Status: Absent, Detail: unused}
	default:
		return cfg, Check{Subject: "config", Check: "valid", Status: OK, Detail: "no fault, and no command awaits your trust"}
	}
}

func examineProviders(ctx context.Context, cfg config.Config) []Check {
	names := phases.KnownProviders(cfg)
	for _, name := range rostered(cfg) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	available := phases.Providers(cfg)
	checks := make([][]Check, len(names))
	var running sync.WaitGroup
	for i, name := range names {
		// A CLI that is not there is a fault only where the config asks for it, or there is no other.
		dispensable := len(available) > 0 && !slices.Contains(available, name) && !slices.Contains(rostered(cfg), name)
		running.Go(func() {
			own := cfg.Providers[name]
			health := provider.Examine(ctx, provider.Spec{Name: name, Command: own.Command, ACP: own.ACP, Effort: own.Effort})
			if checks[i] = providerChecks(health, dispensable); len(available) == 0 {
				checks[i][0].Detail += "; any one agent CLI will do"
			}
		})
	}
	running.Wait()
	return slices.Concat(checks...)
}

// rostered lists the providers that the config gives a role.
func rostered(cfg config.Config) []string {
	var names []string
	for _, spec := range slices.Concat(cfg.Workers, []string{cfg.Writer, cfg.Critic}) {
		if name := config.ParseWorker(spec).Provider; name != "" {
			names = append(names, name)
		}
	}
	return names
}

func providerChecks(health provider.Health, dispensable bool) []Check {
	checks := make([]Check, len(health.Checks))
	for i, check := range health.Checks {
		checks[i] = Check{Subject: health.Name, Check: check.Name, Status: Fault, Detail: check.Detail, Remedy: check.Remedy}
		if check.OK {
			checks[i].Status = OK
		} else if dispensable {
			checks[i].Status = Absent
		}
	}
	checks[0].Version = health.Version
	return checks
}

func examineGit(ctx context.Context) Check {
	version, recent, err := git.Version(ctx)
	c := Check{Subject: "git", Check: "program", Status: Fault, Version: version, Remedy: "Install git 2.38 or later"}
	switch {
	case err != nil:
		c.Detail = err.Error()
	case !recent:
		c.Detail = "too old to merge stages"
	default:
		c.Status, c.Remedy = OK, ""
	}
	return c
}

func examineForge(ctx context.Context, dir string) Check {
	ctx, cancel := context.WithTimeout(ctx, forgePatience)
	defer cancel()
	site := forge.SiteOf(ctx, dir)
	program := site.Kind.Program()
	c := Check{Subject: program, Check: "login", Status: Fault}
	const byHand = ", so a handoff pushes and leaves the pull request to you"
	switch err := site.AuthStatus(ctx, dir); {
	case err == nil:
		c.Status, c.Detail = OK, "logged in to "+site.Host
	case ctx.Err() != nil:
		c.Detail, c.Remedy = ctx.Err().Error(), "See that `"+program+" auth status` works"
	case errors.Is(err, forge.ErrOtherHost):
		c.Status, c.Detail, c.Remedy = Absent, site.Host+" is not known as GitHub or GitLab"+byHand, "If it is one of them, log in there with gh or glab"
	case errors.Is(err, forge.ErrNotInstalled):
		c.Check, c.Status, c.Detail, c.Remedy = "program", Absent, program+" was not found"+byHand, "Install it from "+site.Kind.Download()
	case errors.Is(err, forge.ErrNotLoggedIn):
		c.Detail, c.Remedy = "not logged in to "+site.Host, "Run `"+program+" auth login --hostname "+site.Host+"`"
	default:
		c.Detail, c.Remedy = err.Error(), "See that `"+program+" auth status` works"
	}
	return c
}

func examineSandbox(cfg config.Config) Check {
	c := Check{Subject: "sandbox", Check: "holds", Status: Absent}
	if cfg.Sandbox.Off() {
		c.Detail, c.Remedy = "switched off: commands run as you", "Remove `sandbox.enabled` from the config"
		return c
	}
	kind, stronger := sandbox.Detect()
	if c.Detail = "none: commands would run as you, so okstra asks first"; kind != sandbox.None {
		c.Status, c.Detail = OK, string(kind)
	}
	if gaps := kind.Gaps(); gaps != nil {
		c.Detail += ", which cannot stop " + sandbox.Words(gaps)
	}
	if opened := cfg.Sandbox.Lines(); opened != nil {
		c.Detail += "; " + strings.Join(opened, "; ")
	}
	if stronger != nil {
		c.Detail += " (" + stronger.Error() + ")"
		if runtime.GOOS == "linux" {
			c.Remedy = "Install bubblewrap, and allow it user namespaces"
		}
	}
	return c
}

func examineBackend(ctx context.Context, cfg config.Config) Check {
	backend, why, err := panes.Detect(ctx, panes.Options{Kind: panes.Kind(cfg.Backend), Owner: rand.Text()[:12], Layout: panes.Layout(cfg.Panes.Layout)})
	if err != nil {
		return Check{Subject: "backend", Check: "chosen", Status: Fault, Detail: err.Error(), Remedy: "`backend: pty` in the config works anywhere"}
	}
	return Check{Subject: "backend", Check: "chosen", Status: OK, Detail: fmt.Sprintf("%s: %s", backend.Kind(), why)}
}
