package git

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/text"
)

// Anyone can put any name on a commit. What no author can forge is this clone's reflogs, which say how each commit got here.
var (
	writtenHere   = text.Pattern(`^(?:commit(?: \((?:initial|merge)\))?|revert): |^(?:merge|pull)\b.*?: Merge made by |^okstra: from its worktree`)
	rewrittenHere = text.Pattern(`^(?:commit \((?:amend|cherry-pick)\)|cherry-pick|am|(?:rebase|pull)\b(?:\S| [^:(])* \((?:pick|reword|edit|squash|fixup|continue|merge)\)): `)
	broughtHere   = text.Pattern(`^(?:fetch|pull|clone)\b|^(?:checkout|branch|merge|reset|rebase)\b.*\bFETCH_HEAD\b`)
)

// A stamp is a commit with what a rebase keeps of it.
type stamp struct {
	id, author, email, committerEmail string
	merge                             bool
	// work is the same for a commit and for its copies.
	work string
}

// OtherAuthors names the authors of those commits of tip that none of trunks has, and that the operator did not make in this clone.
// A commit that was fetched counts even under the operator's name.
func (r Repo) OtherAuthors(ctx context.Context, tip string, trunks []string) (authors []string, err error) {
	commits, err := r.stamps(ctx, []string{tip}, trunks)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	logs, err := r.readReflogs(ctx)
	if err != nil {
		return nil, err
	}
	arrived, err := r.stamps(ctx, logs.brought, trunks)
	if err != nil {
		return nil, err
	}
	fetched := map[string]bool{}
	for _, c := range arrived {
		fetched[c.work] = fetched[c.work] || (!logs.written[c.id] && !logs.rewritten[c.id])
	}
	identity := r.IdentityEnv(ctx)
	for _, c := range commits {
		own := slices.Contains(identity, "GIT_AUTHOR_EMAIL="+c.email)
		if logs.rewritten[c.id] {
			own = own || c.email == c.committerEmail
		}
		name := text.Line(c.author + " <" + c.email + ">")
		if logs.written[c.id] || (own && !fetched[c.work]) || slices.Contains(authors, name) {
			continue
		}
		if !c.merge || r.addsToParents(ctx, c.id) {
			authors = append(authors, name)
		}
	}
	return authors, ctx.Err()
}

// addsToParents reports whether a merge may have a line that none of its parents has.
func (r Repo) addsToParents(ctx context.Context, merge string) bool {
	patch, err := r.Git().Bounded().Output(ctx, "diff-tree", "-r", "--cc", "--no-commit-id", merge)
	return err != nil || strings.TrimSpace(patch) != ""
}

func (r Repo) stamps(ctx context.Context, tips, without []string) (all []stamp, err error) {
	if len(tips) == 0 {
		return nil, nil
	}
	const fields = 7
	revisions := slices.Clone(tips)
	for _, commit := range without {
		revisions = append(revisions, "^"+commit)
	}
	records, err := r.Git().Offline().Reading(strings.Join(revisions, "\n")+"\n").Records(ctx,
		"log", "-z", "--no-notes", "--no-show-signature", "--ignore-missing", "--format=%H%x00%P%x00%an%x00%ae%x00%ce%x00%at%x00.%s", "--stdin")
	for f := range slices.Chunk(records, fields) {
		if len(f) == fields {
			all = append(all, stamp{f[0], f[2], f[3], f[4], strings.Contains(f[1], " "), f[3] + " " + f[5] + f[6]})
		}
	}
	return all, err
}

// reflogs holds the commits that were made in this clone, anew or from others, and the tips of what came from elsewhere.
type reflogs struct {
	written, rewritten map[string]bool
	brought            []string
}

func (r Repo) readReflogs(ctx context.Context) (reflogs, error) {
	logs, pushed := reflogs{written: map[string]bool{}, rewritten: map[string]bool{}}, map[string]bool{}
	entries, err := r.Git().Offline().Output(ctx, "log", "--walk-reflogs", "--all", "--no-show-signature", "--format=%H %gD %gs")
	if err != nil {
		return logs, err
	}
	// An amend that changes nothing gives the same commit within the same second. That one is not made here.
	before := map[string]string{}
	for _, entry := range slices.Backward(strings.Split(entries, "\n")) {
		id, rest, _ := strings.Cut(strings.TrimSpace(entry), " ")
		selector, what, _ := strings.Cut(rest, " ")
		ref, _, _ := strings.Cut(selector, "@{")
		moved := before[ref] != id
		before[ref] = id
		switch {
		case writtenHere().MatchString(what):
			logs.written[id] = true
		case moved && rewrittenHere().MatchString(what) && !strings.HasSuffix(what, ": fast-forward"):
			logs.rewritten[id] = true
		case what == "update by push":
			pushed[id] = true
		}
		if broughtHere().MatchString(what) {
			logs.brought = append(logs.brought, id)
		}
	}
	// A clone logs none of the branches that it gets, and a fetch by address moves no ref.
	remote, err := r.Refs(ctx, "refs/remotes/")
	for _, ref := range remote {
		if !pushed[ref.ID] {
			logs.brought = append(logs.brought, ref.ID)
		}
	}
	if last, unknown := r.Resolve(ctx, "FETCH_HEAD"); unknown == nil && !pushed[last] {
		logs.brought = append(logs.brought, last)
	}
	return logs, err
}
