// Package forge is the only place that runs gh and glab. It reads issues, and finds, opens, reads and reviews pull
// requests, which is what it calls GitLab's merge requests too.
package forge

import (
	"context"
	"fmt"
	"strconv"

	"okstra/internal/text"
)

// A service is one kind of forge, at one repository. What it returns is as the server has it: not yet cleaned or vetted.
type service interface {
	login(ctx context.Context) error
	// issue and view take a number or an address.
	issue(ctx context.Context, name string) (report, error)
	view(ctx context.Context, name string) (Submission, error)
	labelled(ctx context.Context, label string) ([]int, error)
	// pulls lists those from head, the newest first.
	pulls(ctx context.Context, head string, onlyOpen bool) ([]Listed, error)
	create(ctx context.Context, pr NewPR) (PR, error)
	body(ctx context.Context, number int) (string, error)
	setBody(ctx context.Context, number int, body string) error
	status(ctx context.Context, at Address) (Status, []thread, error)
	// log returns what a failed job printed around its failure.
	log(ctx context.Context, check Check) (string, error)
	viewer(ctx context.Context) (string, error)
	mayWrite(ctx context.Context, who author) (bool, error)
	posts(ctx context.Context, at Address) ([]post, error)
	// review posts r. Mark ends each text by which its posts are to be known again.
	review(ctx context.Context, at Address, r Review, mark string) (string, error)
}

// at returns the site's service. A server of no known kind is tried with gh, which may know it.
func (s Site) at(dir string) service {
	if s.Kind == GitLab {
		return &gitlab{client: client{s, dir}}
	}
	return github{client{s, dir}}
}

// A PR is a pull request.
type PR struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	Base   string `json:"base"`
}

// Life says whether a pull request is still open.
type Life string

// The lives.
const (
	Open   Life = "open"
	Merged Life = "merged"
	Closed Life = "closed"
)

// A Listed is a pull request with its last commit.
type Listed struct {
	PR
	Life Life
	Head string
}

// NewPR is a pull request to open, from a branch that has been pushed.
type NewPR struct {
	Base, Head, Title, Body string
	Draft                   bool
}

// A Submission is a pull request as its reviewer needs it. Title and Body are its author's words.
type Submission struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	Author struct {
		Login string `json:"login"`
	} `json:"author"`
	Base string `json:"baseRefName"`
	Head string `json:"headRefOid"`
}

// AuthStatus returns nil when the site's program is logged in to it.
func (s Site) AuthStatus(ctx context.Context, dir string) error {
	s.Folder = "" // the question is about the program
	return s.at(dir).login(ctx)
}

// FindPR returns the open pull request from head, which is a branch or OWNER:branch, or nil when there is none.
func FindPR(ctx context.Context, dir, head string) (*PR, error) {
	open, err := SiteOf(ctx, dir).at(dir).pulls(ctx, head, true)
	if len(open) == 0 {
		return nil, err
	}
	return &open[0].PR, err
}

// LatestPR returns the open pull request from head, or else the last that was merged or closed, or nil.
func LatestPR(ctx context.Context, dir, head string) (*Listed, error) {
	all, err := SiteOf(ctx, dir).at(dir).pulls(ctx, head, false)
	if len(all) == 0 {
		return nil, err
	}
	for _, pr := range all {
		if pr.Life == Open {
			return &pr, err
		}
	}
	return &all[0], err
}

// ViewPR reads the pull request that a number or an address names.
func ViewPR(ctx context.Context, dir, name string) (Submission, error) {
	at, isAddress := ParsePRAddress(name)
	if !isAddress {
		at.Site = SiteOf(ctx, dir)
	}
	pr, err := at.at(dir).view(ctx, name)
	if err != nil {
		return pr, err
	}
	if _, ok := ParsePRAddress(pr.URL); !ok || pr.Head == "" || pr.Base == "" {
		return pr, fmt.Errorf("%s did not say where pull request %s is; update it", at.Kind.Program(), name)
	}
	pr.URL, pr.Title, pr.Author.Login = text.Line(pr.URL), text.Line(pr.Title), text.Line(pr.Author.Login)
	return pr, nil
}

// PRBody returns the body of the pull request at address.
func PRBody(ctx context.Context, dir, address string) (string, error) {
	at, err := pullAt(address)
	if err != nil {
		return "", err
	}
	return at.at(dir).body(ctx, at.Number)
}

// A Poster is the only way for text to reach the forge. All of it goes through Public first.
type Poster struct {
	Dir    string
	Public func(string) string
}

// CreatePR opens a pull request.
func (p Poster) CreatePR(ctx context.Context, pr NewPR) (PR, error) {
	pr.Title, pr.Body = p.Public(pr.Title), p.Public(pr.Body)
	return SiteOf(ctx, p.Dir).at(p.Dir).create(ctx, pr)
}

// SetPRBody replaces the body of the pull request at address, and nothing else.
func (p Poster) SetPRBody(ctx context.Context, address, body string) error {
	at, err := pullAt(address)
	if err != nil {
		return err
	}
	return at.at(p.Dir).setBody(ctx, at.Number, p.Public(body))
}

// ByHand returns the command that opens pr with the text in bodyFile, and what that file is to hold.
// There is no command for a server of no known kind, so the file has the title too.
func ByHand(ctx context.Context, dir string, pr NewPR, bodyFile string) (command, body string) {
	q := text.ShellQuote
	switch site := SiteOf(ctx, dir); site.Kind {
	case GitHub:
		return fmt.Sprintf("gh pr create --base %s --head %s --title %s --body-file %s", q(pr.Base), q(pr.Head), q(pr.Title), q(bodyFile)), pr.Body
	case GitLab:
		source, branch := site.source(ctx, dir, pr.Head)
		command = fmt.Sprintf(`glab mr create --target-branch %s --source-branch %s --title %s --description "$(cat %s)"`, q(pr.Base), q(branch), q(pr.Title), q(bodyFile))
		if source != site.Repository {
			command += " --head " + q(source.String())
		}
		return command, withoutQuickActions(pr.Body)
	default:
		return "", pr.Title + "\n\n" + pr.Body
	}
}

// HeadRef is the ref under which the server keeps the pull request's last commit.
func (a Address) HeadRef() string {
	if a.Kind == GitLab {
		return "refs/merge-requests/" + strconv.Itoa(a.Number) + "/head"
	}
	return "refs/pull/" + strconv.Itoa(a.Number) + "/head"
}

// CheckoutCommand checks the pull request out.
func (a Address) CheckoutCommand() string {
	if a.Kind == GitLab {
		return "glab mr checkout " + strconv.Itoa(a.Number)
	}
	return "gh pr checkout " + strconv.Itoa(a.Number)
}
