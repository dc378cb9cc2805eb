package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
)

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
		a.say("No project has a task yet. To start one, in a project: okstra run error-analysis \"what goes wrong\"")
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
