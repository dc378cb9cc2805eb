package review

import (
	"context"
	"path"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

var (
	// allowedStep says whether the code under review may run.
	allowedStep = run.Step[bool]{Key: "allowed"}
	// readStep holds the commit that workers are started in, also for a later question on the report.
	readStep = run.Step[string]{Key: "read"}
)

var (
	readOnly  = schemas.Choice{ID: "no", Label: "no: review it by reading alone"}
	allowCode = schemas.Choice{ID: "yes", Label: "yes: run its code"}
)

// MayRun reports whether the subject's code may run. Consent to a commit holds when that is checked again.
func MayRun(ctx context.Context, l *lead.Lead, s subject.Subject, again *assess.Again) (bool, error) {
	// A host could name the very commits as the base that it wants to have run.
	ownBase := l.Option(baseOption) != "" && !l.State().Request.ByHost && l.State().Type == route.Review
	by, err := lead.Do(l, othersStep, func() (subject.Others, error) { return s.Others(ctx, worktree.Project(l.Store), ownBase) })
	if err != nil {
		return false, err
	}
	l.Runner.Stranger = by.Authors != nil
	return lead.Do(l, allowedStep, func() (bool, error) {
		if by.Authors == nil || l.Option(runCodeOption) != "" {
			return true, nil
		}
		if again != nil && again.Head == s.Head && Allowed(again.Run) {
			return true, nil
		}
		files, err := worktree.Project(l.Store).DiffNames(ctx, by.Base, s.Head)
		if err != nil {
			return false, err
		}
		how := "It would run confined, away from your files and secrets. Unless the config says otherwise, only worktree.setup gets your network. --run-code says yes beforehand."
		if l.Runner.Kind() == sandbox.None {
			how = "It would run as you, with your files, your environment and your network. --run-code says yes beforehand."
		}
		answer, err := l.Ask(ctx, schemas.Clarification{
			Key: "run-code", Form: schemas.FormOne, Detail: l.Redact(whatWouldRun(l.Config, files)),
			Question: schemas.Question{Statement: say.Join([]string{mayItRun(s, by), how}, " ")},
		}.Offering(readOnly, allowCode), questions.Withdraw)
		return answer.Took(allowCode), err
	})
}

// Allowed reports whether s was let run its subject's code.
func Allowed(s run.State) bool {
	allowed, err := allowedStep.Result(s)
	return allowed && err == nil
}

func mayItRun(s subject.Subject, by subject.Others) string {
	if s.Kind == subject.OfPR {
		return say.F("May the code of pull request #%d by %s (%q) run on this machine?", s.PR.Number, s.PR.Author.Login, s.PR.Title)
	}
	const longestNames = 200
	return say.F("This has commits that were not made in this clone, under the name of %s. May their code run on this machine?", text.Head(strings.Join(by.Authors, ", "), longestNames))
}

func whatWouldRun(cfg config.Config, changed []string) string {
	var lines []string
	if cfg.Worktree.Setup != "" {
		lines = append(lines, "setup: "+cfg.Worktree.Setup)
	}
	for _, qa := range cfg.QA {
		lines = append(lines, "qa: "+qa.Command)
	}
	lines = append(lines, "the checks of findings")
	lines = slices.Concat(lines, cfg.Services.Lines(), cfg.Sandbox.Lines())
	if len(cfg.Worktree.Copy) > 0 {
		lines = append(lines, "copied in beside it: "+strings.Join(cfg.Worktree.Copy, ", "))
	}
	if changed = slices.DeleteFunc(changed, func(file string) bool { return sourceOf(file) == git.FromHead }); len(changed) > 0 {
		lines = append(lines, "agents' files that it changes, which the workers would follow: "+strings.Join(changed, ", "))
	}
	return strings.Join(lines, "\n")
}

// commitToRead returns the subject's head, less what agents would load from it if its code may not run.
func commitToRead(ctx context.Context, l *lead.Lead, s subject.Subject, by subject.Others, allowed bool) (string, error) {
	if allowed {
		return s.Head, nil
	}
	return worktree.Project(l.Store).Blend(ctx, by.Base, s.Head, "Leave out what agents load by themselves", sourceOf)
}

// sourceOf keeps the base's instructions. An agent's config goes altogether, since even the base's hooks would start the head's scripts.
func sourceOf(file string) git.Source {
	file = strings.ToLower(file) // as some file systems read it
	for part := range strings.SplitSeq(file, "/") {
		switch part {
		case ".claude", ".codex", ".gemini", ".grok", ".kimi", ".kimi-code", ".agent", ".agents", ".cursor", ".qwen", ".opencode", ".copilot",
			".mcp.json", "opencode.json", "opencode.jsonc", ".env", ".envrc":
			return git.FromNeither
		}
	}
	switch path.Base(file) {
	case "agents.md", "agents.override.md", "agent.md", "claude.md", "claude.local.md", "gemini.md", "grok.md", "kimi.md", "qwen.md",
		".cursorrules", "copilot-instructions.md":
		return git.FromBase
	}
	if strings.HasPrefix(file, ".github/") && slices.Contains([]string{"instructions", "hooks", "agents", "skills"}, strings.Split(file, "/")[1]) {
		return git.FromNeither
	}
	return git.FromHead
}
