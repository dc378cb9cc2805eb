package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/services"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// A Stack is the containers that the operator runs for a task. In a project with no task, they run for the checkout.
type Stack struct {
	Task string
	host *Host
	in   *services.Instance
}

// Stack returns that of the task called name, or of the latest. It need not be up.
func (h *Host) Stack(name string) (s Stack, err error) {
	st := h.Engine.Store
	open := func(task string) *services.Instance {
		in, _ := services.Open(filepath.Join(st.Services(), "okstra-"+text.Digest(st.Root()+"\x00"+task)))
		return in
	}
	// The checkout's stay within reach when the project gets its first task.
	if s = (Stack{host: h, in: open("")}); name != "" || len(st.Tasks()) > 0 && s.in.Engine == nil {
		s.Task, err = st.Resolve(name)
		s.in = open(s.Task)
	}
	return s, err
}

// A StackWish is what the operator says of a stack. All of it may be left out.
type StackWish struct {
	Files, Env []string
	Worktree   string
	Timeout    time.Duration
}

// Up starts the containers, or brings them up to date. Those that fail to get ready stay, to be looked at.
func (s Stack) Up(ctx context.Context, wish StackWish, starting func(worktree string)) error {
	st := s.host.Engine.Store
	cfg, err := s.host.Engine.Config()
	if err != nil {
		return err
	} else if cfg.Untrusted != nil {
		return cfg.Untrusted
	}
	stack := services.Stack{Tree: disk.Resolved(filepath.Join(s.in.Dir, "base")), Files: wish.Files, Timeout: wish.Timeout}
	if i := slices.IndexFunc(cfg.Services, func(c config.Service) bool { return c.Command == "" }); i >= 0 && stack.Files == nil {
		stack.Files = cfg.Services[i].Compose
	}
	if stack.Files == nil {
		if stack.Files = services.UsualFiles(st.Root()); stack.Files == nil {
			return errors.New("this project has no compose.yaml or docker-compose.yml; name its Compose file with --file")
		}
	}
	if stack.Overrides, err = s.overrides(wish.Env); err != nil {
		return err
	}
	base := "HEAD"
	if s.in.Task, s.in.Worktree = s.Task, st.Root(); s.Task != "" {
		if s.in.Worktree, base, err = s.worktree(ctx, wish.Worktree); err != nil {
			return err
		}
	}
	starting(s.in.Worktree)
	project := st.Workspace(cfg.Worktree.Copy...)
	content, err := project.At(ctx, base)
	if err == nil {
		err = project.Make(ctx, stack.Tree, content)
	}
	if err == nil {
		_, err = s.in.Up(ctx, stack)
	}
	switch {
	case err == nil:
		return nil
	case s.in.Engine == nil: // nothing was started
		return Failure{errors.Join(err, project.Discard(ctx, s.in.Dir))}
	default:
		return Failure{fmt.Errorf("%w\nWhat did start is left for you to look at. To remove it: okstra container down %s", err, s.Task)}
	}
}

// worktree returns the folder of the task's worktree called name, or of that with the latest commit, and the commit where it leaves the operator's.
func (s Stack) worktree(ctx context.Context, name string) (dir, base string, err error) {
	all, err := s.host.worktrees(ctx, s.Task)
	var names []string
	var branch string
	latest := -1
	for _, w := range all {
		if w.Project != "" {
			continue
		}
		names = append(names, filepath.Base(w.Dir))
		committed, _ := git.Repo{Dir: w.Dir}.Git().Line(ctx, "log", "-1", "--format=%ct")
		if at, _ := strconv.Atoi(committed); name == filepath.Base(w.Dir) || name == "" && at > latest {
			dir, branch, latest = w.Dir, w.Branch, at
		}
	}
	switch {
	case err != nil:
	case names == nil:
		err = fmt.Errorf("task %s has no worktree; a fix or an implementation run makes one", s.Task)
	case dir == "":
		err = fmt.Errorf("task %s has no worktree called %q; use one of %s", s.Task, name, strings.Join(names, ", "))
	default:
		base, err = git.Repo{Dir: s.host.Engine.Store.Root()}.MergeBase(ctx, "refs/heads/"+branch, "HEAD")
	}
	return dir, base, err
}

var variableName = text.Pattern(`^[A-Za-z_]\w*$`)

// overrides applies changes to the task's overrides of variables, and returns them.
func (s Stack) overrides(changes []string) ([]string, error) {
	file := overridesFile(s.host.Engine.Store, s.Task)
	all, err := disk.ReadJSON[[]string](file)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%w; remove that file", err)
	}
	for _, change := range changes {
		name, _, sets := strings.Cut(change, "=")
		if !variableName().MatchString(name) {
			return nil, fmt.Errorf("--env %q names no variable; write NAME=value", change)
		}
		if all = slices.DeleteFunc(all, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }); sets {
			all = append(all, change)
		}
	}
	if changes == nil {
		return all, nil
	}
	return all, cmp.Or(disk.WriteJSON(file, all), os.Chmod(file, 0o600))
}

func overridesFile(st *store.Store, task string) string {
	if task == "" {
		return filepath.Join(st.Services(), "overrides.json")
	}
	return filepath.Join(st.TaskDir(task), "overrides.json")
}

// A StackStatus says how a stack's containers are, and where.
type StackStatus struct {
	Task string `json:"task,omitempty"`
	// Name is that of the Compose project.
	Name       string               `json:"name"`
	Worktree   string               `json:"worktree,omitempty"`
	Ready      bool                 `json:"ready"`
	Containers []services.Container `json:"containers"`
}

// Status asks the engine.
func (s Stack) Status(ctx context.Context) (StackStatus, error) {
	status := StackStatus{Task: s.Task, Name: s.in.Name(), Worktree: s.in.Worktree, Containers: []services.Container{}}
	if s.in.Engine == nil {
		return status, nil
	}
	containers, err := s.in.Containers(ctx)
	if err != nil {
		return status, Failure{err}
	}
	status.Containers = append(status.Containers, containers...)
	status.Ready = len(containers) > 0 && !slices.ContainsFunc(containers, func(c services.Container) bool { return !c.Ready() })
	return status, nil
}

// Down removes the containers and their data, and reports whether there were any.
func (s Stack) Down() (had bool, err error) {
	if s.in.Engine == nil {
		return false, nil
	}
	if err := s.in.End(); err != nil {
		return true, Failure{err}
	}
	return true, nil
}
