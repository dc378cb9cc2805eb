package provider

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/schemas"
)

// errForgotten says that the conversation which a request continues is no longer on disk.
var errForgotten = errors.New("its conversation is gone")

// A history is where a CLI that can continue a conversation saves them. Each one's file or folder has its id in its name.
type history struct {
	in    *folder
	under string
	// addsUp is set if the usage that it reports is of the whole conversation.
	addsUp bool
	// shelf, if set, names the subfolder in which a conversation has to be, for the CLI to go on with it in dir.
	shelf func(dir string) string
}

// Continues reports whether s's workers can go on with a conversation in another process.
func (s Spec) Continues() bool {
	c, err := lookup(s)
	return err == nil && c.history != nil
}

// CountsWholeConversation reports whether the usage of a dispatch that was cut short comes with the next of its conversation.
func (s Spec) CountsWholeConversation() bool {
	c, err := lookup(s)
	return err == nil && c.history != nil && c.history.addsUp
}

// Saves reports whether the conversation is saved, so that ending the process loses none of it.
func (s *Stream) Saves() bool { return s.cli.history != nil && s.request.Transcripts != "" }

// shell returns the operator's, and lets the sandbox start it.
func (r Request) shell() string {
	program, err := exec.LookPath(os.Getenv("SHELL"))
	if err != nil {
		return "/bin/sh"
	}
	if p := r.confined.policy; p != nil {
		p.Read = slices.Concat(p.Read, sandbox.Program(program, os.Getenv("HOME")))
	}
	return program
}

// An id comes from a worker's output, and goes on a command line.
var conversationID = text.Pattern(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// continued returns the id of the conversation that r goes on with, or "".
func (r Request) continued() string {
	if r.Continues == nil {
		return ""
	}
	return r.Continues.ID
}

// keepHistory has a CLI whose own folder is private save its conversation where that outlasts it.
// It looks for the one to continue first, since Grok would ask its maker for one that it lacks.
func (r *Request) keepHistory(c *cli) error {
	if !r.Write && r.confined.home == "" { // the readers' would flood the operator's own list of sessions
		if r.Transcripts = ""; r.Continues != nil {
			return errForgotten
		}
	}
	if r.Transcripts == "" || c.history == nil {
		return nil
	}
	dir := filepath.Join(c.history.in.real(), c.history.under)
	if r.confined.home != "" {
		dir = filepath.Join(r.Transcripts, c.name)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := os.Symlink(dir, filepath.Join(r.confined.home, c.history.in.path, c.history.under)); err != nil {
			return err
		}
		r.confined.policy.Write, r.confined.saved = append(r.confined.policy.Write, dir), []string{dir}
	}
	if id := r.continued(); id != "" && !c.history.ready(dir, id, disk.Resolved(r.Dir)) {
		return errForgotten
	}
	return nil
}

// ready reports whether the folder saved has the conversation with id, and puts it where it can go on in the tree at dir.
func (h history) ready(saved, id, dir string) bool {
	root, err := os.OpenRoot(saved) // the worker has written there, so no link is followed out of it
	if err != nil {
		return false
	}
	defer root.Close()
	var found string
	_ = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, _ error) error {
		if !strings.Contains(path.Base(name), id) {
			return nil // what cannot be read cannot be continued either
		}
		found = name
		return fs.SkipAll
	})
	if found == "" || h.shelf == nil || path.Dir(found) == h.shelf(dir) {
		return found != ""
	}
	return root.MkdirAll(h.shelf(dir), 0o700) == nil && root.Rename(found, path.Join(h.shelf(dir), path.Base(found))) == nil
}

// conversation returns the one that the CLI has saved, if any, and what this process alone has used of it.
// Until the model has worked, there is no telling whether the prompt was saved.
func (s *Stream) conversation(worked bool) (*run.Conversation, schemas.Usage) {
	h := s.cli.history
	if !s.Saves() || !worked && !s.succeeded || !conversationID().MatchString(s.conversationID) {
		return nil, s.usage
	}
	if !h.addsUp || !s.totalled {
		return &run.Conversation{ID: s.conversationID}, s.usage
	}
	own := s.usage
	if before := s.request.Continues; before != nil && own.Tokens() > before.Used.Tokens() {
		own.Input, own.Cached, own.Output = max(own.Input-before.Used.Input, 0), max(own.Cached-before.Used.Cached, 0), max(own.Output-before.Used.Output, 0)
		if own.Cost != nil {
			own.Cost = new(max(own.Dollars()-before.Used.Dollars(), 0))
		}
	}
	return &run.Conversation{ID: s.conversationID, Used: s.usage}, own
}
