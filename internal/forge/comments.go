package forge

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/text"
	"okstra/internal/text/markdown"
)

// An author is an account. Only GitLab needs its number.
type author struct {
	Login  string
	number int64
	bot    bool
}

// A comment is someone's words on an issue or a pull request.
type comment struct {
	author
	body string
	// hidden marks one that the forge does not show to every reader, and own one of the operator's.
	hidden, own bool
}

// A Remark is what a forge shows of a comment.
type Remark struct {
	// Author is "@login", and MayWrite says that they are known to be allowed to write to the repository.
	Author   string
	MayWrite bool
	Words    string
	// Own marks one of the operator's.
	Own bool
}

// String quotes the remark for a worker.
func (r Remark) String() string {
	if r.MayWrite {
		return brief.FromWriter(r.Author, r.Words)
	}
	return brief.FromStranger(r.Author, r.Words)
}

// A discussion vets comments: what they show, and whether their authors may write to a repository.
type discussion struct {
	// of has no Name where it cannot be asked.
	of      Site
	server  service
	writers map[string]bool
	// hidden counts the texts that were left out, whole or in part.
	hidden int
	// limited is the rate limit that kept it from asking, which must not make strangers of writers.
	limited error
	// unsure is any other failure to ask that may pass.
	unsure error
}

func newDiscussion(server service, of Site) *discussion {
	return &discussion{server: server, of: of, writers: map[string]bool{}}
}

const (
	// A comment is cut after this many bytes.
	longestComment = 4 << 10
	// mostAsked bounds the authors that are asked about, a request each.
	mostAsked = 30
)

var loginShape = text.Pattern(`^\w[\w.-]*$`)

// visible returns what the forge shows of a text.
func (d *discussion) visible(words string) string {
	shown, hid := markdown.Visible(words)
	if hid {
		d.hidden++
	}
	return shown
}

// remarks returns those of comments that show any words.
func (d *discussion) remarks(ctx context.Context, comments []comment) (remarks []Remark) {
	for _, c := range comments {
		if c.hidden {
			d.hidden++
		} else if words := text.Head(d.visible(reviewMark().ReplaceAllString(c.body, "")), longestComment); words != "" {
			// A deleted account has no login, and the forge calls it ghost.
			remarks = append(remarks, Remark{"@" + cmp.Or(loginShape().FindString(c.Login), "ghost"), c.own || d.mayWrite(ctx, c.author), words, c.own})
		}
	}
	return remarks
}

// mayWrite asks for the permission itself, since a comment's author association calls those who may only read members
// or collaborators too. Any answer but a yes counts as no.
func (d *discussion) mayWrite(ctx context.Context, who author) bool {
	may, known := d.writers[who.Login]
	switch {
	case known || who.bot || d.of.Name == "" || !loginShape().MatchString(who.Login):
		return may && !who.bot
	case strings.EqualFold(who.Login, d.of.Owner):
		return true
	case len(d.writers) == mostAsked || d.limited != nil:
		return false
	}
	may, err := d.server.mayWrite(ctx, who)
	if _, limited := errors.AsType[RateLimitError](err); limited {
		d.limited = err
	} else if MayPass(err) {
		d.unsure = err
	}
	d.writers[who.Login] = may && err == nil
	return d.writers[who.Login]
}

func (d *discussion) err(ctx context.Context) error { return cmp.Or(ctx.Err(), d.limited) }
