package phases

import (
	"context"
	"errors"
	"slices"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/budget"
)

// Reserve checks a request as [Engine.Start] would and makes its task, but no run. It returns the
// request that starts the run later, and the providers of its roster. Nothing in that request is a secret of the environment.
func (e *Engine) Reserve(ctx context.Context, request run.Request) (later run.Request, providers []string, err error) {
	if s, found, err := e.unfinishedRun(request); err != nil {
		return later, nil, err
	} else if found {
		preview, err := e.previewResume(ctx, request, s)
		return request.Settings().Over(run.Request{Task: s.Task, Auto: request.Auto}), providersOf(preview.Roster), err
	}
	a, err := e.admit(ctx, request, true)
	if err != nil {
		return later, nil, err
	}
	if err := a.reserve(ctx); errors.Is(err, errKeyTaken) {
		return e.Reserve(ctx, request)
	} else if err != nil {
		return later, nil, err
	}
	later = request
	later.Task, later.Type, later.Directive, later.Brief, later.Attach = a.Request.Task, a.Request.Type, a.Request.Directive, "", nil
	return later, providersOf(a.roster), nil
}

func (a *admission) reserve(ctx context.Context) error {
	unlock, err := a.lockTask(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := errors.Join(a.saveBrief(), a.Home.Store.SaveImages(a.images)); err != nil {
		return err
	}
	return a.Home.Store.Update(a.Request.Task, func(t *store.Task) error {
		if t.Archived = false; len(t.Runs) == 0 {
			t.Suggested = a.Request.Type // so that it has a next step if it is taken out of the queue
		}
		return nil
	})
}

func providersOf(roster []run.Worker) (providers []string) {
	for _, w := range roster {
		if !slices.Contains(providers, w.Provider) {
			providers = append(providers, w.Provider)
		}
	}
	return providers
}

// BudgetSpent reports whether the tasks that share a request's budget have left it nothing. It fails for a budget that is not understood.
func BudgetSpent(st *store.Store, r run.Request) (bool, error) {
	limit, err := budget.Parse(r.Budget)
	return limit.Spent(st.SpentUnder(r.SharedBudget, "")), err
}
