package forge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"okstra/internal/list"
)

// Only GraphQL says whether a thread is resolved.
const (
	hubPage  = `pageInfo { hasNextPage endCursor }`
	hubWords = `url body isMinimized viewerDidAuthor author { __typename login }`

	statusQuery = `query Status($url: URI!, $reviews: String, $comments: String, $threads: String, $checks: String) {
resource(url: $url) { ... on PullRequest {
  state isDraft baseRefName headRefOid mergeable mergeStateStatus reviewDecision
  reviews(first: 100, after: $reviews) { ` + hubPage + ` nodes { state ` + hubWords + ` } }
  comments(first: 100, after: $comments) { ` + hubPage + ` nodes { ` + hubWords + ` } }
  reviewThreads(first: 100, after: $threads) { ` + hubPage + ` nodes { id isResolved path line
    comments(first: 30) { ` + hubPage + ` nodes { state ` + hubWords + ` } } } }
  commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100, after: $checks) { ` + hubPage + ` nodes {
    ... on CheckRun { databaseId name conclusion title detailsUrl checkSuite { workflowRun { workflow { name } } } }
    ... on StatusContext { context state description targetUrl }
  } } } } } }
} } }`

	repliesQuery = `query Replies($id: ID!, $replies: String) { node(id: $id) { ... on PullRequestReviewThread {
  comments(first: 100, after: $replies) { ` + hubPage + ` nodes { state ` + hubWords + ` } }
} } }`
)

type connection[T any] struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []T
}

// add takes in the next page. A list that has ended keeps its cursor, and so gets empty pages while others go on.
func (c *connection[T]) add(page connection[T]) {
	page.PageInfo.EndCursor = cmp.Or(page.PageInfo.EndCursor, c.PageInfo.EndCursor)
	c.PageInfo, c.Nodes = page.PageInfo, append(c.Nodes, page.Nodes...)
}

type hubThread struct {
	ID, Path   string
	IsResolved bool
	Line       int
	Comments   connection[hubComment]
}

// A hubCheck has the fields of a check run, or else those of a commit status.
type hubCheck struct {
	DatabaseID                             int64
	Name, Conclusion, Title, DetailsURL    string
	Context, State, Description, TargetURL string
	CheckSuite                             struct {
		WorkflowRun struct{ Workflow struct{ Name string } }
	}
}

type hubPull struct {
	State, BaseRefName, HeadRefOid              string
	Mergeable, MergeStateStatus, ReviewDecision string
	IsDraft                                     bool
	Reviews, Comments                           connection[hubComment]
	ReviewThreads                               connection[hubThread]
	Commits                                     connection[struct {
		Commit struct {
			StatusCheckRollup struct{ Contexts connection[hubCheck] }
		}
	}]
}

type hubData struct {
	Resource *hubPull
	Node     hubThread
}

// query takes its variables as name=value, and leaves out those with no value.
func (g github) query(ctx context.Context, query string, variables ...string) (hubData, error) {
	flags := []string{"--raw-field=query=" + query}
	for _, v := range variables {
		if _, value, _ := strings.Cut(v, "="); value != "" {
			flags = append(flags, "--raw-field="+v)
		}
	}
	answer, err := decode[struct{ Data hubData }](g.run(ctx, "", append([]string{"api", "graphql", "--hostname=" + g.Host, "--include"}, flags...)...))
	return answer.Data, err
}

// pull reads a pull request with every page of its lists.
func (g github) pull(ctx context.Context, address string) (all hubPull, _ []hubCheck, _ error) {
	var checks connection[hubCheck]
	for page := range mostPages {
		data, err := g.query(ctx, statusQuery, "url="+address, "reviews="+all.Reviews.PageInfo.EndCursor, "comments="+all.Comments.PageInfo.EndCursor,
			"threads="+all.ReviewThreads.PageInfo.EndCursor, "checks="+checks.PageInfo.EndCursor)
		switch {
		case err != nil:
			return all, nil, err
		case data.Resource == nil:
			return all, nil, errors.New("GitHub has no pull request at " + address)
		case page == 0:
			all = *data.Resource
		case data.Resource.HeadRefOid != all.HeadRefOid:
			return all, nil, errors.New("the pull request got a commit while it was being read; try again")
		default:
			all.Reviews.add(data.Resource.Reviews)
			all.Comments.add(data.Resource.Comments)
			all.ReviewThreads.add(data.Resource.ReviewThreads)
		}
		for _, last := range data.Resource.Commits.Nodes {
			checks.add(last.Commit.StatusCheckRollup.Contexts)
		}
		if !all.Reviews.PageInfo.HasNextPage && !all.Comments.PageInfo.HasNextPage && !all.ReviewThreads.PageInfo.HasNextPage && !checks.PageInfo.HasNextPage {
			return all, checks.Nodes, nil
		}
	}
	return all, nil, errEndless
}

