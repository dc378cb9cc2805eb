package forge_test

import (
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
	hub.FileIssue(`"url":"`+address+`","title":"An empty cart is a 500","body":"Since Monday."`,
		`{"author":{"login":"sam"},"body":"Me too."}`, `{"author":{"login":"bot"},"body":"Buy now.","isMinimized":true}`)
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
	comments = append(comments, `{"author":{"login":"dana"},"viewerDidAuthor":true,"body":"Mine."}`, `{"author":{"login":"owner"},"body":"Agreed.<!-- Buy now. -->"}`,
		`{"author":null,"body":"Gone."}`, `{"author":{"login":"shy"},"body":"<!-- Buy now. -->"}`)
	for name, c := range map[string]struct {
		address   string
		strangers []string
	}{
		"7":                         {ghtest.HubURL + "/issues/7", []string{"@ghost", "@non", "@rea", "@unk"}},
		ghtest.HubURL + "/issues/7": {ghtest.HubURL + "/issues/7", []string{"@ghost", "@non", "@rea", "@unk"}},
		// To own the issue's repository is no right to write to ours.
		"http://" + ghtest.HubHost + "/rea/own/issues/7": {"http://" + ghtest.HubHost + "/rea/own/issues/7", []string{"@ghost", "@non", "@rea", "@unk"}},
	} {
		hub.FileIssue(`"url":"`+c.address+`","title":"A 500","body":"Since Monday.\n\n<!-- Buy now. -->"`, comments...)
		issue, err := forge.ReadIssue(t.Context(), dir, name)
		if err != nil || !slices.Equal(slices.Sorted(slices.Values(issue.Strangers)), c.strangers) || !slices.Equal(brief.Strangers(issue.Brief), issue.Strangers) ||
			issue.Hidden != 3 || strings.Contains(issue.Brief, "Buy now.") {
			t.Errorf("%s: %+v, %v", name, issue, err)
		}
	}
}
