package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"okstra/internal/host"
	"okstra/internal/report"
	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
)

// The statuses of a task that no run can speak for.
const (
	notStarted schemas.Status = "not-started"
	unreadable schemas.Status = "unreadable"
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
}

func newListCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "list [task]", Short: "List the project's tasks, or one task's runs",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(_ *cobra.Command, args []string) error {
			engine, err := a.engine()
			if err != nil {
				return err
			}
			if len(args) > 0 {
				return a.listRuns(engine.Store, args[0], asJSON)
			}
			return a.listTasks(engine.Store, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) listTasks(tasks *store.Store, asJSON bool) error {
	listed := []listedTask{}
	for _, task := range tasks.Tasks() {
		listed = append(listed, listTask(task))
		a.sayFault(task)
	}
	switch {
	case asJSON:
		return a.printJSON(listed)
	case len(listed) == 0:
		a.say("No tasks yet. To start one: okstra run error-analysis \"what goes wrong\"")
		return nil
	}
	return a.printTable(schemas.NewTable([]string{"Task", "Status", "Last type", "Next", "Needs you", "Cost", "Title"}, listed, func(t listedTask) []string {
		return []string{t.Task, string(t.Status), t.TaskType, nextCell(t.Next), needsCell(t.Needs), costCell(t.Usage, t.Runs), text.Line(t.Title)}
	}), "Title", "Last type")
}

func listTask(task store.Task) listedTask {
	listed := listedTask{
		Task: task.Key, Title: task.Title, Status: notStarted, Needs: []run.Need{},
		Runs: len(task.Runs), Usage: task.Usage(), Updated: task.Updated, Fault: task.Fault,
	}
	switch latest, ok := task.Latest(); {
	case ok:
		listed.Status, listed.TaskType, listed.Next = latest.Status, latest.Type, latest.Next
	case task.Fault != "":
		listed.Status = unreadable
	case task.Suggested != "":
		listed.Next = schemas.Next{Phase: task.Suggested, Status: schemas.NextReady, Rationale: "The run that made this task suggested it."}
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
	case len(task.Runs) == 0:
		a.say("Task %s has no run yet. To start one: okstra run %s --task %s", key, cmp.Or(task.Suggested, "<task-type>"), key)
		return nil
	}
	return a.printTable(schemas.NewTable([]string{"Run", "Status", "Verdict", "Started", "Took", "Tokens", "Cost", "Next"}, task.Runs, func(r run.Summary) []string {
		var took string
		if !r.Ended.IsZero() {
			took = report.Duration(r.Ended.Sub(r.Started))
		}
		return []string{
			r.Type + " #" + strconv.Itoa(r.Seq), string(r.Status), r.Verdict, r.Started.Local().Format("2006-01-02 15:04"),
			took, report.Tokens(r.Usage.Tokens()), report.Cost(r.Usage), nextCell(r.Next),
		}
	}), "Tokens", "Took", "Started", "Next")
}

func (a *app) sayFault(task store.Task) {
	if task.Fault != "" {
		a.say("note: task %s: %s", task.Key, task.Fault)
	}
}

func nextCell(next schemas.Next) string {
	if next.Status == schemas.NextPending || next.Status == schemas.NextBlocked {
		return strings.TrimSpace(fmt.Sprintf("%s (%s)", next.Phase, next.Status))
	}
	return next.Phase
}

func needsCell(needs []run.Need) string {
	names := make([]string, len(needs))
	for i, need := range needs {
		names[i] = cmp.Or(need.Question, string(need.Kind))
	}
	return strings.Join(names, ", ")
}

func costCell(usage schemas.Usage, runs int) string {
	if runs == 0 {
		return ""
	}
	return report.Cost(usage)
}

// printTable fits a table to the terminal, and gives up the columns with the spare headings, in
// that order, while it is too wide. Anywhere else it is whole and each row stays on one line, for grep.
func (a *app) printTable(table *schemas.Table, spare ...string) error {
	const unbounded = 1 << 20
	width, _, err := term.GetSize(int(a.stdout.Fd()))
	if err != nil || width <= 0 {
		width = unbounded
	}
	for _, heading := range spare {
		if !slices.ContainsFunc(layOut(table, unbounded), func(line string) bool { return ansi.StringWidth(line) > width }) {
			break
		}
		column := slices.Index(table.Head, heading)
		without := func(row []string) []string { return slices.Concat(row[:column], row[column+1:]) }
		table = schemas.NewTable(without(table.Head), table.Rows, without)
	}
	_, err = fmt.Fprintln(a.stdout, strings.Join(layOut(table, width), "\n"))
	return err
}

func layOut(table *schemas.Table, width int) []string {
	p := page.New(nil, width)
	p.Blocks([]schemas.Block{{Table: table}})
	return p.Lines()
}
