package handoff

import (
	"context"
	"errors"
	"slices"

	"okstra/internal/lang/say"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

// A piece is the stages of one pull request.
type piece struct {
	stages []int
	work   publish.Work
}

// A layer is where a piece goes in its stack.
type layer struct {
	// Landed says that the stack's bottom has the piece already.
	Landed bool           `json:"landed,omitempty"`
	Onto   publish.Target `json:"onto,omitzero"`
}

// pushPieces ships stages as the operator picked them. Whole is the publisher of what was last verified.
func (h handoff) pushPieces(ctx context.Context, whole *publish.Publisher, picked selection) (e ending, err error) {
	if err := h.parts.obstacle(picked.Stages); err != nil {
		return e, err
	}
	bottom, err := whole.Bottom(ctx)
	if err != nil {
		return e, err
	}
	pieces, err := h.pieces(ctx, picked)
	if err != nil {
		return e, err
	}
	if len(pieces) > 1 && publish.GivesText(h.Lead) {
		return e, publish.Stopf(route.Handoff, "--pr-text gives one text, and there are %d pull requests. Give accept, or leave it out to edit each.", len(pieces))
	}
	var stack []publish.Ready
	var stages [][]int
	landed := slices.DeleteFunc(slices.Clone(h.parts), func(p part) bool { return !p.Landed }).numbers()
	going := map[int]publish.Target{}
	for _, piece := range pieces {
		ready, err := h.prepare(ctx, piece, bottom, going)
		switch {
		case err != nil:
			return e, err
		case ready == nil:
			landed = append(landed, piece.stages...)
			continue
		case ready.Words == "":
			return h.ending(whole.Unchanged(publish.Cancelled), nil), nil
		}
		stack, stages = append(stack, *ready), append(stages, piece.stages)
		for _, n := range piece.stages {
			going[n] = publish.Target{Branch: ready.Branch, Commit: ready.Commit}
		}
	}
	if len(stack) == 0 {
		return h.landed(say.F("Branch %s or an earlier pull request already has this work, so there is nothing to hand off.", bottom.Branch), picked.Stages), nil
	}
	if agreed, err := whole.BeginStack(ctx, stack); err != nil || !agreed {
		return h.ending(whole.Unchanged(publish.Cancelled), nil), err
	}
	return h.pushStack(ctx, stack, stages, landed)
}

func (h handoff) pieces(ctx context.Context, picked selection) (pieces []piece, err error) {
	own := slices.DeleteFunc(h.parts.only(picked.Stages), func(p part) bool { return p.Landed })
	if picked.Way == together && len(own) > 1 {
		work, err := h.collect(ctx, own)
		return []piece{{own.numbers(), work}}, err
	}
	for _, p := range own {
		work, err := h.stageWork(p)
		if err != nil {
			return nil, err
		}
		work.OneOfSeveral = len(own) > 1
		pieces = append(pieces, piece{[]int{p.Stage}, work})
	}
	return pieces, nil
}

// prepare has the operator read a piece's pull request. It returns nil for one that has landed. Going holds the stages beneath it in this stack.
func (h handoff) prepare(ctx context.Context, piece piece, bottom publish.Target, going map[int]publish.Target) (*publish.Ready, error) {
	p, err := publish.New(ctx, h.Lead, piece.work)
	if err != nil {
		return nil, err
	}
	at, err := lead.Do(h.Lead, layerStep.For(p.Key), func() (l layer, err error) {
		if l.Landed, err = worktree.Project(h.Store).Contains(ctx, bottom.Commit, p.Base, p.Commit); err != nil || l.Landed {
			return l, err
		}
		l.Onto, err = h.onto(ctx, p, piece.stages, bottom, going)
		return l, err
	})
	if err != nil || at.Landed {
		return nil, err
	}
	p.Onto, p.LandsOn = at.Onto, bottom
	proposal, err := p.Propose(ctx, publish.AskBase)
	if err != nil {
		return nil, err
	}
	words, err := p.AskText(ctx, proposal)
	return &publish.Ready{Publisher: p, Proposal: proposal, Words: words}, err
}

// onto returns the branch of the last stage that stages build on and that bottom lacks, or else bottom.
func (h handoff) onto(ctx context.Context, p *publish.Publisher, stages []int, bottom publish.Target, going map[int]publish.Target) (publish.Target, error) {
	for _, under := range slices.Backward(h.parts.beneath(stages)) {
		if target, ok := going[under.Stage]; ok && p.CanStack() {
			return target, nil
		}
		if under.Landed || under.Elsewhere || under.Pushed.Branch == "" {
			continue
		}
		if target := p.Published(ctx, under.Pushed.Branch); target.Branch != "" {
			repo := worktree.Project(h.Store)
			start, err := repo.MergeBase(ctx, bottom.Commit, target.Commit)
			if err != nil {
				return bottom, err
			}
			if merged, err := repo.Contains(ctx, bottom.Commit, start, target.Commit); err != nil || !merged {
				return target, err
			}
		}
	}
	return bottom, nil
}

// pushStack pushes from the bottom up. If one push is refused, those before it stay on record.
func (h handoff) pushStack(ctx context.Context, stack []publish.Ready, stages [][]int, landed []int) (ending, error) {
	var results []publish.Result
	var pushes []ledger.Push
	var stopped *publish.Stop
	for i, ready := range stack {
		r, err := ready.Push(ctx, ready.Proposal, linked(ready.Words, h.parts.addresses(pushes)))
		if stop, ok := errors.AsType[publish.Stop](err); ok && i > 0 && ctx.Err() == nil {
			stopped = &stop
			break
		} else if err != nil {
			return ending{}, err
		}
		r.Shipped = stages[i]
		results, pushes = append(results, r), append(pushes, r.AllPushes()...)
	}
	result, shipped := joined(results), slices.Concat(stages[:len(results)]...)
	result.Pushes = pushes
	if err := h.link(ctx, stack[0].Publisher, pushes); err != nil {
		return ending{}, err
	}
	if stopped != nil {
		e := h.ending(result, shipped)
		e.Verdict, e.Summary = refused, say.F("%s\n\n%s", h.Redact(stopped.Why), e.Summary)
		e.Next = lead.Ready(stopped.Mend, "The rest of the stack was refused, and this can mend the cause.")
		return e, nil
	}
	return h.pushed(ctx, result, stack[0].Base, shipped, landed)
}

// after returns the parts as they are once stages are shipped.
func (all parts) after(stages []int) parts {
	all = slices.Clone(all)
	for i, p := range all {
		all[i].Shipped = p.Shipped || slices.Contains(stages, p.Stage)
	}
	return all
}

// joined makes one result of a stack's. Its verdict is that of the pull request which got least far.
func joined(results []publish.Result) publish.Result {
	all := results[len(results)-1]
	var summaries, toDos, commands []string
	for _, r := range results {
		if summaries = append(summaries, r.Summary); r.ToDo != "" {
			toDos, commands = append(toDos, r.ToDo), append(commands, r.Command)
		}
		if r.Verdict == publish.Pushed || all.Verdict == publish.Updated {
			all.Verdict = r.Verdict
		}
	}
	if len(results) > 1 {
		all.Text = ""
	}
	all.Summary, all.ToDo, all.Command = say.Join(summaries, "\n\n"), say.Join(toDos, "\n"), say.Join(commands, "\n")
	return all
}
