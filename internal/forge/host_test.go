package forge

import "testing"

func TestHostOf(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:secret@Work.example:8443/a/b.git": "work.example",
		"git@work.example:a/b.git":                    "work.example",
		"ssh://git@ssh.github.com:443/a/b":            "github.com",
		"git@github.com-work:a/b":                     "github.com",
		"work:a/b":                                    "",
		"../b.git":                                    "",
		"b.git":                                       "",
		"file:///srv/b.git":                           "",
	} {
		if got := hostOf(address); got != want {
			t.Errorf("hostOf(%q) = %q, want %q", address, got, want)
		}
	}
}
