package proof

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/boundary"
	"okstra/internal/code/mutant"
	"okstra/internal/code/source"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/internal/text/textfile"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

// demand lists what the change has to show.
func (r prover) demand(ctx context.Context) (gate.Demand, error) {
	d := r.commands(ctx)
	if r.bar != gate.Full {
		return d, nil
	}
	shown, err := ReadDiff(ctx, r.Lead, r.Change)
	if err != nil {
		return d, err
	}
	d.Files, d.Cut, d.Compared = shown.Files, shown.Omitted, true
	sources, err := r.sources()
	if err != nil {
		return d, err
	}
	if r.Exempt {
		d.Unconformed, d.MayLackConformance = boundary.Touches(sources), r.MayLackConformance
	}
	for _, file := range sources {
		if file.Role() == source.Test {
			d.TestFiles, d.HasCode = append(d.TestFiles, file.Path), true
		}
	}
	s, err := r.split(ctx)
	if err != nil {
		return d, err
	}
	w := r.work(s.Product)
	d.HasCode, d.NoNewTest = d.HasCode || len(w.production) > 0, len(s.Inline) == 0 && r.work(s.Tests).idle()
	d.Mutation, d.Inherited, d.Belying = r.mutation(), r.Inherited, r.belying(s)
	if !r.Proven && slices.ContainsFunc(d.Checks, func(c gate.Check) bool { return !c.Advisory }) {
		d.Break = filesOf(w.production)
	}
	if d.Mutation == gate.MutationStrict && r.Kind != schemas.Refactor {
		for _, m := range mutant.Make(patchesOf(w.production), nil) {
			if !m.Slight {
				d.Strict = append(d.Strict, r.Redact(m.ID))
			}
		}
	}
	return d, nil
}

// belying returns the files whose change the change's kind does not allow.
func (r prover) belying(s split) (files []string) {
	if r.Kind != schemas.TestsOnly && r.Kind != schemas.Prose {
		return nil
	}
	names := s.Product
	if r.Kind == schemas.Prose {
		names = slices.Concat(names, s.Harness)
	}
	for _, p := range r.patches(names) {
		shown := source.IsProse(p.Path) || documentation().MatchString(p.Path) && p.Role() != source.Production
		if !shown && (changesMode(p) || !p.OnlyDocuments()) {
			files = append(files, p.Path)
		}
	}
	return files
}

var documentation = text.Pattern(`(?i)(?:^|/)(?:docs?|documentation|man|_?examples?)/|^\.github/\w*template`)

// promised returns the tests that must fail without the change.
func (c Change) promised() []Test {
	if !c.Kind.IsBehaviour() {
		return nil
	}
	return c.Tests
}

// commands returns the part of the demand that is about commands.
func (r prover) commands(ctx context.Context) gate.Demand {
	d := gate.Demand{Bar: r.bar, Probed: true, Kind: r.Kind, NoQA: len(r.Config.QA) == 0, Unplanned: r.Unplanned, Unconfigured: r.unconfigured()}
	for _, test := range r.promised() {
		red := test.as(gate.Red)
		red.Command = r.Redact(red.Command)
		if r.bar == gate.Full {
			d.Checks = append(d.Checks, red)
		}
	}
	for _, c := range r.asked(r.Config) {
		skip := skipped(c) && r.bar != gate.Closing
		if c.Command = r.Redact(c.Command); skip {
			d.Skipped = append(d.Skipped, c.Command)
			continue
		}
		d.Checks = append(d.Checks, c)
		if words := caution(c.Command); words != "" {
			d.Cautions = append(d.Cautions, words)
		}
	}
	d.Cautions = append(d.Cautions, r.selectionNotes()...)
	var err error
	if d.Known, err = r.known(ctx); err != nil {
		d.Cautions = append(d.Cautions, say.F("nothing in %s counts, since it cannot be read: %v", gate.KnownFile, err))
	}
	return d
}

func (r prover) mutation() gate.Mutation {
	switch {
	case r.Proven:
		return gate.Proven
	case r.Config.Mutation == config.MutationOff:
		return gate.MutationOff
	case r.Config.Mutation == config.MutationStrict:
		return gate.MutationStrict
	default:
		return gate.MutationOn
	}
}

// Sources returns the files between two commits that may be code or tests.
func Sources(ctx context.Context, repo git.Repo, base, head string) ([]source.Change, error) {
	files, err := ChangedFiles(ctx, repo, base, head)
	return codeAndTests(files), err
}

func codeAndTests(files []source.Change) []source.Change {
	return slices.DeleteFunc(slices.Clone(files), func(c source.Change) bool { return source.RoleOf(c.Path) == source.Other && path.Ext(c.Path) != "" })
}

const longestKnown = 1 << 20

// known reads the project's record from the base, so that no change can excuse itself.
func (r prover) known(ctx context.Context) ([]gate.Known, error) {
	content, exists := r.repo.ReadFile(ctx, r.Base, gate.KnownFile)
	if !exists {
		return nil, nil
	}
	known, err := parseKnown(strings.NewReader(content))
	for i, k := range known {
		known[i] = gate.Known{Command: r.Redact(k.Command), Flaky: r.Redact(k.Flaky), Environment: r.Redact(k.Environment)}
	}
	return known, err
}

func parseKnown(r io.Reader) ([]gate.Known, error) {
	return textfile.List(r, gate.KnownFile, longestKnown, "each entry is an item of a list, with a command, and either a test's name as flaky or a reason as environment", gate.Known.Whole)
}
