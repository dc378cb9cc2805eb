package implementation

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"okstra/internal/code/source"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

const longestSubject = 72

var (
	commitTypes  = []string{"feat", "fix", "perf", "revert", "deps", "docs", "refactor", "build", "ci", "chore", "test"}
	conventional = text.Pattern(`^[a-z]+(\([^)\n]+\))?!?: \S`)
	aiCredit     = text.Pattern(`(?im)^\W*(co-authored-by:|generated (with|by)).*\b(claude|codex|gemini|copilot|chatgpt|gpt|grok|kimi|ai)\b.*\n?`)
	footer       = text.Pattern(`(?m)^(?:[A-Z][A-Za-z]*(?:-[A-Za-z]+)+: |(?:Fixes|Resolves)(?:: | #))`)
	refs         = text.Pattern(`(?m)^Refs:? (.*)`)
	ticket       = text.Pattern(`#\d+|\b[A-Za-z][A-Za-z0-9]*-\d+\b`)
	inflected    = text.Pattern(`(?i)^[^:]*: (add|fix|updat|remov|chang|implement|refactor|renam|improv|creat|delet|handl|introduc|mov|support)(ed|es|s|ing) `)
)

// A commitStyle is the form that a project's commit messages take.
type commitStyle int

const (
	conventionalStyle commitStyle = iota
	ownStyle                      // which wins, and which okstra cannot check
)

// commitStyle reads the style from the history up to base.
func (a attempt) commitStyle(ctx context.Context, base string) (commitStyle, error) {
	recent, err := a.project.LastCommits(ctx, base, 20)
	return styleOf(recent), err
}

func styleOf(recent []git.Commit) commitStyle {
	const enough = 5
	other := slices.DeleteFunc(slices.Clone(recent), func(c git.Commit) bool { return conventional().MatchString(c.Subject) })
	if len(recent) >= enough && 2*len(other) > len(recent) {
		return ownStyle
	}
	return conventionalStyle
}

// unfit says why the lead would not commit under a message, or returns "".
func (style commitStyle) unfit(message string) string {
	switch {
	case message == "" || (style == conventionalStyle && !conventional().MatchString(message)):
		return "is not in Conventional Commits form"
	case strings.Contains(message, ".okstra/"):
		return "names an okstra path"
	default:
		return ""
	}
}

// fault says how a commit's message departs from the style. That only advises.
func (style commitStyle) fault(subject, body string) string {
	if fault := style.unfit(subject + "\n" + body); fault != "" {
		return fault
	}
	paragraphs := strings.Split(strings.TrimSpace(body), "\n\n")
	last := paragraphs[len(paragraphs)-1]
	switch referred := refs().FindStringSubmatch(last); {
	case aiCredit().MatchString(body):
		return "credits an AI"
	case style == ownStyle:
		return ""
	case !slices.Contains(commitTypes, subject[:strings.IndexAny(subject, "(!:")]):
		return say.F("has a type that is none of %s", say.Join(commitTypes, ", "))
	case utf8.RuneCountInString(subject) > longestSubject:
		return "has a subject of more than 72 characters"
	case strings.HasSuffix(subject, ".") || strings.ContainsFunc(subject, func(r rune) bool { return unicode.Is(unicode.So, r) }):
		return "has a full stop or an emoji in its subject"
	case inflected().MatchString(subject):
		return "has a subject that is not imperative"
	case footer().MatchString(last):
		return "has a footer other than BREAKING CHANGE, Refs and Closes"
	case referred != nil && !ticket().MatchString(referred[1]):
		return "has a Refs footer with no ticket id"
	default:
		return ""
	}
}

// message returns the one under which the lead commits what the executor could not.
func (style commitStyle) message(execution schemas.Execution, job assignment) string {
	title := text.Line(job.Stage.Title)
	switch message := strings.TrimSpace(aiCredit().ReplaceAllString(text.Clean(execution.CommitMessage), "")); {
	case style.unfit(message) == "":
		return message
	case style == ownStyle && job.Fix != nil:
		return "Address the review of " + title
	case style == ownStyle:
		return title
	case job.Fix != nil:
		return "fix: address the review of " + title
	case job.Stage.Exemption == schemas.ExemptDocOnly:
		return "docs: " + title
	case job.Stage.Exempt():
		return "chore: " + title
	default:
		return "feat: " + title
	}
}

// testsApart returns the commits that hold only files of the stage's red steps, and come before any of its code.
func testsApart(stage schemas.Stage, commits []ledger.Commit) []ledger.Commit {
	var tests []string
	for _, step := range stage.Red() {
		tests = append(tests, step.Files...)
	}
	// A Rust source file may hold the code too.
	isCode := func(file string) bool {
		return !ledger.Covers(tests, file) || source.RoleOf(file) == source.Production
	}
	return commits[:max(0, slices.IndexFunc(commits, func(c ledger.Commit) bool { return len(c.Files) == 0 || slices.ContainsFunc(c.Files, isCode) }))]
}
