package report

import (
	"strings"
	"testing"

	"okstra/internal/testkit/reporttest"
	"okstra/schemas"
)

func TestAReviewLeadsWithItsVerdictAndFoldsTheRest(t *testing.T) {
	r := reporttest.Sample(t)
	if (Reader{}).Lead(r, 80) != (Reader{}).Text(r, 80) {
		t.Error("the report of another task type is folded")
	}
	r.TaskType, r.Status, r.Notices, r.Rerun = "review", schemas.Blocked, []string{"One worker failed."}, nil
	r.Sections = []schemas.Section{{Title: "<b>Ran</b>", Blocks: []schemas.Block{{Code: strings.Repeat("a line of a log\n", 700)}}}}
	lead := Reader{}.Lead(r, 80)
	if strings.Count(lead, "\n") > 24 || !strings.Contains(lead, "One worker failed.") || !strings.HasSuffix(lead, "add --all to read them.\n") {
		t.Errorf("the lead is:\n%s", lead)
	}
	page, err := Reader{}.HTML(r)
	if err != nil {
		t.Fatal(err)
	}
	for format, drawn := range map[string]string{"HTML": string(page), "Markdown": string(Markdown(r))} {
		open, folds, _ := strings.Cut(drawn, "<details")
		if strings.Contains(open, "a line of a log") || !strings.Contains(folds, "a line of a log") || !strings.Contains(open, "One worker failed.") {
			t.Errorf("%s folds the wrong parts", format)
		}
		if strings.Count(drawn, "<details") != strings.Count(drawn, "</details>") || strings.Contains(drawn, "<b>Ran") {
			t.Errorf("%s has broken markup", format)
		}
	}
	r.Status, r.Clarifications = schemas.AwaitingInput, []schemas.Clarification{{ID: "C-009", Status: schemas.Open, Detail: "a long diff", Question: schemas.Question{Statement: "Push it?"}}}
	if lead := (Reader{}).Lead(r, 80); !strings.Contains(lead, "Push it?") || !strings.Contains(lead, "okstra answer") || strings.Contains(lead, "a long diff") {
		t.Errorf("the lead of a run that waits is:\n%s", lead)
	}
}

func TestAFailedChangeIsNotCalledBlocked(t *testing.T) {
	for verdict, want := range map[string]string{"FAIL": "✗ FAIL", "undecided": "✗ undecided · blocked"} {
		var r schemas.Report
		r.Status, r.Verdict = schemas.Blocked, verdict
		if got := headline(r, Reader{}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
