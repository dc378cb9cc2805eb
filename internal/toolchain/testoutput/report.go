package testoutput

import (
	"cmp"
	"strings"

	"okstra/internal/text"
)

// A Status is how one test ended.
type Status string

// The statuses. A test that is Unbuilt failed for a missing file, module or symbol, before it could judge any behaviour.
const (
	Pass    Status = "pass"
	Fail    Status = "fail"
	Skip    Status = "skip"
	Unbuilt Status = "unbuilt"
)

// Failed reports whether s is Fail or Unbuilt.
func (s Status) Failed() bool { return s == Fail || s == Unbuilt }

func (s Status) worse(than Status) bool {
	return s.Failed() && !than.Failed() || s == Pass && than == Skip
}

// An ID names a test in the same way in every tree and run: it holds no time, no ordinal and no folder of a checkout.
type ID struct {
	// Suite is its package, file or class. An empty Name stands for all of the suite, as when that did not build.
	Suite string `json:"suite,omitempty"`
	Name  string `json:"name,omitempty"`
}

// ordinal ends the name of a test that is known only by its place: a data set of PHPUnit's, or a point of TAP.
var ordinal = text.Pattern(` with data set #\d+$|(?:^| > )test \d+$`)

// Numbered reports whether the test gets another name when one is added before it.
func (id ID) Numbered() bool { return ordinal().MatchString(id.Name) }

// Family returns the test that id is a case of, or else id.
func (id ID) Family() ID {
	id.Name, _, _ = strings.Cut(ordinal().ReplaceAllString(id.Name, ""), " with data set ")
	if name, _, _ := strings.Cut(id.Name, "["); !strings.Contains(name, " ") && name != "" {
		id.Name, _, _ = strings.Cut(name, "/")
	}
	return id
}

// A Test is the result of one test.
type Test struct {
	ID
	Status Status `json:"status"`
	// File is where in the tree the runner says that it lies, if it does.
	File string `json:"file,omitempty"`
	// Said is the start of what a test that did not pass printed.
	Said string `json:"said,omitempty"`
	// Began says that an Unbuilt test did start, and then called what is not there. On old code that shows nothing; on a mutant it is a fault caught.
	Began bool `json:"began,omitempty"`
	// Namesakes is set if it failed and shares its ID with others. It has a letter for each of them, in order: F for one that failed, else a dot.
	Namesakes string `json:"namesakes,omitempty"`
	// Runner is one of the report's Runners.
	Runner string `json:"runner,omitempty"`
}

// Bearers is Namesakes, also for a test that failed and has its ID to itself.
func (t Test) Bearers() string { return cmp.Or(t.Namesakes, "F") }

// Counts are the runner's own totals, which may take in tests that it did not name.
type Counts struct {
	Passed  int `json:"passed,omitempty"`
	Failed  int `json:"failed,omitempty"`
	Skipped int `json:"skipped,omitempty"`
}

func (c *Counts) count(s Status) {
	switch s {
	case Pass:
		c.Passed++
	case Skip:
		c.Skipped++
	case Fail, Unbuilt:
		c.Failed++
	}
}

func (c *Counts) add(more Counts) {
	c.Passed, c.Failed, c.Skipped = c.Passed+more.Passed, c.Failed+more.Failed, c.Skipped+more.Skipped
}

// A Report is what one command showed, test by test. It has no Runners if only the exit code speaks.
type Report struct {
	Runners []string `json:"runners,omitempty"`
	Tests   []Test   `json:"tests,omitempty"`
	Counts  Counts   `json:"counts,omitzero"`
	// Named says that Tests has every test that ran, and not only those that failed.
	Named bool `json:"named,omitempty"`
	// Cut says that a runner stopped early, by a crash or at its first failure, so that a test which is absent may only not have been reached.
	Cut bool `json:"cut,omitempty"`

	// Tool is a program that the shell, make or a package manager did not find, and Module one that could not be imported.
	Tool   string `json:"tool,omitempty"`
	Module string `json:"module,omitempty"`
	// Unloaded says that something did not compile or load, and that no assertion failed.
	Unloaded bool `json:"unloaded,omitempty"`
}
