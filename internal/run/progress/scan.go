// Package progress reads PROGRESS lines back, from any text that holds them, into a state that the dashboard can draw.
package progress

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/fsnotify/fsnotify"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

const (
	chunkSize = 64 << 10
	// A checkpoint is cut, with an ellipsis, after longestCheckpoint bytes.
	longestCheckpoint = 8 << 10
	// deepestString is how many JSON strings within each other are decoded.
	deepestString = 8
)

// Scan yields the text after each "PROGRESS: " in r, cleaned, as soon as its line or its JSON string ends.
// It keeps no line in memory, so any length will do. A read error is yielded last.
func Scan(r io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var found []string
		top := layer{found: &found}
		chunk := make([]byte, chunkSize)
		for {
			n, err := r.Read(chunk)
			for _, c := range chunk[:n] {
				top.feed(c)
			}
			if errors.Is(err, io.EOF) {
				top.endLine()
			}
			for _, checkpoint := range found {
				if !yield(checkpoint, nil) {
					return
				}
			}
			found = found[:0]
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield("", err)
				}
				return
			}
		}
	}
}

// A layer looks for checkpoints in text. What stands between quotes it decodes as
// a JSON string and feeds to the layer within, which does the same.
type layer struct {
	found *[]string
	depth int

	previous byte
	// matched is how much of the prefix has been seen; once it is whole, checkpoint grows.
	matched    int
	lead       byte // what stood before the prefix
	checkpoint []byte

	quoted bool
	escape []byte // an escape sequence that is not whole yet
	high   rune   // the first half of a surrogate pair
	within *layer
}

func (l *layer) feed(c byte) {
	switch {
	case c == '\n' || c == '\r':
		l.endLine()
	case l.quoted:
		l.decode(c)
	case l.matched == len(run.ProgressPrefix):
		l.collect(c)
	case c == '"' && !isWordByte(l.previous) && l.depth < deepestString:
		if l.within == nil {
			l.within = &layer{found: l.found, depth: l.depth + 1}
		}
		l.quoted, l.matched = true, 0
	case c == run.ProgressPrefix[0] && l.previous != '_': // not IN_PROGRESS
		l.matched, l.lead = 1, l.previous
	case l.matched > 0 && c == run.ProgressPrefix[l.matched]:
		l.matched++
	default:
		l.matched = 0
	}
	l.previous = c
}

func isWordByte(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

func (l *layer) collect(c byte) {
	if c == '`' && l.lead == '`' {
		l.endLine()
	} else if len(l.checkpoint) <= longestCheckpoint {
		l.checkpoint = append(l.checkpoint, c)
	}
}

func (l *layer) endLine() {
	if l.quoted {
		l.within.endLine()
	}
	if len(l.checkpoint) > longestCheckpoint {
		l.checkpoint = append(bytes.ToValidUTF8(l.checkpoint[:longestCheckpoint], nil), "…"...)
	}
	if len(l.checkpoint) > 0 {
		if line := text.Line(string(l.checkpoint)); line != "" {
			*l.found = append(*l.found, line)
		}
	}
	*l = layer{found: l.found, depth: l.depth, within: l.within, checkpoint: l.checkpoint[:0], escape: l.escape[:0]}
}

func (l *layer) decode(c byte) {
	switch {
	case len(l.escape) > 0 || c == '\\':
		l.escape = append(l.escape, c)
		l.unescape()
	case c == '"':
		l.endLine()
	default:
		l.within.feed(c)
	}
}

// unescape passes an escape sequence on once it is whole. One that JSON does not have passes as it is.
func (l *layer) unescape() {
	const letters, meanings, unicodeLength = `"\/bfnrt`, "\"\\/\b\f\n\r\t", len(`\u0000`)
	sequence := l.escape
	if len(sequence) < 2 || sequence[1] == 'u' && len(sequence) < unicodeLength && isHex(sequence[2:]) {
		return
	}
	l.escape = l.escape[:0]
	if i := strings.IndexByte(letters, sequence[1]); i >= 0 {
		l.within.feed(meanings[i])
		return
	}
	if code, err := strconv.ParseUint(string(sequence[2:]), 16, 16); err == nil {
		sequence = l.character(rune(code))
	}
	for _, c := range sequence {
		l.within.feed(c)
	}
}

func isHex(digits []byte) bool { return len(bytes.Trim(digits, "0123456789abcdefABCDEF")) == 0 }

// character returns r in UTF-8, and nothing for the first half of a pair.
func (l *layer) character(r rune) []byte {
	const firstLow = 0xDC00
	if utf16.IsSurrogate(r) && r < firstLow {
		l.high = r
		return nil
	}
	if utf16.IsSurrogate(r) {
		r, l.high = utf16.DecodeRune(l.high, r), 0
	}
	return utf8.AppendRune(nil, r)
}

// Tail reads the file at path from its start, and at its end waits for more, until ctx ends
// or it is closed; then it gives [io.EOF]. A file that is cut short or replaced is read again
// from the start. A pipe or a device is read to its end like any stream.
func Tail(ctx context.Context, path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		context.AfterFunc(ctx, func() { _ = file.Close() })
		return file, nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// The folder is watched, since a watch on the file would not see it replaced.
	watcher, err := disk.Watch(filepath.Dir(path))
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	return &tail{path: path, file: file, watcher: watcher, ended: ctx.Done(), stop: stop}, nil
}

type tail struct {
	path    string
	watcher *fsnotify.Watcher
	ended   <-chan struct{}
	stop    context.CancelFunc

	// reading is held by a Read, so that Close can wait for it to give up.
	reading sync.Mutex
	file    *os.File
	offset  int64
}

func (t *tail) Read(p []byte) (int, error) {
	t.reading.Lock()
	defer t.reading.Unlock()
	for {
		n, err := t.file.ReadAt(p, t.offset)
		t.offset += int64(n)
		switch {
		case n > 0 || err == nil:
			return n, nil
		case errors.Is(err, os.ErrClosed):
			return 0, io.EOF
		case !errors.Is(err, io.EOF):
			return 0, err
		case t.restart():
			return copy(p, "\n"), nil // the old content's last line must not run into the new
		}
		select {
		case <-t.watcher.Events:
		case <-t.watcher.Errors: // events were lost, which reading on makes good
		case <-t.ended:
			return 0, io.EOF
		}
	}
}

// restart goes back to the start if path now names another file, or a shorter one.
func (t *tail) restart() bool {
	now, errNow := os.Stat(t.path)
	held, errHeld := t.file.Stat()
	if errNow != nil || errHeld != nil || os.SameFile(now, held) && now.Size() >= t.offset {
		return false
	}
	file, err := os.Open(t.path)
	if err != nil {
		return false
	}
	_ = t.file.Close()
	t.file, t.offset = file, 0
	return true
}

func (t *tail) Close() error {
	t.stop()
	t.reading.Lock()
	defer t.reading.Unlock()
	return errors.Join(t.watcher.Close(), t.file.Close())
}
