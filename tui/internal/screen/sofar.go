package screen

import (
	"cmp"
	"slices"

	"okstra/internal/report"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// findingsSoFar returns a count of the findings, and under it as many of the weightiest as fit.
func findingsSoFar(env *view.Env, findings []schemas.Finding, width, height int) []string {
	if len(findings) == 0 {
		return nil
	}
	t := env.Theme
	var upheld, open, rejected []schemas.Finding
	for _, f := range findings {
		switch {
		case f.Upheld():
			upheld = append(upheld, f)
		case f.Rejected():
			rejected = append(rejected, f)
		default:
			open = append(open, f)
		}
	}
	standing := slices.Concat(upheld, open)
	slices.SortStableFunc(standing, func(a, b schemas.Finding) int { return cmp.Compare(weight(b), weight(a)) })
	count := view.Join(env.Tally(len(upheld), "%d upheld"), env.Tally(len(open), "%d open"), env.Tally(len(rejected), "%d rejected"))
	rows := []string{t.Rule(t.Strong.Render(t.N(len(findings), "%d finding so far", "%d findings so far"))+t.Dim.Render(view.Dot+count), width)}
	for _, f := range standing[:min(len(standing), height)] {
		class, _ := report.Exception(f)
		left := t.Class(class).String() + " " + t.Dim.Render(text.Line(f.ID)) + " " + text.Line(f.Title)
		rows = append(rows, look.Spread(left, t.Dim.Render(text.Line(t.Name("schemas.Severity", string(f.Severity)))), width))
	}
	return rows
}

func weight(f schemas.Finding) int {
	return slices.Index([]schemas.Severity{schemas.Major, schemas.Critical}, f.Severity)
}
