package forge_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/forge"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/glabtest"
)

// These tests run the real glab, against a mock of GitLab on loopback.

const firstRequest = glabtest.URL + "/-/merge_requests/1"

func onLab(t *testing.T) (*glabtest.Lab, gittest.Repo) {
	t.Helper()
	lab := glabtest.New(t)
	lab.Install()
	repo := gittest.New(t, gittest.Files{"cart.go": "package shop\n"})
	repo.Git("remote", "add", "origin", glabtest.URL+".git")
	return lab, repo
}

func TestRealGitLabNeedsALoginForThatVeryHost(t *testing.T) {
	_, repo := onLab(t)
	ctx, site := t.Context(), forge.SiteOf(t.Context(), repo.Dir)
	if err := site.AuthStatus(ctx, repo.Dir); err != nil || site.Kind != forge.GitLab {
		t.Errorf("logged in: %#v, %v", site, err)
	}
	t.Setenv("GITLAB_TOKEN", "made-up-and-expired")
	if err := site.AuthStatus(ctx, repo.Dir); !errors.Is(err, forge.ErrNotLoggedIn) {
		t.Errorf("with a token that is refused: %v", err)
	}
	// The lab is the proxy, and would fail the test if that token were sent.
	if _, err := forge.ViewPR(ctx, repo.Dir, "http://other.localhost/a/b/-/merge_requests/1"); err == nil || !strings.Contains(err.Error(), "glab auth login --hostname other.localhost") {
		t.Errorf("another host: %v", err)
	}
	t.Setenv("GITLAB_HOST", "https://other.localhost")
	repo.Git("remote", "set-url", "origin", "git@other.localhost:a/b")
	if site := forge.SiteOf(ctx, repo.Dir); site.Kind != forge.GitLab {
		t.Errorf("the host of the environment: %#v", site)
	}
}

func TestRealMergeRequestsAreOpenedFoundAndEdited(t *testing.T) {
	lab, repo := onLab(t)
	ctx, dir := t.Context(), repo.Dir
	repo.Git("remote", "add", "mine", "git@"+glabtest.Host+":"+glabtest.Fork+".git")
	lab.Open(glabtest.Request{Branch: sample.Head, Base: "main", Source: 9})
	for i, head := range []string{sample.Head, "dana:" + sample.Head} {
		if pr, err := forge.FindPR(ctx, dir, head); pr != nil || err != nil {
			t.Fatalf("%s, before: %v, %v", head, pr, err)
		}
		wanted := sample
		wanted.Head = head
		created, err := poster(dir).CreatePR(ctx, wanted)
		if found, unread := forge.FindPR(ctx, dir, head); err != nil || unread != nil || found == nil || *found != created || created.Number != i+2 {
			t.Fatalf("%s: created %v, %v; found %v, %v", head, created, err, found, unread)
		}
		if mr := lab.Requests()[i+1]; mr.Source != i+1 || mr.Target != 1 || mr.Title != "Draft: "+sample.Title || mr.Description != sample.Body || mr.Base != "main" {
			t.Errorf("%s: %+v", head, mr)
		}
	}
	if _, err := poster(dir).CreatePR(ctx, sample); err == nil || !strings.Contains(err.Error(), "already exists") {
		t.Errorf("a second one: %v", err)
	}
	lab.Change(func(s *glabtest.State) { s.Requests[1].State, s.Requests[0].SHA = "merged", "c0ffee" })
	if pr, err := forge.LatestPR(ctx, dir, sample.Head); err != nil || pr == nil || pr.Number != 2 || pr.Life != forge.Merged {
		t.Errorf("once merged: %+v, %v", pr, err)
	}

	const harmless = "\\/merge\n```\n /approve all\n```\n/usr/bin is a folder\n\\/close"
	err := poster(dir).SetPRBody(ctx, firstRequest, "/merge\r\n```\n/approve all\n```\n/usr/bin is a folder\n\r/close")
	if body, unread := forge.PRBody(ctx, dir, firstRequest); err != nil || unread != nil || body != harmless {
		t.Errorf("quick actions: %q, %v, %v", body, err, unread)
	}
	for _, name := range []string{"1", firstRequest + "/diffs"} {
		if pr, err := forge.ViewPR(ctx, dir, name); err != nil || pr.URL != firstRequest || pr.Head != "c0ffee" || pr.Base != "main" || pr.Body != harmless {
			t.Errorf("%s: %+v, %v", name, pr, err)
		}
	}

	command, _ := forge.ByHand(ctx, dir, forge.NewPR{Base: "main", Head: "dana:cart", Title: "x"}, "text.md")
	help, err := exec.Command("glab", "mr", "create", "--help").CombinedOutput()
	wantAll(t, command, "glab mr create", "--head "+glabtest.Fork)
	for word := range strings.FieldsSeq(command) {
		if strings.HasPrefix(word, "--") && !strings.Contains(string(help), word+" ") {
			t.Errorf("glab mr create does not take %s: %v", word, err)
		}
	}
}

