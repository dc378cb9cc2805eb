package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// A hubPost is a review, a comment on a line or one in the conversation, in GitHub's REST API.
type hubPost struct {
	LineComment
	ID     int64
	Review int64  `json:"pull_request_review_id"`
	URL    string `json:"html_url"`
	State  string
	User   struct{ Login, Type string }
}

func (p hubPost) post(review string) post {
	return post{p.LineComment, author{Login: p.User.Login, bot: p.User.Type == "Bot"}, p.URL, review}
}

func (g github) posts(ctx context.Context, at Address) (posts []post, _ error) {
	reviews, err := getAll[hubPost](ctx, g, g.repo("pulls/%d/reviews", at.Number))
	if err != nil {
		return nil, err
	}
	ids := map[int64]string{}
	for _, r := range reviews {
		if id := reviewIn(r.Body); id != "" && r.State != "PENDING" {
			ids[r.ID], posts = id, append(posts, r.post(id))
		}
	}
	if len(ids) > 0 {
		// Their lines follow the code, and are null once it has changed.
		onLines, err := getAll[hubPost](ctx, g, g.repo("pulls/%d/comments", at.Number))
		if err != nil {
			return nil, err
		}
		for _, c := range onLines {
			posts = append(posts, c.post(ids[c.Review]))
		}
	}
	conversation, err := getAll[hubPost](ctx, g, g.repo("issues/%d/comments", at.Number))
	for _, c := range conversation {
		posts = append(posts, c.post(reviewIn(c.Body)))
	}
	return posts, err
}

// review falls back twice. GitHub refuses all of a review for one line that it cannot place, and does not say which.
// It refuses any review while the operator has one of their own pending, which is not ours to send or drop.
func (g github) review(ctx context.Context, at Address, r Review, mark string) (string, error) {
	type submitted struct {
		Review
		Event string `json:"event"`
	}
	reviews, inOne := g.repo("pulls/%d/reviews", at.Number), r.with(r.Comments)+mark
	onLines := slices.Clone(r.Comments)
	for i := range onLines {
		onLines[i].OldPath, onLines[i].OldLine = "", 0
	}
	forms := []Review{{r.Commit, r.Body + mark, onLines}, {Commit: r.Commit, Body: inOne}}
	for _, form := range forms[:min(len(onLines)+1, len(forms))] {
		url, err := g.send(ctx, at, reviews, submitted{form, "COMMENT"})
		if refusal, _ := errors.AsType[RefusedError](err); refusal.Status != 422 {
			return url, err
		}
		if url, err = g.salvage(ctx, reviews, reviewIn(mark)); url != "" || err != nil {
			return url, err
		}
	}
	return g.send(ctx, at, g.repo("issues/%d/comments", at.Number), map[string]string{"body": inOne})
}

func (g github) send(ctx context.Context, at Address, endpoint string, what any) (string, error) {
	out, err := g.api(ctx, "POST", endpoint, what)
	if err != nil {
		return "", err
	}
	posted, _ := decode[hubPost](out, nil) // it was posted all the same
	return cmp.Or(posted.URL, at.URL), nil
}

// salvage looks at what a refused request has left. It returns the address of a review that was sent after all, and drops one that is half saved.
func (g github) salvage(ctx context.Context, reviews, id string) (string, error) {
	all, err := getAll[hubPost](ctx, g, reviews)
	i := slices.IndexFunc(all, func(r hubPost) bool { return reviewIn(r.Body) == id })
	if i < 0 {
		return "", err
	}
	if all[i].State != "PENDING" {
		return all[i].URL, nil
	}
	if _, err = g.api(ctx, "DELETE", fmt.Sprint(reviews, "/", all[i].ID), nil); refused(err) {
		return "", nil // the conversation still takes it
	}
	return "", err
}
