package lead

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"okstra/dispatch"
	"okstra/internal/brief"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/panics"
	"okstra/internal/text"
	"okstra/phases/internal/frozen"
	"okstra/phases/internal/projectmap"
	"okstra/prompts"
	"okstra/schemas"
)

// A prompter writes what the dispatches of one batch read.
type prompter struct {
	lead   *Lead
	step   schemas.Step
	assign func(run.Worker) Assignment
	schema *schemas.Schema
}

func (p prompter) prepare(starts []run.DispatchStarted, jobs []dispatch.Job) error {
	if err := frozen.Check(p.lead.Store, p.lead.State()); err != nil {
		return err
	}
	l := p.lead
	shared := SharedContext(l.Store, l.State(), l.History, p.step)
	shared.Attachments = append(shared.Attachments, MapHint(l.Store, l.taskType, p.step, l.guard.Tree.Baseline.Tree)...)
	for _, unusable := range shared.Unusable {
		if err := p.lead.Notice("Left out of the prompts, and not added to: %v.", unusable); err != nil {
			return err
		}
	}
	var preparing errgroup.Group
	schema := JSON(p.schema)
	for i, d := range starts {
		preparing.Go(func() error { return panics.Call(func() error { return p.write(d, &jobs[i], shared, schema) }) })
	}
	if err := preparing.Wait(); err != nil {
		return err
	}
	return l.Runner.ConfineWorkers(l.stopped, jobs)
}

// write writes the files of one dispatch, and fills in its job.
func (p prompter) write(d run.DispatchStarted, job *dispatch.Job, shared prompts.Context, schema []byte) error {
	l, s := p.lead, p.lead.State()
	worker, _ := s.Worker(d.Worker)
	assignment := p.assign(worker)
	job.Provider, job.Project, job.Images = ProviderSpec(l.Config, worker), l.Store.Root(), shared.Images
	job.Dir = l.guard.Tree.Dir
	if tree := assignment.Writable; tree != nil {
		job.Dir, job.Write, job.GitDirs, job.Env = tree.Dir, true, tree.GitDirs, tree.Env
	}
	job.Prompt = l.Dir().Prompt(d.Name)
	job.Schema, job.Input = filepath.Join(job.Home, "schema.json"), filepath.Join(job.Home, "input.json")

	servers, aboutServers, err := serversFor(l.Config, s, worker)
	if err != nil {
		return err
	}
	job.Servers = servers

	shared.Write, shared.Attachments = job.Write, slices.Concat(aboutServers, l.surroundings(job.Write), assignment.Attachments, shared.Attachments)
	shared.Notes = slices.Concat(shared.Notes, s.NotesFor(d))
	for i, earlier := range s.Attempts(d.Batch, d.Worker) {
		switch {
		case d.Repair && earlier.Failure == schemas.FailureInvalid:
			shared.Faults, shared.Refused = earlier.Faults, earlier.Refused
		case earlier.Failure == schemas.FailureStalled:
			shared.Attachments = append(shared.Attachments, prompts.Stalled(i+1))
		case earlier.Occasion == run.ByHand && earlier.Failure != schemas.FailureNotRun:
			shared.Attachments = append(shared.Attachments, prompts.TakenOver(i+1))
		}
	}
	prompt := prompts.Prompt{Context: shared, Duty: cmp.Or(assignment.Duty, l.taskType.Duty(worker.Role)), Data: assignment.Data, Schema: p.schema}
	news, err := p.converse(d, job, prompt, assignment.After)
	if err != nil {
		return err
	}
	prompt.Attachments = append(prompt.Attachments, assignment.After.told()...)
	words, err := prompt.Text(p.templates(prompt.Duty))
	if err != nil {
		return err
	}
	if job.ByHand {
		words = []byte("Nothing was sent: the operator took over.\n")
		news = words
	}
	if news != nil {
		job.Afresh = filepath.Join(job.Home, "afresh.md")
		if err := disk.Write(job.Afresh, []byte(l.redactPrompt(string(words)))); err != nil {
			return err
		}
		words = news
	}
	input, err := prompt.Input()
	if err != nil {
		return err
	}
	return errors.Join(
		disk.Write(job.Prompt, []byte(l.redactPrompt(string(words)))),
		disk.Write(job.Input, []byte(l.Redact(string(input)))),
		disk.Write(job.Schema, schema))
}

