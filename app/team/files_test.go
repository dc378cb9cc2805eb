package team

import (
	"os"
	"testing"

	"okstra/internal/testkit/gittest"
)

func TestAHostNamesOnlyFilesThatWorkersSee(t *testing.T) {
	r, outside := gittest.New(t, gittest.Files{".gitignore": "private/\n", "tracked.md": "a"}), gittest.At(t, gittest.TempDir(t))
	r.Write(gittest.Files{"new.md": "a", "private/notes.md": "a", ".okstra/glossary.md": "a", ".env": "canary"})
	outside.Write(gittest.Files{"new.md": "canary", "inner/a": "a"})
	if os.Symlink(outside.Dir+"/new.md", r.Dir+"/link.md") != nil || os.Symlink(outside.Dir+"/inner", r.Dir+"/door") != nil {
		t.Fatal("no link could be made")
	}
	t.Chdir(r.Dir)
	for file, want := range map[string]bool{
		"tracked.md": true, "new.md": true, r.Dir + "/new.md": true,
		"private/notes.md": false, ".okstra/glossary.md": false, ".git/config": false, ".env": false,
		"link.md": false, "door/../new.md": false, outside.Dir + "/new.md": false, "missing.md": false,
	} {
		asBrief, asImage := CheckFiles(t.Context(), r.Dir, file, nil), CheckFiles(t.Context(), r.Dir, "-", []string{file})
		if (asBrief == nil) != want || (asImage == nil) != want {
			t.Errorf("%s: got %v and %v", file, asBrief, asImage)
		}
	}
}
