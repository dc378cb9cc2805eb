package modal

import (
	"okstra/internal/lang"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// Help lists the keys of the screen that has these actions, and then every key. It takes two columns on a screen that is wide.
func Help(env *view.Env, here func() []view.Action, wide bool) view.View {
	d := &dialog{env: env, title: env.T("Keys"), text: func(width int) []string { return help(env.Theme, here(), width) }, broad: wide}
	done := view.Close{Modal: d}
	d.buttons = []view.Action{view.On(keys.Help, done).Hidden(), view.On(keys.Quit, done).Hidden(), view.Closing(d, "close")}
	return d
}

// help draws the table of keys, in two columns where there is room.
func help(t look.Theme, here []view.Action, width int) []string {
	const keyColumn, gutter = 13, 2
	columns := make([][]string, 1)
	if width > view.ModalWidth {
		columns, width = make([][]string, 2), width/2
	}
	column := &columns[0]
	var entries []keys.Entry
	for i, a := range here {
		entry := keys.Table[a.Binding]
		if entry.Section = ""; i == 0 {
			entry.Section = lang.Key("On this screen")
		}
		entries = append(entries, entry)
	}
	entries = append(entries, keys.Table[:]...)
	for i, entry := range entries {
		if entry.Section != "" {
			column = &columns[i*len(columns)/len(entries)]
			*column = view.Paragraphs(*column, []string{t.Strong.Render(t.T(entry.Section))})
		}
		key := look.Fit(t.Key.Render(entry.Shown), min(keyColumn, width/2))
		*column = append(*column, layout.Hang(key, t.T(entry.Help), width-gutter)...)
	}
	height := max(len(columns[0]), len(*column))
	for i := range columns {
		columns[i] = layout.Fill(columns[i], height)
		for y, row := range columns[i] {
			columns[i][y] = look.Fit(row, width)
		}
	}
	return layout.Beside(columns...)
}
