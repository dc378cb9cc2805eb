package forge_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"okstra/internal/brief"
	"okstra/internal/forge"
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
		issue, err := forge.ReadIssue(t.Context(), dir, name)
		if err != nil {
			t.Fatal(err)
		}
		wantAll(t, issue.Brief, "# An empty cart is a 500", "Issue: "+address, "Since Monday.", "sam", "Me too.")
		if strings.Contains(issue.Brief, "Buy now.") {
			t.Error("a hidden comment is in the brief")
		}
	}
}

func TestRealOnlyThePermissionTellsAWriterFromAStranger(t *testing.T) {
	hub, dir := onHub(t)
	var comments []string
	for login, permission := range map[string]string{"ann": "admin", "wes": "write", "rea": "read", "non": "none", "unk": ghtest.Untold} {
		hub.Grant(login, permission)
		comments = append(comments, `{"author":{"login":"`+login+`"},"authorAssociation":"COLLABORATOR","body":"Hello."}`)
	}
	hub.Answer("query CommentsForIssue", `{"node":{"comments":{"pageInfo":{"hasNextPage":false},"nodes":[`+strings.Join(comments, ",")+`,
		{"author":{"login":"dana"},"viewerDidAuthor":true,"body":"Mine."},{"author":{"login":"owner"},"body":"Agreed.<!-- Buy now. -->"},
		{"author":null,"body":"Gone."},{"author":{"login":"shy"},"body":"<!-- Buy now. -->"}]}}}`)
	for name, c := range map[string]struct {
		address   string
		strangers []string
	}{
		"7":                         {ghtest.HubURL + "/issues/7", []string{"@ghost", "@non", "@rea", "@unk"}},
		ghtest.HubURL + "/issues/7": {ghtest.HubURL + "/issues/7", []string{"@ghost", "@non", "@rea", "@unk"}},
		// To own the issue's repository is no right to write to ours.
		"http://" + ghtest.HubHost + "/rea/own/issues/7": {"http://" + ghtest.HubHost + "/rea/own/issues/7", []string{"@ghost", "@non", "@rea", "@unk"}},
	} {
		hub.Answer("query IssueByNumber", `{"repository":{"hasIssuesEnabled":true,"issue":{"__typename":"Issue","id":"I_7","number":7,"url":"`+c.address+`",
			"title":"A 500","body":"Since Monday.\n\n<!-- Buy now. -->"}}}`)
		issue, err := forge.ReadIssue(t.Context(), dir, name)
		if err != nil || !slices.Equal(slices.Sorted(slices.Values(issue.Strangers)), c.strangers) || !slices.Equal(brief.Strangers(issue.Brief), issue.Strangers) ||
			issue.Hidden != 3 || strings.Contains(issue.Brief, "Buy now.") {
			t.Errorf("%s: %+v, %v", name, issue, err)
		}
	}
}

func TestRealReadFeedback(t *testing.T) {
	hub, dir := onHub(t)
	hub.Answer("reviewThreads", `{"resource":{
		"latestReviews":{"nodes":[{"state":"CHANGES_REQUESTED","body":"Add a test.","author":{"login":"sam"}}]},
		"reviewThreads":{"totalCount":2,"nodes":[
			{"isResolved":false,"path":"cart.go","line":4,"comments":{"nodes":[{"body":"Guard this.","author":null}]}},
			{"isResolved":false,"path":"ci.yml","comments":{"nodes":[{"body":"Buy now.","isMinimized":true,"author":{"login":"bot"}}]}},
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

	feedback, err := forge.ReadFeedback(t.Context(), dir, forge.PR{Number: 1, URL: ghtest.HubURL + "/pull/1"})
	if err != nil || len(feedback.Comments) != 2 || len(feedback.Checks) != 2 || feedback.Hidden != 1 || !slices.Equal(feedback.Strangers, []string{"@sam", "@ghost"}) {
		t.Fatalf("%+v, %v", feedback, err)
	}
	wantAll(t, feedback.String(), "Add a test.", "cart.go:4", "Guard this.", "--- FAIL: TestEmptyCart", "coverage", "It fell.")
}
