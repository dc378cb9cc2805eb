package handoff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/phases/internal/shipping"
	"okstra/schemas"
)

// The options of the questions. An option's id is also the flag's value.
var (
	actionPush  = schemas.Choice{ID: "push", Label: "push: push the branch and open a pull request"}
	actionLocal = schemas.Choice{ID: "local", Label: "local: check the branch out in my checkout"}
	actionSkip  = schemas.Choice{ID: "skip", Label: "skip: leave everything as it is"}

	oneForTask  = schemas.Choice{ID: "task", Label: "task: one pull request for all of it"}
	oneForStage = schemas.Choice{ID: "stages", Label: "stages: one for each stage, verified one by one"}

	textAccept = schemas.Choice{ID: "accept", Label: "accept: push, and open the pull request with this text"}
	textCancel = schemas.Choice{ID: "cancel", Label: "cancel: push nothing"}
)

// mostBases bounds the branches on offer. Any other can be typed.
const mostBases = 8

// choose returns c with the operator's answer. A flag's value stands in for the question.
func (h handoff) choose(ctx context.Context, flag string, c schemas.Clarification) (_ schemas.Clarification, err error) {
	c.Scope = schemas.ScopeRun
	if flag == "" {
		return h.Ask(ctx, c)
	}
	c.Answer = flag
	c.Picked, err = c.Pick(flag)
	return c, err
}

func (h handoff) askAction(ctx context.Context) (schemas.Clarification, error) {
	question := schemas.Question{
		Statement:   fmt.Sprintf("The verdict on %s is %s. What is to be done with branch %s?", h.Name(), h.Verdict, h.Branch),
		Checked:     fmt.Sprintf("The branch is still at %s, the commit that was verified, and nothing is uncommitted.", shipping.Short(h.Commit)),
		Recommended: actionPush.Label, Why: "Your checkout stays as it is.",
	}
	actions := []schemas.Choice{actionPush, actionLocal, actionSkip}
	if h.Remote == "" {
		if h.Option("action") == actionPush.ID {
			return schemas.Clarification{}, stopf(route.Handoff, "The repository has no remote to push to. Add one with `git remote add origin URL`.")
		}
		actions, question.Recommended, question.Why = actions[1:], actionLocal.Label, "The repository has no remote to push to."
	}
	return h.choose(ctx, h.Option("action"), schemas.Clarification{Key: "action", Form: schemas.FormOne, Question: question}.Offering(actions...))
}

// askWhole reports whether what was verified goes into one pull request. For several stages that takes the operator's pick.
func (h handoff) askWhole(ctx context.Context) (bool, error) {
	if len(h.Stages) < 2 || h.Option("stage") == shipping.All {
		return true, nil
	}
	answer, err := h.choose(ctx, "", schemas.Clarification{Key: "whole", Form: schemas.FormOne, Question: schemas.Question{
		Statement:   fmt.Sprintf("One pull request for %s together, or one for each?", h.Name()),
		Recommended: oneForTask.Label, Why: "They were verified together.",
	}}.Offering(oneForTask, oneForStage))
	return answer.Took(oneForTask), err
}

func (h handoff) askBase(ctx context.Context) (string, error) {
	if base := h.Option("base"); base != "" {
		return strings.TrimPrefix(base, h.Remote+"/"), nil
	}
	bases, err := phases.Do(h.Lead, basesStep, func() ([]string, error) { return h.bases(ctx) })
	if err != nil {
		return "", err
	}
	question := schemas.Question{Statement: fmt.Sprintf("Which branch of %s is the pull request to go into?", h.Remote), Options: bases}
	if len(bases) > 0 {
		question.Recommended = bases[0]
	}
	answer, err := h.choose(ctx, "", schemas.Clarification{Key: "base", Question: question})
	if len(answer.Picked) > 0 {
		return answer.Picked[0], err
	}
	return strings.TrimSpace(answer.Answer), err
}

// bases lists the branches that a pull request might go into, the likeliest first.
func (h handoff) bases(ctx context.Context) ([]string, error) {
	known, err := h.repo.RemoteBranches(ctx, h.Remote)
	if err != nil {
		return nil, err
	}
	usual, err := h.repo.DefaultBranch(ctx, h.Remote)
	var bases []string
	for _, name := range slices.Concat([]string{strings.TrimPrefix(h.Trunk, h.Remote+"/"), usual}, protected, known) {
		exists := slices.Contains(known, name) || (name == usual && name != "")
		if exists && name != h.Branch && !slices.Contains(bases, name) && len(bases) < mostBases {
			bases = append(bases, name)
		}
	}
	return bases, err
}

// A probe is what merging the commit into a base would come to.
type probe struct {
	// At is the base's commit on the remote.
	At        string   `json:"at"`
	Conflicts []string `json:"conflicts,omitempty"`
}

func (h handoff) probe(ctx context.Context, base string) (p probe, err error) {
	if base == h.Branch {
		return p, stopf(route.Handoff, "A pull request cannot go from %s into itself. Pick another base.", base)
	}
	if p.At, err = h.repo.Fetch(ctx, h.Remote, base); err != nil {
		return p, stopf(route.Handoff, "Branch %s of %s could not be fetched, so nothing was pushed: %v", base, h.Remote, err)
	}
	if landed, err := h.repo.Contains(ctx, p.At, h.Base, h.Commit); err != nil {
		return p, err
	} else if landed {
		return p, stopf(schemas.Done, "Branch %s of %s already has this work, so there is nothing to hand off.", base, h.Remote)
	}
	if p.Conflicts, err = h.repo.Conflicts(ctx, p.At, h.Commit); err != nil {
		return p, stopf(route.Handoff, "The work cannot be merged into %s, so nothing was pushed: %v", base, err)
	}
	return p, nil
}

func (p probe) into(base string) string {
	if len(p.Conflicts) == 0 {
		return fmt.Sprintf("It merges cleanly into %s (%s).", base, shipping.Short(p.At))
	}
	return fmt.Sprintf("It conflicts with %s (%s) in: %s.", base, shipping.Short(p.At), strings.Join(p.Conflicts, ", "))
}

// askText returns the pull request's text, title first, or "" if the operator cancels.
func (h handoff) askText(ctx context.Context, base string, p probe) (string, error) {
	d, err := phases.Do(h.Lead, draftStep, func() (draft, error) { return h.draft(ctx) })
	if err != nil {
		return "", err
	}
	var detail string
	if len(d.Unfilled) > 0 {
		detail = "Left for you to fill in, from the project's template:\n- " + strings.Join(d.Unfilled, "\n- ")
	}
	answer, err := h.choose(ctx, h.Option("pr-text"), schemas.Clarification{
		Key: "text", Form: schemas.FormText, Prefill: d.Text, Detail: detail,
		Question: schemas.Question{
			Statement: fmt.Sprintf("Open a pull request from %s into %s with this text? Its first line is the title, and you can edit it.", h.Branch, base),
			Checked:   p.into(base), Recommended: textAccept.Label,
		},
	}.Offering(textAccept, textCancel))
	switch {
	case err != nil || answer.Took(textCancel):
		return "", err
	case !answer.Took(textAccept):
		return strings.TrimSpace(answer.Answer), nil
	case len(d.Unfilled) > 0:
		err = h.Notice("Parts of the project's pull request template are not filled in: %s.", strings.Join(d.Unfilled, "; "))
	}
	return d.Text, err
}
