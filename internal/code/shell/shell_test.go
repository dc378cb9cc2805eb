package shell_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/code/shell"
)

func TestCalls(t *testing.T) {
	for script, want := range map[string][][]string{
		"":                                 nil,
		"A=1":                              nil,
		`/usr/bin/grep -n "a b" 'c d' $X`:  {{"grep", "-n", "a b", "c d", "_"}},
		"cd x && make | tee log; (ls)":     {{"cd", "x"}, {"make"}, {"tee", "log"}, {"ls"}},
		"echo $(date)":                     {{"echo", "_"}, {"date"}},
		`/bin/bash -lc "sh -c 'go test'"`:  {{"go", "test"}},
		`bash -lc "grep \"a b\" f"`:        {{"grep", "a b", "f"}},
		"env -i A=1 timeout 5 go test":     {{"go", "test"}},
		"sh test.sh":                       {{"sh", "test.sh"}},
		"cat <<'EOF'\n$(date)\nls\nEOF\n":  {{"cat"}},
		"cat <<EOF\n$(date)\nls\nEOF\npwd": {{"cat"}, {"date"}, {"pwd"}},
		"echo 'never closed":               {{"echo", "'never", "closed"}},
	} {
		if diff := cmp.Diff(want, shell.Calls(script)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", script, diff)
		}
	}
}

func TestWhatIsRunIsForbidden(t *testing.T) {
	for deed, scripts := range map[string][]string{
		"pushes": {
			"git push", "/usr/bin/git -C ../x -c a=b push --force origin main", "go test ./... && git push", `"git" 'push'`,
			"bash -lc 'git push'", `/bin/zsh -lc "cd x; git push"`, "sudo env A=1 git push", "eval git push", "echo $(git push)",
			"if true; then git push; fi", "cat <<EOF\nnotes\nEOF\ngit push", "gh pr create --fill", "glab mr create --fill", "git push 'never closed",
		},
		"publishes":        {"npm publish", "timeout 60 cargo publish", "docker push shop:1"},
		"deploys":          {"kubectl -n shop apply -f x.yaml", "npx wrangler deploy", "npm run deploy", "make -C web deploy"},
		"rewrites history": {"git rebase main", "git commit -a --amend", "git reset --hard HEAD~1"},
	} {
		for _, script := range scripts {
			if got := shell.Forbidden(script); got != deed {
				t.Errorf("Forbidden(%q) = %q, want %q", script, got, deed)
			}
		}
	}
}

func TestWhatIsOnlyMentionedOrHarmlessIsAllowed(t *testing.T) {
	for _, script := range []string{
		`grep -rn "git push" docs`, "echo git push", "ls # git push", `git commit -m "explain git push"`, "git log --grep push",
		`bash -lc 'rg "npm publish"'`, `bash -lc "echo \"a; git push\""`, "cat > notes.md <<EOF\ngit push\nEOF", "cat <<'EOF'\n$(git push)\nEOF",
		"git push --dry-run", "git rebase --help", "git stash push", "git reset --hard", "git reset --hard HEAD", "git reset HEAD~1 -- x",
		"cat deploy/README.md", "make test", "npm run build", "kubectl get pods",
	} {
		if deed := shell.Forbidden(script); deed != "" {
			t.Errorf("Forbidden(%q) = %q", script, deed)
		}
	}
}

func FuzzCalls(f *testing.F) {
	for _, seed := range []string{"bash -lc", "env", "eval eval ''", "git reset --hard", "git -C", "cat <<", "sudo '' -", `sh -c "\"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		calls := shell.Calls(script)
		for _, call := range calls {
			if len(call) == 0 {
				t.Errorf("%q has a call with no program", script)
			}
		}
		if deed := shell.Forbidden(script); deed != "" && len(calls) == 0 {
			t.Errorf("%q runs nothing, and %s", script, deed)
		}
	})
}

func TestForbiddenSeesThroughWrappers(t *testing.T) {
	for script, want := range map[string]string{
		"git rebase --abort":             "",
		"git push -n origin":             "",
		"command -v git push":            "",
		"cat <<END\ngit push\nEND":       "",
		"bash <<END\ngit push\nEND":      "pushes",
		"bash -cl 'git push'":            "pushes",
		"bash -c -- 'git push'":          "pushes",
		"sudo -u ci git push":            "pushes",
		"env -u NAME git push":           "pushes",
		`bash -lc "echo \$(git push)"`:   "pushes",
		"git commit -n --amend -m again": "rewrites history",
	} {
		if got := shell.Forbidden(script); got != want {
			t.Errorf("Forbidden(%q) = %q, want %q", script, got, want)
		}
	}
}
