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
)

// The one repository of a [Hub]. gh speaks plain HTTP to this host, and to no other.
const (
	HubHost = "github.localhost"
	HubURL  = "http://" + HubHost + "/owner/project"

	madeUpToken = "made-up-token"
	viewer      = "dana"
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
	// comments are those that were posted in a conversation.
	comments []string
	talks    map[int]Talk
	// interrupt answers a request in the hub's stead, if it returns true.
	interrupt func(http.ResponseWriter, *http.Request) bool
	// track brings a pull request up to date before it is read.
	track func(*Pull, *Talk)
	// queries holds the answers that a test has given, by a word of the query.
	queries map[string]string
	// permissions holds those that a test has granted, by login. Anyone else may read.
	permissions map[string]string
}

// A Pull is a pull request. Its number is its place among the hub's, and its State is OPEN unless it is given.
type Pull struct {
	Owner, Branch, Base, Commit, Title, Body, State string
	Draft                                           bool
}

// NewHub starts a hub. Without gh on PATH it skips the test, or fails it in CI.
func NewHub(t testing.TB) *Hub {
	t.Helper()
	if _, err := exec.LookPath("gh"); err != nil && os.Getenv("CI") != "" {
		t.Fatal("gh is not on PATH, and CI must check okstra's calls of it")
	} else if err != nil {
		t.Skip("SKIPPED: gh is not on PATH, so okstra's calls of it were not checked")
	}
	h := &Hub{t: t, routes: http.NewServeMux(), queries: map[string]string{}, permissions: map[string]string{}, talks: map[int]Talk{}}
	h.Handle("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Oauth-Scopes", "repo, read:org") })
	h.Handle("POST /graphql", h.graphQL)
	h.Handle("GET /repos/owner/project/pulls/{number}/reviews", h.listReviews)
	h.Handle("POST /repos/owner/project/pulls/{number}/reviews", h.addReview)
	h.Handle("DELETE /repos/owner/project/pulls/{number}/reviews/{id}", h.dropReview)
	h.Handle("GET /repos/owner/project/pulls/{number}/comments", h.listLineComments)
	h.Handle("GET /repos/owner/project/issues/{number}/comments", h.listComments)
	h.Handle("POST /repos/owner/project/issues/{number}/comments", h.addComment)
	h.Handle("GET /user", func(w http.ResponseWriter, _ *http.Request) { h.send(w, user{viewer}) })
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

// FileIssue has the hub answer for any issue with these fields, and the nodes of its comments.
// Earlier versions of gh ask for those by themselves.
func (h *Hub) FileIssue(fields string, comments ...string) {
	page := `"comments":{"pageInfo":{"hasNextPage":false},"nodes":[` + strings.Join(comments, ",") + `]}`
	h.Answer("query IssueByNumber", `{"repository":{"hasIssuesEnabled":true,"issue":{"__typename":"Issue","id":"I_7","number":7,`+fields+`,`+page+`}}}`)
	h.Answer("query CommentsForIssue", `{"node":{`+page+`}}`)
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

// End has a pull request MERGED or CLOSED.
func (h *Hub) End(number int, state string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pulls[number-1].State = state
}

// Interrupt has answer see each request first, until it is replaced. It returns whether it has answered.
func (h *Hub) Interrupt(answer func(http.ResponseWriter, *http.Request) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.interrupt = answer
}

// Pulls returns the pull requests, in order.
func (h *Hub) Pulls() []Pull {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.pulls)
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
	case h.interrupt != nil && h.interrupt(w, r):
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
