package panes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"okstra/internal/text"
)

var errOldCmux = errors.New("this cmux opens a shell in place of the command that it is given; update cmux")

// An opening is one call of Open. It grows a column to the right of the console, downwards.
type opening struct {
	*cmuxBackend
	conn   *cmuxClient
	known  []surface // what was there before the newest surface
	last   surface   // the foot of the column; zero while there is none
	proven bool      // this cmux is known to run the commands that it is given
	fatal  error     // fails every spec from here on
}

func (b *cmuxBackend) Open(ctx context.Context, specs []Spec) []Opened {
	b.opening.Lock()
	defer b.opening.Unlock()
	o := &opening{cmuxBackend: b, conn: b.client()}
	defer o.conn.close()
	o.fatal = o.survey(ctx)

	opened := make([]Opened, len(specs))
	for i, spec := range specs {
		var s surface
		err := cmp.Or(ctx.Err(), b.owner.check(spec), o.fatal)
		if err == nil {
			// A request that is cut short could open a surface whose id nobody learns.
			s, err = o.open(context.WithoutCancel(ctx), spec, len(specs)-i)
		}
		opened[i] = outcome(spec, b.pane(s.ID, spec.Name), err)
	}
	return opened
}

func (o *opening) survey(ctx context.Context) (err error) {
	if o.known, err = o.surfaces(ctx, o.conn); err != nil {
		return err
	}
	o.last = surface{}
	for _, s := range o.known {
		if o.nameOf(s) != "" {
			o.last, o.proven = s, true
		}
	}
	if !slices.ContainsFunc(o.known, func(s surface) bool { return s.ID == o.console.ID }) {
		return errors.New("cmux has quit, or the console has left its workspace")
	}
	return nil
}

// open opens one surface; remaining counts it and those still to come.
func (o *opening) open(ctx context.Context, spec Spec, remaining int) (surface, error) {
	words := make([]string, len(spec.Argv))
	for i, word := range spec.Argv {
		if !utf8.ValidString(word) {
			return surface{}, errors.New("cmux takes only UTF-8 in a command line")
		}
		words[i] = text.ShellQuote(word)
	}
	command := strings.Join(words, " ")

	s, err := o.create(ctx, command, remaining)
	if hasCode(err, "not_found") { // The foot of the column has closed.
		if err = o.survey(ctx); err == nil {
			s, err = o.create(ctx, command, remaining)
		}
	}
	if errors.Is(err, errNoReply) {
		s, err = o.findLost(ctx, command, err)
	}
	if err == nil && !o.proven {
		err = o.prove(ctx, s)
	}
	if err != nil {
		return surface{}, err
	}
	o.last, o.known = s, append(o.known, s)

	rename := o.target(s.ID)
	rename.Action, rename.Title = "rename", spec.label()
	_ = o.conn.call(ctx, "tab.action", rename, nil) // It works as well without a title.
	return s, nil
}

// create splits, or adds a tab when there is no room to split.
func (o *opening) create(ctx context.Context, command string, remaining int) (surface, error) {
	from, direction, kept := o.last, "down", 1/float64(remaining+1)
	if from.ID == "" {
		from, direction, kept = o.console, "right", (100-workersPercent)/100.0
	}
	tab := cmuxParams{Workspace: o.workspace, Command: command, Focus: new(false)}
	split := tab
	tab.Pane, split.Surface, split.Direction, split.Divider = from.Pane, from.ID, direction, kept

	var reply surfaceReply
	err := o.conn.call(ctx, "surface.split", split, &reply)
	if hasCode(err, "no_space") && uuidPattern().MatchString(tab.Pane) {
		err = o.conn.call(ctx, "surface.create", tab, &reply)
	}
	if err == nil && (!uuidPattern().MatchString(reply.ID) || o.knows(reply.ID)) {
		err = errNoReply
	}
	return surface{ID: reply.ID, Pane: reply.Pane}, err
}

func (o *opening) knows(id string) bool {
	return slices.ContainsFunc(o.known, func(s surface) bool { return s.ID == id })
}

// findLost looks for a surface whose reply was lost. Asking again could start the worker twice.
func (o *opening) findLost(ctx context.Context, command string, cause error) (surface, error) {
	all, err := o.surfaces(ctx, o.conn)
	if err != nil {
		o.fatal = err
	}
	for _, s := range all {
		if o.nameOf(s) == o.owner.nameIn(command) && !o.knows(s.ID) {
			return s, nil
		}
	}
	return surface{}, cause
}

// prove takes back the plain shell that an old cmux opens. It carries no mark, so later nothing could.
func (o *opening) prove(ctx context.Context, created surface) error {
	all, _ := o.surfaces(ctx, o.conn) // If this fails, the next surface is tried.
	i := slices.IndexFunc(all, func(s surface) bool { return s.ID == created.ID })
	if i < 0 {
		return nil
	}
	if o.proven = o.nameOf(all[i]) != ""; o.proven {
		return nil
	}
	o.fatal = errOldCmux
	return errors.Join(errOldCmux, o.closeSurface(ctx, o.conn, created.ID))
}
