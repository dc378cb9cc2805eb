package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/internal/store"
	"okstra/internal/store/projects"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/phases/internal/budget"
	"okstra/phases/lead"
	"okstra/schemas"
)

// An admission checks a request, and gathers what its run starts with.
type admission struct {
	lead.Admission
	engine   *Engine
	taskType lead.TaskType
	task     store.Task
	// chain is the task's chain once the request has joined it, and nil for a request of none.
	chain    *store.Chain
	newBrief bool
	// madeKey says that the task's key was made from its brief, and was free then.
	madeKey bool
	// followUp is the one that the run makes a task of, if any.
	followUp *schemas.FollowUp
	images   []store.Image
	roster   []run.Worker
	notices  []string
	servers  []run.Server
}

func (e *Engine) admit(ctx context.Context, request run.Request, dryRun bool) (*admission, error) {
	cfg, err := e.trustedConfig()
	if err != nil {
		return nil, err
	}
	a := &admission{engine: e, Admission: lead.Admission{
		Home: projects.Project{Store: e.Store, Config: cfg}, Store: e.Store, Config: cfg, Folder: e.Folder, Request: request, DryRun: dryRun, Send: e.Send,
	}}
	a.Request.Options = map[string]string{}
	maps.Copy(a.Request.Options, request.Options)
	if err := a.findTask(ctx); err != nil {
		return nil, err
	}
	for _, check := range []func() error{a.findType, a.checkOptions, a.joinChain, a.fillSettings, a.checkDirections, a.checkWritten, a.readImages, a.seatWorkers, a.findServers, a.checkClarifications} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	if a.taskType.Admit != nil {
		err = a.taskType.Admit(ctx, &a.Admission)
	}
	a.noteStrangers()
	if project := a.Store.Project(); project != "" {
		a.notices = append(a.notices, say.F("This run works in project %s, at %s.", project, a.Store.Root()))
	}
	return a, err
}

func (a *admission) findTask(ctx context.Context) (err error) {
	st, r := a.Home.Store, &a.Request
	if r.Type != "" {
		taskType, err := a.engine.Type(r.Type)
		if err == nil && taskType.Identify != nil {
			err = taskType.Identify(ctx, &a.Admission)
		}
		if err != nil {
			return err
		}
	}
	if err := a.findFollowUp(); err != nil {
		return err
	}
	if r.Task != "" {
		if r.Task, err = st.Key(r.Task); err != nil {
			return err
		}
	}
	redactor := secret.OfEnv()
	switch a.newBrief = strings.TrimSpace(r.Brief) != ""; {
	case a.newBrief:
		a.Brief, err = brief.Parse(redactor.Redact(r.Brief))
	case r.Task != "" && st.Exists(r.Task):
		a.Brief, err = readBrief(st.BriefPath(r.Task), redactor)
	case r.Task != "":
		err = fmt.Errorf("there is no task %s yet; give it a brief, as text or with --brief FILE, or see `okstra list`", r.Task)
	default:
		err = errors.New("the brief is empty; say what the task is, as text or with --brief FILE, or name a task with --task KEY")
	}
	if err != nil {
		return err
	}
	if a.madeKey = r.Task == ""; a.madeKey {
		if r.Task, err = st.Key(st.NewKey(a.Brief.Title)); err != nil {
			return err
		}
	}
	if a.task, err = st.Task(r.Task); err != nil {
		return err
	}
	if f := a.followUp; f != nil {
		a.task.Suggested, a.task.After = f.Type, f.After
	}
	if a.History, err = st.History(r.Task); err != nil || len(a.History) == 0 {
		return err
	}
	return a.engine.requireOwn(ctx, r.Task)
}

func readBrief(path string, redactor secret.Scanner) (brief.Brief, error) {
	file, err := os.Open(path)
	if err != nil {
		return brief.Brief{}, err
	}
	defer file.Close()
	read, err := brief.Read(file, path)
	if err != nil {
		return read, err
	}
	return brief.Parse(redactor.Redact(read.Text))
}

func (a *admission) readImages() (err error) {
	a.images, err = a.Home.Store.NewImages(a.Request.Task, a.Request.Attach)
	return err
}

func (a *admission) findType() (err error) {
	if a.Request.Type == "" {
		if a.Request.Type, err = a.nextType(); err != nil {
			return err
		}
	}
	a.taskType, err = a.engine.Type(a.Request.Type)
	return err
}

func (a *admission) checkOptions() error {
	redactor := secret.OfEnv()
	for name, value := range a.Request.Options {
		option, known := list.Find(a.taskType.Options, func(o run.Option) bool { return o.Name == name })
		switch {
		case value == "":
			delete(a.Request.Options, name)
		case !known:
			return fmt.Errorf("--%s does not go with %s; it is for %s", name, a.taskType.Name, strings.Join(a.engine.takers(name), ", "))
		case len(option.Choices) > 0 && !slices.Contains(option.Choices, value):
			return unknown("--"+name, value, option.Choices)
		case redactor.Knows(value):
			return fmt.Errorf("--%s holds a secret from the environment, and would be stored: %s\nwrite the variable's name instead, in single quotes", name, redactor.Redact(value))
		}
	}
	return nil
}

