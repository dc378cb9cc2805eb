// Package follow decides what to do about a task's pull requests. It reads no clock, file or server; the host does, and acts.
package follow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"okstra/internal/forge"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
)

// Patience is how long a server gets to show a push, to start checks, and to end them once one has failed.
const Patience = 10 * time.Minute

// Facts are all that a decision goes by.
type Facts struct {
	Task string
	// Pulls has the lowest of a stack first.
	Pulls []Pull
	// Revisions are the task's, oldest first.
	Revisions []Revision
	// Busy says that a run of the task works or waits for its turn. Stuck, if set, says why one cannot go on without the operator.
	Busy  bool
	Stuck string
	// Unpushed says that the branch which a revision goes on with has commits that its remote has not.
	Unpushed bool
	// Quiet is how long the pull requests have been as they are.
	Quiet time.Duration
}

// A Pull is a pull request as it is now.
type Pull struct {
	forge.Status
	Reach Reach
}

// Reach is what a revision of the task can do for a pull request.
type Reach int

// The reaches.
const (
	Apart   Reach = iota // nothing
	Beneath              // answer its requests, since the revised branch holds its work
	Own                  // all: it is that branch's, and may be pushed to
)

// A Revision is a run that has changed the work since it was verified, or has tried to.
type Revision struct {
	// Repair is zero for one of the operator's, whose Job then says what it was given, and which counts as Pushed once it has passed.
	run.Repair
	Job    string
	Pushed bool
	// Counts marks a repair that began under the operator's present permit.
	Counts bool
}

// Kind is what is to be done.
type Kind string

// The kinds.
const (
	Wait   Kind = "wait"
	Repair Kind = "repair"
	Ask    Kind = "ask"
	Done   Kind = "done"
)

// A Decision is what to do, and why.
type Decision struct {
	Kind Kind
	Why  string
	// Ready marks an [Ask] for nothing but the merge.
	Ready bool
	// Repair and Job go with [Repair]. Job has, of each pull request, only what the workers are to mend.
	Repair run.Repair
	Job    []forge.Status
}

// Decide says what to do now.
func Decide(f Facts) Decision {
	open := list.Where(f.Pulls, func(p Pull) bool { return p.Life == forge.Open })
	own, _ := list.Find(open, func(p Pull) bool { return p.Reach == Own })
	switch {
	case len(open) == 0:
		return Decision{Kind: Done, Why: sentences(list.Map(f.Pulls, ending))}
	case f.Stuck != "":
		return Decision{Kind: Ask, Why: f.Stuck}
	case f.Busy:
		return Decision{Kind: Wait, Why: say.F("A run of the task works, or waits for its turn.")}
	case f.Quiet < Patience && slices.ContainsFunc(f.Revisions, func(r Revision) bool { return r.Pushed && r.URL == own.URL && r.Head == own.Head && r.Head != "" }):
		return Decision{Kind: Wait, Why: say.F("%s does not show the repair's push yet.", own.URL)}
	}
	t := triage{Facts: f, repair: run.Repair{URL: own.URL, Head: own.Head}}
	for _, p := range f.Pulls {
		t.weigh(p)
	}
	switch mendable := len(t.repair.Causes) > 0; {
	case mendable && f.Unpushed:
		t.ask("The branch of %s has commits that are not pushed, so it is not repaired. Push or drop them.", own.URL)
	case mendable && f.Spent() >= run.MostRepairs:
		t.ask("%s needs another repair, and has had the %d that you allowed. To allow as many again: okstra follow %s", own.URL, run.MostRepairs, f.Task)
	case mendable && own.Checks == forge.Failing && own.Running && f.Quiet < Patience:
		return Decision{Kind: Wait, Why: say.F("A check of %s fails. The others may end first, so that one repair covers them all.", own.URL)}
	case mendable:
		return Decision{Kind: Repair, Repair: t.repair, Job: t.job, Why: say.F("Repair %d of %d: %s.", f.Spent()+1, run.MostRepairs, say.Join(t.mends, "; "))}
	}
	switch {
	case t.asks != nil:
		return Decision{Kind: Ask, Why: sentences(t.asks)}
	case t.waits != nil:
		return Decision{Kind: Wait, Why: sentences(t.waits)}
	case f.Unpushed:
		return Decision{Kind: Ask, Why: say.F("%s lacks nothing, but its branch has commits that are not pushed.", own.URL)}
	default:
		return Decision{Kind: Ask, Ready: true, Why: sentences(list.Map(open, func(p Pull) string { return say.F("%s is ready for you to merge.", p.URL) }))}
	}
}

// Spent counts the repairs under the operator's present permit.
func (f Facts) Spent() int {
	return len(list.Where(f.Revisions, func(r Revision) bool { return r.Counts }))
}

func sentences(all []string) string { return say.Join(all, " ") }

func ending(p Pull) string {
	if p.Life == forge.Merged {
		return say.F("%s was merged.", p.URL)
	}
	return say.F("%s was closed without a merge.", p.URL)
}

// A triage sorts what holds the pull requests back into what a repair, the operator, or only time and others can settle.
type triage struct {
	Facts
	repair run.Repair
	job    []forge.Status
	// mends has clauses, and the others sentences.
	mends, asks, waits []string
}

func (t *triage) ask(format string, args ...any) { t.asks = list.Add(t.asks, say.F(format, args...)) }

