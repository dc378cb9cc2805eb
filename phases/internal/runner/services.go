package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"okstra/dispatch"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/services"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/internal/workspace"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

// served is what a runner knows of the config's services.
type served struct {
	services config.Services
	worktree config.Worktree
	// making guards the trees from which they run, and bases, which has the operator's own commit for each that was asked about.
	making sync.Mutex
	bases  sync.Map
}

// Serve gives every command and every writer the config's services. Call it before anything runs.
func (r *Runner) Serve(cfg config.Config) {
	r.served.services, r.served.worktree = cfg.Services, cfg.Worktree
}

// servedFrom returns the commit whose files the services of t run from: the latest before the change that is the operator's own.
// It is empty without services.
func (r *Runner) servedFrom(ctx context.Context, t Tree) string {
	if len(r.served.services) == 0 {
		return ""
	}
	commit := cmp.Or(t.Base, t.Commit, "HEAD")
	if own, known := r.served.bases.Load(commit); known {
		return own.(string)
	}
	own := r.ownCommit(ctx, commit)
	if ctx.Err() == nil {
		r.served.bases.Store(commit, own)
	}
	return own
}

// servicesSalt sets apart the results of commands on t that had other services.
func (r *Runner) servicesSalt(ctx context.Context, t Tree) string {
	if len(r.served.services) == 0 {
		return ""
	}
	return digest(r.served.services.Lines(), r.servedFrom(ctx, t))
}

// serve has the launcher of a job on t start services for it alone.
func (r *Runner) serve(ctx context.Context, job *dispatch.Job, t Tree, author Author) error {
	all, st := r.served.services, r.journal.Store
	if len(all) == 0 {
		return nil
	}
	if err := r.admit(ctx, author); err != nil {
		return err
	}
	dir, err := r.servicesTree(ctx, r.servedFrom(ctx, t))
	if err != nil {
		return err
	}
	like := dispatch.Job{Env: toolchain.Env(st.Root(), dir, os.Environ())}
	p, err := r.confine(ctx, &like, dir, r.allows(), author.use())
	if p != nil { // all that start from the tree share it
		p.Write = slices.DeleteFunc(p.Write, func(path string) bool { return path == dir })
		p.Read, p.Keep, p.Mask = append(p.Read, dir), nil, nil
	}
	job.Services = &services.Plan{
		Services: all, Home: st.Services(), Tree: dir, Policy: p, Env: like.Env, Unset: like.Unset, Optional: author == Claim,
		Withheld: slices.DeleteFunc(text.SecretNames(os.Environ()), func(name string) bool { return slices.Contains(r.allows().Env, name) }),
	}
	return err
}

// serveWriter gives services to a worker that may run the tests.
func (r *Runner) serveWriter(ctx context.Context, job *dispatch.Job) error {
	if !job.Write || len(r.served.services) == 0 {
		return nil
	}
	head, _ := git.Repo{Dir: job.Dir}.Head(ctx)
	if r.servedFrom(ctx, Tree{Commit: head}) == "" { // the project has yet to get the tree's commits
		head = ""
	}
	return r.serve(ctx, job, Tree{Commit: head}, Claim) // what a worker has its service do is a model's doing
}

// haltUnserved makes a question for the operator of services that did not start, and passes on any other error.
func (r *Runner) haltUnserved(err error) error {
	if e, ok := errors.AsType[*supervisor.UnservedError](err); ok {
		return run.Refuse(schemas.AwaitingInput, "`%s` was not run, since %s\nThat says nothing of the code. Mend the service, then: %s",
			e.Command, e.Reason, cmp.Or(r.Again, "okstra resume "+r.journal.State().Task))
	}
	return err
}

const servicesPrefix = "services-"

// servicesTree returns a checkout of commit in which nothing runs but its set-up, and that only if a service asks for it.
func (r *Runner) servicesTree(ctx context.Context, commit string) (string, error) {
	if commit == "" {
		return "", run.Refuse(schemas.Blocked, "Nothing was run, since services start only from a commit of your own, and this code shares none with your default branch.")
	}
	dir := disk.Resolved(filepath.Join(r.home(), servicesPrefix+text.Digest(commit)))
	name, err := r.makeServicesTree(ctx, dir, commit)
	if err != nil || !slices.ContainsFunc(r.served.services, func(s config.Service) bool { return s.SetUp }) {
		return dir, err
	}
	return dir, r.SetUp(ctx, "setup-services-"+name, dir, r.served.worktree)
}

// makeServicesTree returns a name that tells this making of the tree from an earlier one, whose set-up the journal has.
func (r *Runner) makeServicesTree(ctx context.Context, dir, commit string) (name string, err error) {
	r.served.making.Lock()
	defer r.served.making.Unlock()
	named := dir + ".name"
	if disk.Exists(named) {
		return disk.Text(named), nil
	}
	project := workspace.Project{Dir: r.journal.Store.Root(), Copy: r.served.worktree.Copy}
	content, err := project.At(ctx, commit)
	if err == nil {
		err = project.Make(ctx, dir, content)
	}
	if name = rand.Text()[:8]; err == nil {
		err = disk.Write(named, []byte(name))
	}
	return name, err
}

func (r *Runner) discardServicesTrees(ctx context.Context) error {
	entries, _ := os.ReadDir(r.home())
	for _, entry := range entries {
		if dir := filepath.Join(r.home(), entry.Name()); entry.IsDir() && strings.HasPrefix(entry.Name(), servicesPrefix) {
			_ = os.Remove(dir + ".name")
			if err := r.journal.Store.Workspace().Discard(ctx, dir); err != nil {
				return err
			}
		}
	}
	return nil
}
