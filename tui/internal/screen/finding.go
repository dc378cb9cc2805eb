package screen

import (
	"slices"

	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/reading"
	"okstra/tui/internal/view"
)

// The finding screen shows one finding with its cited code and each voter's reason.
type finding struct {
	env *view.Env
	run *view.Run
	// of is the table, whose selection follows this screen.
	of     *votes
	id     string
	window layout.Pager
	lines  layout.Memo[view.DrawKey, []string]
}

// index follows the finding into the one that it is merged with.
func (s *finding) index() int {
	return max(slices.IndexFunc(s.run.State.Findings, func(f schemas.Finding) bool { return f.Is(s.id) }), 0)
}

func (s *finding) Actions() []view.Action {
	findings := s.run.State.Findings
	if len(findings) == 0 {
		return nil
	}
	return append(findingActions(s.env, s.run, findings[s.index()]),
		view.OnKey(keys.Move, s.window.Move).As("scroll").ShownIf(s.window.Scrolls()),
		view.OnKey(keys.Sideways, func(key string) {
			s.of.list.At = layout.Cycle(s.index(), len(findings), key)
			*s = finding{env: s.env, run: s.run, of: s.of, id: findings[s.of.list.At].ID}
		}).As("finding").ShownIf(len(findings) > 1),
	)
}

func (s *finding) Draw(width, height int) view.Page {
	p, findings := view.Page{Title: s.env.RunTitle(s.run.Ref), Aside: s.of.figures()}, s.run.State.Findings
	if len(findings) == 0 {
		return p
	}
	lines := s.lines.Get(s.env.DrawKey(s.run, width, 0), func() []string {
		return reading.Finding(s.env.Theme, s.env.Reader(s.run), findings[s.index()], min(width-2, view.ReadingWidth))
	})
	rows := s.window.Window(lines, height-1)
	label := view.Join(s.env.T("finding %d of %d", s.index()+1, len(findings)), s.window.Place(s.env.Language))
	p.Rows = layout.Inset(append([]string{s.env.Theme.Rule(s.env.Theme.Dim.Render(label), width-2)}, rows...), width)
	return p
}