func (p prompter) templates(duty string) fs.FS {
	return frozen.Templates(p.lead.Dir(), p.lead.State(), duty)
}

// SharedContext gathers what the run and its task know at this moment.
func SharedContext(st *store.Store, s run.State, history run.History, step schemas.Step) prompts.Context {
	shared := prompts.Context{
		Task: s.Task, TaskType: s.Type, Step: step, Brief: brief.Marked(s.Brief), Folder: s.Folder, Language: s.Request.Language,
		Knowledge: st.Knowledge(s.Task), Images: st.Images(s.Task),
	}
	direct(&shared, st, s)
	for _, earlier := range history {
		if latest, ok := history.Latest(earlier.Type); ok && latest.Ref == earlier.Ref {
			shared.Earlier = append(shared.Earlier, earlierReport(earlier, s.Type, step))
		}
	}
	for _, c := range s.Clarifications {
		if c.Scope != schemas.ScopeRun && c.Status != schemas.Obsolete {
			shared.Clarifications = append(shared.Clarifications, asPut(c))
		}
	}
	return shared
}

// longestRelated is how much of a related task's conclusions a prompt carries.
const longestRelated = 2 << 10

// ConclusionsOf words a task's latest conclusion of each type, the newest first.
func ConclusionsOf(st *store.Store, name string) string {
	key, err := st.Key(name) // it may have been renamed
	if err != nil {
		return ""
	}
	runs, _ := st.History(key) // one that cannot be read has concluded nothing
	var lines, types []string
	for _, s := range slices.Backward(runs) {
		if s.Outcome == nil || !concludes(*s.Outcome) || slices.Contains(types, s.Type) {
			continue
		}
		types, lines = append(types, s.Type), append(lines, fmt.Sprintf("- %s: %s. %s", s.Ref, s.Outcome.Verdict, text.Line(s.Outcome.Summary)))
		for _, upheld := range upheldWithPlaces(s) {
			lines = append(lines, "  - "+text.Line(upheld))
		}
	}
	concluded := text.Head(strings.Join(lines, "\n"), longestRelated)
	if names := store.StrangersOf(runs...); len(names) > 0 && concluded != "" {
		return brief.AfterStrangers(names) + "\n" + brief.Quote(concluded) + "\n"
	}
	return concluded
}

// direct adds to a prompt's context what the operator started the run with.
func direct(shared *prompts.Context, st *store.Store, s run.State) {
	if s.Request.Directive != "" {
		shared.Notes = []string{s.Request.Directive}
	}
	for _, key := range s.Request.Related {
		shared.GroupContext = strings.TrimSpace(shared.GroupContext + "\n" + ConclusionsOf(st, key))
	}
	b, _ := brief.Parse(s.Brief) // it was admitted
	if reading := b.Reading(); reading != "" {
		shared.Attachments = append(shared.Attachments, prompts.Attachment{Title: "How to read the brief", Text: reading})
	}
}

// MapHint returns the project's map for a step whose workers look at the git tree named, or nothing.
// Voters and writers are told where to look, and an analysis picks its own basis with --build-on.
func MapHint(st *store.Store, t TaskType, step schemas.Step, tree string) []prompts.Attachment {
	if slices.Contains([]schemas.Step{schemas.StepVote, schemas.StepPlanVote, schemas.StepReport}, step) ||
		slices.ContainsFunc(t.Options, func(o run.Option) bool { return o.Name == "build-on" }) {
		return nil
	}
	drawn, found := projectmap.Newest(st)
	if !found {
		return nil
	}
	saw, err := snapshotStep.Result(drawn)
	return []prompts.Attachment{projectmap.Hint(drawn, err == nil && tree != "" && saw.Baseline.Tree == tree)}
}
