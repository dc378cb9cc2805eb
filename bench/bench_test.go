package main

import (
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/google/go-cmp/cmp"
)

func TestSightingsGoByTheScreenAndNotByTheBytes(t *testing.T) {
	term := &terminal{screen: vt.NewEmulator(columns, lines)}
	for i, data := range []string{
		"#0000000a",
		"\x1b[1;9Hb",           // only the cell that differs is drawn
		"\x1b[2;101H#0000000c", // in a pane beside the console
		"\x1b[2;1H#0000", "000c",
		"\x1b[3;1H#0000000d\x1b[2K", // wiped before it could be seen
	} {
		term.unseen = append(term.unseen, chunk{[]byte(data), time.Unix(int64(i), 0)})
	}
	want := map[string]time.Time{"#0000000a": time.Unix(0, 0), "#0000000b": time.Unix(1, 0), "#0000000c": time.Unix(4, 0)}
	if diff := cmp.Diff(want, term.sightings(100)); diff != "" {
		t.Error(diff)
	}
}

func TestMissedLinesCountInThePercentile(t *testing.T) {
	latencies := append(slices.Repeat([]time.Duration{time.Millisecond}, 18), never, never)
	if got, want := duration(percentile(latencies, 95))+"; "+spread(latencies), "never; median 1.0 ms, 2 of 20 missed"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachRoundStartsWithAnotherArm(t *testing.T) {
	order := ""
	_, err := inTurns(3, []string{"a", "b", "c"}, func(arm string) (int, error) {
		order += arm
		return 0, nil
	})
	if want := "abcbcacab"; err != nil || order != want {
		t.Errorf("got %q, %v; want %q", order, err, want)
	}
}

func TestMaterialIsNoTemplateText(t *testing.T) {
	prompt := "a\n<brief>\nx\n</brief>\nb\n<attachment>\n}\nx\n</attachment>\nc\n{\"x\": [],\n\"y\": 2}\n\n[{\"z\": 3}]\n\n# What related tasks concluded\n\n- x\n\n# Your answer\n\n{\"shape\": 1}\n\n"
	if got, want := strings.Fields(templateText(prompt)), strings.Fields(`a b c # What related tasks concluded # Your answer {"shape": 1}`); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestObserveSeesShortLivedChildren(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	forker := exec.CommandContext(t.Context(), "sh", "-c", "while sleep 0.05; do :; done")
	if err := forker.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = forker.Wait() })
	percents, reaped, err := observe(t.Context(), []process{process(forker.Process.Pid)})
	if err != nil || percents[0] <= 0 || reaped == 0 {
		t.Errorf("got %v %%, %d reaped, %v; want some of each", percents, reaped, err)
	}
}
