package host

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"okstra/internal/config"
	"okstra/internal/lang"
	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/store/queue"
	"okstra/internal/sys/desktop"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/schemas"
)

const (
	// notifyPatience bounds a notifier, which would otherwise keep a lead and its place.
	notifyPatience = 10 * time.Second
	longestNotice  = 300
)

// An event is what a notification is about. The operator's command gets it as $OKSTRA_EVENT.
type event string

const (
	eventNeedsYou     event = "needs-you"
	eventReadyToShip  event = "ready-to-ship"
	eventReadyToMerge event = "ready-to-merge"
	eventEnded        event = "ended"
	eventCannotStart  event = "cannot-start"
)

// A notice is one notification. Body words it in the operator's language.
type notice struct {
	queue.ID
	event event
	body  func(lang.Language) string
	// inCmux marks one about a run in cmux's panes, whose sidebar has told of it.
	inCmux bool
}

// notifyOfNeeds tells of what a run waits for, once. Known are the needs that were there before its lead.
func (h *Host) notifyOfNeeds(s run.State, known []run.Need) {
	needs := list.Where(s.Needs(), func(n run.Need) bool {
		_, told := h.told.Load(n)
		return n.Blocking && !told && !slices.Contains(known, n)
	})
	// What a report asks is told once that report can be read.
	if len(needs) == 0 || s.Request.ByHost || s.Outcome != nil && !s.Finished {
		return
	}
	n := notice{ID: h.idOf(s.Task), event: eventNeedsYou, inCmux: s.Backend == string(panes.Cmux)}
	if n.body = func(l lang.Language) string { return report.For(s, l).Words(needs[0].Title) }; needs[0].Ships {
		n.event = eventReadyToShip
	}
	if h.notify(n) {
		for _, need := range needs {
			h.told.Store(need, true)
		}
	}
}

// NotifyOfRest tells why a detached lead has stopped working, unless that was the operator's own doing.
func (h *Host) NotifyOfRest() {
	s := h.last
	switch task, _ := h.Engine.Store.Task(s.Task); {
	case s.Task == "", s.Request.ByHost, s.Status == schemas.Cancelled, h.life.Err() != nil:
	case task.Stop != nil:
		h.notify(notice{ID: h.idOf(s.Task), event: eventNeedsYou, body: func(l lang.Language) string { return report.Apart(l, false).Words(task.Stop.Message) }})
	case s.Status != schemas.Interrupted && slices.ContainsFunc(s.Needs(), func(n run.Need) bool { return n.Blocking }):
		h.notifyOfNeeds(s, nil)
	case s.Request.Repair != nil && s.Finished && task.Watch.Followed(): // its follower tells what comes of it
	default:
		h.notify(notice{ID: h.idOf(s.Task), event: eventEnded, inCmux: s.Backend == string(panes.Cmux), body: func(l lang.Language) string {
			return s.Type + " " + l.Name("schemas.Status", string(s.Status)) + ". " + report.For(s, l).Words(cmp.Or(s.Report().Summary, s.Reason))
		}})
	}
}

func (h *Host) notifyOfFault(id queue.ID, fault error) {
	h.notify(notice{ID: id, event: eventCannotStart, body: func(l lang.Language) string { return report.Apart(l, false).Words(fault.Error()) }})
}

// notify reports whether the operator was away. A notification is a courtesy, and no run stops for one that fails.
func (h *Host) notify(n notice) (away bool) {
	if !h.detached || h.Demo != nil || queue.Attended() {
		return false
	}
	cfg, _ := config.Load(n.Root) // which leaves out a project's command that is not trusted
	if cfg.Notify == config.NotifyOff {
		return true
	}
	language := lang.Choose(cfg.Language)
	title, body := n.title(language), text.Head(text.Line(n.body(language)), longestNotice)
	ctx, cancel := context.WithTimeout(h.life, notifyPatience)
	defer cancel()
	if script := cfg.Notify.Command(); script != "" {
		// The words may be a worker's, so they go in variables and never into the script.
		cmd := exec.CommandContext(ctx, "sh", "-c", script)
		cmd.Dir, cmd.Stderr, cmd.SysProcAttr = n.Root, os.Stderr, &syscall.SysProcAttr{Setpgid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		cmd.Env = append(os.Environ(), "OKSTRA_EVENT="+string(n.event), "OKSTRA_PROJECT="+n.Root, "OKSTRA_TASK="+n.Task, "OKSTRA_TITLE="+title, "OKSTRA_MESSAGE="+body)
		_ = cmd.Run() // what it complains of is in the leads' log
	} else if !n.inCmux && !panes.Alert(ctx, title, body) {
		_ = desktop.Notify(ctx, title, body)
	}
	return true
}

func (n notice) title(l lang.Language) string {
	name := text.Line(filepath.Base(n.Root) + " " + n.Task)
	switch n.event {
	case eventNeedsYou:
		return l.T("%s needs you", name)
	case eventReadyToShip:
		return l.T("%s is ready to ship", name)
	case eventReadyToMerge:
		return l.T("%s is ready to merge", name)
	case eventCannotStart:
		return l.T("%s cannot start", name)
	default:
		return l.T("%s has ended", name)
	}
}
