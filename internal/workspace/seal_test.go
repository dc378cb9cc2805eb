package workspace_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
	"okstra/internal/workspace"
)

// A scene is a writer's tree, the project, and a folder of canaries beside them.
type scene struct {
	at, project, outside gittest.Repo
}

// program leaves a canary when it is run.
func (s scene) program() string { return "touch " + s.outside.Dir + "/ran; cat" }

func (s scene) filter(in gittest.Repo, flags ...string) {
	in.Write(files{".gitattributes": "* filter=x\n"})
	in.Git(append(append([]string{"config"}, flags...), "filter.x.clean", s.program())...)
}

func (s scene) link(name, target string) {
	name = filepath.Join(s.at.Dir, name)
	check(os.RemoveAll(name))
	check(os.MkdirAll(filepath.Dir(name), 0o755))
	check(os.Symlink(target, name))
}

func (s scene) inner() gittest.Repo {
	inner := s.at
	inner.Dir += "/inner"
	inner.Write(files{"i": "i"})
	inner.Git("init", "--quiet")
	inner.Commit("inner", nil)
	return inner
}

// everything does to a tree what a run does. Some of it may fail on a tree that was spoiled.
func everything(ctx context.Context, p workspace.Project, marked workspace.Tree) {
	tree := git.Repo{Dir: marked.Dir}
	_, _ = tree.DirtyFiles(ctx, nil)
	_, _ = marked.Audit(ctx)
	_, _ = p.Mark(ctx, marked.Dir)
	_, _ = workspace.Uncommitted(ctx, marked.Dir, nil)
	_, _ = tree.CommitAll(ctx, "the worker's words", nil)
	_ = p.Commit(ctx, marked.Dir, "the worker's words", nil)
	_, _ = p.Bring(ctx, marked.Dir, stageBranch)
	_ = marked.Restore(ctx)
}

func TestNothingThatAWorkerWroteMakesGitRunAProgramOrLeaveTheTree(t *testing.T) {
	for name, plant := range map[string]func(scene){
		"a hook": func(s scene) {
			s.at.Write(files{".git/hooks/pre-commit": "#!/bin/sh\n" + s.program()})
			check(os.Chmod(s.at.Dir+"/.git/hooks/pre-commit", 0o755))
		},
		"fsmonitor": func(s scene) { s.at.Git("config", "core.fsmonitor", s.program()) },
		"a filter":  func(s scene) { s.filter(s.at) },
		"a diff driver": func(s scene) {
			s.at.Write(files{".git/info/attributes": "* diff=x\n"})
			s.at.Git("config", "diff.x.textconv", s.program())
			s.at.Git("config", "diff.x.command", s.program())
		},
		"a signer": func(s scene) {
			s.at.Write(files{".git/signer": "#!/bin/sh\n" + s.program()})
			check(os.Chmod(s.at.Dir+"/.git/signer", 0o755))
			s.at.Git("config", "commit.gpgsign", "true")
			s.at.Git("config", "gpg.program", s.at.Dir+"/.git/signer")
		},
		"an include": func(s scene) {
			s.filter(s.at, "--file", ".git/more")
			s.at.Git("config", "--add", "include.path", "more")
		},
		"the worktree's config": func(s scene) {
			s.at.Git("config", "extensions.worktreeConfig", "true")
			s.filter(s.at, "--worktree")
		},
		"another common directory": func(s scene) {
			s.at.Write(files{".git/commondir": s.project.Dir + "/.git\n", ".git/HEAD": "ref: refs/heads/main\n"})
		},
		"another work tree": func(s scene) { s.at.Git("config", "core.worktree", s.outside.Dir) },
		".git as a link":    func(s scene) { s.link(".git", s.project.Dir+"/.git") },
		".git as a file": func(s scene) {
			check(os.RemoveAll(s.at.Dir + "/.git"))
			s.at.Write(files{".git": "gitdir: " + s.project.Dir + "/.git\n"})
		},
		"a reflog as a link":  func(s scene) { s.link(".git/logs/HEAD", s.outside.Dir+"/profile") },
		"a message as a link": func(s scene) { s.link(".git/COMMIT_EDITMSG", s.outside.Dir+"/profile") },
		"a repository inside": func(s scene) {
			inner := s.inner()
			s.filter(inner)
			inner.Write(files{"i": "j"})
		},
		"a submodule, with nothing to commit": func(s scene) {
			inner := s.inner()
			s.at.Commit("add it", files{".gitmodules": "[submodule \"inner\"]\npath = inner\nignore = none\n"})
			s.at.Write(files{"a": "staged"})
			s.at.Git("add", "a")
			s.at.Write(files{"a": "b"})
			s.filter(inner)
			inner.Write(files{"i": "j"})
		},
		"a repository inside that is the operator's": func(s scene) {
			s.at.Write(files{"inner/.git": "gitdir: " + s.project.Dir + "/.git\n", "inner/new": "new"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t, files{"a": "a"})
			s := scene{writerOf(t, r), r, gittest.At(t, gittest.TempDir(t))}
			marked := must(projectOf(r).Mark(t.Context(), s.at.Dir))
			s.outside.Write(files{"profile": "mine"})
			s.at.Write(files{"a": "b"})
			plant(s)
			operators := func() []string {
				return []string{r.Read(".git/config"), r.Read(".git/index"), r.Git("rev-parse", "HEAD", "main")}
			}
			before, entries := operators(), len(must(os.ReadDir(r.Dir+"/.git")))

			everything(t.Context(), projectOf(r), marked)

			equal(t, files{"profile": "mine"}, content(s.outside.Dir))
			equal(t, before, operators())
			equal(t, entries, len(must(os.ReadDir(r.Dir+"/.git"))))
			equal(t, false, strings.Contains(r.Git("log", "--format=", "--name-only", stageBranch), "profile"))
		})
	}
}

