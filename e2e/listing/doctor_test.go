package listing_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
)

const (
	soundCLI     = "#!/bin/sh\necho 'fake 3.2.1'\n"
	loggedOutCLI = "#!/bin/sh\n[ \"$1\" = --version ] && echo 4.5.6 && exit\nprintf '\\033[2JNot logged in'\nexit 1\n"
)

// clinic returns a project with no config, whose PATH has git, the given fakes and the folders in extra, and no real CLI.
func clinic(t *testing.T, fakes gittest.Files, extra string) *rig.Project {
	t.Helper()
	p := rig.New(t, rig.ShopFiles())
	configure(t, p, "")
	bin := gittest.At(t, t.TempDir())
	bin.Write(fakes)
	for _, tool := range []string{"git", "dirname", "cat"} {
		path, err := exec.LookPath(tool)
		if err == nil && fakes[tool] == "" {
			err = os.Symlink(path, filepath.Join(bin.Dir, tool))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	p.Env = append(p.Env, "PATH="+bin.Dir+extra)
	return p
}

func configure(t *testing.T, p *rig.Project, config string) {
	gittest.At(t, p.Home).Write(gittest.Files{".config/okstra/config.yaml": config})
}

// wantFaults checks the faults, each as "subject check", and that each has a remedy.
func wantFaults(t *testing.T, p *rig.Project, want ...string) {
	t.Helper()
	var got []string
	for _, c := range decode[[]struct{ Subject, Check, Status, Remedy string }](t, p.Okstra("doctor", "--json").Want(min(len(want), 1))) {
		if c.Status == "fault" {
			got = append(got, c.Subject+" "+c.Check)
		}
		if c.Status != "ok" && c.Remedy == "" {
			t.Errorf("%+v has no remedy", c)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("faults %q, want %q", got, want)
	}
}

// These tests write programs and have them run, which side by side can fail with "text file busy".

func TestOneWorkingCLIIsEnough(t *testing.T) {
	p := clinic(t, gittest.Files{"claude": soundCLI}, "")
	p.Okstra("doctor").Want(0, "✓ claude", "3.2.1", "– codex", "– gh", "✓ git", "pty: not in tmux")
	wantFaults(t, p)
}

func TestWithNoCLIEachIsAFault(t *testing.T) {
	p := clinic(t, nil, "")
	p.Okstra("doctor").Want(1, "✗ claude", "npm install -g @anthropic-ai/claude-code", "something to mend")
	configure(t, p, "providers: {own: {command: [cat]}}")
	wantFaults(t, p)
}

func TestLoginsAndSandboxesAreChecked(t *testing.T) {
	gh := ghtest.New(t)
	p := clinic(t, gittest.Files{"claude": soundCLI, "codex": loggedOutCLI}, ":"+gh.Dir)
	wantFaults(t, p, "codex login", "codex sandbox")
	gh.LogOut()
	wantFaults(t, p, "codex login", "codex sandbox", "gh login")
	if said := p.Okstra("doctor").Want(1, "4.5.6", "Not logged in", "codex login", "gh auth login").Stdout; slices.Contains([]byte(said), '\x1b') {
		t.Errorf("a CLI's escape sequence was printed: %q", said)
	}
}

func TestFaultsOfTheConfigAreNamed(t *testing.T) {
	p := clinic(t, gittest.Files{"claude": soundCLI}, "")
	for config, fault := range map[string]string{
		"wrokers: [claude]":                      "config valid",
		"workers: [claude, 'codex:big']":         "codex program",
		"writer: cluade":                         "cluade program",
		"providers: {own: {command: [nowhere]}}": "own program",
		"backend: tmux-pane":                     "backend chosen",
	} {
		configure(t, p, config)
		wantFaults(t, p, fault)
	}
	configure(t, p, "")
	p.Write(gittest.Files{".okstra/config.yaml": "qa: {test: make test}\n"})
	wantFaults(t, p, "config trust")
}

func TestAnOldCLIAndAWrongEffortAreFaults(t *testing.T) {
	p := clinic(t, gittest.Files{"claude": "#!/bin/sh\necho '2.1.99 (Claude Code)'\n"}, "")
	configure(t, p, "providers: {claude: {effort: ultra}}")
	wantFaults(t, p, "claude version", "claude effort")
}

func TestOnlyThisRepositorysHostNeedsALogin(t *testing.T) {
	gh := ghtest.New(t)
	gittest.At(t, gh.Dir).Write(gittest.Files{"expired": "work.example"})
	p := clinic(t, gittest.Files{"claude": soundCLI}, ":"+gh.Dir)
	p.Git("remote", "add", "origin", "git@github.example:owner/project.git")
	wantFaults(t, p)
	p.Git("remote", "set-url", "origin", "https://work.example/owner/project")
	p.Okstra("doctor").Want(1, "gh auth login --hostname work.example")
}

func TestAnOldGitIsAFault(t *testing.T) {
	oldGit := "#!/bin/sh\ncase \"$*\" in *version) echo 'git version 2.30.1 (Vendor Git-1)' ;; *) pwd ;; esac\n"
	wantFaults(t, clinic(t, gittest.Files{"claude": soundCLI, "git": oldGit}, ""), "git program")
}
