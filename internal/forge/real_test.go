package forge_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/forge"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
)

// These tests run the real gh, against a mock of GitHub on loopback.

// onHub returns a hub, and the folder of a repository that has it as its origin.
func onHub(t *testing.T) (*ghtest.Hub, string) {
	t.Helper()
	hub := ghtest.NewHub(t)
	hub.Install()
	repo := gittest.New(t, gittest.Files{"cart.go": "package shop\n"})
	repo.Git("remote", "add", "origin", ghtest.HubURL+".git")
	return hub, repo.Dir
}

func TestRealAuthStatus(t *testing.T) {
	_, dir := onHub(t)
	if err := forge.SiteOf(t.Context(), dir).AuthStatus(t.Context(), dir); err != nil {
		t.Errorf("logged in: %v", err)
	}
	t.Setenv("GH_TOKEN", "made-up-and-expired")
	if err := forge.SiteOf(t.Context(), dir).AuthStatus(t.Context(), dir); !errors.Is(err, forge.ErrNotLoggedIn) {
		t.Errorf("with a token that is refused: %v", err)
	}
	t.Setenv("GH_TOKEN", "")
	_, err := forge.FindPR(t.Context(), dir, "cart")
	if status := forge.SiteOf(t.Context(), dir).AuthStatus(t.Context(), dir); !errors.Is(status, forge.ErrNotLoggedIn) || !errors.Is(err, forge.ErrNotLoggedIn) {
		t.Errorf("logged out: %v, %v", status, err)
	}
}

func TestRealPullRequestsAreOpenedAndFound(t *testing.T) {
	hub, dir := onHub(t)
	for i, head := range []string{sample.Head, "dana:" + sample.Head} {
		if pr, err := forge.FindPR(t.Context(), dir, head); pr != nil || err != nil {
			t.Fatalf("%s, before: %v, %v", head, pr, err)
		}
		wanted := sample
		wanted.Head = head
		created, err := poster(dir).CreatePR(t.Context(), wanted)
		if err != nil || created.Number != i+1 {
			t.Fatalf("%s: created %v, %v", head, created, err)
		}
		if found, err := forge.FindPR(t.Context(), dir, head); err != nil || found == nil || *found != created {
			t.Errorf("%s: found %v, %v; want %v", head, found, err, created)
		}
	}
	own := ghtest.Pull{Owner: "owner", Branch: sample.Head, Base: sample.Base, Title: sample.Title, Body: sample.Body, Draft: true}
	forked := own
	forked.Owner = "dana"
	if diff := cmp.Diff([]ghtest.Pull{own, forked}, hub.Pulls()); diff != "" {
		t.Error(diff)
	}
	if _, err := poster(dir).CreatePR(t.Context(), sample); err == nil || !strings.Contains(err.Error(), "already exists") {
		t.Errorf("a second one: %v", err)
	}
}

func TestRealAStrangersBranchOfTheSameNameIsNotOurs(t *testing.T) {
	hub, dir := onHub(t)
	hub.Open(ghtest.Pull{Owner: "sam", Branch: "cart", Base: "main"})
	if pr, err := forge.FindPR(t.Context(), dir, "cart"); pr != nil || err != nil {
		t.Errorf("found %v, %v", pr, err)
	}
}

