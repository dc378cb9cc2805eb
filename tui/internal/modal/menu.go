package modal

import (
	"okstra/internal/lang"
	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// An Item is one of the things that a menu offers.
type Item struct {
	Label, Note string
	Decision    view.Decision
}

type menu struct {
	env         *view.Env
	title, verb lang.Key
	items       []Item
	list        layout.List
}

// Choose is the decision of the only item, or else to ask which of them is meant. There is at least one.
func Choose(env *view.Env, title, verb lang.Key, items []Item) view.Decision {
	if len(items) == 1 {
		return items[0].Decision
	}
	return view.Open{Modal: &menu{env: env, title: title, verb: verb, items: items}}
}

func (m *menu) Actions() []view.Action {
	m.list.Resize(len(m.items))
	return []view.Action{
		view.On(keys.Open, view.All{view.Close{Modal: m}, m.items[m.list.At].Decision}).As(m.verb),
		view.OnKey(keys.Move, m.list.Move),
		view.Closing(m, "back"),
	}
}

func (m *menu) Draw(width, height int) view.Page {
	t := m.env.Theme
	var rows []string
	for i := range m.list.Window(len(m.items), height) {
		item, selected := m.items[i], i == m.list.At
		note := t.Dim.Render(look.Truncate(text.Line(item.Note), width/2))
		rows = append(rows, look.Spread(t.Pointed(selected)+t.Picked(text.Line(item.Label), selected), note, width))
	}
	return view.Page{Title: t.T(m.title), Rows: rows}
}
