package shell

import (
	"slices"
	"strings"
)

// forbidden lists what no worker may run, by what it does. Each entry is a
// program, its first operands, and any flag that must be present too.
var forbidden = map[string][]string{
	"pushes": {"git push", "git send-pack", "git subtree push", "gh pr create", "gh pr merge"},
	"publishes": {
		"npm publish", "pnpm publish", "yarn publish", "cargo publish", "poetry publish", "uv publish", "twine upload",
		"gem push", "docker push", "gh release create", "goreleaser release",
	},
	"deploys": {
		"kubectl apply", "kubectl delete", "helm install", "helm upgrade", "terraform apply", "terraform destroy", "pulumi up",
		"make deploy", "npm run deploy", "mvn deploy", "fly deploy", "vercel deploy", "firebase deploy", "serverless deploy",
		"cdk deploy", "wrangler deploy", "gcloud app deploy", "gcloud run deploy",
	},
	"rewrites history": {"git rebase", "git filter-branch", "git filter-repo", "git commit --amend", "git reset --hard", "git update-ref"},
}

// Forbidden says what script does that no worker may do, or returns "".
func Forbidden(script string) string {
	for _, call := range Calls(script) {
		if idle(call) {
			continue
		}
		for deed, patterns := range forbidden {
			if slices.ContainsFunc(patterns, func(pattern string) bool { return matches(call, strings.Fields(pattern)) }) {
				return deed
			}
		}
	}
	return ""
}

// idle reports whether a flag keeps call from doing its deed.
func idle(call []string) bool {
	return slices.ContainsFunc(call, func(word string) bool {
		return slices.Contains([]string{"--dry-run", "--help", "--abort", "--quit", "--show-current-patch"}, word) || (word == "-n" && call[0] == "git" && slices.Contains(call, "push"))
	})
}

func matches(call, pattern []string) bool {
	operands := operands(call)
	for i, want := range pattern {
		if strings.HasPrefix(want, "-") {
			// A hard reset to where HEAD is drops edits, but no commit.
			staysPut := want == "--hard" && (len(operands) == i || operands[i] == "HEAD")
			return slices.Contains(call, want) && !staysPut
		}
		if i >= len(operands) || operands[i] != want {
			return false
		}
	}
	return true
}

// Verb returns the program of a call and its subcommand, if it has one.
func Verb(call []string) (program, verb string) {
	kept := slices.DeleteFunc(operands(call), func(word string) bool { return strings.HasPrefix(word, "+") }) // as in cargo +nightly
	kept = append(kept, "", "")
	return kept[0], kept[1]
}

// operands returns call without its flags, and without the values of those that commonly come before a subcommand.
func operands(call []string) []string {
	var kept []string
	for i := 0; i < len(call); i++ {
		switch word := call[i]; {
		case slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "-n", "--namespace", "--context", "--prefix"}, word):
			i++
		case !strings.HasPrefix(word, "-"):
			kept = append(kept, word)
		}
	}
	return kept
}
