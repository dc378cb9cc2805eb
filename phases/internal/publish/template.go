package publish

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"okstra/internal/text"
	"okstra/internal/textfile"
)

// A part is something that okstra has to say, under its own heading or under one of the template's that fits.
type part struct {
	heading string
	fits    func() *regexp.Regexp
	body    string
}

var (
	heading  = pattern(`^#{1,6}\s+(.+)`)
	checkbox = pattern(`^\s*[-*] \[ \] (.+)`)

	aboutSummary  = pattern(`(?i)summary|description|overview|^what\b|^why\b|개요|요약|설명`)
	aboutProblem  = pattern(`(?i)problem|motivation|background|symptom|^why\b|문제|배경`)
	aboutCause    = pattern(`(?i)cause|원인`)
	aboutApproach = pattern(`(?i)approach|solution|^how (is|was|does) (it|this) (fix|solv|work)|해결`)
	aboutIssue    = pattern(`(?i)related issue|^issues?\b|ticket|이슈`)
	aboutChanges  = pattern(`(?i)^(list of |proposed )?changes|commits|변경`)
	aboutTests    = pattern(`(?i)\btest|verif|validat|테스트|검증`)
	aboutRisks    = pattern(`(?i)\brisk|위험`)
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// largestTemplate is about what GitHub takes as a pull request's whole body.
const largestTemplate = 64 << 10

// template returns the project's pull request template, from where GitHub looks for it.
func (p *Publisher) template(ctx context.Context) (string, error) {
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
func fill(template string, parts []part) (body string, unfilled []string) {
	var out strings.Builder
	parts, headed := slices.Clone(parts), false
	for line := range strings.Lines(text.Clean(template)) {
		line = strings.TrimRight(line, "\n")
		out.WriteString(line + "\n")
		if box := checkbox().FindStringSubmatch(line); box != nil {
			unfilled = append(unfilled, "[ ] "+box[1])
		}
		title := heading().FindStringSubmatch(line)
		if title == nil {
			continue
		}
		headed = true
		if i := slices.IndexFunc(parts, func(p part) bool { return p.fits != nil && p.fits().MatchString(title[1]) }); i >= 0 {
			out.WriteString("\n" + parts[i].body + "\n")
			parts = slices.Delete(parts, i, i+1)
		} else {
			unfilled = append(unfilled, strings.TrimSpace(title[1]))
		}
	}
	var rest strings.Builder
	for _, p := range parts {
		fmt.Fprintf(&rest, "\n## %s\n\n%s\n", p.heading, p.body)
	}
	if !headed {
		return strings.TrimSpace(rest.String() + "\n" + out.String()), unfilled
	}
	return strings.TrimSpace(out.String() + rest.String()), unfilled
}
