package commits

import (
	"context"
	"maps"
	"slices"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess/proof"
)

// Strays returns those of the operator's untracked files that nothing in base..head accounts for, nor their words.
// Scratch are those that belong only by where they lie.
func Strays(ctx context.Context, repo git.Repo, base, head, words string, untracked []string) (strays, scratch []string, err error) {
	if len(untracked) == 0 {
		return nil, nil, nil
	}
	f := facts{Work: Work{Asked: words}}
	if f.changed, err = proof.ChangedFiles(ctx, repo, base, head); err != nil {
		return nil, nil, err
	}
	before, err := repo.Listing(ctx, base)
	f.before = slices.Collect(maps.Keys(before))
	found, isUntracked := f.suspects(), func(name string) bool { return slices.Contains(untracked, name) }
	return list.Where(found.paths(), isUntracked), list.Where(f.unnamed(found), isUntracked), err
}

// Scratch lists what the writers of runs have committed that looked like scratch work.
func Scratch(runs run.History) (files []string, _ error) {
	for _, s := range runs {
		for _, name := range siftedStep.Names(s) {
			made, err := siftedStep.For(name).Result(s)
			if err != nil {
				return nil, err
			}
			files = list.Add(files, made.Scratch...)
		}
	}
	return files, nil
}

// ScratchNote is the line that points such files out, or none.
func ScratchNote(files []string) []string {
	if len(files) == 0 {
		return nil
	}
	return []string{say.F("Nothing names this new code, so it may be scratch work: %s.", Listed(files))}
}
