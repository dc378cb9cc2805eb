package phases

import (
	"context"
	"errors"
	"slices"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/budget"
	"okstra/phases/lead"
)

// A Reservation is what starts a run later, in a task that has been made for it.
type Reservation struct {
	// Request holds no secret of the environment.
	Request run.Request
	// Providers are those of its roster, and Keys names the secret variables of this process that they log in with.
	Providers, Keys []string
}

// Reserve checks a request as [Engine.Start] would, and makes its task but no run.
func (e *Engine) Reserve(ctx context.Context, request run.Request) (Reservation, error) {
	if s, found, err := e.unfinishedRun(request); err != nil {
		return Reservation{}, err
	} else if found {
		preview, err := e.previewResume(ctx, request, s)
		return e.reservation(request.Settings().Over(run.Request{Task: s.Task, Auto: request.Auto}), preview.Roster), err
	}
	a, err := e.admit(ctx, request, true)
	if err == nil {
		err = a.reserve(ctx)
	}
	if errors.Is(err, errKeyTaken) {
		return e.Reserve(ctx, request)
	} else if err != nil {
		return Reservation{}, err
	}
	request.Task, request.Type, request.Directive, request.Brief, request.Attach = a.Request.Task, a.Request.Type, a.Request.Directive, "", nil
	return e.reservation(request, a.roster), nil
}

func (e *Engine) reservation(request run.Request, roster []run.Worker) Reservation {
	cfg, _ := e.Config() // it has just been read
	r := Reservation{Request: request}
	for _, w := range roster {
		if !slices.Contains(r.Providers, w.Provider) {
			keys, _ := lead.ProviderSpec(cfg, w).Kept()
			r.Providers, r.Keys = append(r.Providers, w.Provider), append(r.Keys, keys...)
		}
	}
	return r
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

// BudgetSpent reports whether the tasks that share a request's budget have left it nothing. It fails for a budget that is not understood.
func BudgetSpent(st *store.Store, r run.Request) (bool, error) {
	limit, err := budget.Parse(r.Budget)
	return limit.Spent(st.SpentUnder(r.SharedBudget, "")), err
}
