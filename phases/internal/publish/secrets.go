package publish

import (
	"context"
	"strings"

	"okstra/internal/forge"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
)

// refuseSecrets stops a push that would publish a secret which the operator does not waive. It reads every commit that
// the remote lacks, reviewed or not, and keeps no result: a resumed run may know secrets that its first lead did not.
func (p *Publisher) refuseSecrets(ctx context.Context) error {
	if own(p, pushStep).Taken(p.lead.State()) {
		return nil
	}
	hits, err := p.lead.Secrets().InCommits(ctx, p.repo, p.Commit, "--remotes="+p.Remote, "--remotes="+p.baseRemote)
	if err != nil {
		return Stopf(route.Handoff, "Branch %s could not be searched for secrets, so it was not pushed: %v", p.Branch, err)
	}
	held, err := assess.Unwaived(ctx, p.lead, hits)
	if err != nil || len(held) == 0 {
		return err
	}
	return Stopf(route.FinalVerification, "Branch %s was not pushed: %s. Take that out of the commit itself, as with `git rebase --interactive`, and verify again.",
		p.Branch, strings.Join(ledger.Lines(held), "; "))
}

func (p *Publisher) poster() forge.Poster {
	return forge.Poster{Dir: p.repo.Dir, Public: p.lead.Public}
}
