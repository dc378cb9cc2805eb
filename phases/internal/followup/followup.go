// Package followup turns the work that a run leaves undelivered into follow-ups.
package followup

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// Of returns an idea as the task with key. It starts with the type that the idea names, or else by finding its requirements.
func Of(idea schemas.Idea, origin schemas.Origin, key string) schemas.FollowUp {
	first := cmp.Or(string(idea.StartWith), route.Requirements)
	idea.StartWith = ""
	return schemas.FollowUp{Idea: idea, Origin: origin, Task: key, Type: first}
}

// Drafted returns the report writer's.
func Drafted(s run.State) (all []schemas.FollowUp) {
	for _, idea := range s.Draft.FollowUps {
		all = add(s, all, Of(idea, schemas.OutOfPlan, store.Group(s.Task)+"/"+store.Slug(idea.Title)))
	}
	return all
}

// add gives f a key of its own, which is not that of the task that leaves it.
func add(s run.State, all []schemas.FollowUp, f schemas.FollowUp) []schemas.FollowUp {
	taken := func(other schemas.FollowUp) bool { return other.Task == f.Task }
	for first, n := f.Task, 2; f.Task == s.Task || slices.ContainsFunc(all, taken); n++ {
		f.Task = fmt.Sprintf("%s-%d", first, n)
	}
	return append(all, f)
}

// Two names of this many bytes still fit in a task's id.
const longestName = 54

// Key returns a key that starts with the parent's, so that it meets no other task's. Between them go the marks.
func Key(parent, title string, marks ...string) string {
	clip := func(name string) string { return strings.ToValidUTF8(name[:min(len(name), longestName)], "") }
	return store.Group(parent) + "/" + strings.Join(slices.Concat([]string{clip(path.Base(parent))}, marks, []string{clip(store.Slug(title))}), "-")
}

// Gather adds to o what code can tell is undelivered: findings on a change that it leaves as they are, and
// questions that were open at the approval. Candidate names the change, in a run that had several.
func Gather(s run.State, o *run.Outcome, candidate string) {
	for _, f := range s.Findings {
		if left, ok := ofFinding(s, f); ok && f.Candidate == candidate && o.Status != schemas.Blocked && !mentioned(o.FollowUps, f) {
			o.FollowUps = add(s, o.FollowUps, left)
		}
	}
	for _, c := range s.Clarifications {
		if o.Plan != nil && o.Plan.Approved && c.Status == schemas.Open && c.Scope != schemas.ScopeRun {
			o.FollowUps = add(s, o.FollowUps, ofQuestion(s, c))
		}
	}
}

func mentioned(all []schemas.FollowUp, f schemas.Finding) bool {
	return slices.ContainsFunc(all, func(other schemas.FollowUp) bool {
		return strings.EqualFold(other.Title, text.Line(f.Title)) || strings.Contains(other.Title+other.Brief+other.Why, f.ID)
	})
}

func ofFinding(s run.State, f schemas.Finding) (schemas.FollowUp, bool) {
	if s.Terms == nil || s.Terms.Subject != schemas.SubjectChange {
		return schemas.FollowUp{}, false
	}
	unvoted := f.Severity == schemas.Minor && (s.Terms.BlockingOnly && f.Undecided() || s.Unvoted(f))
	if !f.Upheld() && !unvoted {
		return schemas.FollowUp{}, false
	}
	idea := schemas.Idea{Title: text.Line(f.Title), Brief: f.Detail + "\n", StartWith: route.Fix}
	var paths []string
	for _, e := range slices.DeleteFunc(slices.Clone(f.Evidence), schemas.Evidence.Invented) {
		idea.Brief += "\n- " + cite.Place(e.Citation) + ": " + text.Line(e.Quote)
		paths = append(paths, e.Path)
	}
	slices.Sort(paths)
	idea.Brief, idea.Scope = strings.TrimSpace(idea.Brief), say.Join(slices.Compact(paths), ", ")
	origin, after := schemas.AdviceNotTaken, []string{s.Task}
	switch {
	case f.Upheld() && f.Relevance == schemas.NotFromThisChange && !f.MayBlock():
		idea.Why, origin, after = say.F("%s is true, but is not from this change.", f.ID), schemas.OutOfPlan, nil
	case s.Type == route.Review, s.Type == route.Ship: // its advice is for an author who has yet to take or leave it
		return schemas.FollowUp{}, false
	case f.Waiver != nil:
		idea.Why = say.F("%s was waived: %s", f.ID, text.Line(f.Waiver.Reason))
	case f.MayBlock():
		return schemas.FollowUp{}, false
	case unvoted:
		idea.Why = say.F("%s is minor, so nobody voted on it, and it was left as it is.", f.ID)
	default:
		idea.Why = say.F("%s does not block, so it was left as it is.", f.ID)
	}
	left := Of(idea, origin, Key(s.Task, f.Title))
	left.After = after
	return left, true
}

func ofQuestion(s run.State, c schemas.Clarification) schemas.FollowUp {
	const longestTitle = 120
	idea := schemas.Idea{
		Title: text.Head(text.Line(c.Statement), longestTitle), Brief: c.Statement,
		Why: say.F("%s was still open when the plan was approved.", c.ID),
	}
	left := Of(idea, schemas.OpenQuestion, Key(s.Task, c.ID))
	left.After = []string{s.Task}
	return left
}
