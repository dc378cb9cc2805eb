package forge

import (
	"cmp"
	"context"
	"slices"

	"okstra/internal/text"
)

// A Status is all that stands between a pull request and its merge. Reading it fetches no log, so it may be polled.
type Status struct {
	Listed
	// Checks sums up those of Head, and Failing has the ones that fail.
	Checks  Checks
	Failing []Check
	// Running says that some check has yet to end, which one that fails would hide.
	Running  bool
	Requests []Request
	Holds    []Hold
	// Hidden counts the texts that were left out, whole or in part, since the forge does not show them.
	Hidden int
}

// Ready reports whether the pull request is open, and shown to lack nothing. One with no checks is not.
func (s Status) Ready() bool {
	return s.Life == Open && s.Checks == Green && len(s.Requests)+len(s.Holds) == 0
}

// Checks is how a commit's checks stand. Of two, the later value outweighs the earlier.
type Checks int

// How checks stand. Those that were skipped count as none.
const (
	NoChecks Checks = iota
	Green
	Pending
	Failing
)

// A Check is one that fails.
type Check struct {
	Name, Says, URL string
	// Cancelled marks one that was stopped, as when it ran out of time or another failed.
	Cancelled bool
	// job is the endpoint of its log, if the forge has that.
	job string
}

// A Hold is something other than checks and requests that keeps a pull request from being merged.
type Hold string

// The holds.
const (
	Conflict         Hold = "conflict"
	Behind           Hold = "behind"
	Draft            Hold = "draft"
	ChangesRequested Hold = "changes-requested"
	Unapproved       Hold = "unapproved"
	// Rules is any other of the repository's rules, and Undetermined a merge that the server has yet to try.
	Rules        Hold = "rules"
	Undetermined Hold = "undetermined"
)

// RequestKind is how something was asked.
type RequestKind string

// The kinds of request.
const (
	// A Thread is open until someone resolves it, and a Verdict until its reviewer approves.
	Thread  RequestKind = "thread"
	Verdict RequestKind = "verdict"
	// A Comment is on the pull request as a whole. The forge does not know when it is dealt with.
	Comment RequestKind = "comment"
)

// A Request is something that was asked of a pull request's author, with its replies.
type Request struct {
	Kind RequestKind
	// URL tells it from every other. Path and Line are where a thread is, if anywhere.
	URL, Path string
	Line      int
	Remarks   []Remark
}

// Asks counts what those who may write have asked in r. The operator's own words ask only where they begin a thread.
func (r Request) Asks() (n int) {
	for i, remark := range r.Remarks {
		replies := i > 0 && pleasantry().MatchString(remark.Words)
		if remark.MayWrite && !replies && (!remark.Own || i == 0 && r.Kind != Comment) {
			n++
		}
	}
	return n
}

// A thread is a request as the server has it.
type thread struct {
	Request
	comments []comment
}

// pleasantry is a comment that asks for nothing, and is not worth a round of workers.
var pleasantry = text.Pattern(`(?i)^(?:[^\pL\pN]|\+1|lgtm|looks good(?: to me)?|thanks|thank you|nice|great|done|approved|ship it|ping)*$`)

// ReadStatus reads the pull request at address. The error may be a [RateLimitError].
func ReadStatus(ctx context.Context, dir, address string) (Status, error) {
	at, err := pullAt(address)
	if err != nil {
		return Status{}, err
	}
	server := at.at(dir)
	s, threads, err := server.status(ctx, at)
	if err != nil {
		return Status{}, err
	}
	s.Number, s.URL = at.Number, address
	d := newDiscussion(server, at.Site)
	for _, t := range threads {
		if t.Kind == Comment { // bots report there on coverage, previews and the like
			t.comments = slices.DeleteFunc(t.comments, func(c comment) bool { return c.bot || pleasantry().MatchString(c.body) })
		}
		if t.Remarks = d.remarks(ctx, t.comments); t.Remarks != nil {
			s.Requests = append(s.Requests, t.Request)
		}
	}
	// A server also blames its rules for what is named already.
	if len(s.Holds) > 1 || s.Checks >= Pending {
		s.Holds = slices.DeleteFunc(s.Holds, func(h Hold) bool { return h == Rules })
	}
	s.Hidden = d.hidden
	return s, cmp.Or(d.err(ctx), d.unsure)
}

func (s *Status) hold(h Hold, holds bool) {
	if holds && !slices.Contains(s.Holds, h) {
		s.Holds = append(s.Holds, h)
	}
}

func (s *Status) count(stands Checks, check Check) {
	s.Running = s.Running || stands == Pending
	if s.Checks = max(s.Checks, stands); stands == Failing {
		s.Failing = append(s.Failing, check)
	}
}
