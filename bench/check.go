package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	checkFactor  = 1.5
	repeatWithin = time.Second

	// The project is in Perl, which comes with git and has no build cache to warm. Each file of tests computes for a while.
	testFiles  = 20
	perlSetUp  = "perl install.pl"
	perlSuite  = "prove -l t"
	perlTest   = "prove -l t/discount.t"
	installer  = `mkdir "local"; for my $n (1 .. 300) { my $sum; $sum += $_ for 1 .. 50_000; open my $f, ">", "local/$n.pm" or die; print $f "$sum;\n" x 100 }`
	perlModule = "package Shop;\n\nsub total {\n    my ($price, $count) = @_;\n    return %s;\n}\n\n1;\n"
	perlCases  = "use Test::More;\nuse Shop;\nmy $sum;\n$sum += Shop::total($_, 2) for 1 .. 500_000;\nis Shop::total(%d, %d), %d, 'the total';\ndone_testing;\n"
)

// check measures a first `okstra check` of a small fix against what a careful person runs, and then the same check again.
func (b *bench) check(ctx context.Context) ([]row, error) {
	const ours, floor = "okstra", "by hand"
	var repeats []time.Duration
	times, err := inTurns(b.rounds, []string{ours, floor}, func(arm string) (time.Duration, error) {
		p, err := b.newFixedProject(ctx)
		if err != nil {
			return 0, err
		}
		defer p.close()
		if arm == floor {
			byHand := []string{perlSetUp, "git checkout -q HEAD~1 -- lib", "! " + perlTest, "git checkout -q HEAD -- lib", perlTest, perlSuite}
			_, cpu, err := cpuOf(p.command(ctx, "sh", "-c", strings.Join(byHand, " && ")))
			return cpu, err
		}
		cpu, err := p.provenCheck(ctx)
		if err != nil {
			return 0, err
		}
		began := time.Now()
		_, err = p.provenCheck(ctx)
		repeats = append(repeats, time.Since(began))
		return cpu, err
	})
	if err != nil {
		return nil, err
	}
	return []row{
		against("CPU of a first `okstra check`", onPty, median(times[ours]), median(times[floor]), checkFactor, "testing by hand"),
		{measure: "The same check again", backend: onPty, ours: duration(median(repeats)), target: "≤ " + bound(repeatWithin), met: median(repeats) <= repeatWithin},
	}, nil
}

// newFixedProject returns a project whose last commit changes one line, and adds a test for that.
func (b *bench) newFixedProject(ctx context.Context) (*project, error) {
	p, err := b.newProject(ctx)
	if err != nil {
		return nil, err
	}
	before := map[string]string{".gitignore": "local\n", "install.pl": installer, "lib/Shop.pm": fmt.Sprintf(perlModule, "$price * $count")}
	for n := range testFiles {
		before[fmt.Sprintf("t/total%d.t", n)] = fmt.Sprintf(perlCases, n, 3, n*3)
	}
	after := map[string]string{"lib/Shop.pm": fmt.Sprintf(perlModule, "$price * ($count > 9 ? $count - 1 : $count)"), "t/discount.t": fmt.Sprintf(perlCases, 5, 10, 45)}
	if err := p.commit(ctx, before, after); err != nil {
		return nil, err
	}
	return p, p.configure(perlSetUp, perlSuite)
}

// provenCheck checks the last commit, and makes sure that the check went all the way.
func (p *project) provenCheck(ctx context.Context) (time.Duration, error) {
	out, cpu, err := cpuOf(p.command(ctx, p.program("okstra"), "check", "HEAD", "--json"))
	if err == nil && !strings.Contains(out, `"proof": "shown"`) {
		err = fmt.Errorf("the check has not shown the fix: %s", out)
	}
	return cpu, err
}
