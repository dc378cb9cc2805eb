package publish

import (
	"cmp"
	"context"
	"fmt"
	"maps"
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
	aboutSummary  = text.Pattern(`(?i)summary|descri(be|ption)|overview|purpose|^explain\b|^about\b|^what\b|^why\b|개요|요약|설명`)
	aboutProblem  = text.Pattern(`(?i)problem|motivation|background|context|symptom|current behaviou?r|^why\b|문제|배경`)
	aboutCause    = text.Pattern(`(?i)cause|원인`)
	aboutApproach = text.Pattern(`(?i)approach|solution|implementation|new behaviou?r|^how (is|was|does) (it|this) (fix|solv|work)|해결`)
	aboutIssue    = text.Pattern(`(?i)(related|relevant|linked|which) issue|^issues?\b|ticket|이슈`)
	aboutChanges  = text.Pattern(`(?i)^(list of |proposed )?changes|commits|변경`)
	aboutTests    = text.Pattern(`(?i)\btest|verif|validat|테스트|검증`)
	// A heading such as "What type of change is this?" wants a label, a tick or a picture, which okstra cannot give.
	aboutKind  = text.Pattern(`(?i)\b(type|kind)s? of\b|checklist|screenshot|licen[cs]e`)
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
	files, err := p.repo.Listing(ctx, p.Commit)
	name := templateAmong(slices.Collect(maps.Keys(files)), p.Story.Cause != "")
	if err != nil || name == "" {
		return "", err
	}
	content, _ := p.repo.ReadFile(ctx, p.Commit, name)
	return textfile.Read(strings.NewReader(content), name, largestTemplate)
}

var (
	templateFile = text.Pattern(`(?i)^(\.github/|docs/|\.gitlab/)?(?:pull_request_template|merge_request_templates)(?:/([^/]+))?(?:\.md|\.txt|\.markdown)?$`)
	forAnyChange = text.Pattern(`(?i)default|general|standard|pull.?request|^pr\b`)
	forABug      = text.Pattern(`(?i)bug|fix|patch`)
	forAFeature  = text.Pattern(`(?i)feat|enhance`)
)

// templateAmong picks the one that GitHub would offer by itself. Of a folder of them it picks the one for this kind of change,
// or for any, or the only one. Those for other things, such as a release, are never taken from among several.
func templateAmong(files []string, mendsBug bool) string {
	files = slices.DeleteFunc(files, func(name string) bool { return !templateFile().MatchString(name) })
	folders := []string{".github/", "", "docs/", ".gitlab/"}
	rank := func(name string) int {
		return slices.Index(folders, strings.ToLower(templateFile().FindStringSubmatch(name)[1]))
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	forThis := forAFeature
	if mendsBug {
		forThis = forABug
	}
	for _, fits := range []func(string) bool{
		func(inFolder string) bool { return inFolder == "" }, forThis().MatchString, forAnyChange().MatchString, func(string) bool { return len(files) == 1 },
	} {
		if i := slices.IndexFunc(files, func(name string) bool { return fits(templateFile().FindStringSubmatch(name)[2]) }); i >= 0 {
			return files[i]
		}
	}
	return ""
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
			if at := partFor(l, parts); at >= 0 {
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

// partFor returns which of parts a heading asks for, or -1. "Describe your tests" asks for the tests, if for anything,
// so words such as "describe" count only where the heading has no subject of its own.
func partFor(heading line, parts []part) int {
	topic := heading.topic()
	if aboutKind().MatchString(topic) {
		return -1
	}
	subjects := []func() *regexp.Regexp{aboutCause, aboutTests, aboutRisks}
	first := slices.IndexFunc(subjects, func(about func() *regexp.Regexp) bool { return about().MatchString(topic) })
	return slices.IndexFunc(parts, func(p part) bool {
		return p.fits != nil && p.fits().MatchString(topic) && (first < 0 || p.fits() == subjects[first]() || onlySummary().MatchString(topic))
	})
}

// onlySummary is for a heading that asks for the summary first, as "Summary and test plan" does.
var onlySummary = text.Pattern(`(?i)^(summary|description|overview)\s*(and|&|/|,)`)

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
