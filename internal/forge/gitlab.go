package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"okstra/internal/text"
	"okstra/internal/text/markdown"
)

// gitlab uses only `glab api`. Its other commands ask questions, or push by themselves.
type gitlab struct {
	client
	hasToken bool
}

var gitLabTokens = []string{"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"}

// hasGitLabToken reports whether glab has a token that is meant for the host. One in the environment is for its default host.
func (c client) hasGitLabToken(ctx context.Context) bool {
	var unset []string
	var inEnvironment bool
	for _, name := range gitLabTokens {
		unset, inEnvironment = append(unset, name+"="), inEnvironment || os.Getenv(name) != ""
	}
	if inEnvironment {
		usual := c.setting(ctx, "host")
		if host, _ := hostOf(usual); strings.EqualFold(usual, c.Host) || host == c.Host {
			return true
		}
	}
	return c.setting(ctx, "token", unset...) != ""
}

// api asks no server that glab is not logged in to, since glab would send it the token in the environment.
func (g *gitlab) api(ctx context.Context, method, endpoint string, send any, flags ...string) (reply, error) {
	if g.hasToken = g.hasToken || g.hasGitLabToken(ctx); g.hasToken {
		return g.client.api(ctx, method, endpoint, send, flags...)
	}
	if _, err := exec.LookPath(GitLab.Program()); err != nil {
		return reply{}, g.notInstalled()
	}
	return reply{}, cmp.Or(ctx.Err(), g.notLoggedIn())
}

func project(r Repository) string { return "projects/" + url.PathEscape(r.String()) }

func (g *gitlab) request(number int) string {
	return project(g.Repository) + "/merge_requests/" + strconv.Itoa(number)
}

func (g *gitlab) login(ctx context.Context) error {
	_, err := g.viewer(ctx)
	return err
}

type labUser struct {
	ID       int64
	Username string
	Bot      bool
}

// labBot is the name that GitLab gives the user of a project's or a group's token.
var labBot = text.Pattern(`^(?:project|group)_\d+_bot`)

func (u labUser) author() author {
	return author{u.Username, u.ID, u.Bot || labBot().MatchString(u.Username)}
}

func (g *gitlab) viewer(ctx context.Context) (string, error) {
	me, err := get[labUser](ctx, g, "user")
	return me.Username, err
}

// developer is the lowest access level that may push.
const developer = 30

func (g *gitlab) mayWrite(ctx context.Context, who author) (bool, error) {
	member, err := get[struct {
		Level int `json:"access_level"`
	}](ctx, g, fmt.Sprintf("%s/members/all/%d", project(g.Repository), who.number))
	return member.Level >= developer, err
}

// numberIn returns the number that name is, or that its address has.
func numberIn(name string, parse func(string) (Address, bool)) int {
	if at, ok := parse(name); ok {
		return at.Number
	}
	number, _ := strconv.Atoi(name) // the server has no number 0
	return number
}

func (g *gitlab) issue(ctx context.Context, name string) (report, error) {
	endpoint := fmt.Sprintf("%s/issues/%d", project(g.Repository), numberIn(name, ParseIssueAddress))
	read, err := get[labRequest](ctx, g, endpoint)
	if err != nil {
		return report{}, err
	}
	notes, err := getAll[labNote](ctx, g, endpoint+"/notes?sort=asc&order_by=created_at")
	if err != nil {
		return report{}, err
	}
	me, err := g.viewer(ctx)
	return report{read.Title, read.Description, read.URL, labComments(notes, me)}, err
}

// A labRequest is a merge request. An issue has the first of its fields too.
type labRequest struct {
	IID                       int
	Title, Description, State string
	URL                       string `json:"web_url"`
	Author                    labUser
	SHA                       string
	Draft                     bool
	Base                      string       `json:"target_branch"`
	Source                    int64        `json:"source_project_id"`
	Target                    int64        `json:"target_project_id"`
	Conflicts                 bool         `json:"has_conflicts"`
	MergeStatus               string       `json:"detailed_merge_status"`
	Pipeline                  *labPipeline `json:"head_pipeline"`
	Diff                      labDiff      `json:"diff_refs"`
}

func (r labRequest) listed() Listed {
	return Listed{PR{r.IID, text.Line(r.URL), r.Base}, lifeOf(r.State), r.SHA}
}

func (g *gitlab) view(ctx context.Context, name string) (Submission, error) {
	r, err := get[labRequest](ctx, g, g.request(numberIn(name, ParsePRAddress)))
	pr := Submission{Number: r.IID, URL: r.URL, Title: r.Title, Body: r.Description, Base: r.Base, Head: r.SHA}
	pr.Author.Login = r.Author.Username
	return pr, err
}

func (g *gitlab) id(ctx context.Context, r Repository) (int64, error) {
	found, err := get[struct{ ID int64 }](ctx, g, project(r))
	return found.ID, err
}

func (g *gitlab) pulls(ctx context.Context, head string, onlyOpen bool) (ours []Listed, _ error) {
	source, branch := g.source(ctx, g.dir, head)
	query := url.Values{"source_branch": {branch}, "state": {"all"}}
	if onlyOpen {
		query.Set("state", "opened")
	}
	all, err := getAll[labRequest](ctx, g, project(g.Repository)+"/merge_requests?"+query.Encode())
	var fork int64
	if err == nil && len(all) > 0 && source != g.Repository {
		fork, err = g.id(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	for _, r := range all { // others' forks may have a branch of that name
		if (fork == 0 && r.Source == r.Target) || (fork != 0 && r.Source == fork) {
			ours = append(ours, r.listed())
		}
	}
	return ours, nil
}

func (g *gitlab) create(ctx context.Context, pr NewPR) (PR, error) {
	source, branch := g.source(ctx, g.dir, pr.Head)
	if pr.Draft {
		pr.Title = "Draft: " + pr.Title
	}
	// Unless it is named, the target of a fork's request is the project that it was forked from.
	target, err := g.id(ctx, g.Repository)
	if err != nil {
		return PR{}, err
	}
	made, err := decode[labRequest](g.api(ctx, "POST", project(source)+"/merge_requests", map[string]any{
		"source_branch": branch, "target_branch": pr.Base, "target_project_id": target, "title": pr.Title, "description": withoutQuickActions(pr.Body),
	}))
	return made.listed().PR, err
}

func (g *gitlab) body(ctx context.Context, number int) (string, error) {
	r, err := get[labRequest](ctx, g, g.request(number))
	return r.Description, err
}

func (g *gitlab) setBody(ctx context.Context, number int, body string) error {
	_, err := g.api(ctx, "PUT", g.request(number), map[string]string{"description": withoutQuickActions(body)})
	return err
}

var quickAction = text.Pattern(`^/\w+(?:\s|$)`)

// withoutQuickActions keeps GitLab from carrying out a line such as "/merge" in the operator's name.
// It drops carriage returns before it looks. In code a backslash would show, so a space stands in.
func withoutQuickActions(body string) string {
	lines := strings.Split(strings.ReplaceAll(body, "\r", ""), "\n")
	for l := range markdown.Lines(strings.Join(lines, "\n")) {
		if l.Code && quickAction().MatchString(l.Raw) {
			lines[l.Number-1] = " " + l.Raw
		}
	}
	for i, line := range lines {
		if quickAction().MatchString(line) {
			lines[i] = `\` + line
		}
	}
	return strings.Join(lines, "\n")
}
