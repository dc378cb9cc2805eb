package workspace_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
)

func configure(r gittest.Repo, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		r.Git("config", pairs[i], pairs[i+1])
	}
}

func TestTheOperatorsProgramsRunNoFileOfATree(t *testing.T) {
	const rotate = "tr a-z n-za-m"
	for name, c := range map[string]struct{ script, command string }{
		"a script of the project":    {rotate, "sh tools/x.sh"},
		"found from the top level":   {rotate, `sh "$(git rev-parse --show-toplevel)/tools/x.sh"`},
		"kept in the git directory":  {rotate, `sh "$(git rev-parse --git-common-dir)/vault/x.sh"`},
		"with the name in quotes":    {rotate, `sh tools/x.sh "%f" 100%%`},
		"that skips an empty file":   {`[ "$1" = smudge ] || [ -s "$2" ] || exit 0; case $2 in /*) exit 1; esac; ` + rotate, "sh tools/x.sh WAY %f"},
		"that reads the file itself": {`[ "$1" = smudge ] || exec <"$2"; ` + rotate, "sh tools/x.sh WAY %f"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, outside, ctx := gittest.New(t, files{"tools/x.sh": c.script}), gittest.TempDir(t), t.Context()
			r.Write(files{".git/vault/x.sh": c.script})
			configure(r, "filter.x.required", "true",
				"filter.x.clean", strings.ReplaceAll(c.command, "WAY", "clean"), "filter.x.smudge", strings.ReplaceAll(c.command, "WAY", "smudge"))
			r.Commit("secret", files{".gitattributes": "secrets/** filter=x\n", "secrets/old": "plain"})
			at := writerOf(t, r)
			marked := must(projectOf(r).Mark(ctx, at.Dir))
			equal(t, "plain", at.Read("secrets/old"))

			planted, odd := "touch "+outside+"/ran; cat", "secrets/deep/$(touch ran) "+oddName
			work := files{"secrets/old": "other", odd: "new", "tools/x.sh": planted, ".gitattributes": "secrets/** filter=x\ntools/* filter=x\n"}
			at.Write(work)
			at.Write(files{".git/vault/x.sh": planted})
			must(marked.Audit(ctx))
			check(projectOf(r).Commit(ctx, at.Dir, "change", nil))
			must(projectOf(r).Bring(ctx, at.Dir, stageBranch))

			equal(t, "bgure arj", r.Git("cat-file", "blob", stageBranch+":secrets/old")+" "+r.Git("cat-file", "blob", stageBranch+":"+odd))
			equal(t, work, content(must(projectOf(r).Open(ctx, newDir(t).Dir, "", stageBranch)).Dir))
			equal(t, files{}, content(outside))
			equal(t, "", r.Git("status", "--porcelain"))
		})
	}
}

func TestDriversAndTheSignerAreTheOperatorsCopies(t *testing.T) {
	outside, ctx := gittest.TempDir(t), t.Context()
	r := gittest.New(t, files{"x.sh": `cat "$@"`, "merge.sh": `cat "$2" >>"$1"`, "sign.sh": "exit 1", "a": "a\n", ".gitattributes": "a merge=x diff=x\n"})
	configure(r, "merge.x.driver", "sh merge.sh %A %B %P", "diff.x.textconv", "sh x.sh", "commit.gpgsign", "false", "gpg.program", "./sign.sh")
	at, theirs := writerOf(t, r), r.BranchOff("theirs", files{"a": "theirs\n"})
	r.Git("config", "commit.gpgsign", "true")
	planted := "#!/bin/sh\ntouch " + outside + "/ran"
	at.Write(files{"x.sh": planted, "merge.sh": planted, "sign.sh": planted, "a": "ours\n"})
	check(os.Chmod(at.Dir+"/sign.sh", 0o755))
	tree := git.Repo{Dir: at.Dir}
	equal(t, true, strings.HasSuffix(must(tree.Git().Output(ctx, "diff", "--", "a")), "-a\n+ours\n"))
	check(projectOf(r).Commit(ctx, at.Dir, "change", nil))
	must(tree.Merge(ctx, "merge", theirs))
	equal(t, "ours\ntheirs\n", content(at.Dir)["a"])
	equal(t, files{}, content(outside))
}

func needProgram(t *testing.T, name string) {
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(err)
	}
}

func TestGitCryptWorksInEveryTree(t *testing.T) {
	needProgram(t, "git-crypt")
	r, ctx := gittest.New(t, files{"a": "a"}), t.Context()
	r.Git("crypt", "init")
	r.Commit("secret", files{".gitattributes": "*.key filter=git-crypt diff=git-crypt\n", "old.key": "plain"})
	at := writerOf(t, r)
	equal(t, "plain", at.Read("old.key"))
	at.Write(files{"new.key": "other"})
	check(projectOf(r).Commit(ctx, at.Dir, "change", nil))
	must(projectOf(r).Bring(ctx, at.Dir, stageBranch))
	equal(t, true, strings.HasPrefix(r.Git("cat-file", "blob", stageBranch+":new.key"), "\x00GITCRYPT"))
	r.Git("merge", "--quiet", stageBranch)
	equal(t, "other", r.Read("new.key"))
}

func lfsPath(data string) string {
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(data)))
	return filepath.Join("lfs/objects", id[:2], id[2:4], id)
}

func TestLargeFilesReachTheOperatorsStoreAndTheRemote(t *testing.T) {
	needProgram(t, "git-lfs")
	r, ctx := gittest.New(t, files{"a": "a"}), t.Context()
	r.Git("lfs", "install", "--local")
	origin := r.AddOrigin()
	r.Commit("large", files{".gitattributes": "*.bin filter=lfs -text\n", "old.bin": "small"})
	at := writerOf(t, r)
	equal(t, "small", at.Read("old.bin"))

	byWorker, byOkstra := strings.Repeat("w", 200_000), strings.Repeat("o", 200_000)
	at.Commit("a worker's", files{"new.bin": byWorker})
	absent(t, filepath.Join(r.Dir, ".git", lfsPath(byWorker)))
	at.Write(files{".git/" + lfsPath("honest"): "forged"})
	must(projectOf(r).Bring(ctx, at.Dir, stageBranch))
	equal(t, true, r.Read(".git/"+lfsPath(byWorker)) == byWorker)
	absent(t, filepath.Join(r.Dir, ".git", lfsPath("honest")))

	at.Write(files{"old.bin": byOkstra})
	check(projectOf(r).Commit(ctx, at.Dir, "okstra's", nil))
	must(projectOf(r).Bring(ctx, at.Dir, stageBranch))
	from := must(projectOf(r).Open(ctx, newDir(t).Dir, "", stageBranch))
	equal(t, true, content(from.Dir)["old.bin"] == byOkstra)
	check(git.Repo{Dir: r.Dir}.Push(ctx, git.Push{Remote: "origin", Commit: at.Head(), Branch: "large", From: from.Dir}))
	for _, data := range []string{byWorker, byOkstra} {
		equal(t, true, origin.Read(lfsPath(data)) == data)
	}
}
