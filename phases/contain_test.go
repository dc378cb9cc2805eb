package phases

import (
	"context"
	"strings"
	"sync"
	"testing"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/panics"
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
		engine := &Engine{
			Store: store.Open(t.TempDir()), Config: func() (config.Config, error) { return config.Config{}, nil },
			Types: []TaskType{{Profile: run.Profile{Name: "sample"}, Conduct: conduct}},
		}
		lead, err := engine.Start(t.Context(), run.Request{Type: "sample", Brief: "x", Backend: "pty"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		state, err := lead.Run(t.Context())
		if err == nil || !strings.Contains(err.Error(), "boom") || state.Status != schemas.Interrupted {
			t.Errorf("%s: the run is %s, with %v", name, state.Status, err)
		}
	}
}
