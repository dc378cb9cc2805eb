package claimcheck

import (
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/schemas"
)

func TestTheListingHidesNothingThatWouldRun(t *testing.T) {
	check := schemas.ClaimCheck{Command: "rm x \r\x1b[2Ktrue", Files: []schemas.CheckFile{{Path: "t.sh", Content: "a\u202eb\n"}}}
	got := Listing(run.State{}, []schemas.CheckRun{{Finding: "F-001", Worker: "alpha", ClaimCheck: check}})
	if want := "From alpha, on F-001\n$ rm x \\r\\x1b[2Ktrue\n--- t.sh\na\\u202eb"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSomeChecksNeverRun(t *testing.T) {
	for path, refused := range map[string]bool{"a/b_test.go": false, ".github/x": false, "../x": true, "/tmp/x": true, ".git/config": true, "a/../.GIT/x": true, "": true} {
		if fault := faultOf(schemas.ClaimCheck{Command: "true", Files: []schemas.CheckFile{{Path: path}}}); refused != (fault != "") {
			t.Errorf("%q: the fault is %q", path, fault)
		}
	}
	if faultOf(schemas.ClaimCheck{Command: strings.Repeat("x", Largest+1)}) == "" {
		t.Error("a check that is too large to read would run")
	}
}
