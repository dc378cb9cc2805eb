package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/text"
)

// A Review is a comment on a pull request, with comments on its lines. It neither approves nor asks for changes.
type Review struct {
	Commit   string        `json:"commit_id"`
	Body     string        `json:"body"`
	Comments []LineComment `json:"comments,omitempty"`
}

// A LineComment is on a line that the pull request's diff shows.
type LineComment struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Side Side   `json:"side"`
	Body string `json:"body"`
	// OldPath is the name of a file before it was renamed, and OldLine the old number of a line that is unchanged. GitLab needs both.
	OldPath string `json:"old_path,omitempty"`
	OldLine int    `json:"old_line,omitempty"`
}

// Side says which of a diff's two files a line is counted in.
type Side string

// The sides.
const (
	OldSide Side = "LEFT"
	NewSide Side = "RIGHT"
)

// A post is a text that okstra may have left on a pull request: a review's body, or with a Path a comment on a line.
type post struct {
	LineComment
	by  author
	url string
	// review is the id in its mark, or in that of the review which it is part of.
	review string
}

var reviewMark = text.Pattern(`<!-- okstra review (\S+) -->\s*$`)

func markOf(id string) string { return "\n\n<!-- okstra review " + id + " -->" }

func reviewIn(body string) string {
	if found := reviewMark().FindStringSubmatch(body); found != nil {
		return found[1]
	}
	return ""
}

// Said is what okstra's reviews have left on a pull request, by whatever task or clone.
type Said struct{ posts []post }

// ReadSaid reads that from the pull request at address. Anyone can copy a mark, so a stranger's counts for nothing.
func ReadSaid(ctx context.Context, dir, address string) (Said, error) {
	at, err := pullAt(address)
	if err != nil {
		return Said{}, err
	}
	server := at.at(dir)
	posts, err := server.posts(ctx, at)
	if posts = slices.DeleteFunc(posts, func(p post) bool { return p.review == "" }); err != nil || len(posts) == 0 {
		return Said{}, err
	}
	me, err := server.viewer(ctx)
	if err != nil && !refused(err) { // a workflow's token has no user, and posts as a bot
		return Said{}, err
	}
	d := newDiscussion(server, at.Site)
	posts = slices.DeleteFunc(posts, func(p post) bool { return p.by.Login != me && !p.by.bot && !d.mayWrite(ctx, p.by) })
	return Said{posts}, d.err(ctx)
}

// Covers reports whether a review has spoken of c's line. Its words cannot tell, since no two runs word a finding alike.
func (s Said) Covers(c LineComment) bool {
	return s.Mentions(c.heading()) || slices.ContainsFunc(s.posts, func(p post) bool { return p.Path == c.Path && p.Line == c.Line && p.Side == c.Side })
}

// Mentions reports whether a review's body has these words.
func (s Said) Mentions(words string) bool {
	return slices.ContainsFunc(s.posts, func(p post) bool { return p.Path == "" && strings.Contains(p.Body, words) })
}

// Began reports whether any of the review with this id is there.
func (s Said) Began(id string) bool {
	return slices.ContainsFunc(s.posts, func(p post) bool { return p.review == id })
}

// PostReview leaves on the pull request at address what said lacks of a review, and returns where the review is.
// A comment that the server cannot place goes in the body. A [RefusedError] means that it takes the review in no form.
func (p Poster) PostReview(ctx context.Context, address, id string, review Review, said Said) (string, error) {
	at, err := pullAt(address)
	if err != nil {
		return "", err
	}
	if url := bodyOf(id, said.posts); url != nil {
		return *url, nil
	}
	// What this review began before a crash is known by its words, since two of its comments may share a line.
	review.Comments = slices.Clone(review.Comments)
	for i, c := range review.Comments {
		review.Comments[i].Body = p.Public(c.Body)
	}
	others := Said{slices.DeleteFunc(slices.Clone(said.posts), func(p post) bool { return p.review == id })}
	review.Body, review.Comments = p.Public(review.Body), slices.DeleteFunc(review.Comments, func(c LineComment) bool {
		return others.Covers(c) || slices.ContainsFunc(said.posts, func(p post) bool {
			return p.review == id && p.Path == c.Path && strings.HasPrefix(p.Body, withoutQuickActions(c.Body)+markOf(id))
		})
	})
	url, err := at.at(p.Dir).review(ctx, at, review, markOf(id))
	return text.Line(url), err
}

// bodyOf returns the address of a review's body, which is the last of it to be posted.
func bodyOf(id string, posts []post) *string {
	for _, p := range posts {
		if p.review == id && p.Path == "" {
			url := text.Line(p.url)
			return &url
		}
	}
	return nil
}

func (c LineComment) heading() string {
	heading := fmt.Sprintf("### On `%s:%d`", strings.ReplaceAll(text.Line(c.Path), "`", "'"), c.Line)
	if c.Side == OldSide {
		heading += ", as it was"
	}
	return heading + "\n"
}

// longestBody leaves room for a mark within GitHub's 65,536 characters.
const longestBody = 65_000

// with returns the review's body, followed by comments that found no place on their lines.
func (r Review) with(unplaced []LineComment) string {
	body := r.Body
	for _, c := range unplaced {
		part := "\n\n" + c.heading() + "\n" + c.Body
		if len(body)+len(part) > longestBody {
			return body + "\n\nThe rest does not fit here."
		}
		body += part
	}
	return body
}
