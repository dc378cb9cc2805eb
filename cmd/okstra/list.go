package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/internal/store/search"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

// The statuses of a task that no run can speak for.
const (
	notStarted schemas.Status = "not-started"
	unreadable schemas.Status = "unreadable"
	queued     schemas.Status = "queued"
)

// A listedTask is a task as `okstra list --json` prints it. Its status, type and next step are its latest run's.
type listedTask struct {
	Task     string         `json:"task"`
	Title    string         `json:"title"`
	Status   schemas.Status `json:"status"`
	TaskType string         `json:"taskType"`
	Next     schemas.Next   `json:"next"`
	Needs    []run.Need     `json:"needs"`
	Runs     int            `json:"runs"`
	Usage    schemas.Usage  `json:"usage"`
	Updated  time.Time      `json:"updated,omitzero"`
	Fault    string         `json:"fault,omitempty"`
	// Parked marks a task that is running, and only waits for a person.
	Parked bool `json:"parked,omitempty"`
	// Auto is set while the task's next steps are taken by themselves.
	Auto     bool          `json:"auto,omitempty"`
	Archived bool          `json:"archived,omitempty"`
	Match    *search.Match `json:"match,omitempty"`
	// Moved marks work that has passed, whose branch has changed since.
	Moved bool `json:"moved,omitempty"`
	listedWatch
}

// A listFilter says which tasks to list. The zero filter takes those that are not archived.
type listFilter struct {
	all    bool
	search string
}

