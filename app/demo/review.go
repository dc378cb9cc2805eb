package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
	"okstra/internal/workspace"
	"okstra/schemas"
)

// The review is of a branch that mends the empty cart by hand. One finding is made twice, one once, and a blocker is refuted.
const (
	reviewType     = "review"
	reviewedBranch = "empty-cart-by-hand"

	emptyIsZero   = `[ "$#" -gt 0 ] || { echo 0; return; }`
	paysShipping  = "An empty cart is now charged 5 for shipping"
	zeroAverage   = "An empty cart's average of 0 buys it a shipping fee"
	looseTest     = "The test of the empty cart accepts any total"
	returnsFailed = "The guard returns the failed test's status, so the checkout still answers 500"
)

// Prepare gives the sample what the scene of goal needs besides its first commit, and leaves its checkout as it is.
func Prepare(ctx context.Context, project, goal string) error {
	repo := git.Repo{Dir: project}
	if _, err := repo.Resolve(ctx, reviewedBranch); !slices.Contains([]string{reviewType, shipType, All}, goal) || err == nil {
		return nil
	}
	trees := workspace.Project{Dir: project}
	tree, err := trees.Open(ctx, filepath.Join(filepath.Dir(project), reviewedBranch), "", "origin/main")
	if err != nil {
		return err
	}
	path := filepath.Join(tree.Dir, "lib/cart.sh")
	cart, err := os.ReadFile(path)
	if err == nil {
		err = disk.Write(path, []byte(strings.Replace(string(cart), division, emptyIsZero+"\n\t"+division, 1)))
	}
	if err == nil {
		_, err = tree.CommitAll(ctx, "fix: give an empty cart an average of 0", nil)
	}
	if err == nil {
		err = repo.FetchObjects(ctx, tree.Dir, "HEAD:refs/heads/"+reviewedBranch)
	}
	return errors.Join(err, trees.Discard(ctx, tree.Dir))
}

func reviewBranch(c call) (any, error) {
	if c.Step == schemas.StepVote {
		return c.vote(map[string]stand{
			paysShipping: {verdict: schemas.Agree, reason: "0 is below 50, so the fee is 5.", sameAs: zeroAverage},
			zeroAverage:  {verdict: schemas.Agree, reason: "I followed it through shipping_fee.", sameAs: paysShipping},
			returnsFailed: {verdict: schemas.Disagree, against: cite("lib/cart.sh", emptyIsZero),
				reason: "A bare return gives the status of echo, which is 0. The tests that okstra ran agree."},
		}), nil
	}
	return c.raise([3][]schemas.Claim{
		{claim(schemas.Minor, paysShipping, "The checkout answers total=5 for nothing. Have shipping_fee give 0 for no items.", "lib/cart.sh", emptyIsZero)},
		{
			claim(schemas.Minor, zeroAverage, "shipping_fee takes 0 for a cheap cart.", "lib/cart.sh", emptyIsZero),
			claim(schemas.Minor, looseTest, "It passes with total=5. Expect the whole answer.", "test/checkout_test.sh", `expect "an empty cart is no server error"`),
		},
		{claim(schemas.Major, returnsFailed, "return has no status of its own here.", "lib/cart.sh", emptyIsZero)},
	}[c.seat]...), nil
}
