package crash

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
)

// A shipping is a ship of uncommitted work on the default branch, which has the most to do.
type shipping struct {
	*rig.Project
	gh     ghtest.Double
	origin gittest.Repo
}

func newShipping(t *testing.T) shipping {
	s := shipping{Project: rig.New(t, gittest.Files{"README.md": "A shop.\n"}), gh: ghtest.New(t)}
	s.origin, s.Env = s.AddOrigin(), append(s.Env, "PATH="+s.gh.Path())
	s.Configure("workers: [alpha, beta]\nqa: {test: grep -q shop README.md}")
	s.Write(gittest.Files{"README.md": "A small shop.\n", "notes.tmp": "milk\n"})
	s.Script(func(*rig.Call) any { return rig.Raw(`{"findings":[],"title":"Say how large the shop is"}`) })
	return s
}

func (s shipping) ship(env ...string) rig.Result {
	usual := s.Env
	defer func() { s.Env = usual }()
	s.Env = slices.Concat(usual, env)
	return s.Okstra("ship", "--branch", "small", "--commit", "--action", "push")
}

func (s shipping) ending() []string {
	report := s.Show()
	paths, _ := filepath.Glob(filepath.Join(s.RunDir(report), "workers/*/result.json"))
	answers := slices.DeleteFunc(paths, func(path string) bool {
		result, _ := disk.ReadJSON[struct{ Failure, Answer string }](path)
		return result.Failure != "" || result.Answer == ""
	})
	return []string{
		fmt.Sprintf("%s, %d answers, %d pull requests, pushed: %t", report.Verdict, len(answers), len(s.gh.PRs()), s.origin.Git("rev-parse", "small") == s.Head()),
		s.Git("log", "--format=%s %D", "--name-only", "main.."), s.Git("status", "--porcelain", "--branch"),
	}
}

func TestCrashSweepOfAShip(t *testing.T) {
	t.Parallel()
	whole := newShipping(t)
	whole.ship().Want(0)
	want := whole.ending()
	rig.Equal(t, "the ship without a crash", want, []string{
		"PASS, 2 answers, 1 pull requests, pushed: true", "Say how large the shop is HEAD -> small, origin/small\n\nREADME.md", "## small...origin/small\n?? notes.tmp",
	})
	journal, _ := os.ReadFile(filepath.Join(whole.RunDir(whole.Show()), "journal.jsonl"))
	events := strings.Split(strings.TrimSpace(string(journal)), "\n")
	// The first line is torn in the other sweep. A torn record of an act is a crash between the act and its record.
	crashes := sample(seeded(t), slices.DeleteFunc(points("", len(events)), func(p point) bool { return p.event <= 2 }), 2)
	crashes = append(crashes, point{event: 2}) // the manifest does not have the run yet
	for _, key := range []string{"placed", "push", "pr"} {
		at := slices.IndexFunc(events, func(event string) bool { return strings.Contains(event, `"key":"`+key+`"`) })
		if at < 0 {
			t.Fatalf("the journal has no step %q", key)
		}
		crashes = append(crashes, point{event: at + 1, torn: true})
	}
	for _, at := range crashes {
		t.Run(fmt.Sprintf("%+v", at), func(t *testing.T) {
			t.Parallel()
			s := newShipping(t)
			s.ship(at.env()...).Want(-1)
			s.Okstra("resume").Want(0)
			rig.Equal(t, "the ending", s.ending(), want)
		})
	}
}
