package publish

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
)

// Told is what a pull request says of a branch that has no brief. Its authors' own words come before a reviewer's.
type Told struct {
	Title   string `json:"title"`
	Summary string `json:"summary"`
	// Details are the bodies of its commits, where the summary is not.
	Details string   `json:"details,omitempty"`
	Closes  []string `json:"closes,omitempty"`
}

// Tell words the commits base..head, of which reviewers may have said something.
func Tell(ctx context.Context, repo git.Repo, base, head string, said assess.Said) (Told, error) {
	log, err := repo.Log(ctx, base, head)
	return tell(log, said), err
}

var (
	closes = text.Pattern(`(?i)\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)):? +((?:[\w.-]+/[\w./-]+)?#\d+)\b`)
	// noProse matches the lines of a message that are for git or the forge.
	noProse = text.Pattern(`(?im)^(?:[\w-]+-(?:by|id|to):.*|(?:clos|fix|resolv)\w*:? +\S*#\d+\.?)$\n?`)
	// wrapped matches the end of a line that only git's width has broken. A forge would show it as a break.
	wrapped = text.Pattern(`(?m)^([^\s` + "`" + `].{45,})\n([\pL("'])`)
)

// longestDetails is how much of its commits' bodies a pull request repeats.
const longestDetails = 4000

func tell(log []git.Commit, said assess.Said) (t Told) {
	log = slices.DeleteFunc(slices.Clone(log), func(c git.Commit) bool { return c.Merge })
	var bodies []string
	for _, c := range log {
		for _, m := range closes().FindAllStringSubmatch(c.Subject+"\n"+c.Body, -1) {
			if !slices.Contains(t.Closes, m[1]) {
				t.Closes = append(t.Closes, m[1])
			}
		}
		if body := prose(c.Body); body != "" && !slices.Contains(bodies, body) {
			bodies = append(bodies, body)
		}
	}
	if len(log) > 0 {
		t.Title = log[0].Subject
	}
	if len(log) != 1 {
		t.Title = cmp.Or(said.Title, t.Title)
	}
	t.Summary, t.Details = said.Summary, text.Head(strings.Join(bodies, "\n\n"), longestDetails)
	if t.Summary == "" || len(log) == 1 && t.Details != "" {
		t.Summary, t.Details = cmp.Or(t.Details, t.Title), ""
	}
	return t
}

func prose(body string) string {
	body = strings.TrimSpace(noProse().ReplaceAllString(body, ""))
	for !strings.Contains(body, "```") && wrapped().MatchString(body) {
		body = wrapped().ReplaceAllString(body, "$1 $2")
	}
	return body
}
