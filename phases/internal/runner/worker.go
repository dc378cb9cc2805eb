package runner

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"okstra/dispatch"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/toolchain"
	"okstra/internal/workspace"
)

// ConfineWorker gives a worker's job what a command in its tree would get, and the network. Its provider adds what it needs itself.
func (r *Runner) ConfineWorker(ctx context.Context, job *dispatch.Job) error {
	if err := r.serveWriter(ctx, job); err != nil {
		return err
	}
	job.Env = slices.Concat(job.Env, r.envOf(ctx, job))
	kind := r.Kind()
	if kind == sandbox.None || !job.Provider.Confined() {
		return nil
	}
	gitReads, gitWrites := workspace.SharedDirs(job.Dir, job.GitDirs)
	own := slices.Concat(gitWrites, r.allows().Write)
	if job.Write {
		own = append(own, job.Dir)
	}
	kept, known := job.Provider.Kept()
	if !known {
		job.Sandbox = &sandbox.Policy{Kind: kind, Write: own}
		return nil
	}
	// git passes over an included file that is not there, and stops at one that it may not read.
	if kind != sandbox.Bubblewrap {
		if err := workspace.DropIncludes(job.Dir); err != nil {
			return err
		}
	}
	p, err := r.confine(ctx, job, job.Dir, r.allows().With(config.Sandbox{Env: kept, Network: new(true)}), Claim.use())
	if err != nil {
		return err
	}
	p.Keep, p.Mask, p.Read = nil, nil, append(p.Read, gitReads...)
	if job.Write {
		p.Write = append(p.Write, gitWrites...)
	} else {
		p.Read, p.Write = slices.Concat(p.Read, p.Write), own
	}
	if p.Home != nil {
		p.Home.Dir += "-" + job.Name // several may read one tree
		maps.DeleteFunc(p.Home.Links, func(_, target string) bool { return !job.Write && disk.Within(target, r.journal.Store.Caches()) })
	}
	return nil
}

// envOf returns what checks in the job's tree get. The worker's own program starts with that too,
// so one that only reads takes no program, module or setting from a tree of someone else's.
func (r *Runner) envOf(ctx context.Context, job *dispatch.Job) []string {
	root := r.journal.Store.Root()
	env := toolchain.Env(root, job.Dir, os.Environ())
	if job.Write || !strings.Contains(strings.Join(env, " "), job.Dir) {
		return env
	}
	if head, err := (git.Repo{Dir: root}).Head(ctx); err == nil && !r.Stranger && r.ownCommit(ctx, head) == head {
		return env
	}
	return toolchain.Env(root, job.Home, os.Environ())
}
