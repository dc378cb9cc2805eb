// Package config reads the operator's config and the project's, and holds back
// a project's commands until the operator has trusted them.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"okstra/internal/config/models"
	"okstra/internal/sys/disk"
	"okstra/internal/text/textfile"
	"okstra/schemas"
)

const (
	maxSize        = 256 << 10
	tokensPerPrice = 1e6
)

// Config is the operator's settings under the project's. What neither sets is zero.
type Config struct {
	Workers                                             []string
	Writer, Critic, Backend, Teardown, Language, Budget string
	Timeout, Stall                                      time.Duration
	Providers                                           map[string]Provider
	QA                                                  []Check // in file order
	Worktree                                            Worktree
	Panes                                               Panes
	Prices                                              map[string]Price // by "provider:model", model or provider, in lower case
	Mutation                                            Mutation
	MutationTime                                        time.Duration
	// ParallelCommands is the most commands that run on the machine at once, and 0 when left out.
	ParallelCommands int
	// Parallel counts only in the operator's config; see [Parallel].
	Parallel int
	Notify   Notify
	// RunChecks lets okstra run the checks that workers write without showing them first. It is nil when left out.
	RunChecks *bool
	// Branch is the pattern of the names under which okstra's branches ship.
	Branch       string
	Architecture Architecture
	Vote         Vote
	// PlanVerification is nil when left out.
	PlanVerification *bool
	// Projects holds, by name, the absolute paths of the checkouts that a plan may reach.
	Projects map[string]string
	// Executor is the worker that changes files, where a task type has one.
	Executor string
	MCP      map[string]MCPServer
	Sandbox  Sandbox
	Services Services
	// Untrusted is set when the project's config holds commands not yet trusted. They are left out of the fields above.
	Untrusted *Untrusted
}

// RunsChecks reports whether workers' checks run unasked.
func (c Config) RunsChecks() bool { return c.RunChecks != nil && *c.RunChecks }

// A Provider is any program that acts as a worker. Without a program, it sets a built-in's defaults.
type Provider struct {
	// Command speaks okstra's command protocol, and ACP the Agent Client Protocol. At most one is set.
	Command, ACP  []string
	TTY           bool
	Model, Effort string
	// ReadOnly keeps it from any work that changes files.
	ReadOnly bool
	// Sandbox says whether its workers are confined. It is nil when left out.
	Sandbox *bool
}

// Program is the provider's own program and its arguments, and nil for a built-in.
func (p Provider) Program() []string { return orList(p.Command, p.ACP) }

// A Check is a shell command that the lead runs to judge a change.
type Check struct{ Name, Command string }

// Worktree says what makes a fresh worktree ready to build.
type Worktree struct {
	Copy  []string // ignored paths or patterns, from the project's root
	Setup string
}

// Panes says where workers' panes open.
type Panes struct{ Layout string }

// A Price is in dollars per million tokens.
type Price models.Price

// Load reads the operator's config, then that of the project. Neither need exist.
func Load(projectRoot string) (Config, error) {
	project, err := readFile(projectFile(projectRoot))
	if err != nil {
		return Config{}, err
	}
	return overOperators(projectRoot, project)
}

func overOperators(projectRoot string, project Config) (Config, error) {
	user, err := readFile(filepath.Join(disk.ConfigHome(), "config.yaml"))
	if err != nil {
		return Config{}, err
	}
	if user.Untrusted = untrusted(projectRoot, user, project); user.Untrusted != nil {
		project = project.withoutCommands()
	}
	user.anchorPrograms(disk.ConfigHome(), projectRoot)
	project.anchorPrograms(projectRoot)
	user.Sandbox.anchor(projectRoot)
	project.Sandbox.anchor(projectRoot)
	user.anchorProjects(disk.ConfigHome())
	project.anchorProjects(projectRoot)
	if user.NameOf(projectRoot) == "" { // the operator's list ties together its own members, and no stranger
		user.Projects = nil
	}
	return user.under(project), nil
}

// anchorPrograms makes the providers' paths absolute, by the first of dirs that has the program, or else the last.
// Left relative, a path would be looked up in the worker's tree, which lacks ignored files and may be edited.
func (c Config) anchorPrograms(dirs ...string) {
	for _, p := range c.Providers {
		if program := p.Program(); len(program) > 0 {
			program[0] = anchored(program[0], dirs)
		}
	}
	for _, server := range c.MCP {
		server.Command[0] = anchored(server.Command[0], dirs)
	}
}

func anchored(program string, dirs []string) string {
	if filepath.IsAbs(program) || !strings.Contains(program, "/") {
		return program
	}
	if rest, ok := strings.CutPrefix(program, "~/"); ok {
		home, _ := os.UserHomeDir() // with none, the program is reported as missing
		return filepath.Join(cmp.Or(home, "~"), rest)
	}
	var path string
	for _, dir := range dirs {
		path = filepath.Join(dir, program)
		if _, err := os.Stat(path); err == nil {
			break
		}
	}
	return path
}

// Cost prices u in dollars. It is nil when config has no price for that provider or model.
func (c Config) Cost(provider, model string, u schemas.Usage) *float64 {
	for _, key := range []string{provider + ":" + model, model, provider} {
		if p, ok := c.Prices[strings.ToLower(key)]; ok {
			return p.of(u)
		}
	}
	return nil
}

