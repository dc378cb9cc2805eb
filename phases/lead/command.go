package lead

import (
	"cmp"
	"context"
	"time"

	"okstra/dispatch"
	"okstra/internal/run"
)

// CommandWith is [Lead.Command] with env added to the environment. A limit other than 0 shortens the run's own timeout.
// Why, if not empty, tells the operator that the command is meant to fail.
func (l *Lead) CommandWith(ctx context.Context, key, dir, command, why string, env []string, limit time.Duration) (run.Result, error) {
	return l.supervisor.CommandWith(ctx, key, dir, command, func(job *dispatch.Job) error {
		job.Env, job.Timeout = append(job.Env, env...), min(job.Timeout, cmp.Or(limit, job.Timeout))
		job.Why = why
		return nil
	})
}
