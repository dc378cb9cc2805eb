package lead

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/claimcheck"
	"okstra/schemas"
)

// Dispute has the findings that some checks prove voted on after all. It does so once for each name.
func (l *Lead) Dispute(name string, disputes []run.CheckDisputed) error {
	key := "tally/disputes-" + name
	if len(disputes) == 0 || l.State().Has(key) {
		return nil
	}
	for _, d := range disputes {
		if err := l.journal.Once("disputed/"+text.Digest(string(JSON(d.ClaimCheck))), d); err != nil {
			return err
		}
	}
	return tally(l, key, true)
}

// prove runs the checks that have not been run, and the owed ones, on every change. It does so once for each name.
func (l convergence) prove(ctx context.Context, name string, owed []schemas.Finding) error {
	s, key := l.State(), "tally/checks-"+name
	if !l.Terms.ChecksFirst || s.Has(key) || len(s.Violations) > 0 {
		return nil
	}
	var due, all []schemas.CheckRun
	var shared []schemas.Finding
	for _, f := range s.Findings {
		if f.Checks = list.Where(f.Checks, func(c schemas.CheckRun) bool { return c.Result == nil }); len(f.Checks) > 0 {
			due, shared = append(due, f.Checks...), append(shared, f)
		}
	}
	shared = slices.Concat(owed, shared)
	for _, f := range shared {
		all = append(all, f.Checks...)
	}
	if len(all) == 0 {
		return nil
	}
	b, err := newBench(ctx, l.Lead, all)
	if err == nil {
		err = b.record(ctx, due)
	}
	if err == nil {
		err = b.share(ctx, "findings/checks-"+name, shared)
	}
	if err != nil {
		return err
	}
	return tally(l.Lead, key, false)
}

// share raises each of findings against the changes on which its check shows the same fault, and that have no such finding yet.
// An owed check need only not pass: what it leaves unclear is voted on. Any other must have proved its own finding, or it might be the wrong way round.
func (b bench) share(ctx context.Context, key string, findings []schemas.Finding) error {
	s, changes, files := b.State(), b.changes(), filesOf(b.Lead)
	if s.Has(key) {
		return nil
	}
	standing := recount(s, true)
	var raised []schemas.Finding
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		for _, f := range findings {
			var checks []schemas.CheckRun
			for _, c := range f.Checks {
				known := slices.ContainsFunc(slices.Concat(standing, raised), func(other schemas.Finding) bool {
					return slices.Contains(changes[name].Twins, other.Candidate) && (other.MayBlock() || f.Severity == schemas.Minor) &&
						slices.ContainsFunc(other.Checks, func(o schemas.CheckRun) bool { return o.Same(c.ClaimCheck) && (o.Tells() || o.Owed) })
				})
				if own, _ := list.Find(s.Checks, c.Is); known || !c.Owed && (f.Candidate == name || !own.Tells()) {
					continue
				}
				c.Finding, c.Round = findingID(len(s.Raised)+len(raised)), 0
				ran, err := b.run(ctx, c, name)
				if err != nil {
					return err
				}
				if ran.Tells() || (ran.Owed && !ran.Result.Passed()) {
					checks = append(checks, claimcheck.Shortened(ran))
				}
			}
			if checks == nil {
				continue
			}
			author := checks[0].Worker
			raised = append(raised, schemas.Finding{
				ID: checks[0].Finding, Title: f.Title, Detail: f.Detail, Severity: cmp.Or(f.RaisedAs, f.Severity), Candidate: name,
				Authors: []string{author}, Sources: []string{author + ":" + strings.TrimSuffix(f.ID+"-"+name, "-")}, Votes: []schemas.Vote{},
				Evidence: slices.DeleteFunc(files(name).CheckAll(f.Citations()), schemas.Evidence.Invented), Checks: checks,
			})
		}
	}
	if raised == nil {
		return nil
	}
	return b.journal.Once(key, run.FindingsRaised{Findings: raised})
}
