package screen

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/config/models"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// Form describes a new task. It is kept until its run has started.
type Form struct {
	env       *view.Env
	profiles  []run.Profile
	providers []string

	brief *field.Area
	kind  *setting
	key   *setting
	auto  *setting
	// directive and related are what workers get beside the brief.
	directive, related *setting
	// seats and options depend on the type, and keep their values when it changes.
	seats   map[run.Role]*seats
	options map[string]*setting
	// at is the setting that has the keyboard, where -1 is the brief.
	at   int
	list layout.List
}

// checkVerb is no task type: it needs no worker, and leaves no run.
const checkVerb = "check"

// verbs are the four ways in, from free to dear.
func verbs() []string { return []string{checkVerb, "review", "ship", modal.FixType} }

// A setting is a row of the form: a choice, a line of text, or one after the other.
type setting struct {
	label, hint, about string
	choices            []string
	chosen             int
	line               *field.Line
	// models are the catalogue's for a seat's provider.
	models []string
	// changed, if set, is called when the operator has changed it.
	changed func()
}

func (s *setting) choice() string { return s.choices[s.chosen] }

// NewForm returns an empty form for these task types, of which there is at least one. The [verbs] come first.
// It starts on a fix, for which a brief is enough, or else on the first task type.
func NewForm(env *view.Env, profiles []run.Profile, providers []string) *Form {
	rank := func(p run.Profile) int { return slices.Index(append(verbs(), p.Name), p.Name) }
	profiles = slices.SortedStableFunc(slices.Values(profiles), func(a, b run.Profile) int { return rank(a) - rank(b) })
	f := &Form{
		env: env, profiles: append([]run.Profile{{Name: checkVerb}}, profiles...), providers: providers, brief: field.NewArea(""), at: -1,
		seats: map[run.Role]*seats{}, options: map[string]*setting{},
		key: &setting{
			label: env.T("Key"), hint: env.T("made from the brief"), line: field.NewLine(),
			about: env.T("The task's name, as <group>/<id>. Tasks of one group share what they have learned."),
		},
	}
	f.auto = &setting{label: env.T("Auto"), choices: []string{"off", "on"}, about: env.T("Take each next step until a person is needed. It never approves or pushes.")}
	f.directive = &setting{label: "--directive", hint: env.T("optional"), line: field.NewLine(), about: env.T("What every worker of this run is told, beside the brief.")}
	f.related = &setting{label: "--related", hint: env.T("optional"), line: field.NewLine(), about: env.T("Tasks whose conclusions the workers get, with commas between them.")}
	f.kind = &setting{label: env.T("Type"), chosen: 1 + max(slices.IndexFunc(profiles, func(p run.Profile) bool { return p.Name == modal.FixType }), 0)}
	for _, p := range f.profiles {
		f.kind.choices = append(f.kind.choices, p.Name)
	}
	return f
}

func (f *Form) profile() run.Profile { return f.profiles[f.kind.chosen] }

// settings lists the rows under the brief.
func (f *Form) settings() []*setting {
	if f.profile().Name == checkVerb {
		return []*setting{f.kind}
	}
	settings := []*setting{f.kind, f.key}
	for _, seat := range f.profile().Roles {
		settings = append(settings, f.seatsOf(seat.Role).rows(seat)...)
	}
	for _, option := range f.profile().Options {
		settings = append(settings, f.option(option))
	}
	settings = append(settings, f.directive, f.related, f.auto)
	f.at = min(f.at, len(settings)-1)
	return settings
}

func (f *Form) option(o run.Option) *setting {
	key := f.profile().Name + " " + o.Name
	if f.options[key] == nil {
		s := &setting{label: "--" + text.Line(o.Name), about: strings.ReplaceAll(f.env.Name("profile", o.Usage), "`", "")}
		switch {
		case o.Switch:
			s.choices = []string{"off", "on"}
		case len(o.Choices) > 0:
			s.choices = append([]string{"default"}, o.Choices...)
		default:
			s.line, s.hint = field.NewLine(), f.env.T("optional")
		}
		f.options[key] = s
	}
	return f.options[key]
}

