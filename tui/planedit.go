package tui

import (
	"errors"
	"fmt"

	"okstra/internal/run"
	"okstra/internal/store/planfile"
	"okstra/internal/sys/desktop"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/view"
)

// editPlan takes a run's plan to the editor and back. The edit stays in its file until the run has taken it.
func (c *console) editPlan(d view.EditPlan) {
	p := c.project(d.Run.Project)
	file := planfile.Of(p.Store, d.State)
	if c.complain(d.State.CheckEdit("")) || c.complain(file.Begin()) {
		return
	}
	c.suspend(desktop.Editor(file.Path, 0), func(err error) {
		if err != nil {
			c.complain(fmt.Errorf("editor %q: %w; check $VISUAL and $EDITOR. What it saved is in %s", desktop.EditorName(), err, file.Name))
			return
		}
		c.call(func() error {
			err = file.Finish(func(command run.Command) error { return p.Host.Send(c.ctx, d.Run.Ref, command) })
			return err
		}, func() {
			if c.flash = c.env.T("The plan is edited. %s opens it, to read and approve.", keys.Plan); errors.Is(err, planfile.ErrUnchanged) {
				c.flash = c.env.T("The plan is unchanged.")
			}
		})
	})
}
