package techverification

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/internal/claimcheck"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

// longestOutput is how much of an experiment's output goes on into reports and prompts, in bytes.
const longestOutput = 4 << 10

// A testedFact is a fact with what the experiments made of it.
type testedFact struct {
	fact
	Result      schemas.FactResult `json:"result"`
	Experiments []testedExperiment `json:"experiments"`
}

// A testedExperiment is one as its worker reported it, with what came of okstra's own run.
type testedExperiment struct {
	schemas.Experiment
	Rerun rerun `json:"rerun"`
	// Later prompts are not told who the worker was.
	worker string
	own    schemas.CheckResult
}

func judge(s run.State, facts []fact) []testedFact {
	answers := lead.Answers[schemas.Trials](s, lead.AnalyseKey)
	tested := make([]testedFact, len(facts))
	for i, f := range facts {
		t := testedFact{fact: f}
		var counted []schemas.Experiment
		for _, answer := range answers {
			for index, e := range answer.Value.Experiments {
				if e.Fact != f.ID {
					continue
				}
				te := testedExperiment{Experiment: e, worker: answer.Worker.ID}
				if te.Rerun, te.own = rerunOf(s, te.worker, index, e); te.Rerun != otherOutput {
					counted = append(counted, e)
				}
				te.Output = text.Head(e.Output, longestOutput)
				t.Experiments = append(t.Experiments, te)
			}
		}
		t.Result = resultOf(counted)
		tested[i] = t
	}
	return tested
}

// settles reports whether e claims a result, and shows what was run for it.
func settles(e schemas.Experiment) bool {
	return (e.Result == schemas.FactSupported || e.Result == schemas.FactRefuted) && strings.TrimSpace(e.Command) != "" && strings.TrimSpace(e.Output) != ""
}

// resultOf settles a fact only if something was run, and nothing that was run says otherwise.
func resultOf(experiments []schemas.Experiment) schemas.FactResult {
	shown := func(result schemas.FactResult) bool {
		return slices.ContainsFunc(experiments, func(e schemas.Experiment) bool { return e.Result == result && settles(e) })
	}
	switch supported, refuted := shown(schemas.FactSupported), shown(schemas.FactRefuted); {
	case supported == refuted:
		return schemas.FactInconclusive
	case supported:
		return schemas.FactSupported
	default:
		return schemas.FactRefuted
	}
}

func (e testedExperiment) outcome() string {
	switch e.Rerun {
	case sameOutput:
		return say.F("%s; okstra ran it again, with the same output", e.Result)
	case otherOutput:
		return say.F("%s, which does not count: okstra ran it again, and did not get that output", e.Result)
	default:
	}
	unchecked := say.F("%s; on the worker's word, as okstra did not run it again", e.Result)
	if e.own.NotRun == "" {
		return unchecked
	}
	return say.F("%s: %s", unchecked, e.own.NotRun)
}

func (e testedExperiment) transcript() string {
	reported := "$ " + e.Command + "\n" + e.Output
	if e.Rerun == otherOutput {
		return fmt.Sprintf("%s\n[okstra's own run, exit code %d]\n%s", reported, e.own.ExitCode, text.Tail(e.own.Output, longestOutput))
	}
	return reported
}

func transcript(facts []testedFact) string {
	var parts []string
	for _, f := range facts {
		parts = append(parts, fmt.Sprintf("%s is %s: %s", f.ID, f.Result, f.Statement))
		for _, e := range f.Experiments {
			parts = append(parts, fmt.Sprintf("%s\n[%s]", e.transcript(), e.outcome()))
		}
	}
	return strings.Join(parts, "\n\n")
}

