package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/text"
)

// Only GraphQL says whether a thread is resolved.
const feedbackQuery = `query($url: URI!) { resource(url: $url) { ... on PullRequest {
  latestReviews(first: 100) { nodes { state body isMinimized viewerDidAuthor author { login } } }
  reviewThreads(last: 100) { totalCount nodes { isResolved path line comments(first: 30) { nodes { body isMinimized viewerDidAuthor author { login } } } } }
  commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100) { nodes {
    ... on CheckRun { databaseId name conclusion title detailsUrl }
    ... on StatusContext { context state description targetUrl }
  } } } } } }
} } }`

type connection[T any] struct {
	TotalCount int
	Nodes      []T
}

type pullRequestState struct {
	LatestReviews connection[struct {
		Comment
		State string
	}]
	ReviewThreads connection[struct {
		IsResolved bool
		Path       string
		Line       int
		Comments   connection[Comment]
	}]
	Commits connection[struct {
		Commit struct {
			StatusCheckRollup struct{ Contexts connection[checkState] }
		}
	}]
}

// A checkState has the fields of a check run, or else those of a commit status.
type checkState struct {
	DatabaseID                             int64
	Name, Conclusion, Title, DetailsURL    string
	Context, State, Description, TargetURL string
}

// Feedback is what a pull request still asks of its author, in words for a worker.
type Feedback struct {
	Comments, Checks []string
	Sources
}

// Empty reports whether it asks for nothing.
func (f Feedback) Empty() bool { return len(f.Comments)+len(f.Checks) == 0 }

// longestFeedback keeps the words within what a prompt can spare.
const longestFeedback = 64 << 10

func (f Feedback) String() string {
	parts := slices.Concat([]string{"Address what is open on the pull request."}, f.Comments, f.Checks)
	return text.Head(strings.Join(parts, "\n\n"), longestFeedback)
}

// ReadFeedback reads a pull request's requests for changes, unresolved threads and failing checks.
func ReadFeedback(ctx context.Context, dir string, pr PR) (f Feedback, err error) {
	d := newDiscussion(dir, placeOf(pr.URL))
	out, err := run(ctx, dir, "", "api", "graphql", "--hostname="+d.of.host, "--raw-field=url="+pr.URL, "--raw-field=query="+feedbackQuery)
	if err != nil {
		return f, err
	}
	var reply struct {
		Data struct{ Resource *pullRequestState }
	}
	if json.Unmarshal([]byte(out), &reply) != nil || reply.Data.Resource == nil {
		return f, fmt.Errorf("gh api graphql printed no pull request: %.200s", text.Line(out))
	}
	state := reply.Data.Resource
	f.Comments = state.openComments(ctx, d)
	f.Sources = d.Sources
	for _, last := range state.Commits.Nodes {
		for _, c := range last.Commit.StatusCheckRollup.Contexts.Nodes {
			if slices.Contains([]string{"FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"}, cmp.Or(c.Conclusion, c.State)) {
				f.Checks = append(f.Checks, c.describe(ctx, dir))
			}
		}
	}
	return f, nil
}

func (s pullRequestState) openComments(ctx context.Context, d *discussion) (open []string) {
	add := func(heading string, comments ...Comment) {
		if quoted := d.quote(ctx, comments...); quoted != nil {
			open = append(open, "## "+heading+"\n"+strings.Join(quoted, "\n\n"))
		}
	}
	for _, review := range s.LatestReviews.Nodes {
		if review.State == "CHANGES_REQUESTED" {
			add("A review asks for changes", review.Comment)
		}
	}
	for _, thread := range s.ReviewThreads.Nodes {
		at := brief.Defused(text.Line(thread.Path))
		if thread.Line > 0 {
			at += ":" + strconv.Itoa(thread.Line)
		}
		if !thread.IsResolved {
			add("Unresolved, on "+at, thread.Comments.Nodes...)
		}
	}
	if unread := s.ReviewThreads.TotalCount - len(s.ReviewThreads.Nodes); unread > 0 && len(open) > 0 {
		open = append(open, fmt.Sprintf("(%s before these were not read.)", text.Count(unread, "thread")))
	}
	return open
}

func (c checkState) describe(ctx context.Context, dir string) string {
	words := brief.Defused(strings.TrimSpace(fmt.Sprintf("## The check %s fails\n%s", text.Line(cmp.Or(c.Name, c.Context)),
		text.Line(cmp.Or(c.Title, c.Description)+" "+cmp.Or(c.DetailsURL, c.TargetURL)))))
	if !strings.Contains(c.DetailsURL, "/actions/runs/") {
		return words
	}
	log, err := run(ctx, dir, "", "run", "view", "--job="+strconv.FormatInt(c.DatabaseID, 10), "--log-failed")
	if err != nil || strings.TrimSpace(log) == "" {
		return words + "\nIts log could not be read."
	}
	return words + "\nThe end of its log:\n" + brief.Quote(text.Tail(log, longestComment-100))
}
