package fix

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/lead"
	"okstra/schemas"
)

func executeKey(attempt, round int) string { return fmt.Sprintf("execute-%d-%d", attempt, round) }

// menders returns the workers that have something of their own to mend in the candidates of the latest attempt.
// It is a step, since a waiver that comes later must not send a resumed run down another path.
func (f *fixer) menders(failed []judged) ([]string, error) {
	return lead.Do(f.Lead, nth(mendersStep, f.attempts), func() (workers []string, _ error) {
		for _, c := range failed {
			if w, isWorker := f.State().Worker(c.Worker); isWorker && !w.Out && c.Mendable() {
				workers = append(workers, c.Worker)
			}
		}
		return workers, nil
	})
}

// solve returns each author's last answer. They write again after each round of questions whose answers call for that.
// In a repair, a candidate whose author has nothing to mend comes along as it is.
func (f *fixer) solve(ctx context.Context, g goal, seats []seat, failed []judged, early headStart) (map[string]solution, error) {
	answers, authors := map[string]solution{}, list.Map(f.State().Active(run.RoleAnalyser), func(w run.Worker) string { return w.ID })
	if failed != nil {
		var err error
		if authors, err = nth(mendersStep, f.attempts-1).Result(f.State()); err != nil {
			return nil, err
		}
	}
	for _, s := range seats {
		var given solution
		if last := f.lastTurn(s, ""); s.failed != nil && !s.failed.Mendable() && last != nil && json.Unmarshal(last.Answer, &given) == nil {
			if _, err := f.openTree(ctx, s, g); err != nil {
				return nil, err
			}
			answers[s.worker.ID] = given
		}
	}
	for round, due := 1, authors; ; round++ {
		key := executeKey(f.attempts, round)
		workers := f.among(key, due)
		given, err := f.execute(ctx, key, g, seats, workers, early)
		if err != nil || len(f.State().Violations) > 0 {
			return nil, err
		}
		for _, w := range workers {
			delete(answers, w.ID)
		}
		var asked []lead.Asking
		for _, a := range given {
			answers[a.Worker.ID] = a.Value
			for _, q := range a.Value.Questions {
				asked = append(asked, lead.Asking{Question: q, Worker: a.Worker.ID, Done: a.Value.done()})
			}
		}
		if len(answers) == 0 && f.attempts == 1 {
			return nil, lead.NoAnswer(f.State(), key)
		}
		again, content, err := lead.AskAuthors(ctx, f.Lead, key, asked)
		if _, begun := f.State().Batch(executeKey(f.attempts, round+1)); err != nil || !again && !begun {
			return answers, err
		}
		due = list.Where(authors, func(id string) bool { return !slices.Contains(content, id) })
	}
}

// among returns the workers of the batch with key: those of due that still take dispatches, unless it has been opened.
func (f *fixer) among(key string, due []string) []run.Worker {
	batch, opened := f.State().Batch(key)
	return list.Where(f.State().Workers, func(w run.Worker) bool {
		return slices.Contains(batch.Workers, w.ID) || !opened && !w.Out && slices.Contains(due, w.ID)
	})
}

// lastTurn returns the one that left the work in a seat's tree before the batch with key, if any did.
func (f *fixer) lastTurn(s seat, key string) *lead.Turn {
	return lead.LastTurn(f.State(), func(d run.Dispatch) bool {
		of := func(attempt int) bool { return strings.HasPrefix(d.Batch, fmt.Sprintf("execute-%d-", attempt)) }
		return d.Worker == s.worker.ID && d.Batch != key && (of(f.attempts) || s.failed != nil && of(f.attempts-1))
	})
}

func (f *fixer) execute(ctx context.Context, key string, g goal, seats []seat, workers []run.Worker, early headStart) (answers []lead.Answer[solution], err error) {
	seatOf := func(w run.Worker) seat {
		s, _ := list.Find(seats, func(s seat) bool { return s.worker.ID == w.ID })
		return s
	}
	assignments := map[string]lead.Assignment{}
	for _, w := range workers {
		s := seatOf(w)
		tree, err := f.openTree(ctx, s, g)
		if err != nil {
			return nil, err
		}
		assignments[w.ID] = lead.Assignment{Duty: "fix", Data: f.job(g, s), Attachments: g.forAuthors(), Writable: tree, After: f.lastTurn(s, key)}
	}
	err = f.besideBase(ctx, func(ctx context.Context) (err error) {
		answers, err = lead.Gather(ctx, f.Lead, lead.Batch[solution]{
			Key: key, Step: schemas.StepExecute, Workers: workers, Announce: run.PhaseEntered{Phase: run.Phase(schemas.StepExecute)},
			Assign: func(w run.Worker) lead.Assignment { return assignments[w.ID] },
			Each: func(a lead.Answer[solution]) error {
				early.answered(ctx, key, g, seatOf(a.Worker), a)
				return nil
			},
		})
		return err
	})
	return answers, err
}