func TestRealReadAnIssueOfGitLab(t *testing.T) {
	lab, repo := onLab(t)
	address := glabtest.URL + "/-/issues/7"
	notes, _ := json.Marshal([]glabtest.Note{
		{Author: glabtest.Wes, Body: "changed the label", System: true}, {Author: glabtest.Wes, Body: "The customer is Acme.", Internal: true},
		{Author: glabtest.Rea, Body: "Me too."}, {Author: glabtest.Sam, Body: "And me."}, {Author: glabtest.Wes, Body: "Answer 0."},
	})
	lab.Change(func(s *glabtest.State) {
		s.Answers["issues/7"], s.Answers["issues/7/notes"] = `{"title":"A 500","description":"Since Monday.","web_url":"`+address+`"}`, string(notes)
	})
	for _, name := range []string{"7", address} {
		issue, err := forge.ReadIssue(t.Context(), repo.Dir, name)
		if err != nil || !slices.Equal(issue.Strangers, []string{"@rea", "@sam"}) || issue.Hidden != 1 || strings.Contains(issue.Brief, "Acme") || strings.Contains(issue.Brief, "label") {
			t.Errorf("%s: %+v, %v", name, issue, err)
		}
		wantAll(t, issue.Brief, "# A 500", "Issue: "+address, "Since Monday.", "@wes.k, who has write access, wrote:\n> Answer 0.")
	}
}

func TestRealDiscussionsAndPipelines(t *testing.T) {
	lab, repo := onLab(t)
	lab.Open(glabtest.Request{Branch: "cart", Base: "main", SHA: "c0ffee"})
	lab.Change(func(s *glabtest.State) {
		s.Answers["repository/commits/new"], s.Answers["repository/commits/stale"] = `{"parent_ids":["ba5e","c0ffee"]}`, `{"parent_ids":["ba5e","old"]}`
		s.Answers["pipelines/5/jobs"] = `[{"id":1,"name":"lint","status":"failed","allow_failure":true},{"id":2,"name":"build","status":"success"}]`
		s.Answers["pipelines/6/jobs"] = `[{"id":1,"status":"success"},{"id":2,"status":"running"},{"id":3,"name":"test","status":"failed"}]`
		s.Answers["pipelines/6/bridges"] = `[{"id":4,"name":"deploy","status":"failed"}]`
		s.Answers["jobs/3/trace"] = "section_start:1:step_script\r\x1b[0K\x1b[31m--- FAIL: TestEmptyCart\x1b[0m\nsection_end:2:step_script\r\x1b[0K" +
			strings.Repeat("Uploading artifacts\n", 900) + "\x1b[31;1mERROR: Job failed: exit code 1\n"
	})
	run := func(id int, sha, ref, status string) map[string]any {
		return map[string]any{"id": id, "project_id": 1, "sha": sha, "ref": ref, "status": status}
	}
	green := run(5, "c0ffee", "cart", "success")
	var s forge.Status
	for _, c := range []struct {
		pipeline map[string]any
		merge    string
		checks   forge.Checks
		holds    []forge.Hold
	}{
		{green, "mergeable", forge.Green, nil},
		{nil, "mergeable", forge.NoChecks, nil},
		{run(5, "old", "cart", "success"), "mergeable", forge.NoChecks, nil},
		{run(5, "new", "refs/merge-requests/1/merge", "success"), "mergeable", forge.Green, nil},
		{run(5, "stale", "refs/merge-requests/1/merge", "success"), "mergeable", forge.NoChecks, nil},
		{run(5, "c0ffee", "cart", "running"), "ci_still_running", forge.Pending, nil},
		{run(5, "c0ffee", "cart", "failed"), "ci_must_pass", forge.Failing, nil},
		{green, "conflict", forge.Green, []forge.Hold{forge.Conflict}},
		{green, "checking", forge.Green, []forge.Hold{forge.Undetermined}},
		{green, "merge_time", forge.Green, []forge.Hold{forge.Rules}},
		{run(6, "c0ffee", "cart", "running"), "not_approved", forge.Failing, []forge.Hold{forge.Unapproved}},
	} {
		lab.Change(func(s *glabtest.State) { s.Requests[0].Pipeline, s.Requests[0].MergeStatus = c.pipeline, c.merge })
		if s = status(t, repo.Dir, firstRequest); s.Checks != c.checks || !slices.Equal(s.Holds, c.holds) || s.Ready() != (c.checks == forge.Green && c.holds == nil) {
			t.Errorf("%v, %s: %+v", c.pipeline, c.merge, s)
		}
	}
	job, _ := forge.Job(t.Context(), repo.Dir, []forge.Status{s})
	if wantAll(t, job, "test fails", "> --- FAIL: TestEmptyCart", "exit code 1", "deploy fails"); strings.Contains(job, "Uploading") || strings.Contains(job, "section_") {
		t.Error(job)
	}

	alone := func(n glabtest.Note) glabtest.Discussion {
		return glabtest.Discussion{Individual: true, Notes: []glabtest.Note{n}}
	}
	lab.Change(func(s *glabtest.State) {
		s.Requests[0].Discussions = []glabtest.Discussion{
			alone(glabtest.Note{Author: glabtest.Wes, Body: "added 1 commit", System: true}),
			alone(glabtest.Note{Author: glabtest.User{ID: 9, Username: "project_1_bot_ab"}, Body: "It is deployed."}),
			{Notes: []glabtest.Note{{Author: glabtest.Wes, Body: "Settled.", Resolvable: true, Resolved: true}}},
			{Notes: []glabtest.Note{
				{Author: glabtest.Wes, Body: "Guard this.", Resolvable: true, Position: &glabtest.Position{NewPath: "cart.go", NewLine: 4}},
				{Author: glabtest.Rea, Body: "Why?", Resolvable: true},
			}},
			alone(glabtest.Note{Author: glabtest.Dana, Body: "Rename it."}),
		}
	})
	if diff := cmp.Diff([]string{"thread 4 @wes.k* Guard this. @rea Why?", "comment 0 @dana* Rename it."}, asked(status(t, repo.Dir, firstRequest))); diff != "" {
		t.Error(diff)
	}
	for name, c := range map[string]struct {
		answer func(http.ResponseWriter, *http.Request) bool
		wait   time.Duration
	}{
		"a later page":      {answering("discussions?per_page=100&page=2", 429, "Retry later\n", "Content-Type", "text/plain", "Retry-After", "7"), 7 * time.Second},
		"a member":          {answering("members", 429, `{"message":"Too many"}`, "Date", serverTime, "RateLimit-Remaining", "0", "RateLimit-Reset", reset), 90 * time.Second},
		"a server in fault": {answering("jobs", 502, "<html>", "Content-Type", "text/html"), 0},
	} {
		lab.Change(func(s *glabtest.State) { s.Interrupt = c.answer })
		_, err := forge.ReadStatus(t.Context(), repo.Dir, firstRequest)
		wantWait(t, name, err, c.wait)
	}
}

