// Package assess is the one way in which a change is judged, whoever made it and whatever comes next.
//
//	Run:  checks ─▶ proof ─▶ review ─▶ vote ─▶ questions
//	Of:   what those left in the journal ─▶ gate.Judge ─▶ the verdict
//
// A task type hands Run a [Change] and a [Policy], and reads the result with [Of]. It never alters that.
package assess

import (
	"cmp"
	"context"
	"slices"

	"okstra/internal/run"
	"okstra/internal/sys/sandbox"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// Each of these is taken once for each change.
var (
	termsStep   = run.Step[Terms]{Key: "assess/terms"}
	hearingStep = run.Step[hearing]{Key: "assess/hearing"}
)

// Steps lists the steps of an assessment, for a task type's own list.
func Steps() []run.AnyStep {
	return append(proof.Steps(), proposalStep, waiversStep, termsStep, hearingStep, stakeStep, keptStep, hitsStep)
}

// Choices lists the options that an assessment offers, for a task type's own list.
func Choices() []schemas.Choice { return []schemas.Choice{useProposal, declineProposal, mend} }

// A Change is the work between two commits, with all that is known of it before anything runs.
type Change struct {
	proof.Change
	Terms
	// Again, if set, is the earlier assessment of the same work, whose review is kept.
	Again *Again
}

// Terms are what a change is judged on, beside what its commands show.
type Terms struct {
	// Claims are what its author says that commands gave.
	Claims       []schemas.ClaimedCheck `json:"claims,omitempty"`
	Requirements []schemas.Coverage     `json:"requirements,omitempty"`
	// Hooks are the commit hooks that refused it.
	Hooks []gate.Hook `json:"hooks,omitempty"`
	// Earlier is what the last review of the same subject left standing.
	Earlier Earlier `json:"earlier,omitzero"`
	// Since, if set, is where the work begins of which the change is the last part. What fails on the whole counts against it.
	Since string `json:"since,omitempty"`
	// Unusable, if set, says why nothing of the change is run. It then fails.
	Unusable string `json:"unusable,omitempty"`
	// CheckedAs names a change of the run with the same code and tests, whose results stand for this one's.
	CheckedAs string `json:"checkedAs,omitempty"`
	// Twins name the run's changes with the same code, this one too. They share their findings, so that none
	// passes on a luckier review. Without twins, every finding of the run is about the change.
	Twins []string `json:"twins,omitempty"`
}

// A Policy says how hard a change is tried, and who has a say.
type Policy struct {
	proof.Policy
	// Checked, if set, sees each change once its commands have run.
	Checked func(context.Context, Assessment) error
	// Reviewers are not asked about a change whose review is kept.
	Reviewers Panel
	// Attempt counts, from 1, the assessments of a run that picks one of several changes. Such a run
	// writes out their diffs itself, and calls [Ask] for the one that it picks.
	Attempt int
	// Stake says what follows if an undecided finding holds, and Undecided what becomes of that question when nobody is there.
	Stake     string
	Undecided questions.IfNobody
	// Report, if set, comes after the questions, while the reviewers' tree is still there. It gets what they were shown.
	Report func(context.Context, []prompts.Attachment) error
}

// Prepare comes before any worker. It takes in the task's waivers, which no worker can then change,
// and offers the commands that suit the project, where its config has none.
func Prepare(ctx context.Context, l *lead.Lead, p Policy) error {
	if err := readWaivers(l); err != nil || p.Untrusted {
		return err
	}
	_, err := lead.Do(l, proposalStep, func() (bool, error) { return propose(ctx, l) })
	return err
}

// Run takes changes through the pipeline, and returns the assessment of the first.
// It asks nothing about a change that nobody reviewed, nor after a worker has broken its contract.
func Run(ctx context.Context, l *lead.Lead, p Policy, changes ...Change) (a Assessment, err error) {
	if p.Bar == gate.Merged {
		if err := readWaivers(l); err != nil {
			return a, err
		}
	}
	if p.Bar != gate.Full {
		if _, err := saveDiff(ctx, l, changes[0]); err != nil {
			return a, err
		}
		return check(ctx, l, p, changes[0])
	}
	if err := Prepare(ctx, l, p); err != nil {
		return a, err
	}
	if err := l.Enter("check"); err != nil {
		return a, err
	}
	checked := make([]Assessment, len(changes))
	for i, c := range changes {
		if checked[i], err = check(ctx, l, p, c); err != nil {
			return a, err
		}
	}
	b, err := brief(ctx, l, p, changes[0], checked)
	if err != nil {
		return a, err
	}
	err = b.inTree(ctx, l, p, func() (err error) {
		if len(b.About) > 0 {
			if err := p.Reviewers.hear(ctx, l, p, b); err != nil {
				return err
			}
		}
		if a, err = Of(l.State(), changes[0].Name); err != nil || p.Attempt > 0 || !a.Reviewed() || len(l.State().Violations) > 0 {
			return err
		}
		if err := Ask(ctx, l, p, a); err != nil || p.Report == nil || a.Kept != nil {
			return err
		}
		return p.Report(ctx, b.Attachments)
	})
	return a, err
}

// check runs a change's commands, and puts its tests to proof.
func check(ctx context.Context, l *lead.Lead, p Policy, c Change) (a Assessment, err error) {
	if _, err := lead.Do(l, termsStep.For(c.Name), func() (Terms, error) { return c.Terms, nil }); err != nil {
		return a, err
	}
	if tried := c.Change; c.Unusable == "" {
		tried.Name = cmp.Or(c.CheckedAs, c.Name)
		if err := proof.Run(ctx, l, tried, p.Policy); err != nil {
			return a, err
		}
		if c.Since != "" {
			whole := proof.Change{Name: wholeOf(tried.Name), Base: c.Since, Head: c.Head, Unplanned: true, Proven: true}
			if err := proof.Run(ctx, l, whole, p.Policy); err != nil {
				return a, err
			}
		}
	}
	if c.Again != nil {
		if err := keep(ctx, l, c); err != nil {
			return a, err
		}
	}
	if a, err = Of(l.State(), c.Name); err != nil || p.Checked == nil {
		return a, err
	}
	return a, p.Checked(ctx, a)
}

func wholeOf(name string) string { return name + "-whole" }

// An Assessment is the verdict on a change, with all that it was made from.
type Assessment struct {
	gate.Judgement
	Name     string
	Terms    Terms
	Evidence gate.Evidence
	// Findings are those of the run that are about the change, and Fates what has become of the earlier review's.
	Findings []schemas.Finding
	Fates    Fates
	// Kept is set if the review is that of an earlier run.
	Kept *Kept
	// Proven says that its tests were checked for weakness.
	Proven  bool
	hearing *hearing
	// lenient marks a stored review that let findings go which block today.
	lenient bool
}

// Reviewed reports whether any worker has given its view of the change.
func (a Assessment) Reviewed() bool { return a.Evidence.Review != nil }

// Of returns the assessment of the change called name, as far as the run has got. It is pure, and nothing else gives a verdict on code.
func Of(s run.State, name string) (a Assessment, err error) {
	a.Name = name
	if a.Terms, a.hearing, err = onRecord(s, name); err != nil {
		return a, err
	}
	if a.Kept, err = keptStep.Optional(s); err != nil {
		return a, err
	}
	if a.Evidence, err = a.evidence(s); err != nil {
		return a, err
	}
	if twins := a.Terms.Twins; twins != nil && a.Kept == nil {
		other := func(f schemas.Finding) bool { return !slices.Contains(twins, f.Candidate) }
		s.Raised, s.Findings = slices.DeleteFunc(slices.Clone(s.Raised), other), slices.DeleteFunc(slices.Clone(s.Findings), other)
		for _, twin := range twins {
			if _, heard, err := onRecord(s, twin); err == nil { // a later twin has no record yet
				a.hearing = cmp.Or(a.hearing, heard)
			}
		}
	}
	a.weighReview(s)
	a.Proven = a.Evidence.Asked.Bar == gate.Full
	storedRules(s, &a)
	a.Judgement = gate.Judge(a.Evidence)
	return a, nil
}

// onRecord returns a change's terms, and its hearing if it has had one.
func onRecord(s run.State, name string) (Terms, *hearing, error) {
	terms, err := termsStep.For(name).Result(s)
	if !termsStep.For(name).Taken(s) {
		return storedTerms(s, name)
	} else if err != nil {
		return terms, nil, err
	}
	heard, err := hearingStep.For(name).Optional(s)
	return terms, heard, err
}

// evidence returns what okstra has seen for itself, with the operator's waivers.
func (a Assessment) evidence(s run.State) (e gate.Evidence, err error) {
	switch {
	case a.Terms.Unusable != "":
		return gate.Evidence{Asked: &gate.Demand{Refused: a.Terms.Unusable}}, nil
	case isWorkflow1(s):
		e, err = workflow1Evidence(s)
	default:
		if e, err = proof.Evidence(s, a.checkedAs()); err == nil && e.Asked.Bar == gate.Full {
			e.Waivers, err = waivers(s, a.checkedAs())
		} else if err == nil && e.Asked.Bar == gate.Merged && waiversStep.Taken(s) { // it asks for none of its own
			var given []gate.Waiver
			e.Waivers, given, err = allWaivers(s)
			e.Waivers = append(e.Waivers, given...)
		}
		if err == nil && a.Terms.Since != "" {
			e.Whole = &gate.Evidence{}
			*e.Whole, err = proof.Evidence(s, wholeOf(a.checkedAs()))
		}
	}
	e.Claims, e.Hooks, e.NeedsNoReview = a.Terms.Claims, a.Terms.Hooks, s.Type == route.Check
	for _, d := range s.Dispatches {
		if d.Confined != nil && len(e.Checks) > 0 && (e.Confined == nil || e.Confined.Kind != sandbox.None) {
			e.Confined = d.Confined
		}
	}
	return e, err
}

func (a Assessment) checkedAs() string { return cmp.Or(a.Terms.CheckedAs, a.Name) }

// weighReview adds to the evidence what the workers have said.
func (a *Assessment) weighReview(s run.State) {
	var support map[string]gate.Support
	if a.hearing != nil {
		support = a.hearing.Support
	}
	for _, r := range a.Terms.Requirements {
		a.Evidence.Requirements = append(a.Evidence.Requirements, gate.Requirement{Coverage: r, Support: support[r.ID]})
	}
	switch {
	case a.Kept != nil:
		a.Fates, a.Evidence.Review = Earlier{Findings: a.Kept.Carried}.fates(nil, nil), a.Kept.reviewIn(s)
	case a.hearing != nil:
		a.Fates = a.Terms.Earlier.fates(s.Findings, a.hearing.Mended)
		s.Findings = a.Fates.withWaivers(s.Findings)
		a.Evidence.Review = gate.ReviewOf(s, a.hearing.Failing...)
	}
	a.Fates.carry(s, a.Evidence.Review)
	a.Findings = s.Findings
}
