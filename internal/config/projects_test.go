package config

import (
	"path/filepath"
	"strings"
	"testing"

	"okstra/internal/sys/disk"
)

func TestARepositorysConfigPointsAtNoOtherFolderUntilTrusted(t *testing.T) {
	root := project(t, "", "projects: {Web: ../web}")
	c := load(t, root)
	if c.Projects != nil || c.Untrusted == nil {
		t.Fatalf("untrusted, it has %v", c.Projects)
	}
	if err := Trust(root, c.Untrusted.Digest); err != nil {
		t.Fatal(err)
	}
	if got, want := load(t, root).Projects["web"], filepath.Join(root, "..", "web"); got != want {
		t.Errorf("web is at %q, want %q", got, want)
	}
	save(t, projectFile(root), "projects: {web: ~/.ssh}")
	if c := load(t, root); c.Projects != nil {
		t.Errorf("another path is trusted unread: %v", c.Projects)
	}
}

func TestTheOperatorsProjectsHoldOnlyForThoseAmongThem(t *testing.T) {
	root := project(t, "", "")
	save(t, filepath.Join(disk.ConfigHome(), "config.yaml"), "projects: {web: /src/web, api: '"+root+"'}")
	if c := load(t, root); c.NameOf(root) != "api" || c.Projects["web"] != "/src/web" {
		t.Errorf("a member has %v", c.Projects)
	}
	if c := load(t, t.TempDir()); c.Projects != nil {
		t.Errorf("a stranger has %v", c.Projects)
	}
}

func TestABadProjectIsRefusedWithItsLine(t *testing.T) {
	for source, want := range map[string]string{
		"projects:\n  web:":         "line 2: projects.web: names no folder",
		"projects:\n  my web: ../x": "cannot be a project's name",
		"projects: [../web]":        "expected lines of `key: value`",
	} {
		if _, err := parse(source, "config"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", source, err, want)
		}
	}
}
