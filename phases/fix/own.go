package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// The options with which the operator's own work goes into a fix.
const (
	uncommittedOption = "uncommitted"
	mineOption        = "mine"
	testOption        = "test"
)

// ownWork is the operator's checkout as it was when the run began. It is a copy, so their files are only ever read.
type ownWork struct {
	// Commit holds it, on no branch.
	Commit string `json:"commit"`
	// Competes makes it a candidate. Otherwise each worker goes on from it.
	Competes bool `json:"competes,omitempty"`
	// Command runs its new tests, if it has any.
	Command string `json:"command,omitempty"`
}

// A reading is own work, with all that was found out on the way.
type reading struct {
	ownWork
	trunk, base    string
	files, secrets []string
}

// admitOwnWork refuses, before anyone is paid, work that cannot be entered.
func admitOwnWork(ctx context.Context, a *lead.Admission) error {
	switch o := a.Request.Options; {
	case o[testOption] != "" && o[mineOption] == "":
		return errors.New("--test goes with --mine; the workers name their own tests")
	case !a.Request.TakesCheckout():
		return nil
	case o[uncommittedOption] != "" && o[mineOption] != "":
		return errors.New("--uncommitted has the workers go on from your work, and --mine has them compete with it; keep one")
	case o["revise"] != "" || o[run.RecheckOption] != "":
		return errors.New("--uncommitted and --mine are for a new fix; to add your work to a task's branch, commit it there")
	}
	base := a.Request.Options["base"]
	if remote, _ := worktree.Project(a.Home.Store).Remote(ctx); base != "" && !resolves(ctx, worktree.Project(a.Home.Store), base) {
		base = remote + "/" + base
	}
	project := a.Home.Store.Workspace(a.Config.Worktree.Copy...)
	trunk, _, err := worktree.Trunk(ctx, a.Home.Store, nil, "")
	if err == nil {
		_, err = readOwnWork(ctx, project, a.Config, a.Request.Options, trunk, base, a.DryRun)
	}
	return err
}

func resolves(ctx context.Context, repo git.Repo, ref string) bool {
	_, err := repo.Resolve(ctx, ref)
	return err == nil
}

// readOwnWork copies the checkout, which is on the branch here. A candidate has all since that left base, if there is one,
// and otherwise only what is uncommitted. A dry run makes no copy.
func readOwnWork(ctx context.Context, project workspace.Project, cfg config.Config, options map[string]string, here, base string, dryRun bool) (r reading, err error) {
	repo := git.Repo{Dir: project.Dir}
	r.trunk, r.Competes = here, options[mineOption] != ""
	if r.Commit, err = repo.Head(ctx); err != nil {
		return r, err
	}
	if r.base = r.Commit; r.Competes && base != "" {
		r.trunk = base
		if r.base, err = repo.MergeBase(ctx, base, r.Commit); err != nil || r.base == "" {
			return r, fmt.Errorf("your checkout shares no commit with %.80q; fetch that, or name another --base", base)
		}
	}
	var notWork, dirty []string
	if notWork, r.secrets, err = project.NotWork(ctx); err != nil {
		return r, err
	}
	if dryRun {
		dirty, err = repo.DirtyFiles(ctx, notWork)
	} else {
		r.Commit, err = repo.CommitWork(ctx, r.Commit, false, notWork)
	}
	if err != nil {
		return r, err
	}
	if r.files, err = repo.DiffNames(ctx, r.base, r.Commit); err != nil {
		return r, err
	}
	switch r.files = append(r.files, dirty...); {
	case len(r.files) == 0 && r.Competes:
		return r, errors.New("--mine finds no change of yours; for commits, name the branch that they go into with --base")
	case len(r.files) == 0:
		return r, errors.New("nothing is uncommitted; leave out --uncommitted")
	case r.Competes:
		r.Command, err = ownTest(cfg, options[testOption], r.files)
	}
	return r, err
}

