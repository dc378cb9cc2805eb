package testoutput

import (
	"regexp"
	"strconv"
	"strings"

	"okstra/internal/text"
)

// The runners, as a Report names them.
const (
	goTest   = "go test"
	pytest   = "pytest"
	unittest = "unittest"
	tap      = "TAP"
	nodeTest = "node --test"
	jest     = "jest"
	vitest   = "vitest"
	mocha    = "mocha"
	bun      = "bun test"
	cargo    = "cargo test"
	ctest    = "ctest"
	rspec    = "rspec"
	minitest = "minitest"
	testUnit = "test-unit"
	phpunit  = "phpunit"
	junit    = "JUnit XML"
)

// An entry is a test while it is being read.
type entry struct {
	Test
	explained bool
	// results become its Namesakes.
	results []byte
}

// A session is one run of one runner.
type session struct {
	runner string
	lane   *lane
	// from and to are the numbers of its first and last lines.
	from, to int
	tests    []*entry
	byID     map[ID]*entry
	// seen counts the results that were read, and totals are the runner's own, if it gave them.
	seen   Counts
	totals *Counts
	// ended says that the runner was seen to end, and void that the lines were no runner's after all.
	ended, void  bool
	unnamed, cut bool
	// sideBySide says that its lines say whose they are, so that it may run beside another such session, and is never within one.
	sideBySide bool
}

// counts returns how its tests ended, and whether each that ran is named.
func (s *session) counts() (Counts, bool) {
	if s.totals == nil {
		return s.seen, !s.unnamed
	}
	counts := *s.totals
	counts.Failed = max(counts.Failed, s.seen.Failed) // a file that did not load may be in no total
	return counts, !s.unnamed && s.seen.Passed >= counts.Passed && (s.seen.Failed > 0 || counts.Failed == 0)
}

// A track is what each format keeps: its runner's session, and the words of the failure that is being printed.
type track struct {
	*lane
	runner string
	now    *session
	// saying is the test that words belong to.
	saying *entry
	words  note
}

// open returns the session that is under way, which begins with this line if there is none.
func (t *track) open() *session {
	if t.now == nil {
		t.now = &session{runner: t.runner, lane: t.lane, from: t.at, byID: map[ID]*entry{}}
		if t.held++; t.held < 2*mostTests {
			t.sessions = append(t.sessions, t.now)
		}
	}
	t.now.to = t.at
	return t.now
}

// close ends the session with this line.
func (t *track) close() {
	t.open().ended = true
	t.leave()
}

// leave lets go of a session whose runner may not have ended it.
func (t *track) leave() {
	t.hush()
	if t.now != nil && t.now.ended && !t.now.void {
		t.lastEnd = max(t.lastEnd, t.now.to)
	}
	if t.now != nil {
		t.now.byID, t.now = nil, nil
	}
}

// drop is leave, and voids the session if its lines were not the runner's.
func (t *track) drop(void bool) {
	if t.now != nil {
		t.now.void = void
	}
	t.leave()
}

func (t *track) end() { t.leave() }

// add counts a result. Of two with one ID, the worse is kept.
func (t *track) add(id ID, status Status) *entry {
	s := t.open()
	s.seen.count(status)
	t.soFar.count(status)
	test := s.byID[id]
	switch {
	case test != nil && status.worse(test.Status):
		test.Status = status
	case test != nil:
	case t.held >= 2*mostTests || t.held >= mostTests && !status.Failed():
		s.unnamed, test = true, &entry{}
	default:
		test = &entry{Test: Test{ID: ID{strings.Clone(id.Suite), strings.Clone(id.Name)}, Status: status}}
		s.byID[test.ID], s.tests = test, append(s.tests, test)
		t.held++
	}
	if test.results = append(test.results, '.'); status.Failed() {
		test.results[len(test.results)-1] = 'F'
	}
	return test
}

// again is add for a runner that may name a result twice, as it comes and in its summary.
func (t *track) again(id ID, status Status) *entry {
	if test := t.open().byID[id]; test != nil && !status.worse(test.Status) {
		return test
	}
	return t.add(id, status)
}

// listen gives the lines that say is called with to a test that failed.
func (t *track) listen(test *entry) {
	t.hush()
	t.saying = test
}

func (t *track) say(line string) {
	if t.saying != nil {
		t.words.add(line)
	}
}

func (t *track) hush() {
	if t.saying != nil {
		t.explain(t.saying, t.words.String())
	}
	t.saying, t.words = nil, note{}
}

// explain keeps what a test that failed has said, and tells from it whether the test could judge anything.
func (r *Reader) explain(t *entry, said string) {
	if said = strings.Trim(said, " \n"); said == "" || !t.Status.Failed() {
		return
	}
	switch lacks := lacking(said, t.Test); {
	case t.Status == Unbuilt && t.Began && lacks == nothing: // another failure of the same test
		t.Status, t.Began = Fail, false
	case t.Status == Fail && !t.explained && lacks != nothing:
		t.Status, t.Began = Unbuilt, lacks == onceBegun
	}
	if !t.explained && r.saidSoFar < mostSaid {
		r.saidSoFar++
		t.Said = text.Head(r.local(said), longestSaid)
	}
	t.explained = true
}

// A note keeps the first and the last lines of a long text.
type note struct {
	head, tail []string
	headSize   int
	tailSize   int
}

func (n *note) add(line string) {
	if n.headSize < longestSaid {
		n.head, n.headSize = append(n.head, line), n.headSize+len(line)+1
		return
	}
	n.tail, n.tailSize = append(n.tail, line), n.tailSize+len(line)+1
	for n.tailSize > 2*longestSaid && len(n.tail) > 1 {
		n.tail, n.tailSize = n.tail[1:], n.tailSize-len(n.tail[0])-1
	}
}

func (n *note) String() string {
	return strings.TrimSuffix(strings.Join(n.head, "\n")+"\n"+strings.Join(n.tail, "\n"), "\n")
}

type pattern = func() *regexp.Regexp

// match tries a pattern only on a line that has a piece of it, which is far cheaper.
func match(p pattern, line, piece string) []string {
	if !strings.Contains(line, piece) {
		return nil
	}
	return p().FindStringSubmatch(line)
}

var counted = text.Pattern(`(\d+) ([a-z]+)|([a-z][a-z ]*)=(\d+)|([A-Z][a-z]+): (\d+)`)

// total adds up the numbers that go with any of the labels, as in "3 passed", "failures=3" or "Errors: 3".
func total(summary string, labels ...string) (sum int) {
	for _, m := range counted().FindAllStringSubmatch(summary, -1) {
		for _, label := range labels {
			if label == m[2]+m[3]+m[5] {
				sum += number(m[1] + m[4] + m[6])
			}
		}
	}
	return sum
}

// number reads digits, and gives 0 for more of them than any count has.
func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
