package cmuxtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

type params struct {
	Workspace string  `json:"workspace_id"`
	Surface   string  `json:"surface_id"`
	Pane      string  `json:"pane_id"`
	Caller    *params `json:"caller"`
	Direction string  `json:"direction"`
	Command   string  `json:"initial_command"`
	Dir       string  `json:"working_directory"`
	Focus     bool    `json:"focus"`
	Force     bool    `json:"force"`
	Action    string  `json:"action"`
	Title     string  `json:"title"`
	Body      string  `json:"body"`
	Password  string  `json:"password"`
}

type result struct {
	Pong          bool     `json:"pong,omitempty"`
	Authenticated bool     `json:"authenticated,omitempty"`
	Workspace     string   `json:"workspace_id,omitempty"`
	Surface       string   `json:"surface_id,omitempty"`
	Ref           string   `json:"surface_ref,omitempty"`
	Pane          string   `json:"pane_id,omitempty"`
	Caller        *result  `json:"caller,omitempty"`
	Focused       *result  `json:"focused,omitempty"`
	Surfaces      []listed `json:"surfaces,omitempty"`
}

type listed struct {
	ID      string  `json:"id"`
	Ref     string  `json:"ref"`
	Title   string  `json:"title"`
	Focused bool    `json:"focused"`
	Pane    string  `json:"pane_id"`
	Command *string `json:"initial_command"`
}

type refusal struct {
	Code    string           `json:"code"`
	Message string           `json:"message"`
	Data    map[string]int64 `json:"data,omitempty"`
}

// refuse gives no useful message: cmux translates them, so a client must go by the code.
func refuse(code string) *refusal {
	return &refusal{Code: code, Message: "요청을 처리할 수 없습니다"}
}

func (s *Server) call(c *session, method string, p params) (*result, *refusal) {
	if method == "auth.login" {
		return s.login(c, p.Password)
	}
	if !c.loggedIn {
		return nil, refuse("auth_required")
	}
	if method == "system.identify" || method == "surface.list" {
		if wait := c.admitRead(); wait > 0 {
			limited := refuse("rate_limited")
			limited.Data = map[string]int64{"retry_after_ms": wait.Milliseconds() + 1}
			return nil, limited
		}
	}
	if p.Workspace != "" && p.Workspace != s.Workspace {
		return nil, refuse("not_found")
	}
	switch method {
	case "system.ping":
		return &result{Pong: true}, nil
	case "system.identify":
		return s.identify(p.Caller), nil
	case "surface.list":
		return s.list(), nil
	case "surface.create":
		if !slices.ContainsFunc(s.surfaces, func(each *surface) bool { return each.Pane == p.Pane }) {
			return nil, refuse("not_found")
		}
		return s.create(p.Pane, p), nil
	}

	act, ok := surfaceMethods[method]
	if !ok {
		return nil, refuse("method_not_found")
	}
	target := s.resolve(method, p.Surface)
	if target == nil {
		return nil, refuse("not_found")
	}
	return act(s, target, p)
}

var surfaceMethods = map[string]func(*Server, *surface, params) (*result, *refusal){
	"surface.split":       (*Server).split,
	"surface.focus":       (*Server).focus,
	"surface.close":       (*Server).close,
	"tab.action":          (*Server).rename,
	"notification.create": (*Server).notify,
}

// resolve falls back to the focused surface for anything unknown but a well-formed UUID.
func (s *Server) resolve(method, id string) *surface {
	if found := s.find(id); found != nil || (len(id) == len(s.Workspace) && strings.Count(id, "-") == 4) {
		return found
	}
	s.accidents = append(s.accidents, fmt.Sprintf("%s of %q hit the focused surface", method, id))
	return s.find(s.focused)
}

func (s *Server) describe(it *surface) *result {
	if it == nil {
		return &result{Workspace: s.Workspace}
	}
	return &result{Workspace: s.Workspace, Surface: it.ID, Ref: it.ref, Pane: it.Pane}
}

func (s *Server) login(c *session, password string) (*result, *refusal) {
	switch {
	case !s.has(NeedPassword):
		return nil, refuse("auth_unconfigured")
	case password != Password:
		return nil, refuse("auth_failed")
	}
	c.loggedIn = true
	return &result{Authenticated: true}, nil
}

func (s *Server) identify(caller *params) *result {
	identity := &result{Focused: s.describe(s.find(s.focused))}
	if caller != nil && caller.Workspace == s.Workspace {
		identity.Caller = s.describe(s.find(caller.Surface))
	}
	return identity
}

func (s *Server) list() *result {
	listing := s.describe(nil)
	for _, each := range s.surfaces {
		entry := listed{ID: each.ID, Ref: each.ref, Title: each.Title, Focused: each.ID == s.focused, Pane: each.Pane}
		if each.Command != "" {
			entry.Command = &each.Command
		}
		listing.Surfaces = append(listing.Surfaces, entry)
	}
	return listing
}

func (s *Server) split(_ *surface, p params) (*result, *refusal) {
	if !slices.Contains([]string{"left", "right", "up", "down"}, p.Direction) {
		return nil, refuse("invalid_params")
	}
	panes := map[string]bool{}
	for _, each := range s.surfaces {
		panes[each.Pane] = true
	}
	if s.has(NoSpace) && len(panes) >= PanesThatFit {
		return nil, refuse("no_space")
	}
	return s.create("", p), nil
}

func (s *Server) create(pane string, p params) *result {
	created := s.add(pane)
	s.created++
	created.dir = cmp.Or(p.Dir, created.dir)
	if p.Focus {
		s.focused = created.ID
	}
	if !s.has(IgnoreCommand) {
		created.Command = p.Command
	}
	switch {
	case created.Command == "" || s.has(NeverStart):
	case s.has(StartLate):
		created.pending = true
	default:
		s.start(created)
	}
	return s.describe(created)
}

func (s *Server) focus(it *surface, _ params) (*result, *refusal) {
	s.focused = it.ID
	return s.describe(it), nil
}

func (s *Server) close(it *surface, p params) (*result, *refusal) {
	switch {
	case len(s.surfaces) == 1:
		return nil, refuse("invalid_state")
	case it.Running && !p.Force:
		return nil, refuse("confirmation_required")
	}
	s.remove(it)
	it.ref = s.mintRef()
	return s.describe(it), nil
}

func (s *Server) rename(it *surface, p params) (*result, *refusal) {
	if p.Action != "rename" || strings.TrimSpace(p.Title) == "" {
		return nil, refuse("invalid_params")
	}
	it.Title = p.Title
	return s.describe(it), nil
}

func (s *Server) notify(it *surface, p params) (*result, *refusal) {
	s.notifications = append(s.notifications, Notification{Surface: it.ID, Title: p.Title, Body: p.Body})
	return s.describe(it), nil
}