// ownTest returns the command that runs the tests among files, and "" if there are none.
func ownTest(cfg config.Config, given string, files []string) (string, error) {
	command := strings.TrimSpace(given)
	if test, has := list.Find(files, func(file string) bool { return source.RoleOf(file) == source.Test }); has && command == "" {
		suite, known := list.Find(cfg.QA, func(c config.Check) bool { return c.Name == "test" })
		if command = suite.Command; !known {
			return "", fmt.Errorf("your change has tests, such as %s, and the config has no qa.test; say what runs them with --test", text.Line(test))
		}
	}
	if fault := testFault(schemas.Behaviour, command); command != "" && fault != "" {
		return "", fmt.Errorf("your change cannot be entered: %s; give another with --test", fault)
	}
	return command, nil
}

// ownOrigin has the run build on, or compete with, what the checkout holds now.
func (f *fixer) ownOrigin(ctx context.Context) (o origin, err error) {
	here, _, err := worktree.Trunk(ctx, f.Store, nil, "")
	if err != nil {
		return o, err
	}
	project := f.Store.Workspace(f.Config.Worktree.Copy...)
	r, err := readOwnWork(ctx, project, f.Config, f.State().Request.Options, here, f.startingRef(ctx), false)
	if err != nil {
		return o, run.Refuse(schemas.Blocked, "Your own work cannot be taken in: %v.", err)
	}
	o = origin{Trunk: r.trunk, Base: r.base, Goal: goal{Start: r.base, From: r.base, Own: &r.ownWork}}
	if err := errors.Join(project.Keep(ctx, f.Store.BranchPrefix(f.State().Task)+"own", r.Commit), f.NoticeLeftOut(r.secrets)); err != nil {
		return o, err
	}
	if files := text.Head(strings.Join(r.files, ", "), 200); r.Competes {
		err = f.Notice("A copy of your change (%s) is one of the candidates. Your own files stay as they are.", files)
	} else {
		err = f.Notice("The workers go on from a copy of your uncommitted work (%s), which ships with theirs. Your own files stay as they are.", files)
	}
	return o, err
}

func (s seat) isOperators() bool { return s.worker.ID == run.OperatorID }

// startsFrom returns the commit whose files a seat finds uncommitted in its tree, if any.
func (s seat) startsFrom(g goal) string {
	switch {
	case s.failed != nil:
		return cmp.Or(s.failed.Doubted, s.failed.Head)
	case g.Own != nil && g.Own.Competes == s.isOperators():
		return g.Own.Commit
	default:
		return ""
	}
}

// enter makes a candidate of the operator's change. One with no test takes that of the first of the others that has one.
// Nobody mends it, so it gets to a second try only if there is nothing to mend.
func (f *fixer) enter(ctx context.Context, a attempt, s seat) (candidate, error) {
	given := solution{Test: test{Command: a.Goal.Own.Command}}
	tree, err := f.openTree(ctx, s, a.Goal)
	if err != nil {
		return candidate{}, err
	}
	usable := list.Where(a.Candidates, func(c candidate) bool { return c.Unusable == "" })
	switch lender, lends := list.Find(usable, func(c candidate) bool { return c.Kind.IsBehaviour() }); {
	case s.failed != nil:
		given = solution{Kind: s.failed.Kind, Test: s.failed.Test}
	case given.Test.Command != "":
	case lends:
		own, err := f.project.DiffNames(ctx, a.Goal.Start, a.Goal.Own.Commit)
		if err != nil {
			return candidate{}, err
		}
		given.Test = test{Command: lender.Test.Command, Files: list.Where(lender.Test.Files, func(file string) bool {
			_, old := f.project.ReadFile(ctx, a.Goal.Start, file)
			return !slices.Contains(own, file) && (!old || source.RoleOf(file) != source.Production)
		})}
		if err := cmp.Or((git.Repo{Dir: tree.Dir}).CheckoutPaths(ctx, lender.Head, given.Test.Files),
			f.Notice("Your change, candidate %s, has no test, so it takes that of candidate %s.", s.id, lender.ID)); err != nil {
			return candidate{}, err
		}
	case len(usable) > 0:
		given.Kind = usable[0].Kind
	}
	return f.collect(ctx, a, s, given)
}
