package ghtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const hubRepository = `{"id":"R_1","name":"project","owner":{"login":"owner"},"viewerPermission":"WRITE","defaultBranchRef":{"name":"main"}}`

type query struct {
	Query     string
	Variables struct {
		HeadBranch, HeadRefName string
		Number                  int `json:"pr_number"`
		State                   []string
		cursors
		Input struct {
			BaseRefName, HeadRefName, Title, Body string
			Draft                                 bool
		}
	}
}

// graphQL tells gh's queries apart by their names.
func (h *Hub) graphQL(w http.ResponseWriter, r *http.Request) {
	var q query
	if err := json.NewDecoder(r.Body).Decode(&q); err != nil {
		h.refuse(w, "a query that is no JSON: %v", err)
		return
	}
	data := func(format string, args ...any) { fmt.Fprintf(w, `{"data":`+format+`}`, args...) }
	for word, answer := range h.queries {
		if strings.Contains(q.Query, word) {
			data("%s", answer)
			return
		}
	}
	switch asks, given := func(name string) bool { return strings.Contains(q.Query, name) }, q.Variables; {
	case asks("query UserCurrent"):
		data(`{"viewer":{"login":"dana"}}`)
	case asks("query Status"):
		data(`{"resource":%s}`, h.status(given.cursors))
	case asks("query Replies"):
		data(`{"node":{"comments":%s}}`, h.replies(given.cursors))
	case asks("query RepositoryInfo"):
		data(`{"repository":%s}`, hubRepository)
	case asks("query RepositoryNetwork"):
		data(`{"viewer":{"login":"dana"},"repo_000":%s}`, hubRepository)
	case asks("query PullRequestList"), asks("query PullRequestForBranch"):
		var nodes []string
		for i, pull := range h.pulls {
			if pull.Branch == given.HeadBranch+given.HeadRefName && (given.State == nil || slices.Contains(given.State, cmp.Or(pull.State, "OPEN"))) {
				nodes = slices.Insert(nodes, 0, h.node(i+1))
			}
		}
		data(`{"repository":{"pullRequests":{"totalCount":%d,"nodes":[%s]}}}`, len(nodes), strings.Join(nodes, ","))
	case asks("query PullRequestByNumber") && given.Number > len(h.pulls):
		fmt.Fprintf(w, `{"data":{"repository":{"pullRequest":null}},"errors":[{"type":"NOT_FOUND","path":["repository","pullRequest"],`+
			`"message":"Could not resolve to a PullRequest with the number of %d."}]}`, given.Number)
	case asks("query PullRequestByNumber"):
		data(`{"repository":{"pullRequest":%s}}`, h.node(given.Number))
	case asks("mutation PullRequestCreate"):
		in := given.Input
		pull := Pull{Owner: "owner", Branch: in.HeadRefName, Base: in.BaseRefName, Title: in.Title, Body: in.Body, Draft: in.Draft}
		if owner, branch, forked := strings.Cut(in.HeadRefName, ":"); forked {
			pull.Owner, pull.Branch = owner, branch
		}
		h.pulls = append(h.pulls, pull)
		data(`{"createPullRequest":{"pullRequest":%s}}`, h.node(len(h.pulls)))
	default:
		h.refuse(w, "the query %s", q.Query)
	}
}

func (h *Hub) node(number int) string {
	pull := h.pulls[number-1]
	quoted := func(s string) []byte {
		data, _ := json.Marshal(s) // any string can be
		return data
	}
	return fmt.Sprintf(`{"id":"PR_%d","number":%[1]d,"url":"%s/pull/%[1]d","state":%[10]q,"title":%[3]s,"body":%s,"baseRefName":%s,"headRefName":%s,`+
		`"headRefOid":%s,"isCrossRepository":%t,"author":{"id":"U_1","login":%s},"headRepositoryOwner":{"login":%[9]s}}`,
		number, HubURL, quoted(pull.Title), quoted(pull.Body), quoted(pull.Base), quoted(pull.Branch), quoted(pull.Commit), pull.Owner != "owner", quoted(pull.Owner), cmp.Or(pull.State, "OPEN"))
}
