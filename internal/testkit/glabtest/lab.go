// Package glabtest is a mock of GitLab's API on loopback, for the real glab to talk to. It is written from GitLab's reference.
package glabtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The one project of a [Lab], in a subgroup. Only glab's login tells that this host is GitLab.
const (
	Host    = "code.localhost"
	Project = "team/web/shop"
	URL     = "http://" + Host + "/" + Project
	// Fork is a fork of it.
	Fork = "dana/my-shop"

	madeUpToken = "made-up-token"
	api         = "/api/v4/"
	// pageSize is less than any that okstra asks for, so that short lists have pages too.
	pageSize = 2
)

var projects = map[string]int{Project: 1, "1": 1, Fork: 2, "2": 2}

// A Lab is the mock.
type Lab struct {
	// Env sends all of glab's requests to the lab, with a made-up token and folders of its own.
	Env []string

	t      testing.TB
	routes *http.ServeMux
	mu     sync.Mutex
	state  State
}

// State is all that a lab holds.
type State struct {
	Requests []Request
	// Answers has the body for a GET of a path below the project, such as "issues/7". A list is given in pages.
	Answers map[string]string
	// Interrupt sees each request first, and returns whether it has answered.
	Interrupt func(http.ResponseWriter, *http.Request) bool
}

// A Request is a merge request. Its number is its place among the lab's.
type Request struct {
	IID         int            `json:"iid"`
	URL         string         `json:"web_url"`
	State       string         `json:"state"`
	Title       string         `json:"title"`
	Description string         `json:"description"`
	Author      User           `json:"author"`
	Branch      string         `json:"source_branch"`
	Base        string         `json:"target_branch"`
	Source      int            `json:"source_project_id"`
	Target      int            `json:"target_project_id"`
	SHA         string         `json:"sha"`
	Draft       bool           `json:"draft"`
	MergeStatus string         `json:"detailed_merge_status"`
	Pipeline    map[string]any `json:"head_pipeline"`
	Diff        Diff           `json:"diff_refs"`
	Discussions []Discussion   `json:"-"`
}

// A User is an account.
type User struct {
	ID       int    `json:"id"`
	Username string `json:"username"`
}

// The accounts: the operator, a developer, a reporter, and someone who is no member.
var (
	Dana = User{1, "dana"}
	Wes  = User{2, "wes.k"}
	Rea  = User{3, "rea"}
	Sam  = User{4, "sam"}

	levels = map[string]int{"1": 40, "2": 30, "3": 20}
)

// New starts a lab. Without glab on PATH it skips the test, or fails it in CI.
func New(t testing.TB) *Lab {
	t.Helper()
	if _, err := exec.LookPath("glab"); err != nil && os.Getenv("CI") != "" {
		t.Fatal("glab is not on PATH, and CI must check okstra's calls of it")
	} else if err != nil {
		t.Skip("SKIPPED: glab is not on PATH, so okstra's calls of it were not checked")
	}
	l := &Lab{t: t, routes: http.NewServeMux(), state: State{Answers: map[string]string{}}}
	const one = "projects/{project}/merge_requests/{iid}"
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET user":                               func(w http.ResponseWriter, _ *http.Request) { l.send(w, Dana) },
		"GET projects/{project}":                 func(w http.ResponseWriter, r *http.Request) { l.send(w, User{ID: projects[r.PathValue("project")]}) },
		"GET projects/{project}/{path...}":       l.answer,
		"GET projects/{project}/members/all/{n}": l.member,
		"GET projects/{project}/merge_requests":  l.list,
		"POST projects/{project}/merge_requests": l.create,
		"GET " + one:                             l.on(func(w http.ResponseWriter, _ *http.Request, mr *Request) { l.send(w, mr) }),
		"PUT " + one:                             l.on(l.edit),
		"GET " + one + "/discussions":            l.on(func(w http.ResponseWriter, r *http.Request, mr *Request) { page(l, w, r, mr.Discussions) }),
		"POST " + one + "/{list}":                l.on(l.addNote),
	} {
		l.routes.Handle(strings.Replace(pattern, " ", " "+api, 1), handler)
	}
	server := httptest.NewServer(http.HandlerFunc(l.serve))
	t.Cleanup(server.Close)

	home := t.TempDir()
	config := fmt.Sprintf("hosts:\n  %s:\n    api_protocol: http\n    api_host: %s\n    token: %s\n", Host, server.Listener.Addr(), madeUpToken)
	if err := os.WriteFile(filepath.Join(home, "config.yml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	l.Env = []string{"GLAB_CONFIG_DIR=" + home, "GH_CONFIG_DIR=" + t.TempDir(), "CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false"}
	for name := range strings.FieldsSeq(`GITLAB_TOKEN GITLAB_ACCESS_TOKEN OAUTH_TOKEN GITLAB_HOST GITLAB_URI GL_HOST GITLAB_API_HOST GLAB_ENABLE_CI_AUTOLOGIN
		GH_HOST GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN NO_PROXY no_proxy`) {
		l.Env = append(l.Env, name+"=")
	}
	// A request for any other server ends here too, and fails the test.
	for _, proxy := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		l.Env = append(l.Env, proxy+"="+server.URL)
	}
	return l
}

