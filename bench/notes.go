package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

// A note is something that a stand-in did: "started" with its pid as the word, "printed" with the line's token, or "finished".
type note struct {
	word string
	at   time.Time
}

// notes returns the notes of one kind, in the order in which they were written.
func (p *project) notes(kind string) []note {
	content, _ := os.ReadFile(p.path("notes")) // there is none until a stand-in starts
	var notes []note
	for line := range strings.Lines(string(content)) {
		var word string
		var nanos int64
		if _, err := fmt.Sscanf(line, kind+" %s %d\n", &word, &nanos); err == nil && strings.HasSuffix(line, "\n") {
			notes = append(notes, note{word, time.Unix(0, nanos)})
		}
	}
	return notes
}

func (p *project) awaitNotes(ctx context.Context, kind string, count int) (notes []note, err error) {
	err = until(ctx, fmt.Sprintf("%d stand-ins to have %s", count, kind), func() bool {
		notes = p.notes(kind)
		return len(notes) >= count
	})
	return notes, err
}

// cue has the stand-ins, which are silent until then, begin to print.
func (p *project) cue() error {
	for _, started := range p.notes("started") {
		if err := syscall.Kill(number(started.word), syscall.SIGUSR1); err != nil {
			return fmt.Errorf("stand-in %s: %w", started.word, err)
		}
	}
	return nil
}
