package phases

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"okstra/dispatch/provider"
	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/frozen"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

const mostWorkers = 16

// Providers lists the providers that can run here: the installed CLIs, then the config's own programs.
func Providers(cfg config.Config) []string { return withConfigured(provider.Installed(), cfg) }

// KnownProviders lists the providers that a roster may name, installed or not.
func KnownProviders(cfg config.Config) []string { return withConfigured(provider.Names(), cfg) }

func withConfigured(names []string, cfg config.Config) []string {
	for _, name := range slices.Sorted(maps.Keys(cfg.Providers)) {
		if cfg.Providers[name].Program() != nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// unasked lists the providers that a run takes when nobody names any. A preset is taken only
// for want of any other, since less holds it to reading.
func unasked(cfg config.Config) []string {
	others := slices.DeleteFunc(Providers(cfg), func(name string) bool { return lead.ProviderSpec(cfg, run.Worker{Provider: name}).IsPreset() })
	if len(others) == 0 {
		return Providers(cfg)
	}
	return others
}

func (a *admission) seatWorkers() error {
	r := a.Request
	for _, named := range []struct {
		role run.Role
		spec string
	}{{run.RoleCritic, r.Critic}, {run.RoleExecutor, r.Executor}} {
		if _, ok := a.taskType.Seat(named.role); !ok && named.spec != "" {
			return fmt.Errorf("%s has no %s; leave --%s out", a.taskType.Name, named.role, named.role)
		}
	}
	seat, ok := a.taskType.Seat(run.RoleAnalyser)
	if !ok {
		return nil
	}
	analysers, err := a.analysers(seat)
	if err != nil {
		return err
	}
	for _, spec := range analysers {
		if err := a.seat(run.RoleAnalyser, spec); err != nil {
			return err
		}
	}
	a.noticeFewProviders(seat)
	return errors.Join(
		a.seat(run.RoleExecutor, cmp.Or(r.Executor, a.Config.Executor, analysers[0])),
		a.seat(run.RoleCritic, cmp.Or(r.Critic, a.Config.Critic)),
		a.seat(run.RoleWriter, cmp.Or(r.Writer, a.Config.Writer, analysers[0])))
}

func (a *admission) analysers(seat run.Seat) ([]string, error) {
	named := a.Request.Workers
	if len(named) == 0 {
		named = a.Config.Workers
	}
	named = slices.DeleteFunc(slices.Clone(named), func(spec string) bool { return strings.TrimSpace(spec) == "" })
	if len(named) > mostWorkers {
		return nil, fmt.Errorf("%d workers are named, and a run takes 1 to %d", len(named), mostWorkers)
	}
	if seat.Most > 0 && len(named) > seat.Most {
		if len(a.Request.Workers) > 0 {
			return nil, fmt.Errorf("%d workers are named, and %s takes 1 to %d; name fewer with --workers", len(named), a.taskType.Name, seat.Most)
		}
		return distinctFirst(named)[:seat.Most], nil
	}
	if len(named) > 0 {
		return named, nil
	}
	switch available := unasked(a.Config); len(available) {
	case 0:
		return nil, errors.New("no agent CLI was found on PATH; install one of " + strings.Join(provider.Names(), ", ") +
			", or see a run without any: okstra demo")
	case 1:
		return []string{available[0], available[0]}, nil
	default:
		return available[:min(seat.Count, len(available))], nil
	}
}

// distinctFirst puts the first worker of each provider before the others.
func distinctFirst(specs []string) []string {
	var first, again, providers []string
	for _, spec := range specs {
		if name := config.ParseWorker(spec).Provider; slices.Contains(providers, name) {
			again = append(again, spec)
		} else {
			first, providers = append(first, spec), append(providers, name)
		}
	}
	return append(first, again...)
}

// seat adds a worker for provider[@effort][:model], if the task type has the role.
func (a *admission) seat(role run.Role, spec string) error {
	seat, ok := a.taskType.Seat(role)
	if !ok || spec == "" {
		return nil
	}
	named := config.ParseWorker(spec)
	name, model := named.Provider, named.Model
	if known := KnownProviders(a.Config); !slices.Contains(known, name) {
		return unknown("provider", name, known)
	}
	if strings.HasPrefix(model, "-") || model != text.Line(model) {
		return say.Errorf("%q is not a model's name; write provider:model, as in claude:opus", model)
	}
	if named.Effort != "" && !config.IsEffort(named.Effort) {
		return fmt.Errorf("%q is not a reasoning effort; write provider@effort, as in claude@high or claude@high:opus", named.Effort)
	}
	own := a.Config.Providers[name]
	if own.ReadOnly && (seat.Writes || role == run.RoleExecutor) {
		return fmt.Errorf("%s would change files in %s, and the config has providers.%[1]s.read-only; name another worker", name, a.taskType.Name)
	}
	worker := run.Worker{ID: run.WriterID, Role: role, Provider: name, Model: cmp.Or(model, own.Model), Effort: cmp.Or(named.Effort, own.Effort)}
	if err := lead.ProviderSpec(a.Config, worker).CheckEffort(); err != nil {
		return err
	}
	a.noticeLateEffort(named)
	if role != run.RoleWriter {
		worker.ID = a.freeID(name)
	}
	if role == run.RoleExecutor {
		a.roster = slices.Insert(a.roster, 0, worker)
	} else {
		a.roster = append(a.roster, worker)
	}
	return nil
}

// noticeLateEffort is for claude:opus@high, which names a model, since some models' names hold an at sign.
func (a *admission) noticeLateEffort(named config.Worker) {
	model, last, _ := strings.Cut(named.Model, "@")
	notice := say.F("%s is taken as a model's name. To set the effort, write %s.", named.Model, config.Worker{Provider: named.Provider, Effort: last, Model: model})
	if slices.Contains([]string{"minimal", "low", "medium", "high", "xhigh", "max", "ultra"}, last) && !slices.Contains(a.notices, notice) {
		a.notices = append(a.notices, notice)
	}
}

func (a *admission) freeID(name string) string {
	taken := func(id string) bool {
		return id == run.WriterID || id == run.LeadID || id == run.OperatorID || slices.ContainsFunc(a.roster, func(w run.Worker) bool { return w.ID == id })
	}
	id := name
	for n := 2; taken(id); n++ {
		id = fmt.Sprintf("%s-%d", name, n)
	}
	return id
}

func (a *admission) noticeFewProviders(seat run.Seat) {
	distinct := map[string]bool{}
	for _, w := range a.roster {
		distinct[w.Provider] = true
	}
	if len(distinct) < seat.MinDistinctProviders {
		a.notices = append(a.notices, say.F("Only %s, where %s wants %d distinct ones: workers of one provider tend to share its blind spots.",
			text.Count(len(distinct), "provider"), a.taskType.Name, seat.MinDistinctProviders))
	}
}

// dispatches bounds the number of dispatches in a run that meets no failure.
func (a *admission) dispatches() (fewest, most int) {
	state := run.State{Setup: run.Setup{Workers: a.roster}}
	analysers := len(state.Active(run.RoleAnalyser))
	fewest, most = len(a.roster), len(a.roster)
	var votes int
	if analysers >= 2 {
		rounds := a.Config.Vote.RoundsFor(a.taskType.Rounds)
		votes = analysers * min(rounds, 1)
		fewest += votes
		most += analysers * (rounds + len(state.Active(run.RoleCritic)))
	}
	if a.Request.Auto && a.taskType.Spared != nil {
		fewest -= a.taskType.Spared(analysers, votes)
	}
	if a.taskType.Extra != nil {
		moreFewest, moreMost := a.taskType.Extra(analysers)
		fewest, most = fewest+moreFewest, most+moreMost
	}
	return fewest, most
}

// findServers pins the MCP servers that the brief lists, and says which workers go without.
func (a *admission) findServers() error {
	if len(a.roster) == 0 {
		return nil
	}
	names := strings.FieldsFunc(strings.ToLower(strings.Join(a.Brief.List("mcp-servers"), ",")), func(r rune) bool { return r == ',' || r == ' ' })
	// An issue's text stands under its title in a brief, and its author must not get to ask for a server.
	if top := strings.TrimSpace(a.Brief.Text); len(names) > 0 && strings.TrimLeft(top, "-`~") == top {
		a.notices = append(a.notices, "The brief's mcp-servers is ignored, since its front matter is not at the very top.")
		return nil
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		server, err := a.Config.Server(name)
		if err != nil {
			return fmt.Errorf("mcp-servers in the brief: %w", err)
		}
		a.servers = append(a.servers, frozen.Pin(server))
	}
	for _, w := range a.roster {
		if len(a.servers) > 0 && w.Role != run.RoleWriter && !lead.ProviderSpec(a.Config, w).TakesServers() {
			a.notices = append(a.notices, say.F("%s gets no MCP server, since okstra cannot hold %s to the listed tools.", w.ID, w.Provider))
		}
	}
	return nil
}

// bytesPerToken is about right for English and code. No provider's tokeniser is at hand.
const bytesPerToken = 4

// estimate sizes each worker's first prompt, as far as it is known before the run, and prices their sum as input.
func (a *admission) estimate() (estimates []run.PromptEstimate, least *schemas.Usage) {
	started := a.started(run.Ref{Task: a.Request.Task, Type: a.taskType.Name}, "")
	shared := lead.SharedContext(a.Home.Store, run.State{Setup: started.Setup, Clarifications: started.Inherited}, a.History, "")
	memory := len(shared.GroupContext) + len(shared.Glossary) + jsonSize(shared.Decisions) + jsonSize(shared.Clarifications)
	hint := 0
	for _, attachment := range lead.MapHint(a.Home.Store, a.taskType, schemas.StepAnalyse, "") {
		hint += len(attachment.Text)
	}
	for _, w := range a.roster {
		duty := a.taskType.Duty(w.Role)
		e := run.PromptEstimate{
			Worker: w.ID, Duty: duty, Instructions: tokens(templateSize(duty, w.Role)), Brief: tokens(len(shared.Brief)),
			Earlier: tokens(jsonSize(shared.Earlier)), Memory: tokens(memory),
		}
		if w.Role != run.RoleWriter {
			e.Memory, e.Diff = tokens(memory+hint), tokens(a.DiffBytes)
		}
		usage := schemas.Usage{Input: e.Tokens()}
		usage.Cost = a.Config.DispatchCost(w.Provider, w.Model, "", usage)
		if least != nil {
			usage = least.Add(usage)
		}
		estimates, least = append(estimates, e), &usage
	}
	return estimates, least
}

func tokens(bytes int) int { return (bytes + bytesPerToken - 1) / bytesPerToken }

func jsonSize[T any](list []T) int {
	if len(list) == 0 {
		return 0
	}
	return len(lead.JSON(list))
}

func templateSize(duty string, role run.Role) (size int) {
	for _, path := range prompts.Paths(duty) {
		if info, err := fs.Stat(prompts.Templates(), path); err == nil && (path != "report.md" || role == run.RoleWriter) {
			size += int(info.Size())
		}
	}
	return size
}
