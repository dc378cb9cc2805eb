package lead

import (
	"context"

	"okstra/internal/brief"
	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/projects"
)

// An Admission is a request on its way to becoming a run, as its task type sees it.
type Admission struct {
	// Home is the task's own project. Store and Config are of the one that the run works in; see [Admission.Enter].
	Home   projects.Project
	Store  *store.Store
	Config config.Config
	// Folder is where in the project the operator started, and empty at its root.
	Folder  string
	Request run.Request
	Brief   brief.Brief
	History run.History
	// DryRun forbids any effect.
	DryRun bool
	// DiffBytes is for a dry run's estimate. A type that knows by now what change its workers will read sets its size.
	DiffBytes int
	// Send gives a command to another run of the task.
	Send func(context.Context, run.Ref, run.Command) error
}

// Enter has the run work in one of the config's projects, or for "" in the task's own, and returns the store as the run will see it.
// Config then has that project's commands.
func (a *Admission) Enter(ctx context.Context, project string) (*store.Store, error) {
	entered, err := a.Home.Enter(ctx, project, a.History...)
	if err == nil {
		a.Store, a.Config = entered.Store, entered.Config
	}
	return a.Store, err
}
