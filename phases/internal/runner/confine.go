package runner

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/dispatch"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

// The options of each question on whether commands may run.
var (
	Allow   = supervisor.Allow
	Decline = supervisor.Decline
)

// detect is replaced by tests.
var detect = sandbox.Detect

// Kind returns the sandbox that commands run in.
func (r *Runner) Kind() sandbox.Kind { return kindUnder(r.allows()) }

func kindUnder(allowed config.Sandbox) sandbox.Kind {
	if allowed.Off() {
		return sandbox.None
	}
	kind, _ := detect()
	return kind
}

func confinement(allowed config.Sandbox) *run.Confinement {
	c := &run.Confinement{Kind: kindUnder(allowed)}
	c.Gaps = c.Kind.Gaps()
	allowed.Enabled = nil
	if !allowed.Online() {
		allowed.Network = nil
	}
	for _, line := range allowed.Lines() {
		key, _, _ := strings.Cut(line, ":")
		c.Opened = append(c.Opened, key)
	}
	return c
}

// admit asks, once for the project, before a command runs on a system that has no sandbox. For a claim the caller has asked.
func (r *Runner) admit(ctx context.Context, author Author) error {
	root := r.journal.Store.Root()
	if author == Claim || r.allows().Off() || r.Kind() != sandbox.None || config.AllowsUnconfined(root) {
		return nil
	}
	_, why := detect()
	answer, err := r.asker.Ask(ctx, schemas.Clarification{
		Key: "unconfined", Form: schemas.FormOne, Detail: why.Error(),
		Question: schemas.Question{
			Statement: "This system has no sandbox. May okstra run this project's tests, and the code that workers write, without one?",
			Checked:   "They would run as you, with your files, your secrets and your network. `okstra doctor` says how to get a sandbox.",
		},
	}.Offering(Decline, Allow), questions.Withdraw)
	switch {
	case err != nil:
		return err
	case answer.Took(Allow):
		return config.AllowUnconfined(root)
	case answer.Took(Decline):
		return run.Refuse(schemas.Blocked, "Nothing was run, since this system has no sandbox. `okstra doctor` says how to get one.")
	default:
		return run.Refuse(schemas.AwaitingInput, "Nothing was run, since this system has no sandbox (%s). Install bubblewrap, or set %s in your config. Then: okstra resume %s",
			why.Error(), "`sandbox: {enabled: false}`", r.journal.State().Task)
	}
}

// outfit stocks a shelf when a run first needs it, and again once an earlier one may have downloaded more.
func (r *Runner) outfit(dir string, allowed config.Sandbox, use toolchain.Use) (toolchain.Outfit, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stocked[use.Shelf] {
		if err := r.tools().Stock(use.Shelf); err != nil {
			return toolchain.Outfit{}, fmt.Errorf("prepare the caches of confined commands: %w", err)
		}
	}
	r.stocked[use.Shelf] = true
	maps.DeleteFunc(r.stocked, func(s toolchain.Shelf, _ bool) bool { return s > use.Shelf && allowed.Online() })
	return r.tools().Outfit(r.placeOf(dir).Home, allowed, use), nil
}

// use keeps what a claim does to a cache from the commands that a verdict rests on.
func (a Author) use() toolchain.Use {
	if a == Claim {
		return toolchain.Use{Shelf: toolchain.WorkersShelf}
	}
	return toolchain.Use{Shelf: toolchain.ChecksShelf}
}

func (r *Runner) tools() *toolchain.Kit {
	kit, _ := r.kit.get("", func() (*toolchain.Kit, error) {
		st := r.journal.Store
		caches := toolchain.Caches{Dir: st.Caches(), Root: st.Root(), Environ: os.Environ()}
		if r.Stranger {
			caches.Dir = filepath.Join(caches.Dir, "strangers")
		}
		return toolchain.NewKit(caches), nil
	})
	return kit
}

