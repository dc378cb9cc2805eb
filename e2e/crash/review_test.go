package crash

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// A posting is a review of a pull request that ends in comments on it, through the real gh and a mock of GitHub.
type posting struct {
	*rig.Project
	hub *ghtest.Hub
}

func newPosting(t *testing.T) posting {
	p := posting{rig.New(t, gittest.Files{"README.md": "A shop.\n"}), ghtest.NewHub(t)}
	p.Env = append(slices.Concat(p.Env, p.hub.Env), "GH_REPO="+ghtest.HubHost+"/owner/project")
	p.Configure("workers: [alpha, beta]\nqa: {test: grep -q average cart.go}")
	p.AddOrigin()
	p.hub.Open(ghtest.Pull{Owner: "sam", Branch: "cart", Base: "main", Commit: p.Commit("Average the cart", rig.ShopFiles())})
	p.Script(rig.Diagnose)
	return p
}

// leg runs one command, which is to die at point if it has one. It returns the number of events in the journal.
func (p posting) leg(at point, args ...string) (rig.Result, int) {
	usual := p.Env
	defer func() { p.Env = usual }()
	if at.event > 0 {
		p.Env = slices.Concat(usual, at.env())
	}
	result := p.Okstra(args...)
	journal, _ := os.ReadFile(filepath.Join(p.Dir, ".okstra/tasks/default/review-pr-1/runs/review/001/journal.jsonl"))
	return result, strings.Count(string(journal), "\n")
}

var (
	reviewing = []string{"review", "1", "--post", "--run-code"}
	agreeing  = []string{"answer", "review-pr-1", "C-001", "post"}
	resuming  = []string{"resume", "review-pr-1"}
)

func (p posting) ending() string {
	report := p.Show()
	paths, _ := filepath.Glob(filepath.Join(p.RunDir(report), "workers/*/result.json"))
	answers := slices.DeleteFunc(paths, func(path string) bool {
		result, _ := disk.ReadJSON[struct{ Failure, Answer string }](path)
		return result.Failure != "" || result.Answer == ""
	})
	var comments []int
	for _, review := range p.hub.Reviews() {
		comments = append(comments, len(review.Comments))
	}
	findings, _ := json.MarshalIndent(report.Findings, "", " ")
	return fmt.Sprintf("%s, %d answers, comments %v\n%s\n%s", report.Verdict, len(answers), comments, report.Summary, findings)
}

func TestCrashSweepOfAReview(t *testing.T) {
	t.Parallel()
	whole := newPosting(t)
	result, asked := whole.leg(point{}, reviewing...)
	result.Want(3)
	_, agreed := whole.leg(point{}, agreeing...)
	result, ended := whole.leg(point{}, resuming...)
	result.Want(1)
	want := whole.ending()
	rig.Contains(t, "the review without a crash", want, "FAIL, 4 answers, comments [2]", string(schemas.FullConsensus))

	// The first line is torn in the other sweep. After it, there is a run to resume.
	before := slices.DeleteFunc(points("", asked), func(p point) bool { return p.event == 1 })
	before = sample(seeded(t), before, 3)
	// A torn line among the first few of the last leg is a review that was posted, and is not on record.
	var after []point
	for event := 1; event <= ended-agreed && (soak || event <= 3); event++ {
		after = append(after, point{event: event, torn: true})
	}
	for i := range max(len(before), len(after)) {
		t.Run(fmt.Sprint("pass ", i), func(t *testing.T) {
			t.Parallel()
			p := newPosting(t)
			if i < len(before) {
				t.Logf("a crash before the answer, at %+v", before[i])
				result, _ := p.leg(before[i], reviewing...)
				result.Want(-1)
				p.Okstra(resuming...).Want(3)
			} else {
				p.Okstra(reviewing...).Want(3)
			}
			p.Okstra(agreeing...).Want(0)
			if i < len(after) {
				t.Logf("a crash after the answer, at %+v", after[i])
				result, _ := p.leg(after[i], resuming...)
				result.Want(-1)
			}
			p.Okstra(resuming...).Want(1)
			if diff := cmp.Diff(want, p.ending()); diff != "" {
				t.Errorf("the ending differs (-whole +resumed):\n%s", diff)
			}
		})
	}
}
