package runner

import (
	"context"
	"os"

	"okstra/dispatch"
	"okstra/internal/run"
	"okstra/internal/toolchain"
)

// RunHook runs a git hook, which lies in folders, once for each key in a writer's tree at dir. It may run that writer's code,
// so it is confined as a claim is. Stage readies the tree, and is called only if the hook is really about to start.
func (r *Runner) RunHook(ctx context.Context, key, dir, line string, folders []string, stage func() error) (run.Result, error) {
	q := request{Command: Command{Line: line}, allowed: r.allows()}
	endTurn := func() {}
	defer func() { endTurn() }()
	d, err := r.supervisor.Command(ctx, key, func(_ *run.DispatchStarted, job *dispatch.Job) error {
		end, err := r.awaitTurn(ctx, q, sharesLoopback(q.allowed))
		if err != nil {
			return err
		}
		endTurn = end
		if err := stage(); err != nil {
			return err
		}
		job.Shell, job.Dir, job.Env = line, dir, toolchain.Env(r.journal.Store.Root(), dir, os.Environ())
		p, err := r.confine(ctx, job, dir, q.allowed, Claim.use())
		if p != nil {
			p.Read = append(p.Read, folders...)
			letGitWrite(p, dir)
		}
		return err
	})
	return d.Result, err
}
