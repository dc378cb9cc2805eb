package publish

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"okstra/internal/text"
	"okstra/internal/text/markdown"
	"okstra/internal/text/textfile"
)

// A part is something that okstra has to say, under its own heading or under one of the template's that fits.
type part struct {
	heading string
	fits    func() *regexp.Regexp
	body    string
}

var (
	aboutSummary  = text.Pattern(`(?i)summary|description|overview|^what\b|^why\b|개요|요약|설명`)
	aboutProblem  = text.Pattern(`(?i)problem|motivation|background|symptom|^why\b|문제|배경`)
	aboutCause    = text.Pattern(`(?i)cause|원인`)
	aboutApproach = text.Pattern(`(?i)approach|solution|^how (is|was|does) (it|this) (fix|solv|work)|해결`)
	aboutIssue    = text.Pattern(`(?i)(related|relevant|linked|which) issue|^issues?\b|ticket|이슈`)
	aboutChanges  = text.Pattern(`(?i)^(list of |proposed )?changes|commits|변경`)
	aboutTests    = text.Pattern(`(?i)\btest|verif|validat|테스트|검증`)
	// A heading such as "What type of change is this?" wants a label, which okstra cannot know.
	aboutKind  = text.Pattern(`(?i)\b(type|kind)s? of\b`)
	aboutRisks = text.Pattern(`(?i)\brisk|위험`)
)

// largestTemplate is about what GitHub takes as a pull request's whole body.
const largestTemplate = 64 << 10

// template returns okstra's own pull request template, or else the project's from where GitHub looks for it.
// The project's keeps its comments, since its bots may look for them.
func (p *Publisher) template(ctx context.Context) (string, error) {
	if own, err := p.lead.Store.PRTemplate(); own != "" || err != nil {
		return markdown.WithoutComments(text.Clean(own)), err
	}
	for _, folder := range []string{".github/", "", "docs/"} {
		for _, name := range []string{"pull_request_template.md", "PULL_REQUEST_TEMPLATE.md"} {
			if content, ok := p.repo.ReadFile(ctx, p.Commit, folder+name); ok {
				return textfile.Read(strings.NewReader(content), folder+name, largestTemplate)
			}
		}
	}
	return "", nil
}

// fill puts each part under the first heading of template that fits it, and the rest at the end. It ticks no box.
// A template with no heading is instructions or a checklist, and goes last so as not to bury the parts.
func fill(template string, parts []part) string {
	var out strings.Builder
	var due string
	parts, headed := slices.Clone(parts), false
	lines := linesOf(strings.TrimRight(text.Clean(template), "\n"))
	for i, l := range lines {
		out.WriteString(l.Raw + "\n")
		if l.Level > 0 {
			headed = true
			if at := slices.IndexFunc(parts, func(p part) bool { return p.fitsUnder(l) }); at >= 0 {
				due = parts[at].body
				parts = slices.Delete(parts, at, at+1)
			}
		}
		if due != "" && (!l.Continues || i+1 == len(lines)) {
			out.WriteString("\n" + due + "\n")
			if due = ""; i+1 < len(lines) && strings.TrimSpace(lines[i+1].Raw) != "" {
				out.WriteString("\n")
			}
		}
	}
	var rest strings.Builder
	for _, p := range parts {
		fmt.Fprintf(&rest, "\n## %s\n\n%s\n", p.heading, p.body)
	}
	if !headed {
		return strings.TrimSpace(rest.String() + "\n" + out.String())
	}
	return strings.TrimSpace(out.String() + rest.String())
}

func (p part) fitsUnder(heading line) bool {
	return p.fits != nil && p.fits().MatchString(heading.topic()) && !aboutKind().MatchString(heading.topic())
}

// A line is one of a template or of a pull request's text.
type line struct{ markdown.Line }

// A line in bold counts as the lowest heading.
const boldLevel = 7

var (
	boldHeading = text.Pattern(`^\*\*([^*]+)\*\*:?(\s+\*[^*]+\*:?)?$`)
	checkbox    = text.Pattern(`^(?:[-*+]|\d+[.)])\s+\[([ xX]?)\]\s+(.+)`)
)

func linesOf(source string) (lines []line) {
	for _, l := range markdown.Seen(source) {
		if bold := boldHeading().FindStringSubmatch(l.Text); bold != nil && !l.Code {
			l.Level, l.Title = boldLevel, bold[1]
		}
		lines = append(lines, line{l})
	}
	return lines
}

// topic is a heading's title without the number or picture that leads it.
func (l line) topic() string {
	return strings.TrimLeftFunc(l.Title, func(r rune) bool { return !unicode.IsLetter(r) })
}

// hasWords reports whether l says something, as a rule, a fence or an empty bullet does not.
func (l line) hasWords() bool {
	return !l.Fence && strings.ContainsFunc(l.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
