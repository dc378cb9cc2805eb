package panes

// New panes are only ever cut from the console's pane or from our own:
//
//	┌──────┬─────────┬───┐     ┌───┬───┬───┐
//	│ user │ console │ 1 │     │ 4 │ 6 │ 8 │   what does not fit goes to
//	│      │         ├───┤     ├───┼───┤   │   a window of our own
//	│      │         │ 2 │     │ 5 │ 7 │   │
//	│      │         ├───┤     └───┴───┴───┘
//	│      │         │ 3 │
//	└──────┴─────────┴───┘
//
// tmux hands a closed pane's space to its neighbour on the left, so all of it
// returns to the console. select-layout would be simpler, but moves the user's panes.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
)

const (
	windowName = "okstra"
	windowMark = "@okstra-owner" // the option by which Close knows a window of our own
)

// A slot is a spec on its way to being a pane.
type slot struct {
	spec       Spec
	pane       tmuxPane
	err        error
	ownsWindow bool
}

func (b *tmuxBackend) Open(ctx context.Context, specs []Spec) []Opened {
	slots := make([]slot, len(specs))
	var waiting []*slot
	for i, spec := range specs {
		slots[i] = slot{spec: spec, err: cmp.Or(ctx.Err(), b.owner.check(spec))}
		if slots[i].err == nil {
			waiting = append(waiting, &slots[i])
		}
	}
	if len(waiting) > 0 {
		// A call that is cut short could open panes whose ids nobody learns.
		ctx := context.WithoutCancel(ctx)
		b.placeAll(ctx, waiting)
		b.label(ctx, waiting)
	}

	opened := make([]Opened, len(specs))
	for i, s := range slots {
		opened[i] = outcome(s.spec, Pane{Kind: Tmux, ID: s.pane.id, Name: s.spec.Name, Server: b.server.String()}, s.err)
	}
	return opened
}

// placeAll tries again for the slots that were to be cut from a pane whose program ended first.
func (b *tmuxBackend) placeAll(ctx context.Context, waiting []*slot) {
	defer b.arrange(ctx)()
	for tries := len(waiting) + 1; tries > 0 && len(waiting) > 0; tries-- {
		unplaced, err := b.place(ctx, waiting)
		for _, s := range unplaced {
			s.err = err
		}
		waiting = slices.DeleteFunc(slices.Clone(waiting), func(s *slot) bool {
			return s.err == nil || !strings.Contains(s.err.Error(), "can't find pane")
		})
	}
}

// place opens what it can, and returns the slots that it did not try and why.
func (b *tmuxBackend) place(ctx context.Context, waiting []*slot) ([]*slot, error) {
	all, err := b.server.panes(ctx)
	if err != nil {
		return waiting, err
	}
	i := slices.IndexFunc(all, func(p tmuxPane) bool { return p.id == b.console })
	if i < 0 {
		return waiting, errors.New("the console is not in a pane of this tmux server")
	}
	console := all[i]

	// A zoomed window is left alone: the user asked for one pane, and tmux hides its true size.
	var beside, elsewhere []tmuxPane
	for _, p := range all {
		switch _, ours := b.ours(p); {
		case !ours || p.zoomed:
		case p.window == console.window:
			beside = append(beside, p)
		default:
			elsewhere = append(elsewhere, p)
		}
	}

	if width := widthBeside(b.layout, console.size); width > 0 && len(beside) == 0 && !console.zoomed {
		first := waiting[0]
		if b.spawn(ctx, birth{first, splitting(console.id, "-h", width)}); first.err == nil {
			beside, waiting = []tmuxPane{first.pane}, waiting[1:]
		}
	}
	waiting = b.share(ctx, beside, waiting, leastBeside)
	waiting = b.share(ctx, elsewhere, waiting, leastInWindow)
	for len(waiting) > 0 {
		first := waiting[0]
		waiting = waiting[1:]
		if b.spawn(ctx, birth{first, command{"new-window", "-t", console.session + ":", "-n", windowName}}); first.err == nil {
			first.ownsWindow = true
			return b.share(ctx, []tmuxPane{first.pane}, waiting, leastInWindow), errNoRoom
		}
	}
	return nil, nil
}

