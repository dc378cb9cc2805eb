package listing_test

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
)

// makeProject has a suite that prints tap.
func makeProject(t *testing.T, tap string) *rig.Project {
	return rig.New(t, gittest.Files{"Makefile": "test:\n\t@printf '" + tap + "'\n\t@touch left\n"})
}

const twoTests = `TAP version 13\nok 1 - adds\nok 2 - sums\n1..2\n`

func TestInitTriesItsProposal(t *testing.T) {
	t.Parallel()
	if _, err := sandbox.Detect(); err != nil {
		t.Skip(err)
	}
	p := makeProject(t, twoTests)
	p.Okstra("init", "--yes").Want(0, "qa.test: found 2 tests, and passed", "Saved")
	rig.Equal(t, "what it left in the checkout", p.Git("ls-files", "--others", "left"), "")

	p = makeProject(t, `TAP version 13\nnot ok 1 - rounds\nok 2 - a\nok 3 - b\nok 4 - c\nok 5 - d\nok 6 - e\nok 7 - f\n1..7\n`)
	p.Okstra("init", "--yes").Want(0, "found 7 tests, of which 1 failed.\n      rounds\n", "Saved")

	p = makeProject(t, `Ran 0 tests in 0.000s\n\nOK\n`)
	p.Okstra("init", "--yes").Want(0, "found no tests", "Name its checks yourself")
	p.Okstra("init", "--yes", "--no-try").Want(0, "qa.test: make test", "Saved")
}

func TestInitWithoutATerminalSavesAndTrustsOnlyWithYes(t *testing.T) {
	t.Parallel()
	p := makeProject(t, twoTests)
	p.Okstra("init").Want(0, "Saved", "okstra trust")
	p.Okstra("init", "--yes").Want(0, "Nothing to add", "okstra trust")
	p.Okstra("trust").Want(0, "qa.test: make test")

	p = rig.New(t, gittest.Files{"Cargo.toml": ""})
	p.Okstra("init", "--yes", "--no-try").Want(0, "Saved")
	p.Okstra("trust").Want(0, "Nothing in this project's config awaits")

	rig.New(t, gittest.Files{"README": ""}).Okstra("init").Want(0, "Name its checks yourself")
}

func TestInitAsksAtATerminal(t *testing.T) {
	t.Parallel()
	p := makeProject(t, twoTests)
	server := p.Tmux(80, 24)
	for _, turn := range [][2]string{{"n", "Nothing was saved"}, {"y", "Saved in"}} {
		pane := server.NewWindow()
		pane.Start(rig.Binary, "init")
		rig.Contains(t, "the proposal", pane.WaitFor("[y/n]"), "Recognised: make", "qa.test: make test")
		pane.Keys(turn[0], "Enter")
		pane.WaitFor(turn[1])
	}
	p.Okstra("trust").Want(0, "Nothing in this project's config awaits")
	p.Okstra("init").Want(0, "Nothing to add")
}
