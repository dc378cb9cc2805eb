// Package lines reads a program's output in bounded memory, however much of it there is.
package lines

import "bytes"

// A Buffer joins pieces of output into lines of at most Limit bytes.
type Buffer struct {
	Limit int
	line  []byte
	cut   bool
}

// Write calls each for every line that p completes. The line is good only during the call.
func (b *Buffer) Write(p []byte, each func(line []byte, cut bool)) {
	for piece := range bytes.Lines(p) {
		piece, ended := bytes.CutSuffix(piece, []byte{'\n'})
		room := b.Limit - len(b.line)
		b.cut = b.cut || len(piece) > room
		b.line = append(b.line, piece[:min(room, len(piece))]...)
		if ended {
			b.emit(each)
		}
	}
}

// Flush ends a last line that has no line end.
func (b *Buffer) Flush(each func(line []byte, cut bool)) {
	if len(b.line) > 0 {
		b.emit(each)
	}
}

func (b *Buffer) emit(each func(line []byte, cut bool)) {
	each(bytes.TrimSuffix(b.line, []byte{'\r'}), b.cut)
	b.line, b.cut = b.line[:0], false
}

// AppendTail appends p, and keeps at least the last limit bytes and at most twice as many.
func AppendTail(tail, p []byte, limit int) []byte {
	tail = append(tail, p[max(0, len(p)-limit):]...)
	if len(p) > limit || len(tail) > 2*limit {
		tail = append(tail[:0], tail[len(tail)-limit:]...)
	}
	return tail
}
