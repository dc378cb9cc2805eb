package report

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/reporttest"
	"okstra/schemas"
)

func TestFigures(t *testing.T) {
	for _, test := range [][2]string{
		{Cost(schemas.Usage{}), "unknown"},
		{Cost(schemas.Usage{Input: 9}), "unknown"},
		{Cost(schemas.Usage{Cost: new(0.0), Unpriced: true}), "unknown"},
		{Cost(schemas.Usage{Cost: new(0.0)}), "$0.00"},
		{Cost(schemas.Usage{Cost: new(0.00001)}), "< $0.0001"},
		{Cost(schemas.Usage{Cost: new(0.004)}), "$0.0040"},
		{Cost(schemas.Usage{Cost: new(0.84)}), "$0.84"},
		{Cost(schemas.Usage{Cost: new(0.84), Unpriced: true}), "≥ $0.84"},
		{Tokens(999), "999"},
		{Tokens(18_200), "18.2k"},
		{Tokens(999_950), "1.0M"},
		{Duration(400 * time.Millisecond), "0.4s"},
		{Duration(59_600 * time.Millisecond), "1m00s"},
		{Duration(65 * time.Minute), "1h05m"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}

func TestGolden(t *testing.T) {
	reporttest.Golden(t, "report.md", string(Markdown(reporttest.Sample(t))))
	reporttest.Golden(t, "report.txt", (Reader{}).Text(reporttest.Sample(t), 80))
}

func TestSaveWritesAllThree(t *testing.T) {
	dir, r := store.RunDir(t.TempDir()), reporttest.Sample(t)
	if err := (Reader{}).Save(dir, r); err != nil {
		t.Fatal(err)
	}
	saved, err := disk.ReadJSON[schemas.Report](dir.Report("json"))
	if diff := cmp.Diff(r, saved); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if entries, _ := os.ReadDir(string(dir)); len(entries) != 4 { // with the sums of a plan's three
		t.Errorf("the folder holds %v", entries)
	}
	html, _ := os.ReadFile(dir.Report("html"))
	rest := string(html)
	for _, want := range []string{"plan ready", "C-002", "<svg", `href="#F-001"`, `id="F-001"`, `class="cited"`, `style="left:55.2%;width:16.8%"`} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("the page lacks %q, or has it too early", want)
		}
	}
	for _, outside := range []string{"<script", "<link", "src=", "http", "ZgotmplZ"} {
		if strings.Contains(strings.Replace(string(html), "http-equiv", "", 1), outside) {
			t.Errorf("the page holds %q", outside)
		}
	}
}

func TestUnfinishedRuns(t *testing.T) {
	var s run.State
	for _, event := range []run.Event{
		run.IntakeDone{},
		run.Started{Setup: run.Setup{Ref: run.Ref{Task: "a/b"}, Workers: []run.Worker{{ID: "x"}}}},
		run.DispatchStarted{Name: "x1", Worker: "x"},
		run.FindingsRaised{Findings: []schemas.Finding{{ID: "F-001", Authors: []string{"x"}}}},
		run.Halted{Status: schemas.Interrupted},
	} {
		s = s.Apply(run.Record{At: time.Unix(1e9, 0), Event: event})
		if html, err := (Reader{}).HTML(s.Report()); err != nil || strings.Contains(string(html), "NaN") {
			t.Errorf("after %T: %v\n%s", event, err, html)
		}
	}
	for _, want := range []string{"interrupted", "okstra resume a/b", "in the queue", "unknown"} {
		if got := (Reader{}).Text(s.Report(), 0); !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestVerdictEndsWithTheCommandToRun(t *testing.T) {
	for want, change := range map[string]func(*schemas.Report){
		"":                                  func(*schemas.Report) {},
		"okstra approve shop/empty-cart":    func(r *schemas.Report) { r.Clarifications = nil },
		"okstra run --task shop/empty-cart": func(r *schemas.Report) { r.Next.Status = schemas.NextReady },
		"okstra run implementation-planning --task shop/empty-cart": func(r *schemas.Report) {
			r.Next.Status, r.Rerun = schemas.NextReady, []string{"C-001"}
		},
	} {
		r := reporttest.Sample(t)
		change(&r)
		if blocks := parts(r)[0].Blocks; blocks[len(blocks)-1].Code != want {
			t.Errorf("got %q, want %q", blocks[len(blocks)-1].Code, want)
		}
	}
}

func TestAWorkerStandsByItsLastValidVote(t *testing.T) {
	vote := func(finding string, verdict schemas.Verdict) schemas.Vote {
		return schemas.Vote{Finding: finding, Worker: "w", Verdict: verdict}
	}
	for want, votes := range map[string][]schemas.Vote{
		page.Absent: nil,
		page.Alert:  {vote("F-001", schemas.VerificationError)},
		page.Plus:   {vote("F-001", schemas.Supplement), vote("F-001", schemas.VerificationError)},
		page.Done:   {vote("F-001", schemas.Disagree), vote("F-001", schemas.Agree)},
		page.Failed: {vote("F-002", schemas.Disagree), vote("F-001", schemas.Agree)},
	} {
		if got := standMark(schemas.Finding{ID: "F-001", Merged: []string{"F-002"}, Authors: []string{"a", "b"}, Votes: votes}, "w"); got != want {
			t.Errorf("%v: got %s, want %s", votes, got, want)
		}
	}
}

func TestNoPartOfACommandIsHidden(t *testing.T) {
	plan := schemas.PlanRecord{Plan: schemas.Plan{Validation: []string{"true \x1b]0;; touch x\a"}}}
	if got, want := Plan(plan).Commands.Code, `$ "true \x1b]0;; touch x\a"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkOutputs(b *testing.B) {
	for _, n := range []int{50, 500} {
		r := reporttest.Sample(b)
		r.Findings = slices.Repeat(r.Findings[:2], n/2)
		for name, render := range map[string]func(){
			"markdown": func() { Markdown(r) }, "text": func() { (Reader{}).Text(r, 80) }, "html": func() { _, _ = (Reader{}).HTML(r) },
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					render()
				}
			})
		}
	}
}

func TestTheOperatorsWordOnAFindingCountsInTheReport(t *testing.T) {
	for option, want := range map[string][]string{
		"":              {"0 upheld, 0 rejected, 1 undecided"},
		run.HoldsOption: {"1 upheld, 0 rejected, 0 undecided", "upheld by the operator"},
		run.FailsOption: {"0 upheld, 1 rejected, 0 undecided", "rejected by the operator"},
	} {
		question := schemas.Clarification{Key: run.FindingKey("F-001")}.Offering(schemas.Choice{ID: option, Label: "that"})
		question.Status, question.Picked = schemas.Answered, question.Options
		r := schemas.Report{Findings: []schemas.Finding{{ID: "F-001", Class: schemas.Contested}}, Clarifications: []schemas.Clarification{question}}
		drawn := string(Markdown(r))
		for _, words := range want {
			if !strings.Contains(drawn, words) || option != "" && strings.Count(drawn, "undecided") > 1 {
				t.Errorf("with %q, want %q and no other word on it in:\n%s", option, words, drawn)
			}
		}
	}
}

func TestAQuestionOnAHeldChangeIsNotSaidToBlockNothing(t *testing.T) {
	ofWorker := schemas.Clarification{Question: schemas.Question{Blocks: schemas.BlocksNothing}}
	own := ofWorker.Offering(schemas.Choice{ID: "mend", Label: "no"})
	if got := []string{stake(ofWorker), stake(own)}; !slices.Equal(got, []string{"blocks nothing", ""}) {
		t.Errorf("got %q", got)
	}
}
