package gate

import "okstra/internal/toolchain/testoutput"

// Tests sorts the tests of a change's commands by what became of them between the base and the head.
type Tests struct {
	// Passed counts those that pass at the head.
	Passed int `json:"passed"`
	// Fixed were red on the base as it is, and New were not there. Both pass now.
	Fixed []testoutput.ID `json:"fixed,omitempty"`
	New   []testoutput.ID `json:"new,omitempty"`
	// Broken fail now, and did not on the base, or were not there.
	Broken     []testoutput.ID `json:"broken,omitempty"`
	AlreadyRed []testoutput.ID `json:"alreadyRed,omitempty"`
	// Gone ran on the base, and are now deleted, skipped or not run.
	Gone  []testoutput.ID `json:"gone,omitempty"`
	Flaky []testoutput.ID `json:"flaky,omitempty"`
	// Changed fail as they were written, and have a successor that fails on the base and passes now.
	Changed []testoutput.ID `json:"changed,omitempty"`
	// ByExitCode are the commands whose runner okstra does not know.
	ByExitCode []string `json:"byExitCode,omitempty"`
}
