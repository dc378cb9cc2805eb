package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

// Push pushes the branch, and opens its pull request with words, title first. One that is open is reused. With no words it is cancelled.
func (p *Publisher) Push(ctx context.Context, o Proposal, words string) (Result, error) {
	if words == "" {
		return p.Unchanged(Cancelled), nil
	}
	if err := p.refuseSecrets(ctx); err != nil {
		return Result{}, err
	}
	if agreed, err := p.askDoubts(ctx, Ready{Publisher: p, Proposal: o}); err != nil || !agreed {
		return p.Unchanged(Cancelled), err
	}
	if agreed, err := p.askSwayed(ctx, p); err != nil || !agreed {
		return p.Unchanged(Cancelled), err
	}
	o, err := p.refresh(ctx, o)
	if err != nil {
		return Result{}, err
	}
	if err := p.noticeGaps(o, words); err != nil {
		return Result{}, err
	}
	if err := p.intend(ctx, pushIntentStep); err != nil {
		return Result{}, err
	}
	if _, err := lead.Do(p.lead, own(p, pushStep), func() (bool, error) { return true, p.pushOnce(ctx) }); err != nil {
		return Result{}, err
	}
	r := p.result(Pushed, say.F("Branch %s is pushed to %s, at %s. %s", p.Branch, p.Remote, ledger.Short(p.Commit), o.Merges()))
	r.Remote, r.Base = p.Remote, o.Base
	if o.Open != nil {
		r.Verdict, r.PR, r.Summary = Updated, o.Open.URL, say.F("%s %s", r.Summary, say.F("Its pull request was open already: %s", o.Open.URL))
		return p.notePull(r)
	}
	r.Text = p.lead.Public(words) // without a forge, the operator posts it
	return p.openPR(ctx, r)
}

func (p *Publisher) noticeGaps(o Proposal, words string) error {
	if len(o.Conflicts) > 0 {
		if err := p.lead.Notice("%s %s", o.Merges(), p.howToSettle()); err != nil {
			return err
		}
	}
	gaps := o.SelfCheck(words)
	if len(gaps) == 0 {
		return nil
	}
	return p.lead.Notice("The text of the pull request from %s looks unfinished.\n%s", p.Branch, say.Join(gaps, "\n"))
}

// pushOnce looks at the remote first, so that a resumed run does not push twice.
func (p *Publisher) pushOnce(ctx context.Context) error {
	var there string
	err := Patiently(ctx, p.lead, func() (err error) {
		there, err = p.repo.RemoteHead(ctx, p.Remote, p.Branch)
		return err
	})
	if err == nil && there != p.Commit {
		err = p.push(ctx, there)
	}
	if err == nil {
		_ = p.repo.Track(ctx, p.Branch, p.Remote) // git too takes a push for done when it cannot write that
	}
	if _, halted := errors.AsType[run.Refusal](err); err == nil || halted {
		return err
	}
	mend := route.Handoff
	if rejected, ok := errors.AsType[*git.RejectedError](err); ok && rejected.Behind {
		mend = route.FinalVerification
	}
	return Stopf(mend, "Branch %s was not pushed. %v", p.Branch, err)
}