// confine gives a job that runs in the tree at dir its sandbox. It returns the policy, or nil if there is none.
func (r *Runner) confine(ctx context.Context, job *dispatch.Job, dir string, allowed config.Sandbox, use toolchain.Use) (*sandbox.Policy, error) {
	kind, root := kindUnder(allowed), r.journal.Store.Root()
	if kind == sandbox.None {
		return nil, nil
	}
	o, err := r.outfit(dir, allowed, use)
	if err != nil {
		return nil, err
	}
	p, dir := &o.Policy, disk.Resolved(dir)
	p.Kind, p.Write, p.Read = kind, append(p.Write, dir), append(p.Read, r.borrowed(dir, 0)...)
	p.Read = append(p.Read, filepath.Join(git.DirsOf(root).Common, "lfs", "objects")) // LFS looks beside the objects that a tree borrows
	p.Keep, p.Mask = []string{filepath.Join(dir, ".git")}, map[string]string{}
	// Each of these may lie in a folder of the system's, or of a toolchain.
	p.Hide = append(p.Hide, disk.StateHome(), disk.ConfigHome(), filepath.Join(root, git.OwnDir))
	for _, own := range []string{root, os.Getenv("HOME")} {
		if own != "/" && !slices.ContainsFunc(slices.Concat(allowed.Read, allowed.Write), func(open string) bool { return disk.Within(own, open) }) {
			p.Hide = append(p.Hide, own)
		}
	}
	if p.Home != nil && p.Home.Links[".gitconfig"] == "" {
		p.Home.Files[".gitconfig"] = r.identity(ctx)
	}
	// The tree's config includes the operator's. git passes over a file that is not there, and stops at one that it may not read.
	if file := filepath.Join(dir, ".git", "config"); kind != sandbox.Bubblewrap && disk.Below(dir, ".git/config") {
		p.Mask[file] = git.WithoutIncludes(disk.Text(file))
	}
	if !allowed.Online() {
		job.Env = append(job.Env, toolchain.OfflineEnv(dir)...)
	}
	job.Sandbox, job.Env, job.Unset = p, append(job.Env, o.Set...), o.Unset
	return p, nil
}

// letGitWrite is for a command that may fetch submodules or install hooks. What would run or mislead a later git is undone after it.
func letGitWrite(p *sandbox.Policy, dir string) {
	gitDir := filepath.Join(dir, ".git")
	entries, err := os.ReadDir(gitDir)
	if err != nil {
		return
	}
	names := []string{"config", "config.worktree", "commondir", "hooks", "info", "objects/info"}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "okstra-") {
			names = append(names, entry.Name())
		}
	}
	p.Keep = nil
	for _, name := range names {
		p.Undo = append(p.Undo, filepath.Join(gitDir, name))
	}
}

// identity is the part of the operator's git config that a test needs in order to commit.
func (r *Runner) identity(ctx context.Context) string {
	settings, _ := git.Repo{Dir: r.journal.Store.Root()}.Settings(ctx) // without them, git says what it lacks
	var file strings.Builder
	for _, s := range settings.Matching(`^(user\.(name|email)|init\.defaultbranch)$`) {
		section, key, _ := strings.Cut(s.Name, ".")
		file.WriteString("[" + section + "]\n\t" + key + ` = "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ").Replace(s.Value) + "\"\n")
	}
	return file.String()
}

var submodulePath = text.Pattern(`(?m)^\s*path\s*=\s*(.*\S)`)

const deepestLoan = 6

// borrowed lists the folders of git objects that the tree at dir and its submodules lean on.
func (r *Runner) borrowed(dir string, depth int) []string {
	st := r.journal.Store
	common := git.DirsOf(st.Root()).Common
	ours := lenders(filepath.Join(common, "objects"), 0)
	// A worker can write the tree's list, so it opens nothing but objects of the project and of okstra's other trees.
	folders := slices.DeleteFunc(lenders(filepath.Join(dir, ".git", "objects"), 0), func(folder string) bool {
		inside := disk.Within(folder, common) || disk.Within(folder, disk.Resolved(st.Root())) || disk.Within(folder, disk.Resolved(st.Trees()))
		return !slices.Contains(ours, folder) && (!inside || filepath.Base(folder) != "objects" || !disk.Exists(filepath.Join(folder, "../HEAD")))
	})
	if depth < deepestLoan && isFile(filepath.Join(dir, ".gitmodules")) {
		for _, m := range submodulePath().FindAllStringSubmatch(disk.Text(filepath.Join(dir, ".gitmodules")), -1) {
			if disk.Below(dir, m[1]) && filepath.Clean(m[1]) != "." {
				folders = append(folders, r.borrowed(filepath.Join(dir, m[1]), depth+1)...)
			}
		}
	}
	return folders
}

func lenders(objects string, depth int) (folders []string) {
	if list := filepath.Join(objects, "info", "alternates"); depth < deepestLoan && isFile(list) {
		for line := range strings.Lines(disk.Text(list)) {
			if line = strings.TrimSpace(line); !filepath.IsAbs(line) {
				line = filepath.Join(objects, line)
			}
			folders = append(append(folders, disk.Resolved(line)), lenders(line, depth+1)...)
		}
	}
	return folders
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
