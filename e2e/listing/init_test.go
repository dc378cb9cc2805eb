package listing_test

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func goProject(t *testing.T) *rig.Project {
	t.Parallel()
	return rig.New(t, gittest.Files{"go.mod": "module shop\n"})
}

func TestInitWithoutATerminalSavesAndTrustsOnlyWithYes(t *testing.T) {
	p := goProject(t)
	p.Okstra("init").Want(0, "Saved", "okstra trust")
	p.Okstra("init", "--yes").Want(0, "Nothing to add", "okstra trust")
	p.Okstra("trust").Want(0, "qa.test: go test ./...")

	p = rig.New(t, gittest.Files{"Cargo.toml": ""})
	p.Okstra("init", "--yes").Want(0, "Saved")
	p.Okstra("trust").Want(0, "Nothing in this project's config awaits")

	rig.New(t, gittest.Files{"README": ""}).Okstra("init").Want(0, "Name its checks yourself")
}

func TestInitAsksAtATerminal(t *testing.T) {
	p := goProject(t)
	server := p.Tmux(80, 24)
	for _, turn := range [][2]string{{"n", "Nothing was saved"}, {"y", "Saved in"}} {
		pane := server.NewWindow()
		pane.Start(rig.Binary, "init")
		rig.Contains(t, "the proposal", pane.WaitFor("[y/n]"), "Recognised: Go", "qa.test: go test ./...")
		pane.Keys(turn[0], "Enter")
		pane.WaitFor(turn[1])
	}
	p.Okstra("trust").Want(0, "Nothing in this project's config awaits")
	p.Okstra("init").Want(0, "Nothing to add")
}
