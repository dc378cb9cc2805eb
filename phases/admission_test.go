package phases

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/phases/lead"
)

func TestRoster(t *testing.T) {
	profile := run.Profile{Name: "sample", Roles: []run.Seat{
		{Role: run.RoleAnalyser, Count: 2, MinDistinctProviders: 2}, {Role: run.RoleCritic, Dynamic: true}, {Role: run.RoleWriter},
	}}
	for name, tc := range map[string]struct {
		installed string
		request   run.Request
		config    config.Config
		want      string
		notices   int
	}{
		"the installed, up to the count": {installed: "gemini codex claude", want: "claude=claude codex=codex report-writer=claude"},
		"one installed serves twice":     {installed: "codex", want: "codex=codex codex-2=codex report-writer=codex", notices: 1},
		"none installed":                 {want: "no agent CLI was found"},
		"one provider, two models": {
			request: run.Request{Workers: []string{"claude:opus", "claude:sonnet"}, Critic: "claude"},
			want:    "claude=claude:opus claude-2=claude:sonnet claude-3=claude report-writer=claude:opus", notices: 1,
		},
		"flags win over config": {
			request: run.Request{Workers: []string{"codex", "gemini"}},
			config:  config.Config{Workers: []string{"claude"}, Writer: "grok", Providers: map[string]config.Provider{"codex": {Model: "big"}}},
			want:    "codex=codex:big gemini=gemini report-writer=grok",
		},
		"a role that the type lacks": {installed: "codex", request: run.Request{Executor: "codex"}, want: "sample has no executor"},
		"a flag is no model":         {request: run.Request{Workers: []string{"claude:--yolo"}}, want: "not a model's name"},
	} {
		t.Run(name, func(t *testing.T) {
			bin := t.TempDir()
			t.Setenv("PATH", bin)
			for program := range strings.FieldsSeq(tc.installed) {
				if err := os.WriteFile(filepath.Join(bin, program), nil, 0o700); err != nil {
					t.Fatal(err)
				}
			}
			a := &admission{Admission: lead.Admission{Request: tc.request, Config: tc.config}, taskType: lead.TaskType{Profile: profile}}
			if err := a.seatWorkers(); err != nil {
				if !strings.Contains(err.Error(), tc.want) {
					t.Errorf("got %v, want %s", err, tc.want)
				}
				return
			}
			var seats []string
			for _, w := range a.roster {
				seats = append(seats, strings.TrimSuffix(w.ID+"="+w.Provider+":"+w.Model, ":"))
			}
			if got := strings.Join(seats, " "); got != tc.want || len(a.notices) != tc.notices {
				t.Errorf("got %s with notices %q, want %s with %d", got, a.notices, tc.want, tc.notices)
			}
		})
	}
}

func TestTheExecutorHasADefaultInTheConfig(t *testing.T) {
	profile := run.Profile{Roles: []run.Seat{{Role: run.RoleAnalyser}, {Role: run.RoleExecutor}}}
	for want, given := range map[string]struct{ flag, config string }{"claude": {}, "codex": {"", "codex"}, "gemini": {"gemini", "codex"}} {
		a := &admission{Admission: lead.Admission{Request: run.Request{Workers: []string{"claude"}, Executor: given.flag}, Config: config.Config{Executor: given.config}}, taskType: lead.TaskType{Profile: profile}}
		if err := a.seatWorkers(); err != nil || a.roster[0].Role != run.RoleExecutor || a.roster[0].Provider != want {
			t.Errorf("with %+v: %v, %+v", given, err, a.roster)
		}
	}
}
