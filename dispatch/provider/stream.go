package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"okstra/dispatch/internal/lines"
	"okstra/schemas"
)

const (
	// maxEvent bounds one line of a CLI's stream.
	maxEvent = 32_000_000
	// keptStderr is how many of the CLI's last complaints explain a crash.
	keptStderr = 4
)

// A parser reads one CLI's stream, and tells its [Stream] what happens.
type parser interface {
	// event reads one line of stdout, and reports whether it was JSON.
	event(line []byte) bool
}

// A stderrParser also learns from stderr. It reports whether the line could explain a crash.
type stderrParser interface{ stderr(line string) bool }

// An exitParser also learns from the exit code.
type exitParser interface{ exit(code int) }

// A Status is what is known of a worker while it runs.
type Status struct {
	Model  string
	Tokens int
	// LimitedUntil is set while the CLI waits out a rate limit: with no further word by then, the wait is over.
	LimitedUntil time.Time
	// RetryAt is when the CLI tries again, if it said.
	RetryAt time.Time
	// Final is set once the CLI has given its final event.
	Final bool
	// Doomed is set when the CLI would go on trying what cannot work.
	Doomed bool
}

// A Stream reads a worker's output. It is not safe for concurrent use.
type Stream struct {
	cli     *cli
	request Request
	show    func(string)
	parser  parser // nil for a command provider, whose stdout is all speech

	stdout, stderr lines.Buffer
	complaints     []string
	speech         *speech
	calls          callLog

	status    Status
	usage     schemas.Usage
	resetsAt  time.Time
	succeeded bool
	failure   schemas.Failure
	detail    string

	conversationID string
	// totalled says that usage is the CLI's own total, and no longer our count of its messages.
	totalled bool
}

func newStream(c *cli, r Request, show func(string)) *Stream {
	s := &Stream{
		cli: c, request: r, show: show, speech: newSpeech(show, mainKeyOf(r.Schema)),
		stdout: lines.Buffer{Limit: maxEvent}, stderr: lines.Buffer{Limit: maxProseLine},
		status: Status{Model: r.Model},
	}
	if c.newParser != nil {
		s.parser = c.newParser(s)
	}
	return s
}

// Stdout reads the next piece of the worker's standard output.
func (s *Stream) Stdout(p []byte) {
	if s.parser == nil {
		s.speech.write(p)
		return
	}
	s.stdout.Write(p, s.eventLine)
}

// Stderr reads the next piece of the worker's standard error.
func (s *Stream) Stderr(p []byte) { s.stderr.Write(p, s.stderrLine) }

// Status returns what is known so far.
func (s *Stream) Status() Status {
	status := s.status
	status.Tokens = s.usage.Tokens()
	return status
}

func (s *Stream) eventLine(line []byte, cut bool) {
	switch {
	case cut:
		s.show(fmt.Sprintf("[cut: an event of more than %s]", byteSize(maxEvent)))
	case !s.parser.event(line):
		s.stderrLine(line[:min(len(line), maxProseLine)], false)
	}
}

func (s *Stream) stderrLine(raw []byte, _ bool) {
	line := string(raw)
	if s.parser == nil {
		s.show(line)
	}
	if p, ok := s.parser.(stderrParser); ok && !p.stderr(line) {
		return
	}
	if isStackFrame := strings.HasPrefix(line, "    at "); !isStackFrame && strings.TrimSpace(line) != "" {
		s.complaints = append(s.complaints[max(0, len(s.complaints)+1-keptStderr):], line)
	}
}

// Finish ends the stream. A death by signal has the exit code 128 + its number.
func (s *Stream) Finish(exitCode int) Outcome {
	s.stdout.Flush(s.eventLine)
	s.stderr.Flush(s.stderrLine)
	s.speech.end()
	if s.parser == nil {
		commandExit(s, exitCode)
	} else if p, ok := s.parser.(exitParser); ok {
		p.exit(exitCode)
	}
	if !s.succeeded && s.failure == "" {
		s.endedEarly(exitCode)
	}

	// Work that came with no count of tokens was not free.
	worked := len(s.speech.words) > 0 || s.calls.bytes > 0
	s.usage.Unpriced = worked && s.usage.Tokens() == 0 && s.usage.Cost == nil

	outcome := Outcome{Commands: s.calls.commands(), Model: s.status.Model, ResetsAt: s.resetsAt, Worked: worked}
	outcome.Conversation, outcome.Usage = s.conversation(worked)
	switch answer, fault := s.speech.answer(); {
	case s.failure == schemas.FailureInvalid:
		outcome.Answer = answer
	case s.failure != "":
	case fault != "":
		outcome.Answer, s.failure, s.detail = answer, schemas.FailureInvalid, fault
	default:
		outcome.Answer = answer
		return outcome
	}
	outcome.Failure, outcome.Reason = s.failure, s.reason()
	return outcome
}

// endedEarly explains a CLI that left without a final event.
func (s *Stream) endedEarly(exitCode int) {
	complaint := strings.Join(s.complaints, "\n")
	if exitCode == 0 {
		s.fail(schemas.FailureInvalid, "it gave no answer: it exited 0 before its final event")
		return
	}
	s.fail(classify(complaint), exitDetail(exitCode, complaint))
}

func exitDetail(code int, complaint string) string {
	const signalBase, signals = 128, 31
	ending := fmt.Sprintf("exit %d", code)
	if signal := code - signalBase; complaint == "" && signal >= 1 && signal <= signals {
		ending += fmt.Sprintf(" (%s)", syscall.Signal(signal))
	}
	return strings.TrimSuffix(ending+": "+complaint, ": ")
}

// say shows a whole message of the model. The last one holds the answer.
func (s *Stream) say(message string) {
	if strings.TrimSpace(message) == "" {
		return
	}
	s.newMessage()
	s.sayPart(message)
	s.speech.end()
}

// sayPart adds to the current message.
func (s *Stream) sayPart(delta string) {
	s.progress()
	s.speech.write([]byte(delta))
}

func (s *Stream) newMessage() {
	s.speech.end()
	s.speech = newSpeech(s.show, s.speech.finder.mainKey)
}

// sayFinal takes a final event's copy of the last message, unless that has been said.
func (s *Stream) sayFinal(message string) {
	if s.speech.finder.found == 0 && !bytes.HasSuffix(s.speech.words, []byte(message[max(0, len(message)-keptWords):])) {
		s.say(message)
	}
}

// sayStructured takes an answer that came apart from the model's words, and reports whether there was one.
func (s *Stream) sayStructured(answer json.RawMessage) bool {
	isObject := bytes.HasPrefix(answer, []byte("{"))
	if isObject {
		s.say(string(answer))
	}
	return isObject
}

func (s *Stream) setModel(model string) { s.status.Model = cmp.Or(model, s.status.Model) }

func (s *Stream) succeed() {
	s.progress()
	s.succeeded, s.status.Final = true, true
}

// decode reads an event. A field of an unexpected type is left empty, as CLIs change their streams.
func decode[T any](line []byte) (event T, ok bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) {
		return event, false
	}
	err := json.Unmarshal(line, &event)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return event, err == nil || mistyped
}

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
