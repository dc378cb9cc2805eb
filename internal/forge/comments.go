package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/text"
	"okstra/internal/text/markdown"
)

// A Comment is someone's words on an issue or a pull request.
type Comment struct {
	Author                       struct{ Login string }
	Body                         string
	IsMinimized, ViewerDidAuthor bool
}

// Sources says what the operator must know about words that were read from the forge.
type Sources struct {
	// Strangers are the authors, as "@login", who are not known to be allowed to write to the repository.
	Strangers []string
	// Hidden counts the texts that were left out, whole or in part, since the forge does not show them.
	Hidden int
}

// A place is a repository on a server.
type place struct {
	Repository
	host string
}

// placeOf returns the repository of an issue's or a pull request's address.
func placeOf(address string) place {
	u, err := url.Parse(address)
	if err != nil {
		return place{}
	}
	owner, rest, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	name, _, _ := strings.Cut(rest, "/")
	return place{Repository{owner, name}, u.Hostname()}
}

// A discussion words comments for a worker, each marked by whether its author may write to a repository.
type discussion struct {
	Sources
	dir string
	// of is empty where it cannot be asked.
	of      place
	writers map[string]bool
}

func newDiscussion(dir string, of place) *discussion {
	return &discussion{dir: dir, of: of, writers: map[string]bool{}}
}

const (
	// A comment is cut after this many bytes.
	longestComment = 4 << 10
	// mostAsked bounds the authors that are asked about, a request each.
	mostAsked = 30
)

var loginShape = text.Pattern(`^[\w-]+$`)

// visible returns what the forge shows of a text.
func (d *discussion) visible(words string) string {
	shown, hid := markdown.Visible(words)
	if hid {
		d.Hidden++
	}
	return shown
}

// quote returns those of comments that show any words.
func (d *discussion) quote(ctx context.Context, comments ...Comment) (quoted []string) {
	for _, c := range comments {
		if c.IsMinimized {
			d.Hidden++
			continue
		}
		// A deleted account has no login, and the forge calls it ghost.
		name, words := "@"+cmp.Or(loginShape().FindString(c.Author.Login), "ghost"), text.Head(d.visible(c.Body), longestComment)
		switch {
		case words == "":
		case c.ViewerDidAuthor || d.mayWrite(ctx, c.Author.Login):
			quoted = append(quoted, brief.FromWriter(name, words))
		default:
			if quoted = append(quoted, brief.FromStranger(name, words)); !slices.Contains(d.Strangers, name) {
				d.Strangers = append(d.Strangers, name)
			}
		}
	}
	return quoted
}

// mayWrite asks for the permission itself, since a comment's author association calls those who may only read members
// or collaborators too. The forge tells only someone who may push, and any other answer counts as no.
func (d *discussion) mayWrite(ctx context.Context, login string) bool {
	may, known := d.writers[login]
	switch {
	case known || d.of.Name == "" || !loginShape().MatchString(login):
		return may
	case strings.EqualFold(login, d.of.Owner):
		return true
	case len(d.writers) == mostAsked:
		return false
	}
	out, err := run(ctx, d.dir, "", "api", fmt.Sprintf("repos/%s/%s/collaborators/%s/permission", d.of.Owner, d.of.Name, login), "--hostname="+d.of.host)
	var reply struct{ Permission string } // it has maintain as write, and triage as read
	d.writers[login] = err == nil && json.Unmarshal([]byte(out), &reply) == nil && (reply.Permission == "admin" || reply.Permission == "write")
	return d.writers[login]
}
