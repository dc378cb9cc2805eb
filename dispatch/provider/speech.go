package provider

import (
	"bytes"
	"fmt"

	"okstra/dispatch/internal/lines"
)

const (
	// maxProseLine bounds a line on its way to the tile. Its answer is found all the same.
	maxProseLine = 64_000
	// maxHeld bounds the lines kept back while they may yet prove to be an answer.
	maxHeld = 64_000
	// keptWords is how much of the end is kept for when there is no answer.
	keptWords = 64_000
)

// A speech is one stretch of a worker's own words. Its prose goes to the tile
// line by line; a JSON object that stands alone shows only as its size.
type speech struct {
	show   func(string)
	lines  lines.Buffer
	finder finder
	seen   int // objects found before the current line
	held   []byte
	words  []byte
}

// newSpeech is told the key that marks an object as the answer, if that is known.
func newSpeech(show func(string), mainKey string) *speech {
	return &speech{show: show, lines: lines.Buffer{Limit: maxProseLine}, finder: finder{mainKey: mainKey}}
}

func (s *speech) write(p []byte) {
	s.words = lines.AppendTail(s.words, p, keptWords)
	for piece := range bytes.Lines(p) {
		s.finder.feed(piece)
		s.lines.Write(piece, s.endLine)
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
		if len(s.held) >= maxHeld {
			s.show("[cut: the rest of this unfinished JSON]")
		}
		s.held = s.held[:0]
	}
}

// end shows what was still kept back.
func (s *speech) end() {
	s.lines.Flush(s.endLine)
	s.release()
}

// answer returns the object that the finder picked. If there is none to use, it returns the last words and the fault.
func (s *speech) answer() (answer, fault string) {
	f, words := &s.finder, string(bytes.TrimSpace(s.words))
	switch {
	case f.lastSize > maxAnswer:
		return "", fmt.Sprintf("its answer of %s is over the limit of %s", byteSize(f.lastSize), byteSize(maxAnswer))
	case f.found > 0 && !f.unfinished:
		return string(f.last), ""
	case f.unfinished || f.wrecked || (f.open() && f.keyed):
		return words, "its answer is cut short or is not valid JSON"
	case words == "":
		return "", "it gave no answer"
	default:
		return words, "what it said holds no JSON object"
	}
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
