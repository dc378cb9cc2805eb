// Command bench measures the okstra binary from outside, as an operator's terminal sees it.
//
//	stand-in workers ─▶ okstra, or a floor ─▶ tmux, or nothing ─▶ terminal: bytes, stamped on arrival
//	       └─▶ notes: who did what, and when
//
// A floor is the least that could do the same job. It is measured in the same run, in turns with
// okstra, so that a noisy machine weighs on both alike. A missed target is no error.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A measure yields some rows of the table. Those that it yields along with an error still count.
type measure struct {
	name string
	take func(*bench, context.Context) ([]row, error)
}

var measures = []measure{
	{"latency", (*bench).latency},
	{"cpu", (*bench).cpu},
	{"frame", (*bench).firstFrame},
	{"start", (*bench).start},
	{"run", (*bench).wholeRun},
	{"memory", (*bench).memory},
	{"flood", (*bench).flood},
	{"home", (*bench).home},
	{"findings", (*bench).findings},
	{"snapshot", (*bench).snapshot},
	{"review", (*bench).review},
	{"prompts", (*bench).prompts},
	{"fix", (*bench).fix},
	{"check", (*bench).check},
	{"candidates", (*bench).candidates},
	{"diff", (*bench).largeDiff},
}

// roundLimit bounds each round of a measure, even on a machine that is busy with other things.
const roundLimit = 3 * time.Minute

func main() {
	only := flag.String("only", "", "take only these measures, as `NAMES` with commas: "+names())
	rounds := flag.Int("rounds", 3, "repeat each measure `N` times; the quick ones take several samples a round")
	binary := flag.String("binary", "", "measure the okstra at `PATH` instead of building one")
	flag.Parse()
	if err := run(*only, *rounds, *binary); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only string, rounds int, binary string) error {
	chosen, err := choose(only)
	switch {
	case err != nil:
		return err
	case runtime.GOOS != "linux":
		return errors.New("the benchmark reads /proc, so it runs only on Linux")
	case rounds < 1:
		return fmt.Errorf("-rounds is %d; give 1 or more", rounds)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	dir, err := os.MkdirTemp("", "okstra-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{dir: dir, rounds: rounds}
	if err := b.build(ctx, binary); err != nil {
		return err
	}
	return b.report(ctx, chosen)
}

// report takes the measures and prints the table. One that fails does not stop the rest.
func (b *bench) report(ctx context.Context, chosen []measure) error {
	conditions, loadBefore := b.conditions(ctx), loadAverage()
	var rows []row
	var faults []error
	for _, m := range chosen {
		if ctx.Err() != nil {
			break
		}
		began := time.Now()
		limited, cancel := context.WithTimeout(ctx, time.Duration(b.rounds)*roundLimit)
		taken, err := m.take(b, limited)
		cancel()
		if rows = append(rows, taken...); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", m.name, err))
		}
		fmt.Fprintf(os.Stderr, "%-11s%3.0f s\n", m.name, time.Since(began).Seconds())
	}
	fmt.Printf("%s%s- Load average: %s before, %s after\n", table(rows), conditions, loadBefore, loadAverage())
	return errors.Join(append(faults, context.Cause(ctx))...)
}

func choose(only string) ([]measure, error) {
	if only == "" {
		return measures, nil
	}
	var chosen []measure
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(measures, func(m measure) bool { return m.name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown measure %q; choose from: %s", name, names())
		}
		chosen = append(chosen, measures[i])
	}
	return chosen, nil
}

func names() string {
	var all []string
	for _, m := range measures {
		all = append(all, m.name)
	}
	return strings.Join(all, ", ")
}
