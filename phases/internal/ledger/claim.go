package ledger

import (
	"cmp"

	"okstra/internal/run"
	"okstra/schemas"
)

// The steps of an implementation run that other runs read.
var (
	ClaimStep     = run.Step[Claim]{Key: "claim"}
	WorkspaceStep = run.Step[Workspace]{Key: "workspace"}
)

// A Claim is an implementation run's hold on a stage.
type Claim struct {
	Stage int `json:"stage"`
	// Attempt counts the claims on the stage. The highest is the one that holds.
	Attempt int `json:"attempt"`
	// Plan is as the stage's project sees it, and Project is empty for the task's own.
	Plan    schemas.Plan `json:"plan"`
	Project string       `json:"project,omitempty"`
	// PlanDigest is the digest under which the plan was approved.
	PlanDigest string `json:"planDigest,omitempty"`
	// BegunUnder is the digest of the earlier plan for which its branch was begun, if there was one.
	BegunUnder string `json:"begunUnder,omitempty"`
	// PlannedAt is the commit that the plan was written for.
	PlannedAt string `json:"plannedAt"`
	// Trunk names what the task builds on, and TrunkAt is its commit.
	Trunk   string `json:"trunk"`
	TrunkAt string `json:"trunkAt"`
	Place
}

// Origin is the digest of the plan for which the claim's branch was begun.
func (c Claim) Origin() string { return cmp.Or(c.BegunUnder, c.PlanDigest) }

// ClaimOf returns the claim of an implementation run that got as far as making one.
func ClaimOf(s run.State) (Claim, bool) {
	claim, err := ClaimStep.Result(s)
	if err == nil && claim.PlanDigest == "" {
		claim.PlanDigest = workflow1PlanDigest(s)
	}
	return claim, err == nil
}

// A Place is a branch and the worktree that has it.
type Place struct {
	Branch string `json:"branch"`
	Dir    string `json:"dir"`
}

// A Workspace is a stage's worktree as it was handed to the executor.
type Workspace struct {
	// Base is where the stage first began. Fix runs keep it.
	Base string `json:"base"`
	// SetupFiles are what worktree.setup left that git does not ignore. They are nobody's work.
	SetupFiles []string `json:"litter,omitempty"`
}
