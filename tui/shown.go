package tui

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"

	"okstra/internal/run"
	"okstra/tui/internal/logs"
	"okstra/tui/internal/screen"
	"okstra/tui/internal/view"
)

// A shownRun is the run that the console follows, for its screen and for those above it.
type shownRun struct {
	*view.Run
	screen *screen.Run
	stop   context.CancelFunc
	// at names the finding that the operator came here for.
	at string
	// wanted is the need that the operator came here for, and offered has those whose modal has been open.
	wanted  *run.Need
	offered map[view.EntryKey]bool
	// onlyOutput says that nothing but the workers' output has changed since the last frame, whose keyLine then still holds.
	onlyOutput bool
	keyLine    string
}

// show puts a run on screen, in place of any other.
func (c *console) show(ref view.Ref) {
	for c.shown != nil || is[screen.Starting](c.screen()) {
		c.back()
	}
	ctx, runs := c.pushRun(&view.Run{Ref: ref}), c.project(ref.Project).Store
	c.upNext = nil
	c.remember(ref)
	c.readProfiles()
	follow(ctx, c, runs.Follow(ctx, ref.Ref), c.setState)
	follow(ctx, c, logs.Follow(ctx, runs.Dir(ref.Ref)), c.setOutput)
}

func (c *console) showFeed() { follow(c.pushRun(&view.Run{FeedOnly: true}), c, c.Feed, c.setState) }

// pushRun returns a context that ends when the run leaves the screen.
func (c *console) pushRun(r *view.Run) context.Context {
	ctx, stop := context.WithCancel(c.following)
	r.Output = map[string]logs.Live{}
	c.shown = &shownRun{Run: r, screen: screen.NewRun(c.env, r), stop: stop, offered: map[view.EntryKey]bool{}}
	c.push(c.shown.screen)
	return ctx
}

func (c *console) setState(state run.State, err error) {
	r := c.shown
	r.Version++
	if err != nil {
		r.Fault = err.Error()
		return
	}
	if r.FeedOnly {
		r.Ref.Ref = state.Ref
	}
	first := !r.Loaded
	r.State, r.Loaded = state, true
	r.screen.Refresh()
	if first && c.free() {
		c.carryOut(r.screen.GoTo(r.at))
	}
	c.refreshInbox(!first)
	c.openWanted()
}

func (c *console) setOutput(news map[string]logs.Live, err error) {
	r := c.shown
	if err != nil && r.Fault == "" {
		r.Fault = c.env.T("The tiles cannot follow the workers: %s", err.Error())
		r.Version++
	}
	maps.Copy(r.Output, news)
	r.onlyOutput = err == nil
}

func (c *console) readDiff(d view.ReadDiff) {
	dir, from := string(c.project(d.Run.Project).Store.Dir(d.Run.Ref)), c.screen()
	c.background(func() update {
		data, err := readWithin(dir, d.Name, view.LongestDiff+1)
		return func() {
			if !c.complain(err) && c.screen() == from {
				c.carryOut(d.Then(string(data), len(data) > view.LongestDiff))
			}
		}
	})
}

// readWithin does not leave dir, whatever a journal names.
func readWithin(dir, name string, limit int64) ([]byte, error) {
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		return nil, fmt.Errorf("open the diff in %s: %w", dir, err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func (c *console) readLog(d view.ReadLog) {
	runs := c.project(d.Run.Project).Store
	path := runs.Dir(d.Run.Ref).Log(d.Worker)
	c.background(func() update {
		rows := d.Wrap(logs.Read(path, logs.ScrollbackBytes), runs.Rel(path))
		return func() { d.Then(rows) }
	})
}

// readProfiles learns which options the task types have, when the first run is shown.
func (c *console) readProfiles() {
	if c.Host != nil && c.env.Profiles == nil {
		c.background(func() update {
			profiles := c.Host.Profiles()
			return func() { c.env.Profiles = profiles }
		})
	}
}
