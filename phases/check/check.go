// Package check is the gate with no worker. It is no task type: it asks nothing, writes nothing into the project, and leaves no run.
package check

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/recorder"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/frozen"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/supervisor"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A Request names a change as a review's does.
type Request struct {
	What, Base string
	Staged     bool
	// RunCode lets code run that the sandbox cannot keep from the operator's things.
	RunCode bool
	// Recheck runs again what is remembered.
	Recheck bool
	// Waive is the operator's reason to let a held change pass. With KeepWaiver, later checks of the same subject know of it.
	Waive      string
	KeepWaiver bool
}

func (r Request) named() subject.Named {
	return subject.Named{What: r.What, Base: r.Base, Staged: r.Staged}
}

// Command is the command line that checks the same again.
func (r Request) Command() string {
	if r.RunCode {
		return r.named().Command(route.Check) + " --run-code"
	}
	return r.named().Command(route.Check)
}

// A Watcher is told how a check goes.
type Watcher interface {
	Note(sentence string)
	// Running has the commands that are under way, each time that those change, and the folder with their pulses.
	Running(store.RunDir, []run.Dispatch)
}

// Run checks a change of the project. With an error, the result has what was known by then.
func Run(ctx context.Context, project *store.Store, r Request, w Watcher) (Result, error) {
	result := Result{Proof: schemas.ProofNone}
	err := result.check(git.Remembering(ctx), project, r, w)
	return result, cmp.Or(context.Cause(ctx), err)
}

func (result *Result) check(ctx context.Context, project *store.Store, r Request, w Watcher) error {
	repo := git.Repo{Dir: project.Root()}
	t, err := subject.Find(ctx, repo.Dir, r.named())
	if err != nil {
		return err
	}
	pr, err := t.PullRequest(ctx, repo)
	if err != nil {
		return err
	}
	copied, err := copiedFiles(repo.Dir)
	if err != nil {
		return err
	}
	s, leftOut, err := t.Pin(ctx, project.Workspace(copied...), pr)
	if err != nil {
		return err
	}
	result.Subject = &Subject{Kind: s.Kind, Name: s.Name, Base: s.Base, Head: s.Head, Uncommitted: s.Uncommitted, Files: s.Files}
	if s.Files == 0 {
		result.Verdict, result.Ran = NoChange, say.F("Nothing to check: %s.", t.WhyEmpty(route.Check))
		return nil
	}
	terms, err := settle(ctx, repo, s, r)
	if err != nil {
		return err
	}
	if len(leftOut) > 0 {
		terms.note("Left out, since they look like secrets: %s.", some(leftOut, mostNamed))
	}
	for _, note := range terms.notes {
		w.Note(note)
	}
	result.Notes = terms.notes
	judge := func(l *lead.Lead) error {
		l.Runner.Stranger, l.Runner.Unread, l.Runner.Again = terms.stranger, terms.Unread, r.Command()
		if l.Runner.Recheck = r.Recheck; s.Uncommitted {
			l.Runner.Uncommitted = s.Head
		}
		waiving := assess.Waiving{File: project.CheckWaivers(store.Slug(t.Key) + "-" + text.Digest(t.Key+" "+t.Identity())), Reason: r.Waive, Keep: r.KeepWaiver}
		a, err := assess.Alone(ctx, l, proof.Change{Base: s.Base, Head: s.Head, Unplanned: true}, waiving)
		if err == nil {
			result.take(a)
		}
		return err
	}
	return result.settleSetup(terms, w, func(setup string) error {
		with := terms
		with.Worktree.Setup = setup
		return conduct(ctx, project, with, w, judge)
	})
}

// settleSetup checks the change. A set-up that okstra chose for the operator's own commands is only a help, and they may do without.
func (result *Result) settleSetup(t terms, w Watcher, checkWith func(setup string) error) error {
	setup := t.Worktree.Setup
	if !t.setupOptional {
		return checkWith(setup)
	}
	tell := func(sentence string) {
		w.Note(sentence)
		result.Notes = append(result.Notes, sentence)
	}
	if mayDoWithout(t.QA, setup) {
		if err := checkWith(""); err != nil || result.lacksNothing() && result.Verdict != Fail {
			return err
		}
		tell(say.F("The commands may lack a package, so they are run again after: %s", setup))
	}
	err := checkWith(setup)
	if _, refused := errors.AsType[run.Refusal](err); !refused {
		return err
	}
	if checkWith("") != nil || !result.lacksNothing() {
		*result = Result{Subject: result.Subject, Notes: result.Notes}
		return err
	}
	tell(say.F("The set-up that okstra chose failed, so the commands ran without it: %s", setup))
	return nil
}

// conduct gives do a lead whose journal lasts no longer than the call.
func conduct(ctx context.Context, project *store.Store, t terms, w Watcher, do func(*lead.Lead) error) (err error) {
	owner := rand.Text()[:12]
	scratch, end, err := project.Scratch(owner)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, end()) }()
	journal, err := recorder.Create(scratch, route.Check+"/"+route.Check, route.Check, operator{w, scratch})
	if err != nil {
		return err
	}
	defer journal.Close()
	taskType := lead.TaskType{Profile: run.Profile{Name: route.Check}, Steps: assess.Steps()}
	setup := run.Setup{Ref: journal.Ref(), SaidByID: true, Owner: owner, Request: run.Request{Timeout: t.Timeout}}
	if err := journal.Record(run.Started{Setup: setup}, frozen.Commands(t.Config)); err != nil {
		return err
	}
	l := lead.New(ctx, lead.Hold(journal, taskType), t.Config, nil, panes.NewPty(), operator{w, scratch})
	err = do(l)

	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), supervisor.HaltPatience)
	defer cancel()
	return errors.Join(err, l.Dismiss(ending), l.Runner.Close(ending))
}

// An operator decides nothing, and tells a watcher what happens.
type operator struct {
	Watcher
	scratch *store.Store
}

func (operator) Decide(run.State, run.Need) run.Command { return run.Command{Verb: run.Skip} }

func (o operator) Witness(before, after run.State) {
	for _, notice := range after.Notices[len(before.Notices):] {
		o.Note(notice)
	}
	if now := after.RunningCommands(); len(now) != len(before.RunningCommands()) {
		o.Running(o.scratch.Dir(after.Ref), now)
	}
}
