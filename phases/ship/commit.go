package ship

import (
	"cmp"
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// commit returns the one that ships. What is uncommitted gets one with a message of its own, which no ref has until [shipper.place].
func (s shipper) commit(ctx context.Context, said assess.Said) (string, error) {
	commit, err := lead.Do(s.Lead, commitStep, func() (string, error) {
		if !s.Uncommitted {
			return s.Head, nil
		}
		return s.repo.CommitAs(ctx, s.Head, s.message(ctx, said), s.Tip)
	})
	if err != nil || !s.Uncommitted {
		return commit, err
	}
	return commit, s.passHook(ctx, "commit-msg", commit)
}

// messageWidth is where git's habit breaks a line.
const messageWidth = 72

// message takes the reviewers' words only for a commit that is the whole change, since that is what they speak of.
func (s shipper) message(ctx context.Context, said assess.Said) string {
	if given := strings.TrimSpace(s.Option(messageOption)); given != "" {
		return git.WithTrailer(given, s.repo.SignOff(ctx))
	}
	if s.Tip != s.Base {
		said = assess.Said{}
	}
	return worktree.Fit(ctx, s.Lead)(strings.TrimSpace(cmp.Or(said.Title, s.aboutFiles(ctx, s.repo, s.Pending)) + "\n\n" + ansi.Wordwrap(text.Clean(said.Summary), messageWidth, "")))
}

// passHook runs a commit hook of the project's, confined, and ends the run if it refuses or would change a file.
func (s shipper) passHook(ctx context.Context, event, commit string) error {
	said, err := lead.Do(s.Lead, hookStep.For(event), func() (string, error) {
		refusals, err := commits.Recheck(ctx, s.Lead, []gate.Hook{{Event: event}}, s.Tip, commit, s.Branch())
		switch {
		case err != nil || len(refusals) == 0:
			return "", err
		case refusals[0].FailsOnBase:
			return "", s.Notice("The project's %s hook was not applied, since in the sandbox it fails without the change too.", event)
		default:
			return refusals[0].Output + "\n", nil
		}
	})
	if err != nil || said == "" {
		return err
	}
	return run.Refuse(schemas.Blocked, "%s\n%s", say.F("The project's %s hook refuses the commit, so nothing was committed. Mend that, or commit the work yourself. To word the commit: --message", event), strings.TrimSpace(said))
}

// place has the work's branch hold commit, provided that all is where it was. It comes after the operator's yes, and changes no file.
func (s shipper) place(ctx context.Context, commit string) error {
	branch := s.repo.CurrentName(ctx, s.Branch())
	tip, _ := s.repo.Resolve(ctx, "refs/heads/"+branch) // a new one has none
	moved := publish.Stopf(route.Ship, "Branch %s, or your checkout, has moved since it passed at %s, so nothing was done.", branch, ledger.Short(s.Tip))
	if s.onBranch() {
		if tip != commit {
			return moved
		}
		return nil
	}
	_, err := lead.Do(s.Lead, placedStep, func() (bool, error) {
		head, _ := s.repo.Head(ctx)
		here := subject.CheckedOut(ctx, s.repo)
		stayed := (here == s.Checkout || here == branch) && (head == s.Tip || head == commit) && !s.repo.Midway(ctx)
		switch {
		case s.New && tip != "" && tip != commit, s.Kind == subject.OfCheckout && !stayed:
			return false, moved
		case s.Kind != subject.OfCheckout:
			return true, s.repo.MoveBranch(ctx, branch, commit)
		}
		if err := s.take(ctx, branch, commit); err != nil {
			return false, publish.Stopf(route.Ship, "The work could not be committed on branch %s: %v", branch, err)
		}
		return true, nil
	})
	return err
}

// take first keeps the index, which may hold a version of a file that is nowhere else.
func (s shipper) take(ctx context.Context, branch, commit string) error {
	if staged, _ := s.repo.HasStaged(ctx); staged && s.Uncommitted {
		index, err := s.repo.CommitWork(ctx, s.Tip, true, nil)
		if err == nil {
			err = s.Workspace().Keep(ctx, s.Store.BranchPrefix(s.State().Task)+"staged", index)
		}
		if err != nil {
			return err
		}
	}
	message, err := s.repo.Message(ctx, commit)
	if err != nil {
		return err
	}
	first, _, _ := strings.Cut(message, "\n")
	return s.repo.TakeCommit(ctx, branch, commit, first)
}

func (w work) straysNote() string {
	return say.F("Left out, since nothing in the change names it: %s. To ship such a file, `git add` it.", commits.Listed(w.Strays))
}

// toDo says, a line each, what a yes does in the operator's repository.
func (s shipper) toDo(ctx context.Context, commit string) (lines []string) {
	if s.Uncommitted {
		message, _ := s.repo.Message(ctx, commit) // it has just been made
		first, _, _ := strings.Cut(message, "\n")
		lines = append(lines, say.F("To commit, as %q: %s", s.Redact(first), commits.Listed(s.Pending)))
	}
	if s.New && s.Kind == subject.OfCheckout {
		lines = append(lines, say.F("Your checkout goes from %s to the new branch. No file changes.", s.Checkout))
	}
	if len(s.Strays) > 0 {
		lines = append(lines, s.straysNote())
	}
	if len(s.work.Secrets) > 0 {
		lines = append(lines, say.F("Left out, since it holds a secret: %s.", commits.Listed(s.work.Secrets)))
	}
	return lines
}
