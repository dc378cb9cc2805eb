package forge

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/text"
)

var issueNumber = text.Pattern(`^#\d+$`)

// IssueIn returns the number or the address of the issue that words name, if they are "#123" or such an address and nothing else.
func IssueIn(words string) (string, bool) {
	if words = strings.TrimSpace(words); issueNumber().MatchString(words) {
		return words[1:], true
	}
	if _, ok := ParseIssueAddress(words); !ok {
		return "", false
	}
	return strings.TrimSuffix(words[:strings.IndexAny(words+"#", "?#")], "/"), true
}

// A report is an issue as the server has it.
type report struct {
	title, body, url string
	comments         []comment
}

// An Issue is one with its discussion, worded as a task's brief. Its line "Issue:" is what has the pull request close it.
type Issue struct {
	Brief string
	// Strangers are the authors, as "@login", who are not known to be allowed to write to the repository.
	Strangers []string
	// Hidden counts the texts that were left out, whole or in part, since the forge does not show them.
	Hidden int
}

// CommentsTitle heads the discussion in an issue's brief.
const CommentsTitle = "Comments on the issue"

// mostComments bounds the discussion that a brief takes in. The latest comments are kept.
const mostComments = 20

// ReadIssue reads an issue, given its address or its number in the repository at dir.
func ReadIssue(ctx context.Context, dir, name string) (Issue, error) {
	project := SiteOf(ctx, dir)
	at, isAddress := ParseIssueAddress(name)
	if !isAddress {
		at.Site = project
	}
	read, err := at.at(dir).issue(ctx, name)
	if err != nil {
		return Issue{}, err
	}
	// An address may lead anywhere, and the right to write there is none to write here.
	if own, _ := ParseIssueAddress(read.url); !isAddress {
		project = own.Site
	} else if project.Host != at.Host {
		project = Site{}
	}
	d := newDiscussion(project.at(dir), project)
	parts := []string{"# " + brief.Defused(text.Line(read.title)), "Issue: " + text.Line(read.url)}
	if body := d.visible(read.body); body != "" {
		parts = append(parts, brief.Report(body))
	}
	shown := slices.DeleteFunc(slices.Clone(read.comments), func(c comment) bool { return c.hidden })
	d.hidden += len(read.comments) - len(shown)
	for i, remark := range d.remarks(ctx, shown[max(len(shown)-mostComments, 0):]) {
		if i == 0 {
			parts = append(parts, "## "+CommentsTitle)
		}
		parts = append(parts, remark.String())
	}
	words := strings.Join(parts, "\n\n") + "\n"
	return Issue{words, brief.Strangers(words), d.hidden}, d.err(ctx)
}
