package lead

import (
	"context"
	"strings"
	"sync"
	"testing"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/recorder"
	"okstra/internal/sys/panics"
	"okstra/panes"
	"okstra/schemas"
)

func TestAPanicHaltsTheRunResumably(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for name, conduct := range map[string]func(context.Context, *Lead) error{
		"in the lead": func(context.Context, *Lead) error { panic("boom") },
		"beside it": func(ctx context.Context, l *Lead) error {
			panics.Go(new(sync.WaitGroup), l.stop, func() { panic("boom") })
			<-ctx.Done()
			return ctx.Err()
		},
	} {
		journal, err := recorder.Create(store.Open(t.TempDir()), "group/x", "sample", nil)
		if err == nil {
			err = journal.Record(run.Started{Setup: run.Setup{Ref: journal.Ref(), Brief: "x"}})
		}
		if err != nil {
			t.Fatal(err)
		}
		sample := TaskType{Profile: run.Profile{Name: "sample"}, Conduct: conduct}
		state, err := New(t.Context(), Hold(journal, sample), config.Config{}, nil, panes.NewPty(), nil).Run(t.Context())
		if err == nil || !strings.Contains(err.Error(), "boom") || state.Status != schemas.Interrupted {
			t.Errorf("%s: the run is %s, with %v", name, state.Status, err)
		}
	}
}