// share fits slots into hosts, which are our own panes, and returns those for which there was no room.
func (b *tmuxBackend) share(ctx context.Context, hosts []tmuxPane, waiting []*slot, least size) []*slot {
	guests := make([][]*slot, len(hosts))
	for len(waiting) > 0 {
		roomiest, mostArea := -1, 0
		for i, host := range hosts {
			panes := len(guests[i]) + 2
			if area := host.size.width * host.size.height / panes; panes <= host.size.capacity(least) && area > mostArea {
				roomiest, mostArea = i, area
			}
		}
		if roomiest < 0 {
			break
		}
		guests[roomiest], waiting = append(guests[roomiest], waiting[0]), waiting[1:]
	}
	for i, host := range hosts {
		b.carve(ctx, host, guests[i], least)
	}
	return waiting
}

// carve cuts host into an even grid: one call for the columns, whose ids the call for the rows needs.
func (b *tmuxBackend) carve(ctx context.Context, host tmuxPane, guests []*slot, least size) {
	cells := append([]*slot{{pane: host}}, guests...)
	var columns [][]*slot
	var tops []*slot
	for _, rows := range host.size.grid(len(cells), least) {
		columns, tops = append(columns, cells[:rows]), append(tops, cells[0])
		cells = cells[rows:]
	}
	b.spawn(ctx, cut(tops, "-h", host.size.width)...)
	var births []birth
	for _, column := range columns {
		births = append(births, cut(column, "-v", host.size.height)...)
	}
	b.spawn(ctx, births...)
}

// cut plans to divide the first pane of line evenly among all of it. Each new
// pane appears right after the first, so the last is born first.
func cut(line []*slot, direction string, length int) []birth {
	lengths := shares(length-(len(line)-1), len(line))
	var births []birth
	for i := len(line) - 1; i > 0; i-- {
		if line[i].err = line[0].err; line[i].err == nil {
			births = append(births, birth{line[i], splitting(line[0].pane.id, direction, lengths[i])})
		}
	}
	return births
}

func splitting(id, direction string, length int) command {
	return command{"split-window", "-t", id, direction, "-l", strconv.Itoa(length)}
}

// A birth is a slot and the command that makes a place for it.
type birth struct {
	slot  *slot
	where command
}

func (b *tmuxBackend) spawn(ctx context.Context, births ...birth) {
	steps := make([]step, len(births))
	for i, birth := range births {
		// Argv has several words, so tmux runs it without the user's shell.
		steps[i] = step{slices.Concat(birth.where, command{"-d", "-P", "-F", paneFormat, "--"}, birth.slot.spec.Argv)}
	}
	b.server.runEach(ctx, steps, func(i int, pane tmuxPane, err error) {
		births[i].slot.pane, births[i].slot.err = pane, err
	})
}

// label titles the new panes, and keeps the console's keystrokes out of them.
// It sets options only on our own panes and window, so they go when those do.
func (b *tmuxBackend) label(ctx context.Context, slots []*slot) {
	var steps []step
	for _, s := range slots {
		if s.err != nil {
			continue
		}
		id := s.pane.id
		labelling := step{
			{"select-pane", "-t", id, "-T", formatLiteral(s.spec.label())},
			{"set-option", "-p", "-t", id, "synchronize-panes", "off"},
		}
		if s.ownsWindow {
			labelling = append(labelling,
				command{"set-option", "-w", "-t", id, windowMark, string(b.owner)},
				command{"set-option", "-w", "-t", id, "pane-border-status", "top"})
		}
		steps = append(steps, append(labelling, command{"display-message", "-p", "-t", id, paneFormat}))
	}
	// A pane whose program has already ended needs no label.
	b.server.runEach(ctx, steps, func(int, tmuxPane, error) {})
}
