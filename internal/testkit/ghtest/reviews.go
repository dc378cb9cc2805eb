package ghtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"okstra/internal/forge"
)

// NoSuchLine is one that no diff has. A review with a comment on it is refused, and left half saved.
const NoSuchLine = 999

// A Review is one that was posted, by the viewer unless By says otherwise.
type Review struct {
	forge.Review
	Event   string `json:"event"`
	By      string `json:"-"`
	Pending bool   `json:"-"`
}

type user struct {
	Login string `json:"login"`
}

// A listed is a review or a comment in a list.
type listed struct {
	forge.LineComment
	ID     int    `json:"id"`
	Review int    `json:"pull_request_review_id,omitempty"`
	State  string `json:"state,omitempty"`
	URL    string `json:"html_url"`
	User   user   `json:"user"`
}

// Review adds one.
func (h *Hub) Review(review Review) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reviews = append(h.reviews, review)
}

// Reviews returns the reviews that were posted, in order.
func (h *Hub) Reviews() []Review {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.reviews)
}

// Comments returns what was posted in conversations, in order.
func (h *Hub) Comments() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.comments)
}

// page gives one item a page, so that a caller which reads only the first is found out.
func (h *Hub) page(w http.ResponseWriter, r *http.Request, all []listed) {
	page, _ := strconv.Atoi(r.URL.Query().Get("page")) // the first needs no number
	if page = max(page, 1); page < len(all) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.Path, page+1))
	}
	h.send(w, append([]listed{}, all[min(page-1, len(all)):min(page, len(all))]...))
}

func (h *Hub) listedReviews(r *http.Request) (all []listed) {
	for i, review := range h.reviews {
		one := listed{ID: i + 1, State: "COMMENTED", User: user{cmp.Or(review.By, viewer)}}
		one.Body, one.URL = review.Body, fmt.Sprintf("%s/pull/%s#pullrequestreview-%d", HubURL, r.PathValue("number"), i+1)
		if review.Pending {
			one.State = "PENDING"
		}
		all = append(all, one)
	}
	return all
}

func (h *Hub) listReviews(w http.ResponseWriter, r *http.Request) { h.page(w, r, h.listedReviews(r)) }

func (h *Hub) listLineComments(w http.ResponseWriter, r *http.Request) {
	var all []listed
	for i, review := range h.reviews {
		for _, c := range review.Comments {
			all = append(all, listed{LineComment: c, ID: len(all) + 1, Review: i + 1, User: user{cmp.Or(review.By, viewer)}})
		}
	}
	h.page(w, r, all)
}

func (h *Hub) addReview(w http.ResponseWriter, r *http.Request) {
	var review Review
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&review)
	number, _ := strconv.Atoi(r.PathValue("number"))
	var why string
	switch {
	case err != nil || slices.ContainsFunc(review.Comments, func(c forge.LineComment) bool { return c.OldPath != "" || c.OldLine != 0 }):
		h.refuse(w, "a review with fields that GitHub has not: %+v, %v", review, err)
		return
	case number < 1 || number > len(h.pulls) || review.Commit != h.pulls[number-1].Commit:
		why = "The commit is not part of the pull request"
	case slices.ContainsFunc(h.reviews, func(other Review) bool { return other.Pending }):
		why = "User can only have one pending review per pull request"
	case slices.ContainsFunc(review.Comments, func(c forge.LineComment) bool { return c.Line == NoSuchLine }):
		why, review.Comments, review.Pending = "Line could not be resolved", nil, true
		h.reviews = append(h.reviews, review)
	default:
		h.reviews = append(h.reviews, review)
		h.send(w, h.listedReviews(r)[len(h.reviews)-1])
		return
	}
	w.WriteHeader(http.StatusUnprocessableEntity)
	fmt.Fprintf(w, `{"message":"Unprocessable Entity","errors":[%q]}`, why)
}

func (h *Hub) dropReview(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	if id < 1 || id > len(h.reviews) || !h.reviews[id-1].Pending {
		h.refuse(w, "the removal of review %d, which is not pending", id)
		return
	}
	h.send(w, h.listedReviews(r)[id-1])
	h.reviews = slices.Delete(h.reviews, id-1, id)
}

func (h *Hub) listedComments(r *http.Request) (all []listed) {
	for i, body := range h.comments {
		url := fmt.Sprintf("%s/pull/%s#issuecomment-%d", HubURL, r.PathValue("number"), i+1)
		all = append(all, listed{LineComment: forge.LineComment{Body: body}, ID: i + 1, URL: url, User: user{viewer}})
	}
	return all
}

func (h *Hub) listComments(w http.ResponseWriter, r *http.Request) { h.page(w, r, h.listedComments(r)) }

func (h *Hub) addComment(w http.ResponseWriter, r *http.Request) {
	var comment struct{ Body string }
	if err := json.NewDecoder(r.Body).Decode(&comment); err != nil || comment.Body == "" {
		h.refuse(w, "a comment with no body: %v", err)
		return
	}
	h.comments = append(h.comments, comment.Body)
	w.WriteHeader(http.StatusCreated)
	h.send(w, h.listedComments(r)[len(h.comments)-1])
}
