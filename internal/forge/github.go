package forge

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"strings"

	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/internal/text"
)

// github leaves it to gh's own commands to pick the repository, wherever no address names one.
type github struct{ client }

func (g github) repo(format string, args ...any) string {
	return "repos/" + path.Base(g.Owner) + "/" + g.Name + "/" + fmt.Sprintf(format, args...)
}

func (g github) login(ctx context.Context) error {
	_, err := g.run(ctx, "", "auth", "status", "--hostname="+g.Host)
	if _, failed := errors.AsType[*exec.ExitError](err); failed && g.Kind == Other {
		return g.otherHost()
	} else if failed {
		return g.notLoggedIn()
	}
	return err
}

// A hubComment is a comment, or a review, in GitHub's GraphQL.
type hubComment struct {
	Author struct {
		Login string
		Type  string `json:"__typename"`
	}
	Body, URL, State             string
	IsMinimized, ViewerDidAuthor bool
}

func (c hubComment) comment() comment {
	return comment{author{Login: c.Author.Login, bot: c.Author.Type == "Bot"}, c.Body, c.IsMinimized, c.ViewerDidAuthor}
}

func (g github) issue(ctx context.Context, name string) (report, error) {
	read, err := decode[struct {
		Title, Body, URL string
		Comments         []hubComment
	}](g.run(ctx, "", "issue", "view", name, "--json=title,body,url,comments"))
	if err == nil && read.Title == "" {
		err = errors.New("gh issue view printed no issue")
	}
	return report{read.Title, read.Body, read.URL, list.Map(read.Comments, hubComment.comment)}, err
}

func (g github) view(ctx context.Context, name string) (Submission, error) {
	return decode[Submission](g.run(ctx, "", "pr", "view", name, "--json=number,url,title,body,author,baseRefName,headRefOid"))
}

// lifeOf reads a state of either forge.
func lifeOf(state string) Life {
	if life := Life(strings.ToLower(state)); life == Merged || life == Closed {
		return life
	}
	return Open
}

func (g github) pulls(ctx context.Context, head string, onlyOpen bool) (ours []Listed, _ error) {
	// gh lists by the branch alone, and others' forks may have one of that name.
	owner, branch, forked := strings.Cut(head, ":")
	if !forked {
		remote, _ := git.Repo{Dir: g.dir}.Remote(ctx) // without one, no fork is ours
		origin, _ := RepositoryOf(ctx, g.dir, remote)
		owner, branch = origin.Owner, head
	}
	state := "all"
	if onlyOpen {
		state = "open"
	}
	all, err := decode[[]struct {
		Number                              int
		URL, BaseRefName, HeadRefOid, State string
		HeadRepositoryOwner                 struct{ Login string }
		IsCrossRepository                   bool
	}](g.run(ctx, "", "pr", "list", "--head="+branch, "--state="+state, "--json=number,url,state,baseRefName,headRefOid,headRepositoryOwner,isCrossRepository"))
	for _, pr := range all {
		if (!forked && !pr.IsCrossRepository) || strings.EqualFold(pr.HeadRepositoryOwner.Login, path.Base(owner)) {
			ours = append(ours, Listed{PR{pr.Number, text.Line(pr.URL), pr.BaseRefName}, lifeOf(pr.State), pr.HeadRefOid})
		}
	}
	return ours, err
}

// create names the head, which keeps gh from pushing or forking by itself.
func (g github) create(ctx context.Context, pr NewPR) (PR, error) {
	if owner, branch, forked := strings.Cut(pr.Head, ":"); forked {
		pr.Head = path.Base(owner) + ":" + branch
	}
	args := []string{"pr", "create", "--base=" + pr.Base, "--head=" + pr.Head, "--title=" + pr.Title, "--body-file=-"}
	if pr.Draft {
		args = append(args, "--draft")
	}
	out, err := g.run(ctx, pr.Body, args...)
	if err != nil {
		return PR{}, err
	}
	for word := range strings.FieldsSeq(text.Clean(out.body)) {
		if at, ok := ParsePRAddress(word); ok {
			return PR{at.Number, word, pr.Base}, nil
		}
	}
	return PR{}, fmt.Errorf("gh pr create printed no address; look for the pull request with `gh pr list --head %s`", text.ShellQuote(pr.Head))
}

func (g github) body(ctx context.Context, number int) (string, error) {
	out, err := g.run(ctx, "", "api", g.repo("pulls/%d", number), "--hostname="+g.Host, `--jq=.body // ""`)
	return strings.TrimSuffix(out.body, "\n"), err
}

// setBody does without `gh pr edit`, which would also read the pull request's projects. A login may not be allowed to.
func (g github) setBody(ctx context.Context, number int, body string) error {
	_, err := g.run(ctx, body, "api", g.repo("pulls/%d", number), "--hostname="+g.Host, "--method=PATCH", "--field=body=@-")
	return err
}

func (g github) viewer(ctx context.Context) (string, error) {
	out, err := g.api(ctx, "GET", "user", nil, "--jq=.login")
	return loginShape().FindString(strings.TrimSpace(out.body)), err
}

// mayWrite gets an answer only if the operator may push.
func (g github) mayWrite(ctx context.Context, who author) (bool, error) {
	// It has maintain as write, and triage as read.
	has, err := get[struct{ Permission string }](ctx, g, g.repo("collaborators/%s/permission", who.Login))
	return has.Permission == "admin" || has.Permission == "write", err
}

// log takes the job's own, which is there as soon as the job ends. `gh run view` waits for the whole run.
func (g github) log(ctx context.Context, check Check) (string, error) {
	const allowColour = "--allow-escape-sequences" // later versions of gh need it, and earlier ones refuse it
	out, err := g.api(ctx, "GET", check.job, nil)
	if err != nil && strings.Contains(err.Error(), allowColour) {
		out, err = g.api(ctx, "GET", check.job, nil, allowColour)
	}
	return excerpt(out.body, "##[error]"), err
}
