package forge_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/brief"
	"okstra/internal/forge"
	"okstra/internal/testkit/ghtest"
)

const firstPull = ghtest.HubURL + "/pull/1"

func withPull(t *testing.T) (*ghtest.Hub, string) {
	hub, dir := onHub(t)
	hub.Open(ghtest.Pull{Owner: "owner", Branch: "cart", Base: "main", Commit: "c0ffee"})
	return hub, dir
}

func status(t *testing.T, dir, address string) forge.Status {
	t.Helper()
	s, err := forge.ReadStatus(t.Context(), dir, address)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// asked has a line for each request, with a * after an author who may write.
func asked(s forge.Status) (lines []string) {
	for _, r := range s.Requests {
		words := []string{fmt.Sprint(r.Kind, " ", r.Line)}
		for _, remark := range r.Remarks {
			words = append(words, remark.Author+map[bool]string{true: "*"}[remark.MayWrite], remark.Words)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func TestRealEveryPageOfEveryKindOfRequestIsRead(t *testing.T) {
	hub, dir := withPull(t)
	hub.Grant("wes", "write")
	by := ghtest.By
	hub.Discuss(1, ghtest.Talk{
		Reviews: []string{
			by("wes", "CHANGES_REQUESTED", "Add a test."), by("wes", "COMMENTED", "And a log."), by("ann", "CHANGES_REQUESTED", "Settled."),
			by("ann", "APPROVED", "LGTM, thanks! 🎉"), by("sam", "DISMISSED", "No."), by("dana", "PENDING", "Not sent."), by("sam", "APPROVED", "고쳐 주세요"),
		},
		Comments: []string{by("coverbot", "", "It fell."), `{"body":"Buy now.","isMinimized":true}`, by("owner", "", "Rename it.")},
		Threads: []ghtest.Thread{
			{Line: 1, Resolved: true, Comments: []string{by("wes", "", "Settled.")}},
			{Line: 2, Comments: []string{by("dana", "PENDING", "Not sent.")}},
			{Line: 3, Comments: []string{by("lintbot", "", "a"), by("wes", "", "b"), by("sam", "", "c"), by("wes", "", "d"), by("wes", "", "e")}},
		},
	})
	s := status(t, dir, firstPull)
	if diff := cmp.Diff([]string{
		"verdict 0 @wes* Add a test.", "comment 0 @wes* And a log.", "comment 0 @sam 고쳐 주세요",
		"thread 3 @lintbot a @wes* b @sam c @wes* d @wes* e", "comment 0 @owner* Rename it.",
	}, asked(s)); diff != "" || s.Hidden != 1 || !slices.Equal(s.Holds, []forge.Hold{forge.ChangesRequested}) {
		t.Errorf("%s%d hidden, holds %v", diff, s.Hidden, s.Holds)
	}
}

func TestRealOnlyGreenChecksAndNoHoldAreReady(t *testing.T) {
	hub, dir := withPull(t)
	job := ghtest.Job
	green := []string{job(1, "lint", "SUCCESS"), job(2, "docs", "SKIPPED")}
	after := func(more ...string) ghtest.Talk { return ghtest.Talk{Checks: slices.Concat(green, more)} }
	merging := func(fields string) ghtest.Talk { return ghtest.Talk{Checks: green, Merge: fields} }
	for name, c := range map[string]struct {
		talk   ghtest.Talk
		checks forge.Checks
		holds  []forge.Hold
	}{
		"green":            {after(), forge.Green, nil},
		"none yet":         {ghtest.Talk{}, forge.NoChecks, nil},
		"all skipped":      {ghtest.Talk{Checks: green[1:]}, forge.NoChecks, nil},
		"running":          {after(job(3, "test", "")), forge.Pending, nil},
		"expected":         {after(`{"context":"ci","state":"EXPECTED"}`), forge.Pending, nil},
		"failed, and more": {after(`{"context":"ci","state":"ERROR"}`, job(3, "test", "")), forge.Failing, nil},
		"out of time":      {after(job(3, "test", "CANCELLED")), forge.Failing, nil},
		"replaced":         {after(job(3, "test", "CANCELLED"), job(4, "test", "SUCCESS")), forge.Green, nil},
		"conflict":         {merging(`"mergeable":"CONFLICTING","mergeStateStatus":"DIRTY"`), forge.Green, []forge.Hold{forge.Conflict}},
		"not tried":        {merging(`"mergeable":"UNKNOWN"`), forge.Green, []forge.Hold{forge.Undetermined}},
		"behind":           {merging(`"mergeable":"MERGEABLE","mergeStateStatus":"BEHIND"`), forge.Green, []forge.Hold{forge.Behind}},
		"a rule":           {merging(`"mergeable":"MERGEABLE","mergeStateStatus":"BLOCKED"`), forge.Green, []forge.Hold{forge.Rules}},
		"unapproved":       {merging(`"mergeable":"MERGEABLE","mergeStateStatus":"BLOCKED","reviewDecision":"REVIEW_REQUIRED"`), forge.Green, []forge.Hold{forge.Unapproved}},
	} {
		hub.Discuss(1, c.talk)
		if s := status(t, dir, firstPull); s.Checks != c.checks || !slices.Equal(s.Holds, c.holds) || s.Ready() != (c.checks == forge.Green && c.holds == nil) {
			t.Errorf("%s: %+v", name, s)
		}
	}
	hub.Discuss(1, after())
	for state, want := range map[string]forge.Life{"MERGED": forge.Merged, "CLOSED": forge.Closed} {
		hub.End(1, state)
		open, _ := forge.FindPR(t.Context(), dir, "cart")
		latest, err := forge.LatestPR(t.Context(), dir, "cart")
		if s := status(t, dir, firstPull); s.Life != want || s.Ready() || err != nil || open != nil || latest == nil || *latest != s.Listed {
			t.Errorf("%s: %+v, %+v, %+v, %v", state, s, open, latest, err)
		}
	}
}

func TestRealAJobHasTheErrorOfALogHoweverMuchIsSaid(t *testing.T) {
	hub, dir := withPull(t)
	talk := ghtest.Talk{Checks: []string{ghtest.Job(8, "slow", "CANCELLED"), ghtest.Job(9, "test", "FAILURE")}}
	long := ghtest.By("sam", "", strings.Repeat("word ", 1000))
	for range 8 {
		talk.Threads = append(talk.Threads, ghtest.Thread{Comments: []string{long, long}})
	}
	talk.Threads = append(talk.Threads, ghtest.Thread{Comments: []string{ghtest.By("owner", "", "First."), long, long, long, long, ghtest.By("owner", "", "Last.")}})
	hub.Discuss(1, talk)
	hub.Handle("GET /repos/owner/project/actions/jobs/8/logs", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) })
	hub.Handle("GET /repos/owner/project/actions/jobs/9/logs", http.RedirectHandler("/stored", http.StatusFound).ServeHTTP)
	hub.Handle("GET /stored", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		lines := func(n int, line string) { fmt.Fprint(w, strings.Repeat("2026-01-02T03:04:05.6789012Z "+line+"\n", n)) }
		lines(900, "downloading")
		lines(1, "\x1b[31m--- FAIL: TestEmptyCart\x1b[0m")
		lines(1, "##[error]Process completed with exit code 1.")
		lines(900, "uploading")
		lines(1, "##[error]No report was found.")
		lines(900, "Post job cleanup.")
	})
	job, _ := forge.Job(t.Context(), dir, []forge.Status{status(t, dir, firstPull)})
	wantAll(t, job, "> --- FAIL: TestEmptyCart\n> ##[error]Process", "No report was found.", "slow was cancelled", "could not be read", "First.", "left out here: 2", "Last.", "did not fit here")
	if len(job) > 65<<10 || strings.Contains(job, "cleanup") || !slices.Equal(brief.Strangers(job), []string{"@sam"}) {
		t.Errorf("%d bytes, by %v", len(job), brief.Strangers(job))
	}
}

// answering returns an interruption of the requests whose address holds part.
func answering(part string, status int, body string, header ...string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.Method+" "+r.URL.String(), part) {
			return false
		}
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
		return true
	}
}

