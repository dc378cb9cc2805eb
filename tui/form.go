package tui

import (
	"errors"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
)

// The form starts on the type that takes any request, a bug or a change, and routes it onward.
const usualType = "requirements-discovery"

// The form describes a new task. It is kept until its run has started.
type form struct {
	*console
	profiles  []run.Profile
	providers []string

	brief *field.Area
	kind  *setting
	key   *setting
	// seats and options depend on the type, and keep their values when it changes.
	seats   map[run.Role]*seats
	options map[string]*setting
	// at is the setting that has the keyboard, where -1 is the brief.
	at   int
	list layout.List
}

// A setting is a row of the form: a choice, a line of text, or one after the other.
type setting struct {
	label, hint, about string
	choices            []string
	chosen             int
	line               *field.Line
	// changed, if set, is called when the operator has changed it.
	changed func()
}

func (s *setting) choice() string { return s.choices[s.chosen] }

func (c *console) openForm() {
	if c.form != nil {
		c.push(c.form)
		return
	}
	c.background(func() step {
		profiles := slices.DeleteFunc(slices.Clone(c.Host.Profiles()), func(p run.Profile) bool { return !p.Entry })
		providers := c.Host.Providers()
		return func() {
			if len(profiles) == 0 {
				c.complain(errors.New("there is no task type that a task can start with"))
			} else if c.form == nil && c.free() && len(c.screens) == 1 {
				c.form = newForm(c, profiles, providers)
				c.push(c.form)
			}
		}
	})
}

func newForm(c *console, profiles []run.Profile, providers []string) *form {
	f := &form{
		console: c, profiles: profiles, providers: providers, brief: field.NewArea(""), at: -1,
		seats: map[run.Role]*seats{}, options: map[string]*setting{},
		key: &setting{
			label: "Key", hint: "made from the brief", line: field.NewLine(),
			about: "The task's name, as <group>/<id>. Tasks of one group share what they have learned.",
		},
	}
	f.kind = &setting{label: "Type", changed: f.suggestRoster}
	for _, p := range profiles {
		f.kind.choices = append(f.kind.choices, p.Name)
	}
	f.kind.chosen = max(slices.Index(f.kind.choices, usualType), 0)
	f.suggestRoster()
	return f
}

func (f *form) profile() run.Profile { return f.profiles[f.kind.chosen] }

// settings lists the rows under the brief.
func (f *form) settings() []*setting {
	settings := []*setting{f.kind, f.key}
	for _, seat := range f.profile().Roles {
		settings = append(settings, f.seatsOf(seat.Role).rows(seat)...)
	}
	for _, option := range f.profile().Options {
		settings = append(settings, f.option(option))
	}
	f.at = min(f.at, len(settings)-1)
	return settings
}

func (f *form) option(o run.Option) *setting {
	key := f.profile().Name + " " + o.Name
	if f.options[key] == nil {
		s := &setting{label: "--" + text.Line(o.Name), about: strings.ReplaceAll(o.Usage, "`", "")}
		switch {
		case o.Switch:
			s.choices = []string{"off", "on"}
		case len(o.Choices) > 0:
			s.choices = append([]string{"default"}, o.Choices...)
		default:
			s.line, s.hint = field.NewLine(), "optional"
		}
		f.options[key] = s
	}
	return f.options[key]
}

func (f *form) request() run.Request {
	profile := f.profile()
	r := run.Request{Type: profile.Name, Task: f.key.line.Value(), Brief: strings.TrimSpace(f.brief.Value())}
	for _, seat := range profile.Roles {
		f.seatsOf(seat.Role).fill(&r, seat)
	}
	options := map[string]string{}
	for _, o := range profile.Options {
		switch s := f.option(o); {
		case s.line != nil && s.line.Value() != "":
			options[o.Name] = s.line.Value()
		case s.chosen > 0 && o.Switch:
			options[o.Name] = "true"
		case s.chosen > 0:
			options[o.Name] = s.choice()
		}
	}
	if len(options) > 0 {
		r.Options = options
	}
	return r
}

func (f *form) focus() *setting {
	if settings := f.settings(); f.at >= 0 {
		return settings[f.at]
	}
	return nil
}

func (f *form) field() field.Field {
	switch s := f.focus(); {
	case s == nil:
		return f.brief
	case s.line != nil && (s.choices == nil || s.choice() != nobody):
		return s.line
	default:
		return nil
	}
}

func (f *form) typed() {
	if s := f.focus(); s != nil && s.changed != nil {
		s.changed()
	}
}

func (f *form) actions() []action {
	actions := []action{on(keys.Send, f.review).as("review"), onKey(keys.Field, f.move)}
	switch s := f.focus(); {
	case s == nil:
		actions = append(actions, f.writing(f.brief)...)
	case s.choices != nil:
		actions = append(actions, onKey(keys.Choice, func(key string) {
			s.chosen = layout.Cycle(s.chosen, len(s.choices), key)
			f.typed()
		}))
	}
	return append(actions, on(keys.Back, f.back))
}

func (f *form) move(key string) {
	if step := keys.Step(key); f.at < 0 && keys.Choose.Matches(key) && !f.brief.AtEdge(step) {
		f.brief.MoveRow(step)
		return
	}
	f.at = layout.Cycle(f.at+1, len(f.settings())+1, key) - 1
}

// review shows what the host would start, before anything is paid for.
func (f *form) review() {
	request := f.request()
	f.awaited = f
	f.background(func() step {
		preview, err := f.Host.Preview(f.ctx, request)
		return func() {
			if f.awaited = nil; f.screen() != view(f) {
				return
			}
			if !f.askedTrust(err, f.review, func() {}) && !f.complain(err) {
				f.open(f.summary(request, preview))
			}
		}
	})
}

func (f *form) summary(request run.Request, preview run.Preview) *dialog {
	d := &dialog{title: "Start this run?", text: func(width int) []string { return f.drawPreview(request, preview, width) }}
	start := f.starter(request)
	start.done = func() {
		if f.awaited, f.form = nil, nil; f.screen() == view(f) {
			f.back()
		}
		f.close(d)
	}
	d.buttons = []action{on(keys.Send, func() {
		if f.starting == "" {
			f.awaited = d
			f.launch(start, func(err error) {
				f.awaited = nil
				f.complain(err)
			})
		}
	}).as("start"), f.closing(d, "back")}
	return d
}