// tried returns the repair that a cause has had.
func (t *triage) tried(cause string) (Revision, bool) {
	return list.Find(t.Revisions, func(r Revision) bool { return slices.Contains(r.Causes, cause) })
}

// claim gives a cause to the next repair, unless it is beyond that or has had one.
func (t *triage) claim(p Pull, reached bool, cause, what string) bool {
	switch _, tried := t.tried(cause); {
	case tried:
		t.ask("On %s, %s, and its one repair has not mended that. To try again: okstra revise %s", p.URL, what, t.Task)
	case !reached || t.repair.URL == "":
		t.ask("On %s, %s, which a repair of the task's branch cannot mend.", p.URL, what)
	default:
		t.repair.Causes, t.mends = list.Add(t.repair.Causes, cause), list.Add(t.mends, what)
		return true
	}
	return false
}

func (t *triage) weigh(p Pull) {
	if p.Life == forge.Closed {
		t.ask("%s", ending(p))
	}
	if p.Life != forge.Open {
		return
	}
	job, left := forge.Status{Listed: p.Listed, Hidden: p.Hidden}, p.Status
	for _, c := range p.Failing {
		if t.claim(p, p.Reach == Own, causeOf("check", p.URL, p.Head, c.Name), say.F("these checks fail: %s", forge.Names(p.Failing))) {
			job.Failing = append(job.Failing, c)
		}
	}
	if slices.Contains(p.Holds, forge.Conflict) && t.claim(p, p.Reach == Own, causeOf("conflict", p.URL, p.Head), say.F("it conflicts with %s", p.Base)) {
		t.repair.Merge = p.Base
	}
	left.Requests = nil
	for _, r := range p.Requests {
		switch answered, asks := t.answered(p, r), r.Asks() > 0; {
		case answered:
		case asks && t.claim(p, p.Reach != Apart, causeOfRequest(p, r), say.F("%s asks for a change", asker(r, true))):
			job.Requests = append(job.Requests, r)
		case !asks && asker(r, false) != "":
			t.ask("%s has a comment by %s, whom okstra does not know to have write access. To have it worked on: okstra revise %s", p.URL, asker(r, false), t.Task)
		}
		if r.Kind != forge.Comment { // which nobody can resolve
			left.Requests = append(left.Requests, r)
		}
	}
	if len(job.Failing)+len(job.Requests) > 0 {
		t.job = append(t.job, job)
	}
	if left.Ready() {
		return
	}
	lacks := say.F("%s is not ready to merge: %s.", p.URL, say.Join(left.Obstacles(), "; "))
	if slices.Contains(p.Holds, forge.Draft) || slices.Contains(p.Holds, forge.Behind) || p.Checks == forge.NoChecks && t.Quiet >= Patience {
		t.ask("%s", lacks) // no wait would end these
	}
	t.waits = append(t.waits, lacks)
}

// answered reports whether a request has had its revision. After a repair that failed, a commit of the operator's counts as that.
func (t *triage) answered(p Pull, r forge.Request) bool {
	repair, tried := t.tried(causeOfRequest(p, r))
	words := r.String()
	return tried && (repair.Pushed || repair.Head != t.repair.Head) ||
		slices.ContainsFunc(t.Revisions, func(by Revision) bool { return by.Pushed && strings.Contains(by.Job, words) })
}

// asker names the last in a request who may write, or who may not.
func asker(r forge.Request, mayWrite bool) string {
	for _, remark := range slices.Backward(r.Remarks) {
		if remark.MayWrite == mayWrite {
			return remark.Author
		}
	}
	return ""
}

// causeOfRequest stays the same through pushes, edits and strangers' replies. A reviewer who asks again makes another.
func causeOfRequest(p Pull, r forge.Request) string {
	return causeOf("request", p.URL, cmp.Or(r.URL, r.Remarks[0].Words), fmt.Sprint(r.Asks()))
}

func causeOf(kind string, parts ...string) string {
	return kind + ":" + text.Digest(strings.Join(parts, "\n"))
}

// StateOf sums a pull request up in one word.
func (f Facts) StateOf(p Pull) run.PullState {
	own, _ := list.Find(f.Pulls, func(p Pull) bool { return p.Reach == Own })
	t := triage{Facts: f, repair: run.Repair{Head: own.Head}}
	open := func(r forge.Request) bool {
		return r.Kind != forge.Comment || !t.answered(p, r) && (r.Asks() > 0 || asker(r, false) != "")
	}
	switch {
	case p.Life == forge.Merged:
		return run.PullMerged
	case p.Life != forge.Open:
		return run.PullClosed
	case slices.Contains(p.Holds, forge.Conflict):
		return run.PullConflict
	case p.Checks == forge.Failing:
		return run.PullFailing
	case slices.ContainsFunc(p.Requests, open):
		return run.PullCommented
	case p.Checks == forge.NoChecks:
		return run.PullNoChecks
	case p.Checks == forge.Pending:
		return run.PullChecking
	case len(p.Holds) > 0:
		return run.PullHeld
	default:
		return run.PullReady
	}
}

// The pauses between two looks.
const (
	shortestPause = 5 * time.Second
	longestPause  = 5 * time.Minute
)

// Pause is how long to wait before the next look at what has been quiet, or out of reach, for so long. Each is half again the last.
func Pause(quiet time.Duration) time.Duration { return min(max(quiet/2, shortestPause), longestPause) }
