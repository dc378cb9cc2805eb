package dispatch

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"okstra/internal/secret"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

const (
	// A line is cut to maxRawLine before it is cleaned and redacted, and to maxLine after.
	maxRawLine = 64_000
	maxLine    = 8000
	// maxBatch bounds the lines that wait for the end of one read.
	maxBatch = 128_000
	// paneBacklog is how many batches a pane may fall behind before it misses some.
	paneBacklog = 16

	// A log that passes maxLog is cut to its last keptLog bytes.
	maxLog  = 8_000_000
	keptLog = 2_000_000
	logCut  = "[cut: older lines of this log]\n"
)

// A tile takes a job's readable lines to its log, which the console shows, and to its pane.
type tile struct {
	redactor secret.Scanner
	batch    []byte
	log      logFile
	pane     chan []byte
}

func newTile(logPath string, pane io.Writer, redactor secret.Scanner) *tile {
	t := &tile{redactor: redactor, log: logFile{path: logPath}, pane: make(chan []byte, paneBacklog)}
	go func() {
		for batch := range t.pane {
			_, _ = pane.Write(batch) // the pane may be gone
			pace(len(batch), paneRate)
		}
	}()
	return t
}

// harmless redacts on both sides of cleaning, which can join a secret's parts or change its spelling.
func (t *tile) harmless(s string) string {
	s = t.redactor.Redact(s)
	if clean := text.Clean(s); clean != s {
		return t.redactor.Redact(clean)
	}
	return s
}

// show adds lines to the batch that the next flush writes.
func (t *tile) show(lines string) {
	for raw := range strings.SplitSeq(lines, "\n") {
		line := t.harmless(raw[:min(len(raw), maxRawLine)])
		if len(line) > maxLine {
			line = strings.ToValidUTF8(line[:maxLine], "") + "… [cut: a long line]"
		}
		if t.batch = append(append(t.batch, line...), '\n'); len(t.batch) > maxBatch {
			t.flush()
		}
	}
}

// flush never waits for the pane. One that has fallen behind misses its oldest lines.
func (t *tile) flush() {
	if len(t.batch) == 0 {
		return
	}
	t.log.append(t.batch)
	if len(t.pane) == cap(t.pane) {
		select {
		case <-t.pane:
		default:
		}
	}
	t.pane <- bytes.Clone(t.batch)
	t.batch = t.batch[:0]
}

func (t *tile) closeLog() {
	t.flush()
	t.log.close()
}

// Log adds lines to the log at path, as a launcher does.
func Log(path, lines string) {
	log := logFile{path: path}
	log.append([]byte(lines + "\n"))
	log.close()
}

// A logFile is a worker's log. Its errors are let go: a full disk must not cost the worker's answer too.
type logFile struct {
	path string
	file *os.File
}

func (l *logFile) append(lines []byte) {
	if l.file == nil {
		_ = os.MkdirAll(filepath.Dir(l.path), 0o755)
		file, err := os.OpenFile(l.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return
		}
		l.file = file
	}
	_, _ = l.file.Write(lines)
	if size, err := l.file.Seek(0, io.SeekCurrent); err == nil && size > maxLog {
		l.cut(size)
	}
}

// cut replaces the file in one step, so a reader sees either the long log or the short one.
func (l *logFile) cut(size int64) {
	defer l.close()
	if kept := keptOf(l.file, size); kept != nil {
		_ = disk.Write(l.path, kept)
	}
}

// keptOf returns what takes the place of a log that is cut at size, or nil if that cannot be read.
func keptOf(log *os.File, size int64) []byte {
	tail := make([]byte, keptLog)
	if _, err := log.ReadAt(tail, size-keptLog); err != nil {
		return nil
	}
	// The mark goes just before the first whole line that leaves room for it.
	start := bytes.IndexByte(tail[len(logCut):], '\n') + 1
	copy(tail[start:], logCut)
	return tail[start:]
}

func (l *logFile) close() {
	if l.file != nil {
		l.file.Close()
		l.file = nil
	}
}

// Workers that flood would take every core, and with them the tmux server that also relays
// the operator's keys. These rates, in bytes a second, are far above what anyone can read.
const (
	readRate = 16_000_000
	paneRate = 256_000
	// unpaced is the most that passes with no pause, so that ordinary lines are never late.
	unpaced = 4096
)

// pace pauses for as long as size bytes take at rate.
func pace(size, rate int) {
	if size > unpaced {
		time.Sleep(time.Duration(size) * time.Second / time.Duration(rate))
	}
}
