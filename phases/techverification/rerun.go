package techverification

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/internal/claimcheck"
	"okstra/phases/lead"
	"okstra/schemas"
)

// rerunsStep holds each experiment as a check: its command, with the files that its worker wrote.
var rerunsStep = run.Step[[]schemas.CheckRun]{Key: "reruns"}

// A rerun is what came of okstra's own run of an experiment.
type rerun string

const (
	notRerun    rerun = "not-run"
	sameOutput  rerun = "same-output"
	otherOutput rerun = "output-differs"
)

// reruns reads the workers' files from their trees, so it comes before those are discarded.
func reruns(ctx context.Context, l *lead.Lead, snapshot workspace.Snapshot, facts []fact) []schemas.CheckRun {
	var checks []schemas.CheckRun
	for _, answer := range lead.Answers[schemas.Trials](l.State(), lead.AnalyseKey) {
		dir := l.ScratchDir(answer.Worker.ID)
		files := written(ctx, l, dir, snapshot.Baseline)
		for i, e := range answer.Value.Experiments {
			if settles(e) && slices.ContainsFunc(facts, func(f fact) bool { return f.ID == e.Fact }) {
				check := schemas.ClaimCheck{Files: files, Command: strings.ReplaceAll(e.Command, dir, ".")}
				checks = append(checks, schemas.CheckRun{Finding: e.Fact, Worker: answer.Worker.ID, Round: i, ClaimCheck: check})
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