// A server's clock, and the same 90 seconds later.
const serverTime, reset = "Thu, 01 Jan 2026 00:00:00 GMT", "1767225690"

func wantWait(t *testing.T, name string, err error, want time.Duration) {
	t.Helper()
	limit, _ := errors.AsType[forge.RateLimitError](err)
	if _, refused := errors.AsType[forge.RefusedError](err); err == nil || refused || limit.Wait != want {
		t.Errorf("%s: %v, want a wait of %v", name, err, want)
	}
}

func TestRealARateLimitSaysHowLongToWait(t *testing.T) {
	hub, dir := withPull(t)
	hub.Discuss(1, ghtest.Talk{Comments: []string{ghtest.By("wes", "", "Rename it.")}})
	spent := []string{"Date", serverTime, "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", reset}
	const secondary = `{"message":"You have exceeded a secondary rate limit."}`
	for name, c := range map[string]struct {
		answer func(http.ResponseWriter, *http.Request) bool
		wait   time.Duration
	}{
		"GraphQL's points":  {answering("graphql", 200, `{"errors":[{"type":"RATE_LIMITED","message":"API rate limit exceeded"}]}`, spent...), 90 * time.Second},
		"a permission":      {answering("permission", 403, `{"message":"API rate limit exceeded"}`, spent...), 90 * time.Second},
		"with a time":       {answering("graphql", 429, secondary, "Retry-After", "7"), 7 * time.Second},
		"with no time":      {answering("graphql", 403, secondary, "X-Ratelimit-Remaining", "9", "X-Ratelimit-Reset", reset), time.Minute},
		"a server in fault": {answering("graphql", 502, "<html>", "Content-Type", "text/html"), 0},
	} {
		hub.Interrupt(c.answer)
		_, err := forge.ReadStatus(t.Context(), dir, firstPull)
		wantWait(t, name, err, c.wait)
	}
	hub.Interrupt(answering("graphql", 403, secondary))
	_, err := forge.FindPR(t.Context(), dir, "cart")
	wantWait(t, "a list", err, time.Minute)
}
