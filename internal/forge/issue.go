package forge

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"okstra/internal/brief"
	"okstra/internal/git"
	"okstra/internal/text"
)

var issueReference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:#(\d+)|(https?://[^/\s]+/[\w.-]+/[\w.-]+/issues/\d+)/?(?:[?#]\S*)?)$`)
})

// IssueIn returns the number or the address of the issue that words name, if they are "#123" or such an address and nothing else.
func IssueIn(words string) (string, bool) {
	match := issueReference().FindStringSubmatch(strings.TrimSpace(words))
	if match == nil {
		return "", false
	}
	return match[1] + match[2], true
}

// An Issue is one with its discussion, worded as a task's brief. Its line "Issue:" is what has the pull request close it.
type Issue struct {
	Brief string
	Sources
}

// CommentsTitle heads the discussion in an issue's brief.
const CommentsTitle = "Comments on the issue"

// mostComments bounds the discussion that a brief takes in. The latest comments are kept.
const mostComments = 20

// ReadIssue reads an issue, given its address or its number in the repository at dir.
func ReadIssue(ctx context.Context, dir, issue string) (Issue, error) {
	out, err := run(ctx, dir, "", "issue", "view", issue, "--json=title,body,url,comments")
	if err != nil {
		return Issue{}, err
	}
	var read struct {
		Title, Body, URL string
		Comments         []Comment
	}
	if json.Unmarshal([]byte(out), &read) != nil || read.Title == "" {
		return Issue{}, fmt.Errorf("gh issue view printed no issue: %.200s", text.Line(out))
	}
	d := newDiscussion(dir, placeOf(read.URL))
	if strings.Contains(issue, "/") { // it may be anywhere, and the right to write there is none to write here
		d.of = projectOn(ctx, dir, d.of.host)
	}
	parts := []string{"# " + brief.Defused(text.Line(read.Title)), "Issue: " + text.Line(read.URL)}
	if body := d.visible(read.Body); body != "" {
		parts = append(parts, brief.Report(body))
	}
	shown := slices.DeleteFunc(slices.Clone(read.Comments), func(c Comment) bool { return c.IsMinimized })
	d.Hidden += len(read.Comments) - len(shown)
	if comments := d.quote(ctx, shown[max(len(shown)-mostComments, 0):]...); comments != nil {
		parts = append(append(parts, "## "+CommentsTitle), comments...)
	}
	return Issue{strings.Join(parts, "\n\n") + "\n", d.Sources}, ctx.Err()
}

// projectOn returns the repository that the project's pull requests go to, if that is on host.
func projectOn(ctx context.Context, dir, host string) place {
	remotes, _ := git.Repo{Dir: dir}.RemotesFor(ctx, "", "") // without one, nobody is known to write to it
	if repository, known := RepositoryOf(ctx, dir, remotes.Base); known && Host(ctx, dir) == host {
		return place{repository, host}
	}
	return place{}
}
