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

// ConfineWorkers gives each worker's job what a command in its tree would get, and the network. Its provider adds what it needs itself.
func (r *Runner) ConfineWorkers(ctx context.Context, jobs []dispatch.Job) error {
	envs := map[string][]string{} // by tree, which readers share
	for i := range jobs {
		job := &jobs[i]
		if err := r.serveWriter(ctx, job); err != nil {
			return err
		}
		if envs[job.Dir] == nil {
			envs[job.Dir] = toolchain.Env(r.journal.Store.Root(), job.Dir, os.Environ())
		}
		job.Env = slices.Concat(job.Env, r.safeFor(ctx, job, envs[job.Dir]))
		if job.Provider.Confined() && r.Kind() != sandbox.None {
			if err := r.confineWorker(ctx, job); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Runner) confineWorker(ctx context.Context, job *dispatch.Job) error {
	kind := r.Kind()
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

// safeFor returns env, which checks in the job's tree get. The worker's own program starts with that too,
// so one that only reads takes no program, module or setting from a tree of someone else's.
func (r *Runner) safeFor(ctx context.Context, job *dispatch.Job, env []string) []string {
	root := r.journal.Store.Root()
	if job.Write || !strings.Contains(strings.Join(env, " "), job.Dir) {
		return env
	}
	if head, err := (git.Repo{Dir: root}).Head(ctx); err == nil && !r.Stranger && r.ownCommit(ctx, head) == head {
		return env
	}
	return toolchain.Env(root, job.Home, os.Environ())
}