func TestRealViewPR(t *testing.T) {
	hub, dir := onHub(t)
	hub.Open(ghtest.Pull{Owner: "sam", Branch: "cart", Base: "main", Commit: "c0ffee", Title: sample.Title, Body: sample.Body})
	want := forge.Submission{Number: 1, URL: ghtest.HubURL + "/pull/1", Title: sample.Title, Body: sample.Body, Base: "main", Head: "c0ffee"}
	want.Author.Login = "sam"
	for _, name := range []string{"1", want.URL, want.URL + "/files"} {
		if got, err := forge.ViewPR(t.Context(), dir, name); err != nil || got != want {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
	if _, err := forge.ViewPR(t.Context(), dir, "2"); err == nil || !strings.Contains(err.Error(), "Could not resolve") {
		t.Errorf("one that is not there: %v", err)
	}
}

func TestRealAReviewIsPostedOnce(t *testing.T) {
	hub, dir := onHub(t)
	hub.Open(ghtest.Pull{Owner: "sam", Branch: "cart", Base: "main", Commit: "c0ffee"})
	address := ghtest.HubURL + "/pull/1"
	review := forge.Review{Commit: "c0ffee", Body: sample.Body, Comments: []forge.LineComment{{Path: "cart.go", Line: 4, Side: forge.NewSide, Body: sample.Title}}}
	for _, id := range []string{"1", "2", "2", "1"} {
		if at, err := post(t, poster(dir), address, id, review); err != nil || at != address+"#pullrequestreview-"+id {
			t.Errorf("review %s: %s, %v", id, at, err)
		}
	}
	posted := hub.Reviews()
	if len(posted) != 2 || posted[0].Event != "COMMENT" || !strings.HasPrefix(posted[0].Body, review.Body) || !cmp.Equal(posted[0].Comments, review.Comments) || posted[1].Comments != nil {
		t.Errorf("posted: %+v", posted)
	}
}

func post(t *testing.T, p forge.Poster, address, id string, review forge.Review) (string, error) {
	said, err := forge.ReadSaid(t.Context(), p.Dir, address)
	if err != nil {
		return "", err
	}
	return p.PostReview(t.Context(), address, id, review, said)
}

func TestRealOnlyAWritersMarkCountsAsSaid(t *testing.T) {
	hub, dir := onHub(t)
	hub.Open(ghtest.Pull{Owner: "sam", Branch: "cart", Base: "main"})
	hub.Grant("wes", "write")
	on := func(line int) forge.LineComment {
		return forge.LineComment{Path: "cart.go", Line: line, Side: forge.NewSide}
	}
	for line, by := range []string{"sam", "wes"} {
		hub.Review(ghtest.Review{By: by, Review: forge.Review{Body: "<!-- okstra review x -->", Comments: []forge.LineComment{on(line + 1)}}})
	}
	hub.Review(ghtest.Review{By: "wes", Review: forge.Review{Body: "By hand.", Comments: []forge.LineComment{on(3)}}})
	said, err := forge.ReadSaid(t.Context(), dir, ghtest.HubURL+"/pull/1")
	if got := []bool{said.Covers(on(1)), said.Covers(on(2)), said.Covers(on(3))}; err != nil || !cmp.Equal(got, []bool{false, true, false}) {
		t.Errorf("covered: %v, %v", got, err)
	}
}

func TestRealARefusedReviewIsPostedInAnotherForm(t *testing.T) {
	address, unplaced := ghtest.HubURL+"/pull/1", forge.LineComment{Path: "cart.go", Line: ghtest.NoSuchLine, Side: forge.NewSide, Body: "It divides."}
	for name, c := range map[string]struct {
		commit, at       string
		pending          []ghtest.Review
		reviews, comment int
	}{
		"a line that cannot be placed":      {commit: "c0ffee", at: "#pullrequestreview-", reviews: 1},
		"a commit that is gone":             {commit: "gone", at: "#issuecomment-1", comment: 1},
		"the operator's own pending review": {commit: "c0ffee", at: "#issuecomment-1", pending: []ghtest.Review{{Review: forge.Review{Body: "Mine."}}}, reviews: 1, comment: 1},
	} {
		t.Run(name, func(t *testing.T) {
			hub, dir := onHub(t)
			hub.Open(ghtest.Pull{Owner: "sam", Branch: "cart", Base: "main", Commit: "c0ffee"})
			for _, review := range c.pending {
				review.Pending = true
				hub.Review(review)
			}
			for range 2 {
				at, err := post(t, poster(dir), address, "1", forge.Review{Commit: c.commit, Body: "One finding.", Comments: []forge.LineComment{unplaced}})
				if err != nil || !strings.HasPrefix(at, address+c.at) {
					t.Fatalf("%s, %v", at, err)
				}
			}
			reviews, texts := hub.Reviews(), hub.Comments()
			if len(reviews) != c.reviews || len(texts) != c.comment || (c.reviews == 1 && reviews[0].Pending != (c.pending != nil)) {
				t.Fatalf("%+v, %q", reviews, texts)
			}
			if texts == nil {
				texts = []string{reviews[0].Body}
			}
			wantAll(t, texts[0], "One finding.", "cart.go:999", "It divides.")
			if said, err := forge.ReadSaid(t.Context(), dir, address); err != nil || !said.Covers(unplaced) {
				t.Errorf("a later review would say it again: %v", err)
			}
		})
	}
}

func TestRealABodyIsReadAndReplacedAsItIs(t *testing.T) {
	hub, dir := onHub(t)
	hub.Open(ghtest.Pull{Owner: "owner", Branch: "cart", Base: "main"})
	address := ghtest.HubURL + "/pull/1"
	if body, err := forge.PRBody(t.Context(), dir, address); body != "" || err != nil {
		t.Errorf("an empty one: %q, %v", body, err)
	}
	for _, want := range []string{sample.Body, "42", "@a {owner} \"b\"\r\n장바구니\n"} {
		err := poster(dir).SetPRBody(t.Context(), address, want)
		if got, unread := forge.PRBody(t.Context(), dir, address); got != want || err != nil || unread != nil {
			t.Errorf("%q came back as %q: %v, %v", want, got, err, unread)
		}
	}
	if _, err := forge.PRBody(t.Context(), dir, ghtest.HubURL+"/pull/2"); err == nil || !strings.Contains(err.Error(), "Not Found") {
		t.Errorf("one that is not there: %v", err)
	}
}

func TestRealAllThatIsPostedIsMadePublicFirst(t *testing.T) {
	hub, dir := onHub(t)
	hub.Open(ghtest.Pull{Owner: "sam", Branch: "cart", Base: "main", Commit: "c0ffee"})
	p, address := forge.Poster{Dir: dir, Public: strings.NewReplacer("private", "public").Replace}, ghtest.HubURL+"/pull/1"
	_, created := p.CreatePR(t.Context(), forge.NewPR{Base: "main", Head: "fee", Title: "private", Body: "private"})
	_, reviewed := post(t, p, address, "1", forge.Review{
		Commit: "c0ffee", Body: "private", Comments: []forge.LineComment{{Path: "cart.go", Line: 4, Side: forge.NewSide, Body: "private"}},
	})
	if err := errors.Join(created, reviewed, p.SetPRBody(t.Context(), address, "private")); err != nil {
		t.Fatal(err)
	}
	pulls, review := hub.Pulls(), hub.Reviews()[0]
	for _, posted := range []string{pulls[0].Body, pulls[1].Title, pulls[1].Body, review.Body, review.Comments[0].Body} {
		if !strings.HasPrefix(posted, "public") {
			t.Errorf("%q was posted", posted)
		}
	}
}
