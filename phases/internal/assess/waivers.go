package assess

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/text/textfile"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/questions"
	"okstra/phases/lead"
	"okstra/schemas"
)

// waiversFile, in a task's folder, is the only place that waivers come from.
const waiversFile = "waivers.yaml"

const (
	waiversHeader  = "# The hits that you have waived here. Delete an entry to have later runs hold it again.\n"
	longestWaivers = 1 << 20
)

var (
	waiversStep = run.Step[[]gate.Waiver]{Key: "waivers"}
	hitsStep    = run.Step[[]hitQuestion]{Key: "hits"}
)

// A hitQuestion names the hits that the question with Key is about.
type hitQuestion struct {
	Key  string   `json:"key"`
	Hits []string `json:"hits"`
	// About says what was found, for each hit that is at a line.
	About map[string]string `json:"about,omitempty"`
}

func hitsOf(group []gate.Failure) hitQuestion {
	q := hitQuestion{About: map[string]string{}}
	for _, f := range group {
		switch id := f.Hit.ID(); {
		case slices.Contains(q.Hits, id): // the line has several, and its waiver is for them all
			delete(q.About, id)
		case f.Hit.File != "":
			q.About[id] = f.Hit.About
		}
		q.Hits = append(q.Hits, f.Hit.ID())
	}
	return q
}

func (q hitQuestion) waived(reason, by string) (all []gate.Waiver) {
	for _, hit := range q.Hits {
		all = append(all, gate.Waiver{Hit: hit, About: q.About[hit], Reason: reason, AcknowledgedBy: by})
	}
	return all
}

// readWaivers takes the task's waivers in as they are before any worker can write to the file.
func readWaivers(l *lead.Lead) error {
	_, err := lead.Do(l, waiversStep, func() ([]gate.Waiver, error) {
		waivers, err := loadWaivers(l.Store, waiversPath(l.Store, l.State().Task))
		if err != nil {
			return nil, run.Refuse(schemas.Blocked, "The task's waivers cannot be read: %v", err)
		}
		return waivers, nil
	})
	return err
}

func waiversPath(st *store.Store, task string) string {
	return filepath.Join(st.TaskDir(task), waiversFile)
}

func loadWaivers(st *store.Store, path string) ([]gate.Waiver, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	name := st.Rel(path)
	if !filepath.IsLocal(name) {
		name = path
	}
	return parseWaivers(file, name)
}

func parseWaivers(r io.Reader, name string) ([]gate.Waiver, error) {
	return textfile.List(r, name, longestWaivers, "each waiver is an item of a list, with a hit, a reason and an acknowledgedBy", gate.Waiver.Whole)
}

// waivers returns those that the run found in the task's file, and those given since as answers.
func waivers(s run.State, name string) ([]gate.Waiver, error) {
	filed, err := waiversStep.Result(s)
	if err != nil {
		return nil, err
	}
	questions, err := hitsStep.For(name).Optional(s)
	if err != nil || questions == nil {
		return filed, err
	}
	for _, q := range *questions {
		if reason, by, waived := waivedIn(s, q.Key); waived {
			filed = append(filed, q.waived(reason, by)...)
		}
	}
	return filed, nil
}

// askWaivers puts hits to the operator, those of one kind and file together, and all that retire tests. It waits for no answer.
func askWaivers(ctx context.Context, l *lead.Lead, name string, failures []gate.Failure, blocks schemas.Blocks) ([]hitQuestion, error) {
	return lead.Do(l, hitsStep.For(name), func() (list []hitQuestion, err error) {
		for _, group := range groupHits(failures) {
			q := hitsOf(group)
			q.Key = "hit/" + text.Digest(name+strings.Join(q.Hits, "\n"))
			c := questionOn(q.Key, group)
			c.Blocks = blocks
			if _, err := l.Ask(ctx, c, questions.Leave); err != nil {
				return nil, err
			}
			list = append(list, q)
		}
		return list, nil
	})
}

