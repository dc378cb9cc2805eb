package forge_test

import (
	"errors"
	"os/exec"
	"testing"

	"okstra/internal/forge"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
)

func TestARemotesAddressTellsTheSite(t *testing.T) {
	ghtest.NewHub(t).Install()
	home, repo := gittest.At(t, t.TempDir()), gittest.New(t, gittest.Files{"a": "a\n"})
	home.Write(gittest.Files{
		".ssh/config": "Host github.work\n HostName github.com\nHost lab\n HostName altssh.gitlab.com\nHost gitlab.corp.example\n HostName gate.corp.example\n",
		"hosts.yml":   "code.corp.example:\n  user: dana\n  oauth_token: made-up\n",
	})
	t.Setenv("HOME", home.Dir)
	t.Setenv("GH_CONFIG_DIR", home.Dir)
	t.Setenv("GLAB_CONFIG_DIR", t.TempDir())
	t.Setenv("GH_HOST", "")
	repo.Git("remote", "add", "origin", "none")
	ab := forge.Repository{Owner: "a", Name: "b"}
	sites := map[string]forge.Site{
		"https://me:secret@Work.example:8443/a/b.git": {Kind: forge.Other, Host: "work.example", Repository: ab},
		"git@bitbucket.example:a/b.git":               {Kind: forge.Other, Host: "bitbucket.example", Repository: ab},
		"https://notgitlab.example/a/b/":              {Kind: forge.Other, Host: "notgitlab.example", Repository: ab},
		"https://code.corp.example/a/b":               {Kind: forge.GitHub, Host: "code.corp.example", Repository: ab},
		"ssh://git@ssh.github.com:443/a/b":            {Kind: forge.GitHub, Host: "github.com", Repository: ab},
		"git@github.com-work:a/b":                     {Kind: forge.GitHub, Host: "github.com", Repository: ab},
		"git@gitlab.corp.example:a/sub/b.git":         {Kind: forge.GitLab, Host: "gitlab.corp.example", Repository: forge.Repository{Owner: "a/sub", Name: "b"}},
		"work:a/b":                                    {Kind: forge.GitHub, Host: "github.com"},
		"../b.git":                                    {Kind: forge.GitHub, Host: "github.com", Folder: "origin"},
		"file:///srv/a/b.git":                         {Kind: forge.GitHub, Host: "github.com", Folder: "origin"},
	}
	if _, err := exec.LookPath("ssh"); err == nil {
		sites["git@github.work:a/b.git"], sites["lab:a/b"] = forge.Site{Kind: forge.GitHub, Host: "github.com", Repository: ab}, forge.Site{Kind: forge.GitLab, Host: "gitlab.com", Repository: ab}
	}
	for address, want := range sites {
		repo.Git("remote", "set-url", "origin", address)
		if got := forge.SiteOf(t.Context(), repo.Dir); got != want {
			t.Errorf("%s is %#v, want %#v", address, got, want)
		}
	}

	repo.Git("remote", "set-url", "origin", "https://work.example/a/b")
	_, err := forge.FindPR(t.Context(), repo.Dir, "cart")
	if command, file := forge.ByHand(t.Context(), repo.Dir, sample, "text.md"); !errors.Is(err, forge.ErrOtherHost) || command != "" || file != sample.Title+"\n\n"+sample.Body {
		t.Errorf("on another host: %v, and the command %q", err, command)
	}
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"https://github.com/a/b/pull/3/files?w=1":             "a/b refs/pull/3/head",
		"https://x.example/a/sub/b/-/merge_requests/3/diffs":  "a/sub/b refs/merge-requests/3/head",
		"https://x.example/a/b/pull/4/-/merge_requests/3#top": "a/b/pull/4 refs/merge-requests/3/head",
		"https://github.com/a/b/pull/0":                       "",
		"https://github.com/a/b/issues/3":                     "",
		"ftp://github.com/a/b/pull/3":                         "",
	} {
		if at, ok := forge.ParsePRAddress(address); ok != (want != "") || (ok && at.String()+" "+at.HeadRef() != want) {
			t.Errorf("%s: %#v, %t", address, at, ok)
		}
	}
	for words, want := range map[string]string{
		" #12\n": "12",
		"https://github.com/a/b/issues/3/#issuecomment-1": "https://github.com/a/b/issues/3",
		"https://x.example/a/sub/b/-/work_items/3?x=1":    "https://x.example/a/sub/b/-/work_items/3",
		"https://github.com/a/b/issues/3#x is back":       "",
		"#12 is back": "",
	} {
		if got, ok := forge.IssueIn(words); got != want || ok != (want != "") {
			t.Errorf("%q: %q, %t", words, got, ok)
		}
	}
}
