package implementation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

const (
	driftKey      = "drift"
	longestDetail = 64 << 10
)

var (
	driftReplan = schemas.Choice{ID: "re-plan", Label: "re-plan: write the plan again for the code as it is"}
	driftAccept = schemas.Choice{ID: "accept", Label: "accept: go on with this plan"}
)

// A drift is how the files that a plan names have changed since it was written, other than by its own stages.
type drift struct {
	Files []string `json:"files,omitempty"`
	Diff  string   `json:"diff,omitempty"`
	// Noted are the files that have changed only in ways that the plan does not rely on.
	Noted []string `json:"noted,omitempty"`
}

// checkDrift reports whether the plan still stands, by itself or by the operator's word.
func (a attempt) checkDrift(ctx context.Context) (bool, error) {
	d, err := lead.Do(a.Lead, driftStep, func() (drift, error) { return a.findDrift(ctx) })
	if err == nil && len(d.Noted) > 0 {
		err = a.Notice("Changed since the plan was written, in nothing that it relies on: %s.", say.Join(d.Noted, ", "))
	}
	if err != nil || len(d.Files) == 0 {
		return true, err
	}
	files := strings.Join(d.Files, ", ")
	if a.Option("accept-drift") == "" {
		answer, err := a.Ask(ctx, schemas.Clarification{
			Key: driftKey, Scope: schemas.ScopeRun, Form: schemas.FormOne, Detail: d.Diff,
			Question: schemas.Question{
				Statement:   say.F("Files that the plan names have changed since it was written: %s. What now?", files),
				Checked:     fmt.Sprintf("git diff %s %s", ledger.Short(a.claim.PlannedAt), ledger.Short(a.claim.TrunkAt)),
				Recommended: driftReplan.Label, Why: "The plan was verified against the old code.",
			},
		}.Offering(driftReplan, driftAccept), questions.Pause)
		if err != nil || !answer.Took(driftAccept) {
			return false, err
		}
	}
	return true, a.Notice("You accepted that these files have changed since the plan was written: %s.", files)
}

func (a attempt) findDrift(ctx context.Context) (d drift, err error) {
	paths := plannedPaths(a.claim.Plan, a.claim.Plan.Stages...)
	// A stage that has begun keeps its base, whatever has happened to the trunk.
	if a.claim.PlannedAt == "" || len(paths) == 0 || len(a.earlier()) > 0 {
		return d, nil
	}
	if _, gone := a.project.Resolve(ctx, a.claim.PlannedAt); errors.Is(gone, git.ErrUnknownRef) {
		return drift{Files: paths, Diff: "The commit that the plan was written for was dropped from the repository, so any of its files may have changed."}, nil
	}
	if d.Files, err = a.project.DiffNames(ctx, a.claim.PlannedAt, a.claim.TrunkAt, paths...); err != nil {
		return d, err
	}
	for _, known := range a.knownCommits(ctx) {
		if len(d.Files) == 0 {
			break
		}
		if _, gone := a.project.Resolve(ctx, known); gone != nil {
			continue
		}
		if d.Files, err = a.project.DiffNames(ctx, known, a.claim.TrunkAt, d.Files...); err != nil {
			return d, err
		}
	}
	d.Files = slices.DeleteFunc(d.Files, func(file string) bool {
		how := a.harmless(ctx, file)
		if how != "" {
			d.Noted = append(d.Noted, say.F("%s (%s)", file, how))
		}
		return how != ""
	})
	if len(d.Files) > 0 {
		d.Diff, err = a.project.Diff(ctx, a.claim.PlannedAt, a.claim.TrunkAt, d.Files...)
	}
	d.Diff = text.Head(a.Redact(d.Diff), longestDetail)
	return d, err
}

// harmless says how a file has changed, if that is in nothing that the plan relies on.
func (a attempt) harmless(ctx context.Context, file string) string {
	before, was := a.project.ReadFile(ctx, a.claim.PlannedAt, file)
	after, is := a.project.ReadFile(ctx, a.claim.TrunkAt, file)
	if !was || !is || before == after { // it is new, gone, or of another mode
		return ""
	}
	about := strings.ReplaceAll(string(lead.JSON(a.claim.Plan)), `\n`, " ")
	return map[source.Bearing]string{source.Cosmetic: "white space or comments", source.Elsewhere: "other functions"}[source.BearingOn(about, file, before, after)]
}

// knownCommits are those in which a file's content is no surprise: a finished stage, or a trunk whose drift was accepted.
func (a attempt) knownCommits(ctx context.Context) []string {
	var commits []string
	for _, record := range ledger.Done(a.history) {
		commits = append(commits, worktree.Tip(ctx, a.project, record))
	}
	for _, s := range a.history {
		claim, _ := ledger.ClaimOf(s)
		if accepted, err := driftStep.Result(s); err == nil && len(accepted.Files) > 0 && ledger.WorkspaceStep.Taken(s) && claim.PlanDigest == a.claim.PlanDigest {
			commits = append(commits, claim.TrunkAt)
		}
	}
	return commits
}

// replanChosen reports whether the operator met a drift by asking for a new plan.
func replanChosen(s run.State) bool {
	c, _ := s.Asked(driftKey)
	return c.Took(driftReplan)
}

// plannedPaths lists the files of a plan's file list, and those of the steps of some of its stages.
func plannedPaths(plan schemas.Plan, of ...schemas.Stage) []string {
	paths := list.Map(plan.Files, func(file schemas.PlanFile) string { return file.Path })
	for _, stage := range of {
		for _, step := range stage.Steps {
			paths = append(paths, step.Files...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