// Unwaived waits for the operator's word on the secrets of a push, and returns those that still hold it back.
// What was waived at the gate, in this run or an earlier one, is not asked about again.
func Unwaived(ctx context.Context, l *lead.Lead, hits []secret.Hit) ([]gate.Failure, error) {
	if len(hits) == 0 {
		return nil, nil
	}
	if err := readWaivers(l); err != nil {
		return nil, err
	}
	held := func() ([]gate.Failure, error) {
		filed, given, err := allWaivers(l.State())
		return gate.Secrets(hits, slices.Concat(filed, given)), err
	}
	failures, err := held()
	if err != nil || len(failures) == 0 {
		return nil, err
	}
	asked, err := askWaivers(ctx, l, "push-"+text.Digest(strings.Join(ledger.Lines(failures), "\n")), failures, schemas.BlocksNextPhase)
	if err != nil {
		return nil, err
	}
	for _, q := range asked {
		c, _ := l.State().Asked(q.Key)
		if _, err := l.Ask(ctx, c, questions.Pause); err != nil {
			return nil, err
		}
	}
	return held()
}

func groupHits(failures []gate.Failure) (groups [][]gate.Failure) {
	for _, f := range failures {
		if f.Hit == nil {
			continue
		}
		i := slices.IndexFunc(groups, func(g []gate.Failure) bool {
			return f.Hit.Retires() && g[0].Hit.Retires() || f.Hit.File != "" && g[0].Hit.File == f.Hit.File && g[0].Hit.Signal == f.Hit.Signal
		})
		if i < 0 {
			groups = append(groups, []gate.Failure{f})
		} else {
			groups[i] = append(groups[i], f)
		}
	}
	return groups
}

func questionOn(key string, group []gate.Failure) schemas.Clarification {
	what, detail := group[0].Text, group[0].Output
	if len(group) > 1 {
		what, detail = say.F("%s (and %d more like it)", what, len(group)-1), say.Join(ledger.Lines(group), "\n")
	}
	return schemas.Clarification{Key: key, Scope: schemas.ScopeReport, Detail: detail, Question: schemas.Question{
		Statement:   say.F("The change is held back: %s. To waive that, answer as \"accept the risk\" with your reason.", what),
		Recommended: mend.Label,
	}}.Offering(mend)
}

// HowToWaive says how to answer each question on a hit that is still open, a line for each.
func HowToWaive(s run.State) (advice string) {
	for _, c := range s.Clarifications {
		if c.Status == schemas.Open && !c.Inherited && slices.Contains(c.OptionIDs, mend.ID) {
			advice = say.F("%s\n%s", advice, say.F("Or waive %s: %s", c.ID, "okstra answer "+s.Task+" "+c.ID+" --as accept-risk 'your reason'"))
		}
	}
	return advice
}

// SaveWaivers adds the waivers that were given as answers in a run to the task's file, for its later runs.
func SaveWaivers(st *store.Store, s run.State) error {
	if !waiversStep.Taken(s) {
		return nil
	}
	_, given, err := allWaivers(s)
	if err != nil || len(given) == 0 {
		return err
	}
	return addWaivers(st, waiversPath(st, s.Task), given)
}

// TakeWaivers gives a task the waivers of a run of another, whose review it keeps.
func TakeWaivers(st *store.Store, task string, from run.State) error {
	if from.Task == task || !waiversStep.Taken(from) {
		return nil
	}
	filed, given, err := allWaivers(from)
	if err != nil {
		return err
	}
	return addWaivers(st, waiversPath(st, task), append(filed, given...))
}

// allWaivers is [waivers] for every change of a run.
func allWaivers(s run.State) (filed, given []gate.Waiver, err error) {
	if filed, err = waiversStep.Result(s); err != nil {
		return nil, nil, err
	}
	for _, name := range hitsStep.Names(s) {
		all, err := waivers(s, name)
		if err != nil {
			return nil, nil, err
		}
		given = append(given, all[len(filed):]...)
	}
	return filed, given, nil
}

func addWaivers(st *store.Store, path string, given []gate.Waiver) error {
	filed, err := loadWaivers(st, path)
	if err != nil {
		return err
	}
	before := len(filed)
	for _, w := range given {
		if !slices.ContainsFunc(filed, func(other gate.Waiver) bool { return other.Hit == w.Hit && other.About == w.About }) {
			w.AcknowledgedBy = lead.OperatorName()
			filed = append(filed, w)
		}
	}
	data, err := yaml.Marshal(filed)
	if err != nil || len(filed) == before {
		return err
	}
	return disk.WriteSynced(path, append([]byte(waiversHeader), data...))
}
