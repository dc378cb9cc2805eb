package tui

import (
	"context"

	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/schemas"
)

// A Host carries out what the operator decides. The console reads runs from the
// store by itself, so it shows those of other processes just like the host's own.
// Any of these may block.
type Host interface {
	// Profiles lists the task types in lifecycle order.
	Profiles() []run.Profile
	// Providers lists the providers that can run here.
	Providers() []string
	// Preview says what Start would start, or why it would refuse.
	Preview(ctx context.Context, request run.Request) (run.Preview, error)
	// Start starts a run and returns once it has a journal. With no type it takes the
	// task's next step, which may be to resume. It can fail with a [*config.Untrusted].
	Start(ctx context.Context, request run.Request) (run.Ref, error)
	// Resume goes on with a run that has not finished. It can fail with a [*config.Untrusted].
	Resume(ctx context.Context, ref run.Ref) error
	// Trust allows the commands of the project's config that have this digest.
	Trust(digest string) error
	// Send gives a command to any run, live or not, and returns why it was refused.
	Send(ctx context.Context, ref run.Ref, command run.Command) error
	// Hosted lists the live runs that would stop with this process.
	Hosted() []run.Ref
	// Adopt makes a task of a report's follow-up, unless it exists.
	Adopt(followUp schemas.FollowUp) error
	// Ask has a worker reply to a question about a report, and keeps the reply with the task.
	Ask(ctx context.Context, question ask.Question) (ask.Reply, error)
	// AlwaysTeardown saves what is to become of the panes of every later run.
	AlwaysTeardown(choice run.Teardown) error

	// Auto has a task's steps taken until one needs the operator, and returns the run to show.
	Auto(ctx context.Context, task string) (run.Ref, error)
	StopAuto(task string) error
	// Chained delivers each run that the host starts by itself, and Stopped why a task could not go on.
	Chained() <-chan run.Ref
	Stopped() <-chan error

	// Locate finds cited code in the tree where the operator can edit it.
	Locate(ctx context.Context, ref run.Ref, citation schemas.Citation) (path string, line int, err error)
	// Worktrees returns the folders of the worktrees of a run's task, that of the run first.
	Worktrees(ctx context.Context, ref run.Ref) ([]string, error)
	// OpenPane runs a command in a pane and goes there. It is false outside a multiplexer.
	OpenPane(ctx context.Context, title string, argv []string) (bool, error)

	Archive(task string, archived bool) error
	// Rename returns the new key in full.
	Rename(task, name string) (string, error)
	// Losses names what Delete would remove, or says why it would refuse.
	Losses(ctx context.Context, task string) ([]string, error)
	Delete(ctx context.Context, task string) error
}
