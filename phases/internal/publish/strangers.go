package publish

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

var pushShown = schemas.Choice{ID: ActionPush.ID, Label: "push: push the change that is shown"}

// strangers names those whose words the task's workers have read since it was last pushed.
func (p *Publisher) strangers() (names []string) {
	for _, s := range p.lead.History {
		if names = append(names, store.StrangersOf(s)...); pushStep.Taken(s) {
			names = nil
		}
	}
	s := p.lead.State()
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, store.StrangersOf(s), p.lead.Store.StrangersAround(s.Task, s.Request.Related)))))
}

// Swayed returns all that a push would add to the remote's branch, if strangers' words were in the job, and a sentence that says whose.
// A caller whose own question shows both sets [Publisher.Shown].
func (p *Publisher) Swayed(ctx context.Context) (diff, whose string, err error) {
	names := p.strangers()
	if len(names) == 0 {
		return "", "", nil
	}
	from := p.Base
	if there, err := p.repo.Resolve(ctx, "refs/remotes/"+p.Remote+"/"+p.Branch); err == nil {
		beneath, _ := p.repo.IsAncestor(ctx, there, p.Commit)
		if above, _ := p.repo.IsAncestor(ctx, p.Base, there); beneath && above && there != p.Commit {
			from = there
		}
	}
	diff, err = p.repo.Diff(ctx, from, p.Commit)
	return p.lead.Redact(diff), say.F("The workers read comments by %s, whom okstra does not know to have write access.", strings.Join(names, ", ")), err
}

// askSwayed reports whether works may be pushed. If strangers had a word in them, only the operator's answer says so, and never a flag.
func (p *Publisher) askSwayed(ctx context.Context, works ...*Publisher) (bool, error) {
	var diffs, branches, commits []string
	var whose string
	for _, w := range works {
		if w.Shown {
			continue
		}
		diff, sentence, err := w.Swayed(ctx)
		if err != nil {
			return false, err
		}
		diffs, branches, commits, whose = append(diffs, diff), append(branches, w.Branch), append(commits, w.Commit), sentence
	}
	if whose == "" {
		return true, nil
	}
	answer, err := p.lead.Ask(ctx, schemas.Clarification{
		Key: "strangers/" + text.Digest(strings.Join(commits, " ")), Scope: schemas.ScopeRun, Form: schemas.FormOne, Detail: strings.Join(diffs, ""),
		Question: schemas.Question{Statement: say.Join([]string{whose, say.F("Push this change to %s?", strings.Join(branches, ", "))}, " ")},
	}.Offering(textCancel, pushShown), questions.Pause)
	for _, w := range works {
		w.Shown = err == nil && answer.Took(pushShown)
	}
	return err == nil && answer.Took(pushShown), err
}