func (g github) replies(ctx context.Context, t hubThread) ([]hubComment, error) {
	for page := 0; t.Comments.PageInfo.HasNextPage; page++ {
		if page == mostPages {
			return nil, errEndless
		}
		data, err := g.query(ctx, repliesQuery, "id="+t.ID, "replies="+t.Comments.PageInfo.EndCursor)
		if err != nil {
			return nil, err
		}
		t.Comments.add(data.Node.Comments)
	}
	// The operator's own review shows to them before they have sent it.
	return slices.DeleteFunc(t.Comments.Nodes, func(c hubComment) bool { return c.State == "PENDING" }), nil
}

func (g github) status(ctx context.Context, at Address) (s Status, threads []thread, _ error) {
	pr, checks, err := g.pull(ctx, at.URL)
	if err != nil {
		return s, nil, err
	}
	s.Base, s.Head, s.Life = pr.BaseRefName, pr.HeadRefOid, lifeOf(pr.State)
	if s.Life != Open {
		return s, nil, nil
	}
	for _, c := range checks {
		g.count(&s, c, checks)
	}
	for i, review := range pr.Reviews.Nodes {
		// Only its reviewer's next verdict settles a review. A further comment does not.
		settled := slices.ContainsFunc(pr.Reviews.Nodes[i+1:], func(later hubComment) bool {
			return later.Author == review.Author && (later.State == "APPROVED" || later.State == "DISMISSED")
		})
		kind := Comment
		switch {
		case settled || review.State == "PENDING" || review.State == "DISMISSED":
			continue
		case review.State == "CHANGES_REQUESTED":
			kind = Verdict
			s.hold(ChangesRequested, true)
		}
		threads = append(threads, thread{Request{Kind: kind, URL: review.URL}, []comment{review.comment()}})
	}
	for _, t := range pr.ReviewThreads.Nodes {
		if t.IsResolved {
			continue
		}
		replies, err := g.replies(ctx, t)
		if err != nil {
			return s, nil, err
		}
		if len(replies) > 0 {
			threads = append(threads, thread{Request{Kind: Thread, URL: replies[0].URL, Path: t.Path, Line: t.Line}, list.Map(replies, hubComment.comment)})
		}
	}
	for _, c := range pr.Comments.Nodes {
		threads = append(threads, thread{Request{Kind: Comment, URL: c.URL}, []comment{c.comment()}})
	}
	s.hold(Conflict, pr.Mergeable == "CONFLICTING" || pr.MergeStateStatus == "DIRTY")
	s.hold(Undetermined, pr.Mergeable != "MERGEABLE" && !slices.Contains(s.Holds, Conflict))
	s.hold(Draft, pr.IsDraft)
	s.hold(Behind, pr.MergeStateStatus == "BEHIND")
	s.hold(ChangesRequested, pr.ReviewDecision == "CHANGES_REQUESTED")
	s.hold(Unapproved, pr.ReviewDecision == "REVIEW_REQUIRED")
	s.hold(Rules, pr.MergeStateStatus == "BLOCKED")
	return s, threads, nil
}

func (g github) count(s *Status, c hubCheck, all []hubCheck) {
	check := Check{Name: cmp.Or(c.Name, c.Context), Says: cmp.Or(c.Title, c.Description), URL: cmp.Or(c.DetailsURL, c.TargetURL)}
	if strings.Contains(c.DetailsURL, "/actions/runs/") {
		check.job = g.repo("actions/jobs/%d/logs", c.DatabaseID)
	}
	switch cmp.Or(c.Conclusion, c.State) {
	case "SUCCESS":
		s.count(Green, check)
	case "SKIPPED", "NEUTRAL":
	case "FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE":
		s.count(Failing, check)
	case "CANCELLED": // so ends a job that runs out of time, and also one that a later run has replaced
		check.Cancelled = true
		if !slices.ContainsFunc(all, func(later hubCheck) bool {
			return later.Name == c.Name && later.CheckSuite == c.CheckSuite && later.DatabaseID > c.DatabaseID
		}) {
			s.count(Failing, check)
		}
	default:
		s.count(Pending, check)
	}
}
