package implementation

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"okstra/internal/run"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

func admit(ctx context.Context, a *lead.Admission) error {
	st, task, options := a.Home.Store, a.Request.Task, a.Request.Options
	wanted, listed, err := readStages(options["stage"])
	if err != nil {
		return err
	}
	approving := options["approve"] != ""
	find := ledger.Approved
	if approving {
		find = ledger.Planned
	}
	planned, err := find(st, a.History, task)
	if err != nil {
		return err
	}
	p := picker{store: st, task: task, history: a.History, plan: planned.Plan().Plan, listed: listed, closing: options["close"] != "", dryRun: a.DryRun}
	var rechecked []ledger.Record
	if p.rechecking = options[run.RecheckOption] != ""; p.rechecking {
		if p.closing || options["stage"] == ledger.All || listed != nil {
			return errors.New("--recheck is for one stage that okstra has built; leave out --close, and name one stage or none")
		}
		_, last, err := lastBuilt(a.History, task, wanted, planned.Plan())
		if err != nil {
			return err
		}
		wanted, options["stage"], rechecked = last.Stage, strconv.Itoa(last.Stage), []ledger.Record{last.Record}
	}
	if !p.closing && options["reason"] != "" {
		return errors.New("--reason goes with --close; leave it out")
	}
	if p.closing {
		if err := admitClosing(ctx, a, p, wanted); err != nil {
			return err
		}
	}
	stage, err := p.pick(wanted)
	if err != nil {
		return err
	}
	if st, err = a.Enter(ctx, ledger.ProjectOf(a.History, stage.Number)); err != nil {
		return err
	}
	trunk, _, err := worktree.Trunk(ctx, st, a.History, options["base"])
	if err != nil {
		return err
	}
	// Only a recheck can finish a stage that failed, wherever its work is by now.
	if len(rechecked) > 0 && rechecked[0].Done() {
		if err := publish.UnlessMerged(ctx, st, task, trunk, rechecked...); err != nil {
			return err
		}
	}
	stage, _ = ledger.Find(ledger.PlanIn(planned.Plan(), st.Project()), stage.Number)
	if err := proof.Vet(proof.ForStage(stage).Commands(a.Config), task); err != nil && !p.closing {
		return err
	}
	if !approving {
		return nil
	}
	return approve(ctx, a, planned)
}

func admitClosing(ctx context.Context, a *lead.Admission, p picker, wanted int) error {
	if wanted == 0 {
		return errors.New("--close needs the stage's number, as in --stage 2")
	}
	st, err := a.Enter(ctx, ledger.ProjectOf(a.History, wanted))
	if err != nil {
		return err
	}
	ref := a.Request.Options["close"]
	commit, err := worktree.Project(st).Resolve(ctx, ref)
	if err != nil {
		return fmt.Errorf("cannot close stage %d with %s: %w", wanted, ref, err)
	}
	if ledger.Done(p.history)[wanted].Head == commit {
		return fmt.Errorf("stage %d is finished at %s: %w", wanted, ledger.Short(commit), run.ErrAlreadyDone)
	}
	a.Request.Options["close"] = commit
	return nil
}

// approve comes last, so that a request which is refused approves nothing.
func approve(ctx context.Context, a *lead.Admission, planned run.State) error {
	err := planned.CheckApproval("")
	if err == nil && !a.DryRun {
		if err = a.Send(ctx, planned.Ref, run.Command{Verb: run.Approve, Digest: planned.Plan().Digest}); err == nil {
			a.History, err = a.Home.Store.History(planned.Task)
		}
	}
	if errors.Is(err, run.ErrAlreadyDone) {
		return nil
	}
	return err
}
