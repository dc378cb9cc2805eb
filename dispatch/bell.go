package dispatch

import (
	"context"
	"os"
	"strings"
	"syscall"
)

const bellSuffix = ".bell"

// A bell is a FIFO beside a file, on which a launcher says that it has taken that.
type bell struct {
	path string
	fifo *os.File
}

// newBell returns one that can be closed even if it failed.
func newBell(beside string) (*bell, error) {
	b := &bell{path: beside + bellSuffix}
	_ = os.Remove(b.path) // a lead that crashed may have left one
	err := syscall.Mkfifo(b.path, 0o600)
	if err == nil {
		b.fifo, err = os.OpenFile(b.path, os.O_RDWR, 0)
	}
	return b, err
}

// listen returns the word with which the bell is rung, or "" if ctx ends first.
func (b *bell) listen(ctx context.Context) string {
	// A FIFO takes no read deadline on macOS, so we ring it ourselves.
	stop := context.AfterFunc(ctx, func() { _, _ = b.fifo.WriteString("\n") })
	defer stop()
	heard := make([]byte, 64)
	n, _ := b.fifo.Read(heard)
	word, _, _ := strings.Cut(string(heard[:n]), "\n")
	return word
}

func (b *bell) close() {
	b.fifo.Close()
	_ = os.Remove(b.path)
}

// ring does nothing if nobody listens.
func ring(beside, word string) {
	if fifo, err := os.OpenFile(beside+bellSuffix, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		_, _ = fifo.WriteString(word + "\n")
		fifo.Close()
	}
}