func (f *Form) request() run.Request {
	profile := f.profile()
	r := run.Request{Type: profile.Name, Task: f.key.line.Value(), Brief: strings.TrimSpace(f.brief.Value()), Auto: f.auto.chosen > 0}
	for _, seat := range profile.Roles {
		f.seatsOf(seat.Role).fill(&r, seat)
	}
	r.Directive = f.directive.line.Value()
	if related := strings.Fields(strings.ReplaceAll(f.related.line.Value(), ",", " ")); len(related) > 0 {
		r.Related = related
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

func (f *Form) focus() *setting {
	if settings := f.settings(); f.at >= 0 {
		return settings[f.at]
	}
	return nil
}

func (f *Form) Field() field.Field {
	switch s := f.focus(); {
	case s == nil:
		return f.brief
	case s.line != nil && (s.choices == nil || s.choice() != nobody):
		return s.line
	default:
		return nil
	}
}

func (f *Form) Typed() view.Decision {
	s := f.focus()
	if s != nil && s.changed != nil {
		s.changed()
	}
	if s == f.kind && f.profile().Name != checkVerb {
		return f.SuggestRoster()
	}
	return nil
}

func (f *Form) Actions() []view.Action {
	actions := []view.Action{view.Deciding(keys.Send, f.review).As("review"), view.OnKey(keys.Field, f.move)}
	if f.profile().Name == checkVerb {
		actions[0] = view.On(keys.Send, view.Check{}).As("run the check")
	}
	switch s := f.focus(); {
	case s == nil:
		actions = append(actions, view.Writing(f.brief)...)
	case s.choices != nil:
		actions = append(actions, view.Action{Binding: keys.Choice, Take: func(key string) view.Decision {
			if s.line != nil && slices.Contains(s.models, s.line.Value()) { // the next provider has other models
				s.line.Set("")
			}
			s.chosen = layout.Cycle(s.chosen, len(s.choices), key)
			return f.Typed()
		}})
		if len(s.models) > 0 {
			actions = append(actions, view.Deciding(keys.Model, func() view.Decision {
				s.nextModel()
				return f.Typed()
			}))
		}
	}
	return append(actions, view.On(keys.Back, view.Back{}))
}

func (f *Form) move(key string) {
	if direction := keys.Direction(key); f.at < 0 && keys.Choose.Matches(key) && !f.brief.AtEdge(direction) {
		f.brief.MoveRow(direction)
		return
	}
	f.at = layout.Cycle(f.at+1, len(f.settings())+1, key) - 1
}

// review shows what the host would start, before anything is paid for.
func (f *Form) review() view.Decision {
	request := f.request()
	return view.Preview{Request: request, Then: func(preview run.Preview) view.Decision {
		summary := func(width int) []string { return f.drawPreview(request, preview, width) }
		var queue []view.Action
		if f.env.CanQueue {
			queue = append(queue, view.On(keys.Queue, view.Enqueue{Request: request, Then: view.DropForm{}}))
		}
		return view.Open{Modal: modal.Notice(f.env, "Start this run?", summary, "start", view.Start{Request: request, Then: view.DropForm{}}, queue...)}
	}}
}

// Besides a provider, a seat can be left to the config or left empty.
const (
	anybody = "default"
	nobody  = "none"
)

// seats holds the form's rows for one role.
type seats struct {
	form     *Form
	settings []*setting
	// own is set once the operator has changed one. Until then they show what the host would choose, and the request leaves them out.
	own bool
}

func (f *Form) seatsOf(role run.Role) *seats {
	if f.seats[role] == nil {
		f.seats[role] = &seats{form: f}
	}
	return f.seats[role]
}

// rows returns the seats that are taken, and one more while the profile has room.
func (s *seats) rows(seat run.Seat) []*setting {
	most := max(seat.Count+seat.OptionalCount, 1)
	for len(s.settings) < most {
		s.settings = append(s.settings, &setting{
			choices: slices.Concat([]string{anybody}, s.form.providers, []string{nobody}),
			line:    field.NewLine(), hint: s.form.env.T("default model"), changed: func() { s.own = true },
		})
		if seat.Dynamic || len(s.settings) > seat.Count {
			s.settings[len(s.settings)-1].pick(nobody)
		}
	}
	shown := 1
	for i, row := range s.settings[:most] {
		row.label, row.about = describe(s.form.env, seat)
		row.models = models.Names(row.choice())
		if most > 1 {
			row.label += fmt.Sprintf(" %d", i+1)
		}
		if row.choice() != nobody {
			shown = i + 2
		}
	}
	return s.settings[:min(max(shown, seat.Count), most)]
}

func (s *setting) pick(choice string) {
	if !slices.Contains(s.choices, choice) {
		s.choices = slices.Insert(s.choices, 1, choice)
	}
	s.chosen = slices.Index(s.choices, choice)
}

// nextModel goes through the catalogue's models, and from the last one back to none.
func (s *setting) nextModel() {
	s.line.Set(append(slices.Clone(s.models), "")[slices.Index(s.models, s.line.Value())+1])
}

func describe(env *view.Env, seat run.Seat) (label, about string) {
	switch seat.Role {
	case run.RoleCritic:
		label, about = env.T("Critic"), env.T("Looks for what everyone else missed.")
	case run.RoleWriter:
		label, about = env.T("Writer"), env.T("Writes the report from the votes.")
	case run.RoleExecutor:
		label, about = env.T("Executor"), env.T("The only worker that may change files.")
	default:
		label, about = env.T("Worker"), env.T("This type takes %d workers, and up to %d.", seat.Count, seat.Count+seat.OptionalCount)
	}
	return label, about + " " + env.T("Choose a provider, and type a model if you want one.")
}

// fill puts the operator's choices for one role in a request.
func (s *seats) fill(r *run.Request, seat run.Seat) {
	if !s.own {
		return
	}
	var specs []string
	for i, row := range s.rows(seat) {
		spec, model := row.choice(), row.line.Value()
		if spec == anybody && len(s.form.providers) > 0 {
			spec = s.form.providers[i%len(s.form.providers)]
		}
		if model != "" {
			spec += ":" + model
		}
		if row.choice() != nobody {
			specs = append(specs, spec)
		}
	}
	one := append(specs, "")[0]
	switch seat.Role {
	case run.RoleCritic:
		r.Critic = one
	case run.RoleWriter:
		r.Writer = one
	case run.RoleExecutor:
		r.Executor = one
	default:
		r.Workers = specs
	}
}

// SuggestRoster shows, in the seats that the operator has left alone, whom the host would put there.
func (f *Form) SuggestRoster() view.Decision {
	profile, request := f.profile(), f.request()
	request.Task, request.Brief = "", "A new task."
	return view.Suggest{Request: request, Then: func(roster []run.Worker) {
		for _, seat := range profile.Roles {
			if s := f.seatsOf(seat.Role); !s.own && f.profile().Name == profile.Name {
				s.suggest(seat, roster)
			}
		}
	}}
}

func (s *seats) suggest(seat run.Seat, roster []run.Worker) {
	s.settings = nil
	s.rows(seat)
	workers := slices.DeleteFunc(slices.Clone(roster), func(w run.Worker) bool { return w.Role != seat.Role })
	for i, w := range workers[:min(len(workers), len(s.settings))] {
		s.settings[i].pick(view.Provider(w))
		s.settings[i].line.Set(w.Model)
	}
}
