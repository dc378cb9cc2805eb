package finalverification

import (
	"context"
	"path"
	"slices"

	"okstra/internal/brief"
	"okstra/internal/code/additions"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

var inventoryStep = run.Step[inventory]{Key: "inventory", Since: 2}

const mostUnasked = 50

// An inventory is what the lead reads from a change for the reviewers to weigh. It blocks nothing by itself.
type inventory struct {
	// Unasked are the first of the new names, flags and routes that no requirement names.
	Unasked []additions.Addition `json:"unasked,omitempty"`
	// Settings are the config and deployment files that changed, each with what the plan says of it.
	Settings []string    `json:"settings,omitempty"`
	Values   []heldValue `json:"values,omitempty"`
}

func takeInventory(ctx context.Context, l *lead.Lead, sc scope, subject ledger.Subject) (inv inventory, err error) {
	repo := worktree.Project(l.Store)
	files, err := repo.DiffNames(ctx, subject.Base, subject.Commit)
	if err != nil {
		return inv, err
	}
	if len(files) == 0 {
		return inv, run.Refuse(schemas.Blocked, "There is nothing to accept: the commits of %s add up to no change against %s.", subject.Name(), ledger.Short(subject.Base))
	}
	sources, err := proof.Sources(ctx, repo, subject.Base, subject.Commit)
	if err != nil {
		return inv, err
	}
	inv.Unasked = additions.Unasked(additions.Of(sources), sc.asking(l))
	inv.Unasked = inv.Unasked[:min(len(inv.Unasked), mostUnasked)]
	for _, file := range files {
		if isSettings(file) {
			inv.Settings = append(inv.Settings, say.F("%s%s", file, sc.planned(l.History, file)))
		}
	}
	asked, _ := brief.Parse(l.State().Brief) // it was admitted
	for _, want := range asked.Expectations() {
		content, exists := repo.ReadFile(ctx, subject.Commit, path.Clean(want.File))
		v := hold(want, l.Redact(content))
		v.NoFile = !exists
		inv.Values = append(inv.Values, v)
	}
	return inv, nil
}

// asking returns the words that may ask for a name: the brief, each requirement, and the step that meets it.
func (sc scope) asking(l *lead.Lead) []string {
	texts := []string{l.State().Brief}
	for _, r := range sc.Requirements {
		texts = append(texts, r.Statement)
		if stage, _ := ledger.Find(planOf(l.History, r.Stage), r.Stage); r.Step >= 1 && r.Step <= len(stage.Steps) {
			texts = append(texts, stage.Steps[r.Step-1].Action)
		}
	}
	return texts
}

// planned returns what the stages' plans say of a file, to follow its name.
func (sc scope) planned(h run.History, file string) string {
	for _, record := range sc.Records {
		files := planOf(h, record.Stage).Files
		if i := slices.IndexFunc(files, func(f schemas.PlanFile) bool { return f.Path == file }); i >= 0 {
			return say.F(" (the plan: %s %s)", files[i].Summary, files[i].Details)
		}
	}
	return ""
}

func (inv inventory) blocks() []schemas.Block {
	return []schemas.Block{
		{Caption: "New, and named by no requirement", Items: ledger.Lines(inv.Unasked)},
		{Caption: "Config and deployment files that changed", Items: inv.Settings},
		{Caption: "The brief's expected values", Items: ledger.Lines(inv.Values)},
	}
}

// warnings are the expected values that the commit does not have.
func (inv inventory) warnings() []string {
	return ledger.Lines(slices.DeleteFunc(slices.Clone(inv.Values), func(v heldValue) bool { return v.Holds }))
}
