package dispatch

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// A LogReader gives each line of a worker's log once, while that grows and is cut.
type LogReader struct {
	Path string

	file   *os.File
	offset int64
}

// Next returns the whole lines that have come since the last call. A log that is not there yet has none.
func (r *LogReader) Next() (lines []byte, err error) {
	// Opened first, so that a log which it replaces is complete when that is read to its end.
	now, err := os.Open(r.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if old := r.file; old != nil {
		defer old.Close()
		if !sameFile(old, now) {
			lines, err = r.rest()
			r.offset = repeated(old, r.offset, now)
		}
	}
	r.file = now
	more, unread := r.rest()
	return append(lines, more...), errors.Join(err, unread)
}

func (r *LogReader) rest() ([]byte, error) {
	data, err := io.ReadAll(io.NewSectionReader(r.file, r.offset, 1<<62))
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	r.offset += int64(len(data))
	return data, err
}

// Close lets go of the log.
func (r *LogReader) Close() {
	if r.file != nil {
		r.file.Close()
	}
}

func sameFile(a, b *os.File) bool {
	one, _ := a.Stat() // both are open
	other, _ := b.Stat()
	return os.SameFile(one, other)
}

// repeated returns how many bytes at the start of a log were kept from the one before it, which ended at size.
func repeated(old *os.File, size int64, now *os.File) int64 {
	kept := keptOf(old, size)
	start := make([]byte, len(kept))
	if _, err := now.ReadAt(start, 0); err != nil || !bytes.Equal(start, kept) {
		return 0 // it was cut twice, and its first line says that some are missing
	}
	return int64(len(kept))
}
