package tui

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store/planfile"
	"okstra/internal/sys/desktop"
	"okstra/internal/text"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// copyText goes both ways, since each reaches terminals that the other does not.
func (c *console) copyText(d view.Copy) {
	c.do(tea.SetClipboard(d.Text))
	c.background(func() update {
		c.copyThroughTmux(c.ctx, d.Text)
		return func() { c.confirm(c.env.T("Copied %s.", d.What)) }
	})
}

func (c *console) browse(ref view.Ref) {
	runs := c.project(ref.Project).Store
	path := runs.Dir(ref.Ref).Report("html")
	c.confirm(c.env.T("Opening %s…", text.Line(runs.Rel(path))))
	c.call(func() error { return c.openBrowser(path) }, func() {})
}

// suspend hands the terminal to a program, and calls ended when it has.
func (c *console) suspend(command *exec.Cmd, ended func(error)) {
	command.Stdout = os.Stdout // or it would get the canvas, through a pipe
	c.do(tea.ExecProcess(command, func(err error) tea.Msg { return update(func() { ended(err) }) }))
}

// editText takes the text of a field to the editor and back.
func (c *console) editText(area *field.Area) {
	t := c.focused().(view.Typist)
	edit, err := area.Edit()
	if !c.complain(err) {
		c.suspend(edit.Command, func(err error) {
			c.complain(edit.Finish(err))
			c.carryOut(t.Typed())
		})
	}
}

func (c *console) editCode(d view.EditCode) {
	p := c.project(d.Run.Project)
	var path string
	var line int
	c.call(func() (err error) {
		if p.Host != nil {
			path, line, err = p.Host.Locate(c.ctx, d.Run.Ref, d.Citation)
		} else {
			path, line, err = cite.Locate([]string{p.Store.Root()}, d.Citation)
		}
		return err
	}, func() {
		c.suspend(desktop.Editor(path, line), func(err error) {
			if err != nil {
				c.complain(say.Errorf("editor %q: %w; check $VISUAL and $EDITOR. The place is %s:%d", desktop.EditorName(), err, path, line))
			}
		})
	})
}

// chooseWorktree opens a shell in the worktree of a run's task, and asks in which if there are several.
func (c *console) chooseWorktree(ref view.Ref) {
	h := c.project(ref.Project).Host
	var dirs []string
	c.call(func() (err error) {
		dirs, err = h.Worktrees(c.ctx, ref.Ref)
		return err
	}, func() {
		items := list.Map(dirs, func(dir string) modal.Item {
			return modal.Item{Label: filepath.Base(dir), Decision: view.Shell{Run: ref, Dir: dir}}
		})
		if len(items) == 0 {
			c.flash = c.env.T("%s has no worktree. A run that changes code makes one.", text.Line(ref.Task))
		} else {
			c.carryOut(modal.Choose(c.env, "Open a shell in a worktree", "open", items))
		}
	})
}

func (c *console) openShell(d view.Shell) {
	if d.Dir == "" {
		c.chooseWorktree(d.Run)
		return
	}
	h, name := c.project(d.Run.Project).Host, filepath.Base(d.Dir)
	gate := c.env.T("Commits made by hand go through the gate in the task's next run, before anything is pushed.")
	words := desktop.Shell(d.Dir, c.env.T("This is the worktree %s of %s. Leave it with exit.", name, d.Run.Task), gate)
	var inPane bool
	c.call(func() (err error) {
		inPane, err = h.OpenPane(c.ctx, name, words)
		return err
	}, func() {
		if c.flash = gate; !inPane {
			c.suspend(exec.Command(words[0], words[1:]...), func(error) {}) // a shell ends as its last command did
		}
	})
}

// check gives the terminal to `okstra check`, and keeps its result there until the operator has read it.
func (c *console) check() {
	self, err := os.Executable()
	if c.complain(err) {
		return
	}
	words := desktop.ThenWait(c.env.T("Press enter to go back to the console."), self, "check")
	command := exec.Command(words[0], words[1:]...)
	command.Dir = c.Store.Root()
	c.suspend(command, func(error) {}) // it has said all that there is to say
}

// takeOver runs the writer's conversation in a pane, or in this terminal if none can be had.
func (c *console) takeOver(d view.TakeOver) {
	h := c.project(d.Run.Project).Host
	var words []string
	var inPane bool
	c.flash = c.env.T("Pausing %s…", text.Line(d.Worker))
	c.call(func() (err error) {
		if words, err = h.TakeOver(c.ctx, d.Run.Ref, d.Worker); err == nil {
			inPane, _ = h.OpenPane(c.ctx, d.Worker, words) // the worker is paused, so this terminal must do
		}
		return err
	}, func() {
		if c.flash = ""; inPane {
			c.flash = c.env.T("When you exit its pane, %s goes on, and the work is checked.", text.Line(d.Worker))
		} else {
			c.suspend(exec.Command(words[0], words[1:]...), func(error) {}) // its tile says what went wrong
		}
	})
}

// editPlan takes a run's plan to the editor and back. The edit stays in its file until the run has taken it.
func (c *console) editPlan(d view.EditPlan) {
	p := c.project(d.Run.Project)
	file := planfile.Of(p.Store, d.State)
	if c.complain(d.State.CheckEdit("")) || c.complain(file.Begin()) {
		return
	}
	c.suspend(desktop.Editor(file.Path, 0), func(err error) {
		if err != nil {
			c.complain(say.Errorf("editor %q: %w; check $VISUAL and $EDITOR. What it saved is in %s", desktop.EditorName(), err, file.Name))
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
