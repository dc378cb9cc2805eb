package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
)

// Only its lead writes a live run's journal. Another process leaves a letter
// in the run's mailbox, and the lead puts a reply beside it.
const (
	letterSuffix = ".letter"
	replySuffix  = ".reply"
	// A lead that takes longer than this to reply has been suspended.
	replyPatience = 20 * time.Second
)

// ErrNoLead says that a run's lead ended before it replied.
var ErrNoLead = errors.New("the run has no lead")

// Post gives a command to the lead of a live run, and returns its reply.
func (s *Store) Post(ctx context.Context, ref run.Ref, command run.Command) error {
	mailbox := s.Dir(ref).mailbox()
	watcher, err := disk.Watch(mailbox)
	if err != nil {
		return err
	}
	defer watcher.Close()
	name := filepath.Join(mailbox, fmt.Sprintf("%d-%d", time.Now().UnixNano(), os.Getpid()))
	defer os.Remove(name + letterSuffix)
	defer os.Remove(name + replySuffix)
	if err := disk.WriteJSON(name+letterSuffix, command); err != nil {
		return err
	}
	released, timeout := s.Released(ref), time.After(replyPatience)
	for gone := false; ; {
		if reply, err := os.ReadFile(name + replySuffix); err == nil {
			return refusalIn(reply)
		}
		if gone {
			return ErrNoLead
		}
		select {
		case <-watcher.Events:
		case <-watcher.Errors:
		case <-released:
			gone = true
		case <-timeout:
			return fmt.Errorf("the lead of run %s does not reply; if its process is suspended, bring it back and try again", ref)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// refusalIn reads a reply, which is empty for a command that was carried out.
func refusalIn(reply []byte) error {
	fault := &run.Fault{Message: string(reply)}
	_ = json.Unmarshal(reply, fault) // the lead of an older okstra replies in plain text
	switch fault.Message {
	case "":
		return nil
	case ErrNoLead.Error():
		return ErrNoLead
	default:
		return fault
	}
}

// Serve hands the commands that other processes post to handle, until ctx ends.
func (j *Journal) Serve(ctx context.Context, handle func(run.Command) error) error {
	return watchUntil(ctx, j.Dir.mailbox(), func() bool {
		j.answerLetters(handle)
		return false
	})
}

func (j *Journal) answerLetters(handle func(run.Command) error) {
	entries, _ := os.ReadDir(j.Dir.mailbox())
	for _, entry := range entries {
		name, isLetter := strings.CutSuffix(filepath.Join(j.Dir.mailbox(), entry.Name()), letterSuffix)
		if !isLetter {
			continue
		}
		command, err := disk.ReadJSON[run.Command](name + letterSuffix)
		if os.Remove(name+letterSuffix) != nil {
			continue // its sender has given up
		}
		if err == nil {
			err = handle(command)
		}
		var reply []byte
		if err != nil {
			reply, _ = json.Marshal(run.FaultOf(err)) // it holds only text
		}
		_ = disk.Write(name+replySuffix, reply) // the sender's wait runs out, and says so
	}
}
