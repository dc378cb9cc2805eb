package testoutput

import (
	"encoding/json"
	"strings"

	"okstra/internal/text"
)

// hookMark begins what one of the files in hooks prints, wherever in a line that falls.
const hookMark = "::okstra::"

// longestUnsent bounds the start of a line that waits for its end.
const longestUnsent = 200

// A hookEvent is the start of a run, which names its Runner, a test's result, or the end of the run.
type hookEvent struct {
	Process int
	Test
	End, Cut bool
	// Ran is how many tests the runner has counted, if the hook knows.
	Ran int
}

// readHook reports whether the line holds an event. A hook's session stands for its runner's own words.
func (l *lane) readHook(line string) bool {
	before, data, ok := strings.Cut(line, hookMark)
	var e hookEvent
	if !ok || json.Unmarshal([]byte(data), &e) != nil {
		return false
	}
	// What the runner had begun to print, such as its dots, goes on in the next line.
	if l.shown = l.shown[:0]; len(l.unsent)+len(before) > longestUnsent || e.End && l.unsent+before != "" {
		l.shown, l.unsent = append(l.shown, l.unsent+before), ""
	} else {
		l.unsent += before
	}
	t := l.hooked[e.Process]
	switch {
	case e.Runner == jest: // it only says where jest begins
		l.jest.open()
	case e.Runner != "" && len(l.hooked) < mostOpen:
		t = &track{lane: l, runner: text.Head(text.Line(l.redact(e.Runner)), longestName)}
		t.open().sideBySide, l.hooked[e.Process] = true, t
	case t == nil:
	case e.End:
		s := t.now
		s.cut, s.unnamed = e.Cut, s.unnamed || s.seen.Passed+s.seen.Failed+s.seen.Skipped < e.Ran
		t.close()
		delete(l.hooked, e.Process)
	case e.Status == Pass || e.Status == Skip || e.Status.Failed():
		test := t.add(e.ID, e.Status)
		test.File = e.File
		t.explain(test, text.Clean(e.Said))
	}
	return true
}
