package run

import (
	"testing"
	"time"
)

func TestAPermitIsForOnePullRequestUntilItIsTakenBack(t *testing.T) {
	var w Watch
	began := time.Unix(1, 0)
	w.Put(Pull{URL: "1", Branch: "cart", Allowed: true})
	w.Follow(began)
	w.Put(Pull{URL: "1", Branch: "cart"})
	w.Repairs = MostRepairs - 1
	if w.Follow(began.Add(time.Hour)); !w.Allows("1") || !w.Since.Equal(began) {
		t.Errorf("a push or a second look has changed the permit: %+v", w)
	}
	if w.Put(Pull{URL: "2", Branch: "cart"}); w.Allows("2") || w.Allows("1") {
		t.Errorf("the branch's next pull request has got the permit: %+v", w)
	}
	w.Put(Pull{URL: "2", Branch: "cart", Allowed: true})
	w.Stop()
	if w.Follow(began); w.Allows("2") {
		t.Errorf("the permit has outlasted the stop: %+v", w)
	}
}
