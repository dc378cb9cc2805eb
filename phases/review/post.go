package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/code/diff"
	"okstra/internal/forge"
	"okstra/internal/lang/say"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

var (
	// draftStep holds what the operator is shown, so that nothing else is posted. It is nil when there is nothing to say.
	draftStep  = run.Step[*forge.Review]{Key: "comments"}
	postedStep = run.Step[string]{Key: "posted"}
)

var (
	postReview = schemas.Choice{ID: "post", Label: "post: leave this review under your name"}
	keepReview = schemas.Choice{ID: "no", Label: "no: post nothing"}
)

// GitHub takes 65,536 characters in a review's body, and as many in a comment. Words are cut before
// they are escaped, which can make them eight times as long: a later cut could turn code into a mention.
const (
	longestBody   = 60_000
	longestDetail = 6_000
	longestTitle  = 1_000
)

// post leaves the upheld findings on the pull request, if the operator agrees.
func post(ctx context.Context, l *lead.Lead) error {
	r, err := judge(l.State())
	if err != nil {
		return err
	}
	repo, pr := worktree.Project(l.Store), r.subject.PR
	draft, err := lead.Do(l, draftStep, func() (*forge.Review, error) {
		base, err := subject.FetchPR(ctx, repo, *pr)
		if err != nil {
			return nil, err
		}
		said, err := forge.ReadSaid(ctx, repo.Dir, pr.URL)
		if _, refused := errors.AsType[forge.RefusedError](err); err != nil && !refused {
			return nil, err
		}
		unified, err := repo.Diff(ctx, base, pr.Head)
		return r.draft(diff.Parse(unified), said), err
	})
	if err != nil {
		return err
	}
	if draft == nil {
		return noticeNothingNew(l, pr)
	}
	if err := l.SayInterim("post", Conclude); err != nil {
		return err
	}
	answer, err := l.Ask(ctx, schemas.Clarification{
		Key: "post", Scope: schemas.ScopeRun, Form: schemas.FormOne, Detail: preview(*draft),
		Question: schemas.Question{
			Statement: say.F("Post this review, with %s, on %s? Whoever can see the pull request can read it. It neither approves nor asks for changes.",
				text.Count(len(draft.Comments), "line comment"), pr.URL),
		},
	}.Offering(postReview, keepReview), questions.Pause)
	if err != nil || !answer.Took(postReview) {
		return err
	}
	_, err = lead.Do(l, postedStep, func() (string, error) {
		at, err := send(ctx, l, pr, *draft)
		// A resume can get past a rate limit or a lost login, but would only be refused again.
		if refusal, refused := errors.AsType[forge.RefusedError](err); refused {
			return "", l.Notice("The server refused the review of pull request #%d, so its findings are only in the report: %s", pr.Number, l.Redact(refusal.Said))
		}
		return at, err
	})
	return err
}

// send looks at the pull request once more, since another review may have been posted while this one waited.
func send(ctx context.Context, l *lead.Lead, pr *forge.Submission, draft forge.Review) (string, error) {
	dir, id := worktree.Project(l.Store).Dir, l.State().Owner
	said, err := forge.ReadSaid(ctx, dir, pr.URL)
	if err != nil {
		return "", err
	}
	isNew := slices.ContainsFunc(draft.Comments, func(c forge.LineComment) bool { return !said.Covers(c) })
	_, outside, _ := strings.Cut(draft.Body, "\n### "+outsideTitle+"\n")
	outside, _, _ = strings.Cut(outside, "\n### ")
	for line := range strings.Lines(outside) {
		isNew = isNew || (strings.HasPrefix(line, "**") && !repeats(said, line))
	}
	if !isNew && !said.Began(id) {
		return "", noticeNothingNew(l, pr)
	}
	return forge.Poster{Dir: dir, Public: l.Public}.PostReview(ctx, pr.URL, id, draft, said)
}

func noticeNothingNew(l *lead.Lead, pr *forge.Submission) error {
	return l.Notice("Nothing was posted: no upheld finding is new to pull request #%d.", pr.Number)
}

