package lead

import (
	"context"
	"strings"

	"okstra/internal/secret"
	"okstra/internal/store/projects"
)

// learnSecrets takes in those of the files that workers get a copy of, in this project and in the config's others.
func (l *Lead) learnSecrets(ctx context.Context) {
	own := projects.Project{Store: l.Store, Config: l.Config}
	others, _ := own.Others(ctx) // workers see nothing of one that is missing
	var values []secret.Value
	for _, p := range append(others, own) {
		values = append(values, secret.InCopied(ctx, p.Store.Root(), p.Config.Worktree.Copy)...)
	}
	l.journal.Learn(values)
}

// Secrets is the scan that stands before all that leaves the run.
func (l *Lead) Secrets() secret.Scanner { return l.journal.Scanner }

// Redact hides the secrets in text that is to be stored and did not come through a launcher.
func (l *Lead) Redact(s string) string { return l.journal.Redact(s) }

// Public returns text as a commit's message or a forge may have it: with no secret, and no path of this machine.
func (l *Lead) Public(s string) string { return l.journal.Public(s, l.Store.Root()) }

// NoticeLeftOut names the untracked files that workers do not get, since they hold secrets.
func (l *Lead) NoticeLeftOut(files []string) error {
	if len(files) == 0 {
		return nil
	}
	const mostNamed = 20
	if len(files) > mostNamed {
		files = append(files[:mostNamed:mostNamed], "…")
	}
	return l.Notice("Workers do not see these untracked files, which look like secrets: %s. To hand one over, name it in worktree.copy, or `git add` it.", strings.Join(files, ", "))
}

// aboutMarks ends a prompt in which a secret is hidden.
const aboutMarks = "\nWhere the text above has `[redacted …]`, a secret is hidden; the files have the real text. " +
	"You may quote such a mark as evidence. Never write one, or the secret, into a file or a command.\n"

func (l *Lead) redactPrompt(words string) string {
	if words = l.Redact(words); secret.Marked(words) {
		return words + aboutMarks
	}
	return words
}
