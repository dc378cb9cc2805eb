package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	workers = 8
	// quickSamples is how often a round repeats a trial that takes well under a second.
	quickSamples = 3
	// patience bounds one wait. Every figure comes from a time stamp, so pollEvery is in none of them.
	patience  = 90 * time.Second
	pollEvery = 50 * time.Millisecond
)

// A bench is one run of the benchmark. All that it writes is in dir.
type bench struct {
	dir    string
	rounds int
}

// A stage says what runs the workers.
type stage string

const (
	onTmux stage = "tmux-pane"
	onPty  stage = "pty"
	// plainTmux is a floor: the same workers in tiled panes, with no okstra.
	plainTmux stage = "plain tmux"
)

var (
	backends         = []stage{onTmux, onPty}
	backendsAndFloor = []stage{onTmux, plainTmux, onPty}
)

func (b *bench) program(name string) string { return filepath.Join(b.dir, "bin", name) }

// build makes the programs as a release is made. A binary that is given takes the place of okstra.
func (b *bench) build(ctx context.Context, binary string) error {
	args := []string{"build", "-trimpath", "-ldflags=-s -w", "-o", b.program("") + "/", "okstra/bench/standin", "okstra/bench/empty"}
	if binary == "" {
		args = append(args, "okstra/cmd/okstra")
	}
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if _, err := output(cmd); err != nil || binary == "" {
		return err
	}
	// A copy shares its pages with no other okstra on the machine, which would lower the launchers' share.
	content, err := os.ReadFile(binary)
	if err != nil {
		return fmt.Errorf("-binary: %w", err)
	}
	return os.WriteFile(b.program("okstra"), content, 0o755)
}

// inTurns runs trial on each of arms, rounds times over. Each round starts with another arm.
func inTurns[Arm comparable, T any](rounds int, arms []Arm, trial func(Arm) (T, error)) (map[Arm][]T, error) {
	results := map[Arm][]T{}
	for round := range rounds {
		for i := range arms {
			arm := arms[(round+i)%len(arms)]
			result, err := trial(arm)
			if err != nil {
				return nil, fmt.Errorf("%v: %w", arm, err)
			}
			results[arm] = append(results[arm], result)
		}
	}
	return results, nil
}

// until waits for done to hold.
func until(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !done() {
		if err := pause(ctx, pollEvery); err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
	}
	return nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
