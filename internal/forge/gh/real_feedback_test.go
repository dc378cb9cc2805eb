package gh_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"okstra/internal/forge/gh"
	"okstra/internal/testkit/ghtest"
)

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestRealReadIssue(t *testing.T) {
	hub, dir := onHub(t)
	address := ghtest.HubURL + "/issues/7"
	hub.Answer("query IssueByNumber", `{"repository":{"hasIssuesEnabled":true,"issue":{"__typename":"Issue","id":"I_7","number":7,"url":"`+address+`",
		"title":"An empty cart is a 500","body":"Since Monday."}}}`)
	hub.Answer("query CommentsForIssue", `{"node":{"comments":{"totalCount":2,"pageInfo":{"hasNextPage":false},"nodes":[
		{"author":{"login":"sam"},"body":"Me too."},{"author":{"login":"bot"},"body":"Buy now.","isMinimized":true}]}}}`)
	for _, name := range []string{"7", address} {
		issue, err := gh.ReadIssue(t.Context(), dir, name)
		if err != nil {
			t.Fatal(err)
		}
		wantAll(t, issue.Brief(), "# An empty cart is a 500", "Issue: "+address, "Since Monday.", "sam", "Me too.")
		if strings.Contains(issue.Brief(), "Buy now.") {
			t.Error("a hidden comment is in the brief")
		}
	}
}

func TestRealReadFeedback(t *testing.T) {
	hub, dir := onHub(t)
	hub.Answer("reviewThreads", `{"resource":{
		"latestReviews":{"nodes":[{"state":"CHANGES_REQUESTED","body":"Add a test.","author":{"login":"sam"}}]},
		"reviewThreads":{"totalCount":2,"nodes":[
			{"isResolved":false,"path":"cart.go","line":4,"comments":{"nodes":[{"body":"Guard this.","author":null}]}},
			{"isResolved":true,"path":"fee.go","line":null,"comments":{"nodes":[{"body":"Settled.","author":{"login":"sam"}}]}}]},
		"commits":{"nodes":[{"commit":{"statusCheckRollup":{"contexts":{"nodes":[
			{"databaseId":9,"name":"test","conclusion":"FAILURE","title":null,"detailsUrl":"`+ghtest.HubURL+`/actions/runs/8/job/9"},
			{"context":"coverage","state":"FAILURE","description":"It fell.","targetUrl":null},
			{"context":"lint","state":"SUCCESS"}]}}}}]}}}`)
	const failed = `"status":"completed","conclusion":"failure"`
	for path, answer := range map[string]string{
		"jobs/9":      `{"id":9,"run_id":8,"name":"test",` + failed + `,"steps":[{"name":"Run tests","number":2,` + failed + `}]}`,
		"runs/8":      `{"id":8,"workflow_id":3,` + failed + `}`,
		"workflows/3": `{"id":3,"name":"CI"}`,
	} {
		hub.Handle("GET /repos/owner/project/actions/"+path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
	}
	hub.Handle("GET /repos/owner/project/actions/runs/8/logs", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/zip")
		logs := zip.NewWriter(w)
		defer logs.Close()
		if log, err := logs.Create("test/2_Run tests.txt"); err == nil {
			fmt.Fprintln(log, "--- FAIL: TestEmptyCart")
		}
	})

	feedback, err := gh.ReadFeedback(t.Context(), dir, gh.PR{Number: 1, URL: ghtest.HubURL + "/pull/1"})
	if err != nil || len(feedback.Comments) != 2 || len(feedback.Checks) != 2 {
		t.Fatalf("%+v, %v", feedback, err)
	}
	wantAll(t, feedback.String(), "Add a test.", "cart.go:4", "Guard this.", "--- FAIL: TestEmptyCart", "coverage", "It fell.")
}
