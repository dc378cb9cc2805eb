package publish

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/git"
	"okstra/phases/internal/assess"
)

func TestABranchIsToldInItsAuthorsWordsFirst(t *testing.T) {
	said := assess.Said{Title: "Their title", Summary: "Their summary."}
	bare := git.Commit{Subject: "Add half"}
	explained := git.Commit{Subject: "Round up (fixes #3)", Body: "A price of one cent was halved to nothing, and then the order\nwas free.\n\n- one\n- two\n\nCloses o/p#4\nCo-authored-by: Sam <sam@example.com>"}
	const body = "A price of one cent was halved to nothing, and then the order was free.\n\n- one\n- two"
	closes := []string{"#3", "o/p#4"}
	for name, c := range map[string]struct {
		log  []git.Commit
		said assess.Said
		want Told
	}{
		"one commit with a body":  {[]git.Commit{explained}, said, Told{Title: explained.Subject, Summary: body, Closes: closes}},
		"one without, and merges": {[]git.Commit{bare, {Subject: "Merge main", Merge: true}}, said, Told{Title: bare.Subject, Summary: said.Summary}},
		"several":                 {[]git.Commit{bare, explained}, said, Told{Title: said.Title, Summary: said.Summary, Details: body, Closes: closes}},
		"silent reviewers":        {[]git.Commit{bare, explained}, assess.Said{}, Told{Title: bare.Subject, Summary: body, Closes: closes}},
		"no words at all":         {[]git.Commit{bare}, assess.Said{}, Told{Title: bare.Subject, Summary: bare.Subject}},
	} {
		if diff := cmp.Diff(c.want, tell(c.log, c.said)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