func TestRealAReviewOnGitLabGoesOnWhereItStopped(t *testing.T) {
	lab, repo := onLab(t)
	lab.Open(glabtest.Request{Branch: "cart", Base: "main", SHA: "c0ffee"})
	review := forge.Review{Commit: "c0ffee", Body: "Four findings.\n/approve", Comments: []forge.LineComment{
		{Path: "cart.go", Line: 4, Side: forge.NewSide, Body: "Added."},
		{Path: "cart.go", Line: 4, Side: forge.OldSide, Body: "Removed."},
		{Path: "fee.go", Line: 9, Side: forge.NewSide, Body: "Kept.", OldPath: "tax.go", OldLine: 7},
		{Path: "cart.go", Line: glabtest.NoSuchLine, Side: forge.NewSide, Body: "Unplaced."},
	}}
	lab.Change(func(s *glabtest.State) { s.Interrupt = answering("/notes", 429, "{}") })
	_, err := post(t, poster(repo.Dir), firstRequest, "1", review)
	wantWait(t, "the body", err, time.Minute)
	lab.Change(func(s *glabtest.State) { s.Interrupt = nil })
	for range 2 {
		if at, err := post(t, poster(repo.Dir), firstRequest, "1", review); err != nil || at != firstRequest+"#note_4" {
			t.Fatalf("%s, %v", at, err)
		}
	}
	mr := lab.Requests()[0]
	var positions []*glabtest.Position
	for _, d := range mr.Discussions {
		positions = append(positions, d.Notes[0].Position)
	}
	if diff := cmp.Diff([]*glabtest.Position{
		{Diff: mr.Diff, Type: "text", OldPath: "cart.go", NewPath: "cart.go", NewLine: 4},
		{Diff: mr.Diff, Type: "text", OldPath: "cart.go", NewPath: "cart.go", OldLine: 4},
		{Diff: mr.Diff, Type: "text", OldPath: "tax.go", NewPath: "fee.go", OldLine: 7, NewLine: 9}, nil,
	}, positions); diff != "" {
		t.Fatal(diff)
	}
	wantAll(t, mr.Discussions[3].Notes[0].Body, "Four findings.\n\\/approve", "cart.go:999", "Unplaced.")
	said, err := forge.ReadSaid(t.Context(), repo.Dir, firstRequest)
	if err != nil || slices.ContainsFunc(review.Comments, func(c forge.LineComment) bool { return !said.Covers(c) }) {
		t.Errorf("a later review would say something again: %v", err)
	}
}

func TestRealALabelsIssuesOnGitLab(t *testing.T) {
	lab, repo := onLab(t)
	lab.Change(func(s *glabtest.State) {
		s.Answers["issues"] = `[{"id":90,"iid":9},{"id":80,"iid":8},{"id":30,"iid":3}]`
		s.Interrupt = func(_ http.ResponseWriter, r *http.Request) bool {
			if query := r.URL.Query(); query.Get("labels") != "type::bug & more" || query.Get("state") != "opened" {
				t.Errorf("it asked for %s", r.URL)
			}
			return false
		}
	})
	if numbers, err := forge.Labelled(t.Context(), repo.Dir, "type::bug & more"); err != nil || !slices.Equal(numbers, []int{3, 8, 9}) {
		t.Errorf("%v, %v", numbers, err)
	}
}
