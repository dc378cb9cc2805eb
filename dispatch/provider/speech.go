package provider

import (
	"bytes"
	"fmt"
)

const (
	// maxProseLine bounds a line on its way to the tile. Its answer is found all the same.
	maxProseLine = 64_000
	// maxHeld bounds the lines kept back while they may yet prove to be an answer.
	maxHeld = 64_000
	// keptWords is how much of the end is kept for when there is no answer.
	keptWords = 64_000
)

// A lineBuffer joins pieces of output into lines of bounded length.
type lineBuffer struct {
	limit int
	line  []byte
	cut   bool
}

// write calls each for every line that p completes. The line is good only during the call.
func (b *lineBuffer) write(p []byte, each func(line []byte, cut bool)) {
	for piece := range bytes.Lines(p) {
		piece, ended := bytes.CutSuffix(piece, []byte{'\n'})
		room := b.limit - len(b.line)
		b.cut = b.cut || len(piece) > room
		b.line = append(b.line, piece[:min(room, len(piece))]...)
		if ended {
			b.emit(each)
		}
	}
}

// flush ends a last line that has no line end.
func (b *lineBuffer) flush(each func(line []byte, cut bool)) {
	if len(b.line) > 0 {
		b.emit(each)
	}
}

func (b *lineBuffer) emit(each func(line []byte, cut bool)) {
	each(bytes.TrimSuffix(b.line, []byte{'\r'}), b.cut)
	b.line, b.cut = b.line[:0], false
}

// A speech is one stretch of a worker's own words. Its prose goes to the tile
// line by line; a JSON object that stands alone shows only as its size.
type speech struct {
	show   func(string)
	lines  lineBuffer
	finder finder
	seen   int // objects found before the current line
	held   []byte
	words  []byte
}

func newSpeech(show func(string)) *speech {
	return &speech{show: show, lines: lineBuffer{limit: maxProseLine}}
}

func (s *speech) write(p []byte) {
	s.words = appendTail(s.words, p, keptWords)
	for piece := range bytes.Lines(p) {
		s.finder.feed(piece)
		s.lines.write(piece, s.endLine)
	}
}

func (s *speech) endLine(line []byte, cut bool) {
	completed := s.finder.found > s.seen
	s.seen = s.finder.found
	trimmed := bytes.TrimSpace(line)
	if len(s.held) == 0 && !bytes.HasPrefix(trimmed, []byte("{")) {
		if !bytes.HasPrefix(trimmed, []byte("```")) || bytes.ContainsAny(trimmed, " {") {
			s.show(string(line))
		}
		return
	}
	if completed && (cut || bytes.HasSuffix(trimmed, []byte("}"))) {
		s.held = s.held[:0]
		s.show(answerLine(s.finder.lastSize))
		return
	}
	if len(s.held) < maxHeld {
		s.held = append(append(s.held, line...), '\n')
	}
	if !s.finder.open() {
		s.release()
	}
}

func (s *speech) release() {
	if len(s.held) > 0 {
		s.show(string(s.held[:len(s.held)-1]))
		s.held = s.held[:0]
	}
}

// end shows what was still kept back.
func (s *speech) end() {
	s.lines.flush(s.endLine)
	s.release()
}

// answer returns the last JSON object. If there is none to use, it returns the last words and the fault.
func (s *speech) answer() (answer, fault string) {
	f, words := &s.finder, string(bytes.TrimSpace(s.words))
	switch {
	case f.lastSize > maxAnswer:
		return "", fmt.Sprintf("its answer of %s is over the limit of %s", byteSize(f.lastSize), byteSize(maxAnswer))
	case f.found > 0:
		return string(f.last), ""
	case f.wrecked || (f.open() && f.keyed):
		return words, "its answer is cut short or is not valid JSON"
	case words == "":
		return "", "it gave no answer"
	default:
		return words, "what it said holds no JSON object"
	}
}

// appendTail appends p, and keeps at least the last limit bytes and at most twice as many.
func appendTail(tail, p []byte, limit int) []byte {
	tail = append(tail, p[max(0, len(p)-limit):]...)
	if len(p) > limit || len(tail) > 2*limit {
		tail = append(tail[:0], tail[len(tail)-limit:]...)
	}
	return tail
}

func answerLine(size int) string { return "answer " + byteSize(size) }

func byteSize(n int) string {
	switch {
	case n < 1e3:
		return fmt.Sprintf("%d B", n)
	case n < 1e6:
		return fmt.Sprintf("%.1f kB", float64(n)/1e3)
	default:
		return fmt.Sprintf("%.1f MB", float64(n)/1e6)
	}
}
