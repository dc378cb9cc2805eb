package handoff

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"okstra/internal/git"
	"okstra/internal/text"
	"okstra/internal/textfile"
	"okstra/phases/internal/shipping"
)

// A draft is the text that okstra proposes for a pull request, title first.
type draft struct {
	Text string `json:"text"`
	// Unfilled names what the project's template asks for and okstra cannot know.
	Unfilled []string `json:"unfilled,omitempty"`
}

// A part is something that okstra has to say, under its own heading or under one of the template's that fits.
type part struct {
	heading string
	fits    func() *regexp.Regexp
	body    string
}

var (
	heading  = pattern(`^#{1,6}\s+(.+)`)
	checkbox = pattern(`^\s*[-*] \[ \] (.+)`)

	aboutSummary = pattern(`(?i)summary|description|overview|^what\b|^why\b|개요|요약|설명`)
	aboutChanges = pattern(`(?i)^(list of |proposed )?changes|commits|변경`)
	aboutTests   = pattern(`(?i)\btest|verif|validat|테스트|검증`)
	aboutRisks   = pattern(`(?i)\brisk|위험`)
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

func (h handoff) draft(ctx context.Context) (draft, error) {
	commits, err := h.repo.Log(ctx, h.Base, h.Commit)
	commits = slices.DeleteFunc(commits, func(c git.Commit) bool { return c.Merge })
	title := h.State().Title
	if len(commits) == 1 {
		title = commits[0].Subject
	} else if len(h.Stages) == 1 && len(h.Unshipped)+len(h.Unbuilt) > 1 {
		title += fmt.Sprintf(" (%s)", h.Name())
	}
	if err != nil {
		return draft{}, err
	}
	template, unusable := h.template(ctx)
	if unusable != nil {
		err = h.Notice("The pull request is drafted without the project's template. %v.", unusable)
	}
	body, unfilled := fill(template, h.parts(commits))
	return draft{Text: h.Redact(text.Clean(title + "\n\n" + body)), Unfilled: unfilled}, err
}

func (h handoff) parts(commits []git.Commit) []part {
	var changes, requirements []string
	for _, c := range commits {
		changes = append(changes, c.Subject)
	}
	for _, t := range h.Trail {
		requirements = append(requirements, fmt.Sprintf("%s (%s)", t.Statement, t.Verdict))
	}
	verdict := fmt.Sprintf("Verdict at %s: %s", shipping.Short(h.Commit), h.Verdict)
	return slices.DeleteFunc([]part{
		{"Summary", aboutSummary, h.Summary},
		{"Changes", aboutChanges, list(changes)},
		{"Requirements", nil, list(requirements)},
		{"Verification", aboutTests, list(append([]string{verdict}, h.Checks...))},
		{"Conditions", nil, list(shipping.Lines(h.Conditions))},
		{"Residual risks", aboutRisks, list(h.ResidualRisks)},
	}, func(p part) bool { return p.body == "" })
}

func list(items []string) string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = "- " + text.Line(item)
	}
	return strings.Join(lines, "\n")
}

// largestTemplate is about what GitHub takes as a pull request's whole body.
const largestTemplate = 64 << 10

// template returns the project's pull request template, from where GitHub looks for it.
func (h handoff) template(ctx context.Context) (string, error) {
	for _, folder := range []string{".github/", "", "docs/"} {
		for _, name := range []string{"pull_request_template.md", "PULL_REQUEST_TEMPLATE.md"} {
			if content, ok := h.repo.ReadFile(ctx, h.Commit, folder+name); ok {
				return textfile.Read(strings.NewReader(content), folder+name, largestTemplate)
			}
		}
	}
	return "", nil
}

// fill puts each part under the first heading of template that fits it, and the rest at the end. It ticks no box.
func fill(template string, parts []part) (body string, unfilled []string) {
	var out strings.Builder
	parts = slices.Clone(parts)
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
		if i := slices.IndexFunc(parts, func(p part) bool { return p.fits != nil && p.fits().MatchString(title[1]) }); i >= 0 {
			out.WriteString("\n" + parts[i].body + "\n")
			parts = slices.Delete(parts, i, i+1)
		} else {
			unfilled = append(unfilled, strings.TrimSpace(title[1]))
		}
	}
	for _, p := range parts {
		fmt.Fprintf(&out, "\n## %s\n\n%s\n", p.heading, p.body)
	}
	return strings.TrimSpace(out.String()), unfilled
}