const outsideTitle = "Outside the diff"

var citedPlace = text.Pattern(` \(\S+:\d+\)$`)

// repeats reports whether a review's body has a finding at the place that comment's first line ends with, or else that very line.
func repeats(said forge.Said, comment string) bool {
	first, _, _ := strings.Cut(comment, "\n")
	return said.Mentions(cmp.Or(citedPlace().FindString(first), first) + "\n")
}

// draft words what the pull request lacks of the review. A finding that cites no line of the diff goes in its body, since a forge takes no comment elsewhere.
func (r result) draft(files []diff.File, said forge.Said) *forge.Review {
	review := forge.Review{Commit: r.subject.PR.Head}
	var elsewhere, repeated []string
	for _, f := range r.upheld {
		comment, inDiff := place(f, files)
		var at string
		if cited := f.Citations(); cited != nil && !inDiff {
			at = " (" + cite.Place(cited[0]) + ")"
		}
		switch comment.Body = commentOn(f, at); {
		case f.Waiver != nil:
		case r.wasPosted(f), inDiff && said.Covers(comment), !inDiff && repeats(said, comment.Body):
			repeated = append(repeated, "- "+report.Remark(text.Line(f.Title)))
		case inDiff:
			review.Comments = append(review.Comments, comment)
		default:
			elsewhere = append(elsewhere, comment.Body)
		}
	}
	if len(review.Comments)+len(elsewhere) == 0 {
		return nil
	}
	parts := []string{report.Remark(r.headline() + "\n" + r.Ran)}
	for _, list := range []struct {
		title string
		items []string
	}{{outsideTitle, elsewhere}, {"Raised before, and still standing", repeated}, {"Waived", remarks(ledger.Lines(r.Waived))}} {
		if list.items != nil {
			parts = append(append(parts, "### "+list.title), list.items...)
		}
	}
	for _, part := range parts {
		if len(review.Body)+len(part) > longestBody {
			review.Body += "The rest does not fit here.\n\n"
			break
		}
		review.Body += part + "\n\n"
	}
	review.Body += "Written by models, and checked by their vote, with okstra."
	return &review
}

func remarks(lines []string) (items []string) {
	for _, line := range lines {
		items = append(items, "- "+report.Remark(text.Line(line)))
	}
	return items
}

func commentOn(f schemas.Finding, at string) string {
	weight := string(f.Severity)
	if f.Relevance == schemas.NotFromThisChange && !f.MayBlock() {
		weight += ", not from this change"
	}
	return strings.TrimSpace(fmt.Sprintf("**%s:** %s\n\n%s", weight,
		report.Remark(text.Head(text.Line(f.Title+at), longestTitle)), report.Remark(text.Head(f.Detail, longestDetail))))
}

// place finds the first cited line that the diff shows.
func place(f schemas.Finding, files []diff.File) (forge.LineComment, bool) {
	for _, e := range f.Evidence {
		for _, file := range files {
			for _, hunk := range file.Hunks {
				for _, line := range hunk.Lines {
					at := forge.LineComment{Path: file.Path(), Line: e.Line, Side: forge.NewSide}
					if file.OldPath != at.Path {
						at.OldPath = file.OldPath
					}
					switch removed := e.Check == schemas.CheckRemoved; {
					case e.Invented() || e.Line == 0:
					case removed && file.OldPath == e.Path && line.Sign == diff.Removed && line.Old == e.Line:
						at.Side = forge.OldSide
						return at, true
					case !removed && file.NewPath == e.Path && line.New == e.Line:
						if line.Sign != diff.Added {
							at.OldLine = line.Old
						}
						return at, true
					}
				}
			}
		}
	}
	return forge.LineComment{}, false
}

// preview leads with the line comments, which a small screen would otherwise not reach.
func preview(review forge.Review) string {
	var parts []string
	for _, c := range review.Comments {
		parts = append(parts, fmt.Sprintf("On %s:%d\n%s", c.Path, c.Line, c.Body))
	}
	return strings.Join(append(parts, review.Body), "\n\n")
}
