package dispatch

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
)

const (
	ticketSuffix = ".ticket"
	// staleTicket is the age at which a ticket can only be one that a crashed console left.
	staleTicket = 5 * time.Minute
)

// A ticket is a private file that hands a job and the operator's environment to one launcher.
//
//	console                       launcher
//	writes the ticket, opens a pane
//	listens to the bell           reads the ticket, takes the job's lock
//	                              deletes the ticket, rings the bell
//	deletes the ticket
//
// Only one of them can delete it. If that is the console, the launcher came too
// late and runs nothing. The bell only saves the console from waiting.
type ticket struct {
	path string
	bell *bell
}

type ticketContent struct {
	Job Job `json:"job"`
	// Environ is bytes, since a variable need not be UTF-8.
	Environ []byte `json:"environ"`
}

func launchDir() string { return filepath.Join(disk.StateHome(), "launch") }

// privateDir holds the job's tickets, and the files for its CLI that may hold secrets.
func (j Job) privateDir() string {
	home := j.absolute().Home
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	digest := sha256.Sum256([]byte(home))
	return filepath.Join(launchDir(), hex.EncodeToString(digest[:12]))
}

func issueTicket(job Job) (*ticket, error) {
	dir := job.privateDir()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("%w; set XDG_STATE_HOME to a folder that you can write to", err)
	}
	t := &ticket{path: filepath.Join(dir, rand.Text()[:8]+ticketSuffix)}
	var err error
	if t.bell, err = newBell(t.path); err == nil {
		err = disk.WriteJSON(t.path, ticketContent{job, []byte(strings.Join(git.CleanEnv(os.Environ()), "\x00"))})
	}
	if err != nil {
		t.withdraw()
		return nil, fmt.Errorf("hand the job over in %s: %w", dir, err)
	}
	return t, nil
}

// withdraw cleans up, and reports whether a launcher had claimed the ticket.
func (t *ticket) withdraw() (claimed bool) {
	claimed = errors.Is(os.Remove(t.path), os.ErrNotExist)
	t.bell.close()
	if !claimed {
		_ = os.Remove(filepath.Dir(t.path))
	}
	return claimed
}

var errTooLate = errors.New("this job was withdrawn before its launcher came")

// claimTicket is the launcher's check-in. It returns the job's lock, held.
func claimTicket(path, name string) (ticketContent, *flock.Flock, error) {
	content, err := disk.ReadJSON[ticketContent](path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return content, nil, errTooLate
	case err != nil:
		return content, nil, err
	case content.Job.Name != name || filepath.Base(filepath.Dir(path)) != filepath.Base(content.Job.privateDir()):
		// The launcher deletes the ticket's folder when it is done, so that must be the job's own.
		return content, nil, fmt.Errorf("%s is not this job's ticket", path)
	}
	lock := content.Job.lock()
	if err = lock.Lock(); err == nil {
		err = disk.WriteJSON(content.Job.checkInPath(), proc.Self())
	}
	if err == nil && os.Remove(path) != nil {
		err = errTooLate
	}
	// A console that is dead does not listen, and one that hears us after a failure finds the ticket unclaimed.
	ring(path, "")
	if err != nil {
		lock.Close()
		_ = os.Remove(path + bellSuffix)
	}
	return content, lock, err
}

func revokeTickets(job Job) { removeTickets(job.privateDir(), 0) }

// removeStaleTickets deletes the environments that crashed consoles left on disk.
func removeStaleTickets() {
	dirs, _ := os.ReadDir(launchDir())
	for _, dir := range dirs {
		removeTickets(filepath.Join(launchDir(), dir.Name()), staleTicket)
	}
}

func removeTickets(dir string, olderThan time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.Contains(entry.Name(), ticketSuffix) && (olderThan == 0 || time.Since(info.ModTime()) > olderThan) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
