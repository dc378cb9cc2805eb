package forge

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/text"
)

// A Submission is a pull request as its reviewer needs it. Title and Body are its author's words.
type Submission struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	Author struct {
		Login string `json:"login"`
	} `json:"author"`
	Base string `json:"baseRefName"`
	Head string `json:"headRefOid"`
}

// ViewPR reads the pull request that a number or an address names.
func ViewPR(ctx context.Context, dir, name string) (pr Submission, err error) {
	out, err := run(ctx, dir, "", "pr", "view", name, "--json=number,url,title,body,author,baseRefName,headRefOid")
	if err != nil {
		return pr, err
	}
	if err := json.Unmarshal([]byte(out), &pr); err != nil {
		return pr, fmt.Errorf("gh pr view printed no JSON (%w); update gh", err)
	}
	if _, ok := ParsePRAddress(pr.URL); !ok || pr.Head == "" || pr.Base == "" {
		return pr, fmt.Errorf("gh pr view did not say where pull request %s is; update gh", name)
	}
	pr.URL, pr.Title, pr.Author.Login = text.Line(pr.URL), text.Line(pr.Title), text.Line(pr.Author.Login)
	return pr, nil
}

// A PRAddress is where a pull request is.
type PRAddress struct {
	Host, Owner, Name string
	Number            int
}

// ParsePRAddress reads the address of a pull request, or of one of its tabs.
func ParsePRAddress(address string) (PRAddress, bool) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") {
		return PRAddress{}, false
	}
	parts := strings.Split(strings.Trim(u.Path, "/"), "/")
	if len(parts) < 4 || parts[2] != "pull" {
		return PRAddress{}, false
	}
	number, err := strconv.Atoi(parts[3])
	return PRAddress{Host: u.Hostname(), Owner: parts[0], Name: parts[1], Number: number}, err == nil && number > 0
}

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
}

// Side says which of a diff's two files a line is counted in.
type Side string

// The sides.
const (
	OldSide Side = "LEFT"
	NewSide Side = "RIGHT"
)

type postedReview struct {
	Body string `json:"body"`
	URL  string `json:"html_url"`
}

// PostReview leaves a review on the pull request at address, and returns where it is.
// One with the same id that is there already is not left again.
func (p Poster) PostReview(ctx context.Context, address, id string, review Review) (string, error) {
	endpoint, err := pullEndpoint(address, "/reviews")
	if err != nil {
		return "", err
	}
	mark := fmt.Sprintf("<!-- okstra review %s -->", id)
	out, err := run(ctx, p.Dir, "", append(endpoint, "--paginate")...)
	if err != nil {
		return "", err
	}
	for pages := json.NewDecoder(strings.NewReader(out)); pages.More(); {
		var page []postedReview
		if err := pages.Decode(&page); err != nil {
			return "", fmt.Errorf("gh api printed no list of reviews (%w); update gh", err)
		}
		for _, posted := range page {
			if strings.Contains(posted.Body, mark) {
				return text.Line(posted.URL), nil
			}
		}
	}
	review.Body, review.Comments = p.Public(review.Body)+"\n\n"+mark, slices.Clone(review.Comments)
	for i, comment := range review.Comments {
		review.Comments[i].Body = p.Public(comment.Body)
	}
	request, err := json.Marshal(struct {
		Review
		Event string `json:"event"`
	}{review, "COMMENT"})
	if err != nil {
		return "", err
	}
	if out, err = run(ctx, p.Dir, string(request), append(endpoint, "--method=POST", "--input=-")...); err != nil {
		return "", err
	}
	var posted postedReview
	if json.Unmarshal([]byte(out), &posted) != nil || posted.URL == "" {
		return address, nil // it was posted all the same
	}
	return text.Line(posted.URL), nil
}