func newListCommand(a *app) *cobra.Command {
	var asJSON bool
	var filter listFilter
	cmd := &cobra.Command{
		Use: "list [task]", Short: "List the project's tasks, or one task's runs",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: a.inProject(func(cmd *cobra.Command, engine *phases.Engine, args []string) error {
			a.register(engine.Store)
			switch {
			case cmd.Flags().Changed("search") && strings.TrimSpace(filter.search) == "":
				return errors.New("--search is empty; give the words to look for")
			case len(args) == 0:
				return a.listTasks(engine.Store, filter, asJSON)
			case filter != listFilter{}:
				return errors.New("--all and --search choose among tasks, so they go without a task's key; put several words in quotes")
			default:
				return a.listRuns(engine.Store, args[0], asJSON)
			}
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&filter.all, "all", false, "list archived tasks too")
	cmd.Flags().StringVar(&filter.search, "search", "", "list the tasks, archived or not, with these `WORDS` in a title, brief, finding or report")
	return cmd
}

func (a *app) listedTasks(project *store.Store, filter listFilter) []listedTask {
	listed := []listedTask{}
	q, _ := queue.Read() // `okstra queue` says what is wrong with it
	for _, task := range project.Tasks() {
		entry, shown := listTask(task), filter.all || !task.Archived
		if q.FindWaiting(queue.ID{Root: project.Root(), Task: task.Key}) != nil {
			entry.Status = queued
		}
		if filter.search != "" {
			var match search.Match
			match, shown = search.Task(project, task, filter.search)
			entry.Match = &match
		}
		if shown {
			listed = append(listed, entry)
			a.sayFault(task)
		}
	}
	return listed
}

func (a *app) listTasks(project *store.Store, filter listFilter, asJSON bool) error {
	switch listed := a.listedTasks(project, filter); {
	case asJSON:
		return a.printJSON(listed)
	case len(listed) > 0 && filter.search != "":
		return a.printMatches(listed)
	case len(listed) > 0:
		return a.printTasks(listed)
	case filter.search != "":
		a.say("No task has %q in a title, brief, finding or report.", filter.search)
	case len(project.Tasks()) > 0:
		a.say("Every task is archived. To list them: okstra list --all")
	default:
		a.say("No tasks yet. To start one: okstra review, okstra ship, or okstra fix \"what goes wrong\"")
	}
	return nil
}

func (a *app) printTasks(listed []listedTask) error {
	head, spare := []string{"Task", "Status", "Last type", "Next", "Needs you", "Cost", "Title"}, []string{"Title", "Last type"}
	if slices.ContainsFunc(listed, func(t listedTask) bool { return t.Pulls != nil }) {
		head, spare = append(head, "Pull request"), append(spare, "Cost")
	}
	err := a.printTable(schemas.NewTable(head, listed, func(t listedTask) []string {
		return []string{t.Task, t.statusCell(), t.TaskType, nextCell(t.Next), needsCell(t.Needs), costCell(t.Usage, t.Runs), text.Line(t.Title), t.cell()}[:len(head)]
	}), spare...)
	for _, t := range listed {
		if a.sayWatch(t.Task, t.Follow); t.Moved {
			a.say("%s: %s", t.Task, text.Line(t.Next.Rationale))
		}
	}
	return err
}

func (a *app) printMatches(listed []listedTask) error {
	return a.printTable(schemas.NewTable([]string{"Task", "Status", "Run", "Where", "Text"}, listed, func(t listedTask) []string {
		return []string{t.Task, t.statusCell(), runCell(t.Match.Run), t.Match.Where, t.Match.Excerpt}
	}), "Status")
}

func (t listedTask) statusCell() string {
	if t.Archived {
		return statusCell(t.Status, t.Parked) + " (archived)"
	}
	return statusCell(t.Status, t.Parked)
}

// statusCell has a word of its own for a parked run. In JSON that is running, as the releases had it.
func statusCell(status schemas.Status, parked bool) string {
	if parked && status == schemas.Running {
		return "waiting"
	}
	return string(status)
}

func runCell(ref run.Ref) string {
	if ref.Seq == 0 {
		return ""
	}
	return ref.Type + " #" + strconv.Itoa(ref.Seq)
}

func listTask(task store.Task) listedTask {
	listed := listedTask{
		Task: task.Key, Title: task.Title, Status: notStarted, Needs: []run.Need{},
		Runs: len(task.Runs), Usage: task.Usage(), Updated: task.Updated, Fault: task.Fault, Archived: task.Archived, Auto: task.Chain != nil,
		listedWatch: listWatch(task.Watch),
	}
	step := task.Next()
	switch latest, ok := task.Latest(); {
	case ok:
		listed.Status, listed.TaskType, listed.Next, listed.Parked = latest.Status, latest.Type, latest.Next, latest.Parked
	case task.Fault != "":
		listed.Status = unreadable
	case step.Kind == next.Start:
		listed.Next = schemas.Next{Phase: step.Type, Status: schemas.NextReady, Rationale: step.Why}
	}
	if listed.Moved = task.Moved != ""; listed.Moved {
		listed.Next.Status, listed.Next.Rationale = schemas.NextPending, task.Moved
	}
	for _, current := range task.Current() {
		listed.Needs = append(listed.Needs, current.Needs...)
	}
	return listed
}

func (a *app) listRuns(tasks *store.Store, name string, asJSON bool) error {
	key, err := tasks.Resolve(name)
	if err != nil {
		return err
	}
	task, err := tasks.Task(key)
	if err != nil {
		return host.Failure{Err: err}
	}
	a.sayFault(task)
	switch {
	case asJSON:
		return a.printJSON(append([]run.Summary{}, task.Runs...))
	case len(task.Runs) == 0 && isQueued(tasks, key):
		a.say("Task %s has no run yet, and waits for its turn. To see the queue: okstra queue", key)
		return nil
	case len(task.Runs) == 0:
		a.say("Task %s has no run yet. To start one: okstra run %s --task %s", key, cmp.Or(task.Next().Type, "<task-type>"), key)
		return nil
	}
	return a.printTable(schemas.NewTable([]string{"Run", "Status", "Verdict", "Started", "Took", "Tokens", "Cost", "Next"}, task.Runs, func(r run.Summary) []string {
		var took string
		if !r.Ended.IsZero() {
			took = report.Duration(r.Ended.Sub(r.Started))
		}
		return []string{
			runCell(r.Ref), statusCell(r.Status, r.Parked), r.Verdict, r.Started.Local().Format("2006-01-02 15:04"),
			took, report.Tokens(r.Usage.Tokens()), report.Cost(r.Usage), nextCell(r.Next),
		}
	}), "Tokens", "Took", "Started", "Next")
}

func (a *app) sayFault(task store.Task) {
	if task.Fault != "" {
		a.say("note: task %s: %s", task.Key, task.Fault)
	}
}

func nextCell(n schemas.Next) string {
	if n.Status == schemas.NextPending || n.Status == schemas.NextBlocked {
		return strings.TrimSpace(fmt.Sprintf("%s (%s)", n.Phase, n.Status))
	}
	return n.Phase
}

func needsCell(needs []run.Need) string {
	names := list.Map(needs, func(need run.Need) string { return cmp.Or(need.Question, string(need.Kind)) })
	return strings.Join(names, ", ")
}

func costCell(usage schemas.Usage, runs int) string {
	if runs == 0 {
		return ""
	}
	return report.Cost(usage)
}

// allProjects is what `okstra manager --json` prints.
type allProjects struct {
	Projects []listedProject `json:"projects"`
	Inbox    []inboxItem     `json:"inbox"`
}

type listedProject struct {
	Root  string       `json:"root"`
	Tasks []listedTask `json:"tasks"`
}

type inboxItem struct {
	Project string `json:"project"`
	Task    string `json:"task"`
	run.Need
}

func newManagerCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "manager", Short: "List the tasks of all your projects, and what needs you",
		Long: `List the tasks of all your projects, and what needs you in any of them. It changes no task.
A project counts once you have started a run, opened the console or listed tasks in it.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if engine, err := a.engine(); err == nil {
				a.register(engine.Store)
			}
			all := allProjects{Projects: []listedProject{}, Inbox: []inboxItem{}}
			for _, project := range store.Projects() {
				tasks := a.listedTasks(project, listFilter{})
				all.Projects = append(all.Projects, listedProject{Root: project.Root(), Tasks: tasks})
				for _, task := range tasks {
					for _, need := range task.Needs {
						all.Inbox = append(all.Inbox, inboxItem{Project: project.Root(), Task: task.Task, Need: need})
					}
				}
			}
			if asJSON {
				return a.printJSON(all)
			}
			return a.printOverview(all)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// register notes a project that an earlier release has run in among the operator's.
func (a *app) register(project *store.Store) {
	if err := project.Register(); err != nil {
		a.say("note: `okstra manager` will not show this project: %v", err)
	}
}

func (a *app) printOverview(all allProjects) error {
	if len(all.Projects) == 0 {
		a.say("No project has a task yet. To start one, in a project: okstra review, okstra ship, or okstra fix \"what goes wrong\"")
		return nil
	}
	for _, project := range all.Projects {
		fmt.Fprintf(a.stdout, "%s: %s\n", text.Line(project.Root), text.Count(len(project.Tasks), "task"))
		if len(project.Tasks) > 0 {
			if err := a.printTasks(project.Tasks); err != nil {
				return err
			}
		}
		fmt.Fprintln(a.stdout)
	}
	if len(all.Inbox) == 0 {
		_, err := fmt.Fprintln(a.stdout, "Nothing needs you.")
		return err
	}
	fmt.Fprintln(a.stdout, "Needs you:")
	return a.printTable(schemas.NewTable([]string{"Project", "Task", "Need", "About"}, all.Inbox, func(item inboxItem) []string {
		return []string{text.Line(item.Project), item.Task, cmp.Or(item.Question, string(item.Kind)), text.Line(item.Title)}
	}))
}
