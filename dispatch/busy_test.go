package dispatch

import (
	"strings"
	"testing"
	"time"

	"okstra/schemas"
)

func TestAMeterCountsOnlyTheTimeSpentComputing(t *testing.T) {
	const never = time.Hour
	for name, c := range map[string]struct {
		cores float64
		want  time.Duration
	}{
		"on a core of its own": {1, 4 * time.Second},
		"on many cores":        {16, 4 * time.Second},
		"on a loaded machine":  {0.1, 40 * time.Second},
		"while it waits":       {0, never},
	} {
		began := time.Now()
		m, ran := meter{limit: 4 * time.Second, looked: began}, time.Duration(0)
		for ran < never && !m.spent(began.Add(ran), func() time.Duration { return time.Duration(float64(ran) * c.cores) }) {
			delay, _ := m.next(began.Add(ran))
			ran += delay
		}
		if ran < c.want || ran > c.want+looksApart {
			t.Errorf("%s: it ran out after %s, want %s", name, ran, c.want)
		}
	}
}

func TestACommandThatSpinsIsEndedAsTimedOut(t *testing.T) {
	r := newRig(t, "")
	r.job.Shell, r.job.Busy = `sh -c 'while :; do :; done'; echo done`, 100*time.Millisecond
	if result := r.run(schemas.FailureTimeout); !strings.Contains(result.Reason, "still computing") {
		t.Errorf("it ended since %s", result.Reason)
	}
}
