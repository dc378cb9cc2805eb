package gh

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"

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

// An Issue is one with its discussion.
type Issue struct {
	Title, Body, URL string
	Comments         []Comment
}

// A Comment is someone's words on an issue or a pull request.
type Comment struct {
	Author      struct{ Login string }
	Body        string
	IsMinimized bool
}

func (c Comment) String() string {
	return fmt.Sprintf("@%s wrote:\n%s", text.Line(c.Author.Login), quoted(c.Body))
}

// A comment is cut after this many bytes.
const longestComment = 4 << 10

func quoted(words string) string {
	return "> " + strings.ReplaceAll(text.Head(strings.TrimSpace(text.Clean(words)), longestComment), "\n", "\n> ")
}

// ReadIssue reads an issue, given its address or its number in the repository at dir.
func ReadIssue(ctx context.Context, dir, issue string) (read Issue, err error) {
	out, err := run(ctx, dir, "", "issue", "view", issue, "--json=title,body,url,comments")
	if err != nil {
		return read, err
	}
	if json.Unmarshal([]byte(out), &read) != nil || read.Title == "" {
		return read, fmt.Errorf("gh issue view printed no issue: %.200s", text.Line(out))
	}
	return read, nil
}

// mostComments bounds the discussion that a brief takes in. The latest comments are kept.
const mostComments = 20

// Brief words the issue as a task's brief. Its line "Issue:" is what has the pull request close it.
func (i Issue) Brief() string {
	parts := []string{"# " + text.Line(i.Title), "Issue: " + text.Line(i.URL), strings.TrimSpace(text.Clean(i.Body))}
	var comments []string
	for _, c := range i.Comments {
		if !c.IsMinimized {
			comments = append(comments, c.String())
		}
	}
	if len(comments) > 0 {
		parts = append(append(parts, "## Comments on the issue"), comments[max(len(comments)-mostComments, 0):]...)
	}
	return strings.Join(parts, "\n\n") + "\n"
}
