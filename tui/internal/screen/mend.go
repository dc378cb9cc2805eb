package screen

import (
	"slices"

	"okstra/internal/run"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// mendActions is for a review with upheld findings. The one called id is chosen at first, or with no id the blockers, or all.
func mendActions(env *view.Env, r *view.Run, id string) []view.Action {
	canFix := slices.ContainsFunc(env.Profiles, func(p run.Profile) bool { return p.Name == modal.FixType })
	if r.Ref.Type != "review" || !r.State.Finished || !env.CanDecide || !canFix {
		return nil
	}
	findings := r.State.Unmended()
	chosen := func(f schemas.Finding) bool {
		if id != "" {
			return f.ID == id
		}
		return f.MayBlock() || !slices.ContainsFunc(findings, schemas.Finding.MayBlock)
	}
	if !slices.ContainsFunc(findings, chosen) {
		return nil
	}
	return []view.Action{view.Deciding(keys.Mend, func() view.Decision { return view.Open{Modal: modal.Mend(env, r, findings, chosen)} })}
}