func TestATreeCannotBorrowFromAnotherRepository(t *testing.T) {
	r, private := gittest.New(t, files{"a": "a"}), gittest.New(t, files{"plans": "private"})
	at := writerOf(t, r)
	at.Write(files{".git/objects/info/alternates": at.Read(".git/objects/info/alternates") + private.Dir + "/.git/objects\n"})
	at.Git("update-ref", "HEAD", private.Head())
	_, _ = projectOf(r).Bring(t.Context(), at.Dir, stageBranch)
	if _, err := r.Try("cat-file", "-e", private.Head()); err == nil {
		t.Error("the project has taken in the other repository's commit")
	}
}

func TestWhatASetupAddsToTheConfigStays(t *testing.T) {
	r := gittest.New(t, files{"a": "a"})
	at := writerOf(t, r)
	at.Git("config", "core.hooksPath", ".husky/_")
	at.Git("config", "submodule.lib.url", "../lib")
	at.Git("config", "core.pager", "less")
	must(git.Repo{Dir: at.Dir}.DirtyFiles(t.Context(), nil))
	equal(t, "core.hookspath .husky/_\nsubmodule.lib.url ../lib", at.Git("config", "--get-regexp", `^(core\.(hookspath|pager)|submodule\.)`))
	check(projectOf(r).Remove(t.Context(), at.Dir))
	equal(t, 0, len(must(os.ReadDir(filepath.Dir(at.Dir)))))
}

func TestALinkedWorktreeIsLedBackToItsRepository(t *testing.T) {
	r, at := gittest.New(t, files{"a": "a"}), newDir(t)
	r.Git("worktree", "add", "--quiet", "-b", stageBranch, at.Dir)
	must(projectOf(r).Open(t.Context(), at.Dir, stageBranch, "main"))
	at.Write(files{".git": "gitdir: " + r.Dir + "/.git\n", "a": "b"})
	check(projectOf(r).Commit(t.Context(), at.Dir, "feat: work", nil))
	equal(t, "a b", r.Git("show", "main:a")+" "+r.Git("show", stageBranch+":a"))
}
