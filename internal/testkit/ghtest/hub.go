package ghtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"okstra/internal/forge"
)

// The one repository of a [Hub]. gh speaks plain HTTP to this host, and to no other.
const (
	HubHost = "github.localhost"
	HubURL  = "http://" + HubHost + "/owner/project"

	madeUpToken = "made-up-token"
)

// A Hub is a mock of GitHub's API on loopback, for the real gh to talk to. It is written from GitHub's reference.
type Hub struct {
	// Env sends all of gh's requests to the hub, with a made-up token and folders of its own.
	Env []string

	t       testing.TB
	routes  *http.ServeMux
	mu      sync.Mutex
	pulls   []Pull
	reviews []Review
	// queries holds the answers that a test has given, by a word of the query.
	queries map[string]string
	// permissions holds those that a test has granted, by login. Anyone else may read.
	permissions map[string]string
}

// A Pull is an open pull request. Its number is its place among the hub's.
type Pull struct {
	Owner, Branch, Base, Commit, Title, Body string
	Draft                                    bool
}

// A Review is one that was posted.
type Review struct {
	forge.Review
	Event string `json:"event"`
}

// NewHub starts a hub. Without gh on PATH it skips the test, or fails it in CI.
func NewHub(t testing.TB) *Hub {
	t.Helper()
	if _, err := exec.LookPath("gh"); err != nil && os.Getenv("CI") != "" {
		t.Fatal("gh is not on PATH, and CI must check okstra's calls of it")
	} else if err != nil {
		t.Skip("SKIPPED: gh is not on PATH, so okstra's calls of it were not checked")
	}
	h := &Hub{t: t, routes: http.NewServeMux(), queries: map[string]string{}, permissions: map[string]string{}}
	h.Handle("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Oauth-Scopes", "repo, read:org") })
	h.Handle("POST /graphql", h.graphQL)
	h.Handle("GET /repos/owner/project/pulls/{number}/reviews", h.listReviews)
	h.Handle("POST /repos/owner/project/pulls/{number}/reviews", h.addReview)
	h.Handle("GET /repos/owner/project/pulls/{number}", h.pullBody)
	h.Handle("PATCH /repos/owner/project/pulls/{number}", h.pullBody)
	h.Handle("GET /repos/owner/project/collaborators/{login}/permission", h.permission)
	h.Handle("/", func(w http.ResponseWriter, r *http.Request) { h.refuse(w, "%s %s", r.Method, r.URL) })
	server := httptest.NewServer(http.HandlerFunc(h.serve))
	t.Cleanup(server.Close)

	home := t.TempDir()
	h.Env = []string{
		"GH_HOST=" + HubHost, "GH_REPO=", "GH_TOKEN=" + madeUpToken, "GITHUB_TOKEN=", "GH_ENTERPRISE_TOKEN=", "GITHUB_ENTERPRISE_TOKEN=",
		"GH_CONFIG_DIR=" + home, "XDG_CACHE_HOME=" + home, "GH_TELEMETRY=0", "DO_NOT_TRACK=1", "NO_PROXY=", "no_proxy=",
	}
	for _, proxy := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		h.Env = append(h.Env, proxy+"="+server.URL)
	}
	return h
}

// Install has the gh that this process starts talk to the hub.
func (h *Hub) Install() {
	for _, entry := range append(h.Env, "HOME="+h.t.TempDir(), "TMPDIR="+h.t.TempDir()) {
		name, value, _ := strings.Cut(entry, "=")
		h.t.Setenv(name, value)
	}
}

// Handle adds a route of the REST API.
func (h *Hub) Handle(pattern string, handler http.HandlerFunc) { h.routes.Handle(pattern, handler) }

// Answer has the hub give data to each GraphQL query that holds word.
func (h *Hub) Answer(word, data string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.queries[word] = data
}

// Untold stands for a permission that the hub refuses to tell, as GitHub does to someone who may not push.
const Untold = "untold"

// Grant gives someone a permission on the repository: admin, write, read, none or [Untold].
func (h *Hub) Grant(login, permission string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.permissions[login] = permission
}

func (h *Hub) permission(w http.ResponseWriter, r *http.Request) {
	granted := cmp.Or(h.permissions[r.PathValue("login")], "read")
	if granted == Untold {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, `{"message":"Forbidden"}`)
		return
	}
	fmt.Fprintf(w, `{"permission":%q}`, granted)
}

// Open adds a pull request.
func (h *Hub) Open(pull Pull) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pulls = append(h.pulls, pull)
}

// Move puts a pull request at another commit, as a push does.
func (h *Hub) Move(number int, commit string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pulls[number-1].Commit = commit
}

// Pulls returns the pull requests, in order.
func (h *Hub) Pulls() []Pull {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.pulls)
}

// Reviews returns the reviews that were posted, in order.
func (h *Hub) Reviews() []Review {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.reviews)
}

func (h *Hub) serve(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	switch {
	case r.Host != "api."+HubHost:
		h.refuse(w, "a request for %s", r.Host)
	case r.Header.Get("Authorization") != "token "+madeUpToken:
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"message":"Bad credentials"}`)
	default:
		h.routes.ServeHTTP(w, r)
	}
}

func (h *Hub) refuse(w http.ResponseWriter, format string, args ...any) {
	h.t.Errorf("the hub did not expect "+format, args...)
	w.WriteHeader(http.StatusNotImplemented)
}

func (h *Hub) send(w http.ResponseWriter, value any) {
	if err := json.NewEncoder(w).Encode(value); err != nil {
		h.t.Logf("the hub could not answer: %v", err)
	}
}

// pullBody answers with a pull request's body, which is null when empty. A PATCH may change that, and nothing else.
func (h *Hub) pullBody(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	if number < 1 || number > len(h.pulls) {
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, `{"message":"Not Found"}`)
		return
	}
	var fields struct {
		Body *string `json:"body"`
	}
	pull := &h.pulls[number-1]
	if r.Method == http.MethodPatch {
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&fields); err != nil || fields.Body == nil {
			h.refuse(w, "an edit of more or less than the body: %v", err)
			return
		}
		pull.Body = *fields.Body
	} else if pull.Body != "" {
		fields.Body = &pull.Body
	}
	h.send(w, fields)
}

type listedReview struct {
	Body string `json:"body"`
	URL  string `json:"html_url"`
}

func (h *Hub) listed(r *http.Request, i int) listedReview {
	return listedReview{h.reviews[i].Body, fmt.Sprintf("%s/pull/%s#pullrequestreview-%d", HubURL, r.PathValue("number"), i+1)}
}

// listReviews gives one review a page, so that a caller which reads only the first is found out.
func (h *Hub) listReviews(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.URL.Query().Get("page")) // the first has no number
	page = max(page, 1)
	listed := []listedReview{}
	if page <= len(h.reviews) {
		listed = append(listed, h.listed(r, page-1))
	}
	if page < len(h.reviews) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.Path, page+1))
	}
	h.send(w, listed)
}

func (h *Hub) addReview(w http.ResponseWriter, r *http.Request) {
	var review Review
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&review)
	number, _ := strconv.Atoi(r.PathValue("number"))
	if err != nil || number < 1 || number > len(h.pulls) || review.Commit != h.pulls[number-1].Commit {
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprint(w, `{"message":"Unprocessable Entity","errors":["The commit is not part of the pull request"]}`)
		return
	}
	h.reviews = append(h.reviews, review)
	h.send(w, h.listed(r, len(h.reviews)-1))
}
