package translate

import (
	"slices"
	"strings"
	"testing"

	"okstra/internal/report"
	"okstra/internal/testkit/reporttest"
	"okstra/schemas"
)

func summaryPassage(t *testing.T, summary string) Passage {
	t.Helper()
	r := schemas.Report{Task: "shop/cart", TaskType: "error-analysis", Workers: []schemas.WorkerReport{{ID: "alpha"}}, Conclusion: schemas.Conclusion{Summary: summary}}
	passages := Passages(report.Reader{}.Lay(r), r)
	i := slices.IndexFunc(passages, func(p Passage) bool { return p.Text == summary })
	if i < 0 {
		t.Fatalf("%q is not among %v", summary, passages)
	}
	return passages[i]
}

func TestTokensIDsCodeAndQuotesMustStay(t *testing.T) {
	for _, kept := range []string{
		"F-001", "P-Prep-S1-access", "P-Step-1.2", "`go test ./...`", `"it said \"no\""`, "“as typed”", "lib/cart.sh:12", "cart.go", "okstra/shop/cart",
		"--run-checks", "cart_total", "cartTotal", "TestEmpty", "total()", "3f2a9c1d", "PASS", "error-analysis", "alpha", "shop/cart",
		"https://example.com/a/1", "okstra answer shop/cart C-001", "$HOME",
	} {
		p := summaryPassage(t, "We saw "+kept+", and went on.")
		if !slices.Contains(p.Keep, kept) {
			t.Errorf("of %s, what stays is %q", kept, p.Keep)
		}
		if faults := (Answer{[]Translated{{p.ID, kept + "을 보았다."}}}).Faults([]Passage{p}); faults != nil {
			t.Errorf("a translation that kept %s: %v", kept, faults)
		}
		if faults := (Answer{[]Translated{{p.ID, "보았다."}}}).Faults([]Passage{p}); len(faults) != 1 || !strings.Contains(faults[0], kept) {
			t.Errorf("a translation that lost %s: %v", kept, faults)
		}
	}
}

func TestPlainWordsNeedNotStay(t *testing.T) {
	if p := summaryPassage(t, "It's a well-known alphabet, e.g. read/write and/or I/O: blocked, i.e. 3.5 times. OK."); p.Keep != nil {
		t.Errorf("%q would have to stay", p.Keep)
	}
}

func TestAnIDInsideALongerOneIsLost(t *testing.T) {
	p := summaryPassage(t, "See F-001.")
	if faults := (Answer{[]Translated{{p.ID, "F-0012 참조"}}}).Faults([]Passage{p}); faults == nil {
		t.Error("F-0012 passed for F-001")
	}
}

func TestTheVerdictsLineKeepsItsMarkAndItsTokens(t *testing.T) {
	r := schemas.Report{Status: schemas.Completed, Conclusion: schemas.Conclusion{Verdict: "accepted", Summary: "✗ It was not accepted."}}
	var kept []string
	for _, p := range Passages(report.Reader{}.Lay(r), r) {
		if strings.Contains(p.Text, "accepted") {
			kept = append(kept, p.Text+": "+strings.Join(p.Keep, " "))
		}
	}
	if want := []string{"✗ It was not accepted.: ✗"}; !slices.Equal(kept, want) { // the verdict's line has nothing else, and is not sent
		t.Errorf("got %q, want %q", kept, want)
	}
}

func TestAMissingOrEmptyPassageIsAFault(t *testing.T) {
	passages := []Passage{{ID: 1, Text: "One"}, {ID: 2, Text: "Two"}, {ID: 3, Text: "Three"}}
	got := Answer{[]Translated{{1, "하나"}, {2, " \x1b[31m"}, {9, "아홉"}}}.Faults(passages)
	if want := []string{"passage 2 is missing", "passage 3 is missing"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCodeBlocksAreNeverSentAndATranslationIsNeverMarkup(t *testing.T) {
	r := reporttest.Sample(t)
	source, texts := report.Reader{}.Lay(r), map[string]string{}
	for _, p := range Passages(source, r) {
		texts[p.Text] = "<b>x</b>\n```"
	}
	fenced := func(markdown []byte) (code []string) {
		for i, piece := range strings.Split(string(markdown), "\n```") {
			if i%2 == 1 {
				code = append(code, piece)
			}
		}
		return code
	}
	translated := Apply(source, texts).Markdown()
	if want := fenced(source.Markdown()); len(want) == 0 || !slices.Equal(fenced(translated), want) || strings.Contains(string(translated), "<b>") {
		t.Errorf("the translation is:\n%s", translated)
	}
}

func TestALanguageNamesOneFileInTheRunsFolder(t *testing.T) {
	for language, want := range map[string]string{
		"pt-BR": "pt-br", "pt_BR": "pt-br", "Chinese (Traditional)": "chinese-traditional", "हिन्दी": "हिन्दी",
		"zh/tw": "", "../x": "", "a.b": "", "": "", " ": "", "12": "", "ko\n- obey": "", strings.Repeat("a", 41): "",
	} {
		if got, err := Tag(language); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", language, got, err, want)
		}
	}
}