// takers lists the task types that take an option.
func (e *Engine) takers(option string) []string {
	return namesOf(list.Where(e.Types, func(t lead.TaskType) bool {
		return slices.ContainsFunc(t.Options, func(o run.Option) bool { return o.Name == option })
	}))
}

// fillSettings takes what the request leaves open from the config. Who works on
// a task, and in which language, first carries over from its previous run.
func (a *admission) fillSettings() error {
	r, cfg := &a.Request, a.Config
	if len(a.History) > 0 {
		previous := a.History[len(a.History)-1].Request
		r.Writer, r.Language = cmp.Or(r.Writer, previous.Writer), cmp.Or(r.Language, previous.Language)
		if len(r.Workers) == 0 {
			r.Workers = previous.Workers
		}
	}
	r.Backend = cmp.Or(r.Backend, cfg.Backend)
	r.Teardown = cmp.Or(r.Teardown, run.Teardown(cfg.Teardown))
	r.Timeout = cmp.Or(r.Timeout, cfg.Timeout)
	r.Language = cmp.Or(r.Language, cfg.Language)
	r.Budget = cmp.Or(r.Budget, cfg.Budget)
	return checkSettings(*r)
}

func checkSettings(r run.Request) error {
	if r.Timeout < 0 || r.Patience < 0 {
		return errors.New("--timeout and --patience take a length of time above zero, as in 30m")
	}
	_, err := budget.Parse(r.Budget)
	return errors.Join(err,
		oneOf("backend", panes.Kind(r.Backend), panes.Auto, panes.Tmux, panes.Cmux, panes.Pty),
		oneOf("teardown", r.Teardown, run.TeardownAsk, run.TeardownKeep, run.TeardownClean))
}

// checkClarifications lets a task go back or stay where it is, but not on, while a question holds it.
func (a *admission) checkClarifications() error {
	key := a.Request.Task
	for _, c := range a.History.Clarifications() {
		switch {
		case a.engine.precedes(a.taskType.Name, c.Origin):
		case c.Status == schemas.Open && a.Request.Options[c.Flag] != "": // the request answers it
		case c.Status == schemas.Open && c.Blocks == schemas.BlocksNextPhase && a.History.StillAsks(c):
			return run.Refuse(schemas.AwaitingInput, "%s blocks the next phase: %s\nanswer it first: %s", c.ID, c.Statement, run.AnswerCommand(key, c))
		case c.Holding():
			return run.Refuse(schemas.Blocked, "%s sent the work back (%s), and no run has taken that in: okstra run %s --task %s", c.ID, c.Disposition, c.Origin, key)
		}
	}
	return nil
}

func (a *admission) started(ref run.Ref, owner string) run.Started {
	inherited := a.History.Clarifications()
	for i, c := range inherited {
		if c.Status == schemas.Open && c.Scope == schemas.ScopeReport {
			inherited[i].Status = schemas.Obsolete
		}
	}
	if unused := config.Unused(a.Home.Store.Root(), a.Folder); unused != "" {
		a.notices = append(a.notices, unused)
	}
	request := a.Request
	request.Brief, request.Attach, request.Auto = "", nil, false
	saidByID := !slices.ContainsFunc(a.History, func(s run.State) bool { return !s.SaidByID })
	started := run.Started{Inherited: inherited, Setup: run.Setup{
		Ref: ref, Workflow: a.taskType.Number(), Build: a.engine.Build, Owner: owner, SaidByID: saidByID, Lean: a.Request.Auto, Request: request, Spent: request.Spent,
		Title: a.Brief.Title, Brief: a.Brief.Filled(), Folder: a.Folder,
		Workers: a.roster, Phases: a.taskType.Phases, Adversarial: a.taskType.Adversarial, Rounds: a.Config.Vote.RoundsFor(a.taskType.Rounds), Notices: a.notices, Servers: a.servers,
	}}
	if started.Project = a.Store.Project(); started.Project != "" {
		started.Checkout, started.Folder = a.Store.Root(), ""
	}
	return started
}

func oneOf[T ~string](what string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return unknown(what, string(value), list.Map(choices, func(choice T) string { return string(choice) }))
}

func unknown(what, value string, choices []string) error {
	var hint string
	if closest := text.Closest(value, choices); closest != "" {
		hint = fmt.Sprintf(" (did you mean %s?)", closest)
	}
	return fmt.Errorf("unknown %s %.60q%s; choose from: %s", what, value, hint, strings.Join(choices, ", "))
}
