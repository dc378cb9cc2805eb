package testoutput

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"okstra/internal/text"
)

const largestReport = 64 << 20

func limited(file io.Reader) io.Reader { return io.LimitReader(file, largestReport) }

// openWithin opens a plain file below root, whatever has become of its name since it was listed.
func openWithin(root, name string) (*os.File, error) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, fs.ErrInvalid
	}
	return file, nil
}

// readJUnit returns a session for each of the files that is a JUnit report.
func (r *Reader) readJUnit(root string, names []string) (sessions []*session) {
	for _, name := range names {
		if file, err := openWithin(root, name); err == nil {
			if s := r.junitOf(file); s != nil {
				sessions = append(sessions, s)
			}
			file.Close()
		}
	}
	return sessions
}

type junitFault struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Name      string       `xml:"name,attr"`
	Class     string       `xml:"class,attr"`
	ClassName string       `xml:"classname,attr"`
	File      string       `xml:"file,attr"`
	Status    string       `xml:"status,attr"`
	Failures  []junitFault `xml:"failure"`
	Errors    []junitFault `xml:"error"`
	Skipped   *struct{}    `xml:"skipped"`
	Out       string       `xml:"system-out"`
}

func (r *Reader) junitOf(file io.Reader) *session {
	// Runners copy whatever a test printed into their reports, which XML does not allow.
	decoder := xml.NewDecoder(transform.NewReader(limited(file), runes.Map(func(c rune) rune {
		if c < ' ' && c != '\n' && c != '\t' {
			return ' '
		}
		return c
	})))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	t, suite := track{lane: &lane{Reader: r}, runner: junit}, ""
	for {
		token, err := decoder.Token()
		if err != nil {
			if t.now != nil {
				t.now.ended = errors.Is(err, io.EOF)
			}
			return t.now
		}
		switch start, ok := token.(xml.StartElement); {
		case !ok:
		case start.Name.Local == "testsuites" || start.Name.Local == "testsuite":
			t.open()
			if i := slices.IndexFunc(start.Attr, func(a xml.Attr) bool { return a.Name.Local == "name" }); i >= 0 {
				suite = start.Attr[i].Value
			}
		case t.now == nil:
			return nil
		case start.Name.Local == "testcase":
			var c junitCase
			if decoder.DecodeElement(&c, &start) == nil {
				t.addCase(c, suite)
			}
		}
	}
}

func (t *track) addCase(c junitCase, suite string) {
	status, faults := Pass, slices.Concat(c.Failures, c.Errors)
	if len(faults) > 0 {
		status = Fail
	} else if c.Skipped != nil || c.Status == "notrun" || c.Status == "disabled" {
		status = Skip
	}
	test := t.add(ID{text.Line(cmp.Or(c.Class, c.ClassName, suite)), text.Line(c.Name)}, status)
	if test.File = c.File; status != Fail {
		return
	}
	said := faults[0].Text
	if !strings.Contains(said, faults[0].Message) {
		said = faults[0].Message + "\n" + said
	}
	t.listen(test)
	for line := range strings.SplitSeq(text.Clean(t.redact(cmp.Or(strings.TrimSpace(said), c.Out))), "\n") {
		t.say(text.Head(line, longestLine))
	}
	t.hush()
}

// merge adds the reports to what was printed. A report of the same run counts once: in place of output that does not name every test, and else not at all.
func merge(printed, reports []*session) []*session {
	if len(reports) == 0 {
		return printed
	}
	names := map[string]bool{}
	for _, s := range printed {
		if _, named := s.counts(); named {
			for _, t := range s.tests {
				names[letters(t.Name)], names[letters(lastTitle().ReplaceAllString(t.Name, ""))] = true, true
			}
		}
	}
	sum := func(s *session) int {
		c, _ := s.counts()
		return c.Passed + c.Failed + c.Skipped
	}
	all := slices.Clone(printed)
	for _, report := range reports {
		known := 0
		for _, t := range report.tests {
			if names[letters(t.Name)] {
				known++
			}
		}
		same := slices.IndexFunc(all[:len(printed)], func(s *session) bool {
			_, named := s.counts()
			return !named && sum(s) == sum(report)
		})
		if same >= 0 {
			report.runner, report.lane, report.cut = all[same].runner, all[same].lane, all[same].cut
			all[same] = report
		} else if 2*known <= len(report.tests) && len(report.tests) > 0 || len(printed) == 0 {
			all = append(all, report)
		}
	}
	return all
}

var lastTitle = text.Pattern(`^[^\[]*(?:::| > )`)

// letters is a name without what each format puts between its parts.
func letters(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return -1
	}, name)
}