// push runs a pre-push hook on the very tree that is pushed, since such a hook mostly tests or scans the files around it.
func (p *Publisher) push(ctx context.Context, there string) error {
	l := p.lead
	push := git.Push{Remote: p.Remote, Commit: p.Commit, Branch: p.Branch, Env: []string{pushMarker(l.State())}}
	hooks, err := p.repo.Hooks(ctx, prePush)
	if err != nil {
		return err
	}
	hook := hooks[0]
	if push.Unhooked = p.mustConfine(hook); push.Unhooked {
		if err := p.runConfined(ctx, hook, there); err != nil {
			return err
		}
	} else if hook.Exists() && (p.Create || !p.isCheckedOut(ctx)) {
		// One that a crash has left may hold another commit, and refs that are out of date.
		if err := worktree.DiscardCheckout(ctx, l, "push"); err != nil {
			return err
		}
		tree, err := worktree.Checkout(ctx, l, "push", p.Commit)
		if err != nil {
			return err
		}
		defer worktree.DiscardCheckout(context.WithoutCancel(ctx), l, "push") //nolint:errcheck // okstra gc removes one that is left
		// Only where nothing is confined can it be a hook that runs the project's tools.
		if push.From = tree.Dir; l.Runner.Kind() == sandbox.None {
			if err := l.Runner.SetUp(ctx, fmt.Sprint("setup-push-", l.State().Records), tree.Dir, l.Config.Worktree); err != nil {
				return err
			}
			push.Env = append(push.Env, toolchain.Env(l.Store.Root(), tree.Dir, os.Environ())...)
		}
	}
	return p.repo.Push(ctx, push)
}

// isCheckedOut reports whether the operator's checkout is the branch, as the gate has seen it.
func (p *Publisher) isCheckedOut(ctx context.Context) bool {
	current, _ := p.repo.Branch(ctx) // if git cannot tell, a tree of our own is right all the same
	return current == p.Branch
}

// pushMarker is in the environment of a run's push, and of its hook.
func pushMarker(s run.State) string { return "OKSTRA_PUSH=" + s.Owner }

// endOrphanedPushes ends a push that has outlived its killed lead. It would race with ours, and nobody would hear how it went.
func endOrphanedPushes(l *lead.Lead) {
	self := l.State()
	for _, s := range append(slices.Clone(l.History), self) {
		pushing := stackIntentStep.Taken(s) || (pushIntentStep.Taken(s) && !pushStep.Taken(s))
		if !s.Finished && pushing && (s.Ref == self.Ref || !l.Store.Live(s.Ref)) {
			proc.Sweep(pushMarker(s))
		}
	}
}

// openPR opens the pull request of a pushed branch, or says how to where okstra cannot.
func (p *Publisher) openPR(ctx context.Context, r Result) (Result, error) {
	title, body, _ := strings.Cut(r.Text, "\n")
	pr, err := lead.Do(p.lead, own(p, prIntentStep), func() (forge.NewPR, error) {
		return forge.NewPR{Base: r.Base, Head: p.head(ctx), Title: text.Line(title), Body: strings.TrimSpace(body)}, nil
	})
	if err != nil {
		return r, err
	}
	made, err := lead.Do(p.lead, own(p, prStep), func() (forgeReply, error) {
		if found := p.findPR(ctx); found != (forgeReply{}) {
			return found, ctx.Err()
		}
		created, err := p.poster().CreatePR(ctx, pr)
		return p.reply(&created, err), ctx.Err()
	})
	if err != nil {
		return r, err
	}
	if made.PR != nil {
		r.Verdict, r.PR, r.Summary = Opened, made.PR.URL, say.F("%s %s", r.Summary, say.F("Its pull request: %s", made.PR.URL))
		return p.notePull(r)
	}
	if p.repo.IsFolder(ctx, p.baseRemote) {
		r.ToDo = say.F("No pull request was opened, since %s is a folder on this machine. Merge %s into %s yourself.", p.baseRemote, pr.Head, pr.Base)
		return r, nil
	}
	path := p.lead.Dir().Path(strings.TrimSuffix("pull-request-"+p.Key, "-") + ".md")
	shown, enter := p.lead.Store.Rel(path), ""
	if p.lead.Store.Project() != "" { // gh and glab go by the folder that they are run in
		shown, enter = path, "cd "+text.ShellQuote(p.repo.Dir)+" && "
	}
	r.ToDo = say.F("No pull request was opened: %s.\nOpen one from %s into %s on your git host, with the text in %s.", made.Trouble, pr.Head, pr.Base, shown)
	command, body := forge.ByHand(ctx, p.repo.Dir, pr, shown)
	if command != "" {
		r.Command = enter + command
	}
	return r, disk.Write(path, []byte(body+"\n"))
}