func conclude(s run.State) run.Outcome {
	o, reading, drafted := lead.Drafted[schemas.TrialReading](s)
	facts, err := factsStep.Result(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	tested := judge(s, facts)
	o.Sections = sections(tested, reading)
	o.Body = lead.JSON(struct {
		Facts []testedFact `json:"facts"`
		schemas.TrialReading
	}{tested, reading})
	if !drafted {
		return o
	}
	o.Verdict = "facts-settled"
	if slices.ContainsFunc(tested, func(f testedFact) bool { return f.Result == schemas.FactInconclusive }) {
		o.Verdict = "inconclusive"
	}
	o.Next = lead.Ready(route.OptionSelection, cmp.Or(s.Draft.Next.Rationale, "The directions are compared again, with these results."))
	return o
}

func sections(facts []testedFact, reading schemas.TrialReading) []schemas.Section {
	table := schemas.NewTable([]string{"Fact", "Statement", "Result"}, facts, func(f testedFact) []string {
		return []string{f.ID, f.Statement, string(f.Result)}
	})
	var experiments []schemas.Block
	for _, f := range facts {
		for _, e := range f.Experiments {
			experiments = append(experiments, schemas.Block{Caption: say.F("%s, by %s: %s", f.ID, e.worker, e.outcome()), Code: e.transcript()})
		}
	}
	return []schemas.Section{
		{Title: "Facts", Blocks: []schemas.Block{{Table: table}, {Caption: "What follows", Items: reading.Implications}}},
		{Title: "Experiments", Blocks: experiments},
	}
}

// rerunsStep holds each experiment as a check: its command, with the files that its worker wrote.
var rerunsStep = run.Step[[]repeat]{Key: "reruns"}

// A repeat is a [schemas.CheckRun] as the released workflow stores it. That type has grown since, and to use it would take a new workflow.
type repeat struct {
	Finding string `json:"finding"`
	Worker  string `json:"worker"`
	Round   int    `json:"round"`
	schemas.ClaimCheck
	Result *schemas.CheckResult `json:"result,omitempty"`
	OnBase *schemas.CheckResult `json:"onBase,omitempty"`
}

func (r repeat) check() schemas.CheckRun {
	return schemas.CheckRun{Finding: r.Finding, Worker: r.Worker, Round: r.Round, ClaimCheck: r.ClaimCheck}
}

// A rerun is what came of okstra's own run of an experiment.
type rerun string

const (
	notRerun    rerun = "not-run"
	sameOutput  rerun = "same-output"
	otherOutput rerun = "output-differs"
)

// reruns reads the workers' files from their trees, so it comes before those are discarded.
func reruns(ctx context.Context, l *lead.Lead, snapshot workspace.Snapshot, facts []fact) []repeat {
	var checks []repeat
	for _, answer := range lead.Answers[schemas.Trials](l.State(), lead.AnalyseKey) {
		dir := l.ScratchDir(answer.Worker.ID)
		files := written(ctx, l, dir, snapshot.Baseline)
		for i, e := range answer.Value.Experiments {
			if settles(e) && slices.ContainsFunc(facts, func(f fact) bool { return f.ID == e.Fact }) {
				check := schemas.ClaimCheck{Files: files, Command: strings.ReplaceAll(e.Command, dir, ".")}
				checks = append(checks, repeat{Finding: e.Fact, Worker: answer.Worker.ID, Round: i, ClaimCheck: check})
			}
		}
	}
	return checks
}

// written returns the text files that a worker added or changed. Where one that the experiment needs cannot be read, the rerun shows that.
func written(ctx context.Context, l *lead.Lead, dir string, baseline workspace.Baseline) []schemas.CheckFile {
	baseline.Branch, baseline.Staged = "", ""
	changes, err := workspace.Tree{Dir: dir, Baseline: baseline}.Audit(ctx)
	if err != nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	var files []schemas.CheckFile
	room := claimcheck.Largest
	for _, name := range slices.Concat(changes.Changed, changes.Strays) {
		_ = fs.WalkDir(root.FS(), strings.TrimSuffix(name, "/"), func(path string, entry fs.DirEntry, err error) error {
			if room < 0 {
				return fs.SkipAll // the check is too large to run already
			}
			if err != nil || !entry.Type().IsRegular() {
				return nil
			}
			if content, ok := readText(root, path); ok {
				files = append(files, schemas.CheckFile{Path: path, Content: l.Redact(content)})
				room -= len(path) + len(content)
			}
			return nil
		})
	}
	return files
}

// readText passes over what was built or logged, which the command makes again.
func readText(root *os.Root, path string) (string, bool) {
	if info, err := root.Stat(path); err != nil || info.Size() > claimcheck.Largest {
		return "", false
	}
	data, err := root.ReadFile(path)
	return string(data), err == nil && utf8.Valid(data) && !slices.Contains(data, 0)
}

// rerunOf returns what came of the index-th experiment of a worker, and okstra's own result.
func rerunOf(s run.State, worker string, index int, e schemas.Experiment) (rerun, schemas.CheckResult) {
	for _, c := range s.Checks {
		switch {
		case c.Finding != e.Fact || c.Worker != worker || c.Round != index || c.Result == nil:
		case c.Result.NotRun != "" && c.Result.Output == "":
			return notRerun, *c.Result
		case shows(c.Result.Output, e.Output):
			return sameOutput, *c.Result
		default:
			return otherOutput, *c.Result
		}
	}
	return notRerun, schemas.CheckResult{}
}

// Times, addresses and the folder of a throw-away tree differ from one run to the next.
var fleeting = text.Pattern(`\b\d+(\.\d+)? ?(ns|µs|us|ms|s|secs?|seconds)\b|\(cached\)|\b0x[0-9a-f]{6,}\b|/\S*/scratch/[^/\s]+/?`)

// shows reports whether output has each line that a worker quoted, as whole words. Dots stand for what it left out.
func shows(output, quoted string) bool {
	words := func(s string) string {
		return " " + strings.Join(strings.Fields(fleeting().ReplaceAllString(s, "")), " ") + " "
	}
	dots := strings.NewReplacer("...", "\n", "…", "\n")
	whole, found := words(dots.Replace(output)), false
	for piece := range strings.SplitSeq(dots.Replace(quoted), "\n") {
		if piece = words(piece); piece == "  " || strings.HasPrefix(piece, " $ ") {
			continue
		}
		if found = strings.Contains(whole, piece); !found {
			return false
		}
	}
	return found
}
