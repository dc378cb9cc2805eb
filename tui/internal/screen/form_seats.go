package screen

import (
	"fmt"
	"slices"

	"okstra/internal/config/models"
	"okstra/internal/run"
	"okstra/tui/internal/field"
	"okstra/tui/internal/view"
)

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