// DispatchCost prices u by the model that a worker was asked for, or that its CLI reported. The config's prices come before the catalogue's.
func (c Config) DispatchCost(provider, asked, reported string, u schemas.Usage) *float64 {
	cost := cmp.Or(c.Cost(provider, asked, u), c.Cost(provider, reported, u))
	if cost != nil || c.Providers[provider].Program() != nil { // a program of the config is not the CLI that it is named after
		return cost
	}
	model := cmp.Or(asked, reported, models.Default(provider))
	if listed, ok := models.PriceOf(provider, model); ok {
		return cmp.Or(c.Cost(provider, model, u), Price(listed).of(u))
	}
	return nil
}

func (p Price) of(u schemas.Usage) *float64 {
	return new((float64(u.Input)*p.Input + float64(u.Cached)*p.Cached + float64(u.Output)*p.Output) / tokensPerPrice)
}

func projectFile(root string) string { return filepath.Join(root, ".okstra", "config.yaml") }

func readFile(path string) (Config, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return Config{}, refuseMisnamed(path)
	case err == nil && !info.Mode().IsRegular(): // opening a pipe would hang
		return Config{}, textfile.Errorf(path, 0, "is not a regular file; replace it with one")
	}
	file, err := os.Open(path)
	if err != nil {
		return Config{}, fmt.Errorf("read config: %w", err)
	}
	defer file.Close()
	source, err := textfile.Read(file, path, maxSize)
	if err != nil {
		return Config{}, err
	}
	return parse(source, path)
}

func refuseMisnamed(path string) error {
	other := strings.TrimSuffix(path, ".yaml") + ".yml"
	if _, err := os.Stat(other); err == nil {
		return textfile.Errorf(other, 0, "is not read under this name; rename it to config.yaml")
	}
	return nil
}

// under returns c with top laid over it: maps merge by key, and all else that top sets is replaced.
func (c Config) under(top Config) Config {
	return Config{
		Workers:          orList(top.Workers, c.Workers),
		Writer:           cmp.Or(top.Writer, c.Writer),
		Critic:           cmp.Or(top.Critic, c.Critic),
		Executor:         cmp.Or(top.Executor, c.Executor),
		MCP:              mergeMaps(c.MCP, top.MCP),
		Backend:          cmp.Or(top.Backend, c.Backend),
		Teardown:         cmp.Or(top.Teardown, c.Teardown),
		Branch:           cmp.Or(top.Branch, c.Branch),
		Language:         cmp.Or(top.Language, c.Language),
		Budget:           cmp.Or(top.Budget, c.Budget),
		Timeout:          cmp.Or(top.Timeout, c.Timeout),
		Stall:            cmp.Or(top.Stall, c.Stall),
		Providers:        mergeProviders(c.Providers, top.Providers),
		QA:               mergeChecks(c.QA, top.QA),
		Worktree:         Worktree{Copy: orList(top.Worktree.Copy, c.Worktree.Copy), Setup: cmp.Or(top.Worktree.Setup, c.Worktree.Setup)},
		Panes:            cmp.Or(top.Panes, c.Panes),
		Prices:           mergeMaps(c.Prices, top.Prices),
		Mutation:         cmp.Or(top.Mutation, c.Mutation),
		MutationTime:     cmp.Or(top.MutationTime, c.MutationTime),
		ParallelCommands: cmp.Or(c.ParallelCommands, top.ParallelCommands), // the machine is the operator's
		Parallel:         c.Parallel,
		Notify:           cmp.Or(c.Notify, top.Notify), // and so is the attention
		RunChecks:        cmp.Or(top.RunChecks, c.RunChecks),
		Architecture:     cmp.Or(top.Architecture, c.Architecture),
		Vote:             Vote{Rounds: cmp.Or(top.Vote.Rounds, c.Vote.Rounds), Mode: cmp.Or(top.Vote.Mode, c.Vote.Mode)},
		PlanVerification: cmp.Or(top.PlanVerification, c.PlanVerification),
		Projects:         mergeMaps(top.Projects, c.Projects), // where the operator keeps a checkout is theirs to say
		Sandbox:          c.Sandbox.With(top.Sandbox),
		Services:         orList(top.Services, c.Services),
		Untrusted:        c.Untrusted,
	}
}

// orList lets an empty list that was written out replace the one beneath.
func orList[S ~[]E, E any](top, base S) S {
	if top != nil {
		return top
	}
	return base
}

func mergeMaps[V any](base, top map[string]V) map[string]V {
	if base == nil {
		return maps.Clone(top)
	}
	merged := maps.Clone(base)
	maps.Copy(merged, top)
	return merged
}

func mergeProviders(base, top map[string]Provider) map[string]Provider {
	merged := mergeMaps(base, top)
	for name, over := range top {
		if beneath, ok := base[name]; ok && over.Program() == nil {
			merged[name] = Provider{
				Command: beneath.Command, ACP: beneath.ACP, TTY: beneath.TTY || over.TTY, ReadOnly: beneath.ReadOnly || over.ReadOnly,
				Model: cmp.Or(over.Model, beneath.Model), Effort: cmp.Or(over.Effort, beneath.Effort), Sandbox: cmp.Or(over.Sandbox, beneath.Sandbox),
			}
		}
	}
	return merged
}

func mergeChecks(base, top []Check) []Check {
	merged := slices.Clone(base)
	for _, check := range top {
		if i := slices.IndexFunc(merged, func(c Check) bool { return strings.EqualFold(c.Name, check.Name) }); i >= 0 {
			merged[i] = check
		} else {
			merged = append(merged, check)
		}
	}
	return merged
}
