package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// fix counts what the demo's bug costs with two workers and no dispute.
func (b *bench) fix(ctx context.Context) ([]row, error) {
	p, err := b.newOperator()
	if err != nil {
		return nil, err
	}
	defer p.close()
	if _, err := p.okstra(ctx, "demo", "fix", "--dir", p.path("demo"), "--plain", "--fast", "--yes"); err != nil {
		return nil, err
	}
	run := p.path("demo/project/.okstra/tasks/shop/fix/runs/fix/001")
	journal := readFile(filepath.Join(run, "journal.jsonl"))
	events := func(kind string) int { return strings.Count(journal, `"type":"`+kind+`"`) }
	prompts, _ := filepath.Glob(filepath.Join(run, "prompts/*.md"))
	size := 0
	for _, path := range prompts {
		size += len(readFile(path))
	}
	count := func(measure string, ours, target int) row {
		return row{measure: measure, backend: onPty, ours: fmt.Sprint(ours), target: fmt.Sprint("≤ ", target), met: ours > 0 && ours <= target}
	}
	return []row{
		count("fix: rounds", events("batch-opened"), 2),
		count("fix: dispatches", len(prompts), 4),
		count("fix: bytes of prompts", size, 30_000),
		count("fix: keys after Enter (one for each modal, the teardown, and q)", events("question-raised")+2, 3),
	}, nil
}

const (
	setUpTime, suiteTime, newTestTime = time.Second, 4 * time.Second, 100 * time.Millisecond
	writingTime, reviewingTime        = 4 * time.Second, 2 * time.Second
	candidatesFactor                  = 1.2
)

// candidates times a fix with two different candidates, whose workers and commands only wait.
func (b *bench) candidates(ctx context.Context) ([]row, error) {
	times, err := inTurns(b.rounds, []stage{onPty}, func(stage) (time.Duration, error) {
		p, err := b.newProject(ctx)
		if err != nil {
			return 0, err
		}
		defer p.close()
		err = errors.Join(
			p.commit(ctx, map[string]string{".gitignore": "packages\n", "double.sh": "echo $1\n", "suite.sh": fmt.Sprintf("sleep %g\ntest -d packages\n", suiteTime.Seconds())}),
			p.hire(2, "fix", writingTime.String(), reviewingTime.String(), newTestTime.String()),
			p.configure(fmt.Sprintf("sleep %g && mkdir packages && touch packages/one", setUpTime.Seconds()), "sh suite.sh"))
		if err != nil {
			return 0, err
		}
		began := time.Now()
		const awaitsInput = 3 // it ends by asking what to do with the branch
		_, err = p.okstra(ctx, "fix", "double.sh does not double")
		took := time.Since(began)
		if exit, exited := errors.AsType[*exec.ExitError](err); err != nil && (!exited || exit.ExitCode() != awaitsInput) {
			return 0, err
		}
		report, err := p.lastReport(ctx)
		var body struct{ Candidates []struct{ Verdict string } }
		if err == nil && (json.Unmarshal(report.Body, &body) != nil || fmt.Sprint(body.Candidates) != "[{PASS} {PASS}]") {
			err = fmt.Errorf("both candidates should pass, and the report has %s", report.Body)
		}
		return took, err
	})
	if err != nil {
		return nil, err
	}
	floor := setUpTime + writingTime + reviewingTime + suiteTime
	return []row{against("A fix with two different candidates", onPty, median(times[onPty]), floor, candidatesFactor, "set-up, the workers' time and one suite")}, nil
}
