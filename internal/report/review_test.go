package report

import (
	"crypto/sha256"
	"encoding/base64"
	"html"
	"strings"
	"testing"

	"okstra/schemas"
)

func TestAReviewsFormRunsOnlyItsOwnScriptAndKeepsWorkersTextAsText(t *testing.T) {
	const hostile = `</textarea></script><script>alert(1)</script>"><img src=x>`
	r := schemas.Report{Task: "shop/map", Clarifications: []schemas.Clarification{
		{ID: "C-001", Status: schemas.Open, Reviewable: []schemas.Reviewable{{ID: "PC-001", Name: hostile, Statement: hostile}}},
	}}
	render := func() string {
		page, err := (Reader{}).HTML(r)
		if err != nil {
			t.Fatal(err)
		}
		return string(page)
	}
	page := render()
	if strings.Count(page, "<script") != 1 || strings.Contains(page, "<img") || !strings.Contains(page, `data-id="PC-001"`) {
		t.Fatalf("the page is:\n%s", page)
	}
	_, script, _ := strings.Cut(page, "<script>")
	script, _, _ = strings.Cut(script, "</script>")
	sum := sha256.Sum256([]byte(script))
	policy := "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; form-action 'none'"
	if !strings.Contains(html.UnescapeString(page), policy) {
		t.Errorf("the page's policy is not %s", policy)
	}
	r.Clarifications[0].Status = schemas.Answered
	if strings.Contains(render(), "script") {
		t.Error("a report that awaits no review has a script")
	}
}
