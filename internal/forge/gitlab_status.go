package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/text"
)

type labNote struct {
	ID                                     int64
	Body                                   string
	Author                                 labUser
	System, Internal, Resolvable, Resolved bool
	Position                               labPosition
}

func (n labNote) url(at Address) string { return fmt.Sprintf("%s#note_%d", at.URL, n.ID) }

// labComments leaves out GitLab's own notes. An internal one counts as hidden, since workers' words are published.
func labComments(notes []labNote, me string) (comments []comment) {
	for _, n := range notes {
		if !n.System {
			comments = append(comments, comment{n.Author.author(), n.Body, n.Internal, n.Author.Username == me})
		}
	}
	return comments
}

type labDiscussion struct {
	Individual bool `json:"individual_note"`
	Notes      []labNote
}

func (g *gitlab) discussions(ctx context.Context, number int) ([]labDiscussion, error) {
	all, err := getAll[labDiscussion](ctx, g, g.request(number)+"/discussions")
	return slices.DeleteFunc(all, func(d labDiscussion) bool { return len(d.Notes) == 0 }), err
}

func (g *gitlab) status(ctx context.Context, at Address) (s Status, threads []thread, _ error) {
	r, err := get[labRequest](ctx, g, g.request(at.Number))
	if s.Listed = r.listed(); err != nil || s.Life != Open {
		return s, nil, err
	}
	if err := g.count(ctx, &s, r); err != nil {
		return s, nil, err
	}
	s.hold(Conflict, r.Conflicts)
	s.hold(Draft, r.Draft)
	s.hold(labHold(r.MergeStatus))
	discussions, err := g.discussions(ctx, at.Number)
	if err != nil || len(discussions) == 0 {
		return s, nil, err
	}
	me, err := g.viewer(ctx)
	for _, d := range discussions {
		first, kind := d.Notes[0], Comment
		if slices.ContainsFunc(d.Notes, func(n labNote) bool { return n.Resolvable }) {
			if !slices.ContainsFunc(d.Notes, func(n labNote) bool { return n.Resolvable && !n.Resolved }) {
				continue
			}
			if !d.Individual {
				kind = Thread
			}
		}
		request := Request{Kind: kind, URL: first.url(at), Path: first.Position.NewPath, Line: first.Position.NewLine}
		threads = append(threads, thread{request, labComments(d.Notes, me)})
	}
	return s, threads, err
}

// labHold reads a detailed_merge_status, which names only the first thing in the way.
func labHold(status string) (Hold, bool) {
	switch status {
	case "mergeable":
		return "", false
	case "conflict":
		return Conflict, true
	case "need_rebase":
		return Behind, true
	case "draft_status":
		return Draft, true
	case "requested_changes":
		return ChangesRequested, true
	case "not_approved":
		return Unapproved, true
	case "", "checking", "unchecked", "preparing", "approvals_syncing":
		return Undetermined, true
	default:
		return Rules, true
	}
}

type labPipeline struct {
	ID               int64
	Project          int64 `json:"project_id"`
	SHA, Ref, Status string
	URL              string `json:"web_url"`
}

type labJob struct {
	ID           int64
	Name, Status string
	Reason       string `json:"failure_reason"`
	URL          string `json:"web_url"`
	MayFail      bool   `json:"allow_failure"`
}

// count reads the request's pipeline, which for a fork may run there.
func (g *gitlab) count(ctx context.Context, s *Status, r labRequest) error {
	p := r.Pipeline
	// Until a push has its own pipeline, the one before is named. One on the merge's result is of another commit in any case.
	if p == nil || p.Status == "skipped" || (p.SHA != r.SHA && !strings.HasSuffix(p.Ref, "/merge") && !strings.HasSuffix(p.Ref, "/train")) {
		return nil
	}
	owner := fmt.Sprint("projects/", cmp.Or(p.Project, r.Target))
	if p.SHA != r.SHA {
		merge, err := get[struct {
			Parents []string `json:"parent_ids"`
		}](ctx, g, owner+"/repository/commits/"+p.SHA)
		if err != nil && !refused(err) {
			return err
		}
		// A train's commit may be a squash.
		if !slices.Contains(merge.Parents, r.SHA) && !strings.HasSuffix(p.Ref, "/train") {
			return nil
		}
	}
	if p.Status == "success" {
		s.Checks = Green
		return nil
	}
	s.Checks, s.Running = Pending, p.Status != "failed" && p.Status != "canceled"
	for _, list := range []string{"jobs", "bridges"} { // a bridge starts another pipeline, and has no log
		jobs, err := getAll[labJob](ctx, g, fmt.Sprintf("%s/pipelines/%d/%s", owner, p.ID, list))
		if err != nil && !refused(err) {
			return err
		}
		for _, job := range jobs {
			check := Check{Name: job.Name, Says: job.Reason, URL: job.URL, Cancelled: job.Status == "canceled"}
			if list == "jobs" {
				check.job = fmt.Sprintf("%s/jobs/%d/trace", owner, job.ID)
			}
			if (job.Status == "failed" || check.Cancelled) && !job.MayFail {
				s.count(Failing, check)
			}
		}
	}
	if s.Failing == nil && (p.Status == "failed" || p.Status == "canceled") { // as when its file cannot be read
		s.count(Failing, Check{Name: "pipeline", URL: p.URL, Cancelled: p.Status == "canceled"})
	}
	return nil
}

var (
	labSection   = text.Pattern(`section_(?:start|end):\d+:[\w.-]+(?:\[[^\]\n]*\])?\r?`)
	labScriptEnd = text.Pattern(`section_end:\d+:(?:step|build)_script`)
)

// log ends where the job's script does. The runner's last line says how it failed.
func (g *gitlab) log(ctx context.Context, check Check) (string, error) {
	out, err := g.api(ctx, "GET", check.job, nil)
	log := out.body
	if end := labScriptEnd().FindStringIndex(log); end != nil {
		rest := log[end[0]:]
		if log = log[:end[0]]; strings.Contains(rest, "ERROR: Job failed") {
			log += "\n" + rest[strings.LastIndex(rest, "ERROR: Job failed"):]
		}
	}
	return excerpt(labSection().ReplaceAllString(log, ""), "ERROR: Job failed"), err
}