// Install has the glab that this process starts talk to the lab.
func (l *Lab) Install() {
	for _, entry := range append(l.Env, "HOME="+l.t.TempDir()) {
		name, value, _ := strings.Cut(entry, "=")
		l.t.Setenv(name, value)
	}
}

// Change lets change see or alter what the lab holds.
func (l *Lab) Change(change func(*State)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.state)
}

// Open adds a merge request. What is not given is as for an open one within the project, that can be merged.
func (l *Lab) Open(mr Request) { l.Change(func(s *State) { s.open(mr) }) }

func (s *State) open(mr Request) {
	mr.IID = len(s.Requests) + 1
	mr.URL, mr.State, mr.MergeStatus = fmt.Sprintf("%s/-/merge_requests/%d", URL, mr.IID), cmp.Or(mr.State, "opened"), cmp.Or(mr.MergeStatus, "mergeable")
	mr.Source, mr.Target, mr.Diff = cmp.Or(mr.Source, 1), cmp.Or(mr.Target, 1), Diff{"ba5e", "57a7", mr.SHA}
	s.Requests = append(s.Requests, mr)
}

// Requests returns the merge requests, in order.
func (l *Lab) Requests() (all []Request) {
	l.Change(func(s *State) { all = slices.Clone(s.Requests) })
	return all
}

func (l *Lab) serve(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch _, route := l.routes.Handler(r); {
	case route == "" || r.URL.IsAbs():
		l.t.Errorf("the lab did not expect %s %s", r.Method, r.URL)
		w.WriteHeader(http.StatusNotImplemented)
	case r.Header.Get("Private-Token") != madeUpToken:
		refuse(w, http.StatusUnauthorized, "401 Unauthorized")
	case l.state.Interrupt != nil && l.state.Interrupt(w, r):
	default:
		l.routes.ServeHTTP(w, r)
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"message":%q}`, message)
}

func (l *Lab) send(w http.ResponseWriter, value any) {
	if err := json.NewEncoder(w).Encode(value); err != nil {
		l.t.Logf("the lab could not answer: %v", err)
	}
}

func (l *Lab) read(w http.ResponseWriter, r *http.Request, into any) bool {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if r.Header.Get("Content-Type") != "application/json" || decoder.Decode(into) != nil {
		refuse(w, http.StatusUnsupportedMediaType, "The provided content-type is not supported.")
		return false
	}
	return true
}

func page[T any](l *Lab, w http.ResponseWriter, r *http.Request, all []T) {
	number, _ := strconv.Atoi(r.URL.Query().Get("page")) // the first needs no number
	from := min((max(number, 1)-1)*pageSize, len(all))
	to := min(from+pageSize, len(all))
	if to < len(all) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.EscapedPath(), to/pageSize+1))
	}
	l.send(w, append([]T{}, all[from:to]...))
}

func (l *Lab) answer(w http.ResponseWriter, r *http.Request) {
	var items []json.RawMessage
	switch body, known := l.state.Answers[r.PathValue("path")]; {
	case !known || projects[r.PathValue("project")] != 1:
		refuse(w, http.StatusNotFound, "404 Not found")
	case json.Unmarshal([]byte(body), &items) == nil:
		page(l, w, r, items)
	case !json.Valid([]byte(body)):
		w.Header().Set("Content-Type", "text/plain")
		fallthrough
	default:
		fmt.Fprint(w, body)
	}
}

func (l *Lab) member(w http.ResponseWriter, r *http.Request) {
	if level, is := levels[r.PathValue("n")]; is && projects[r.PathValue("project")] == 1 {
		fmt.Fprintf(w, `{"access_level":%d}`, level)
	} else {
		refuse(w, http.StatusNotFound, "404 Not found")
	}
}
