package reading

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"okstra/internal/report"
	"okstra/internal/testkit/reporttest"
	"okstra/schemas"
	"okstra/tui/internal/look"
)

const sampleDiff = `diff --git a/cart/total.go b/cart/total.go
index 1111111..2222222 100644
--- a/cart/total.go
+++ b/cart/total.go
@@ -8,4 +8,4 @@ func average(items []Item) int {
 		sum += item.Price // 가격을 더한다, 그리고 이 줄은 화면의 너비보다 훨씬 더 깁니다
 	}
--- a removed line that looks like a header
+	return sum / len(items)
 }
\ No newline at end of file
diff --git a/old name.txt b/a new name.txt
similarity index 100%
rename from old name.txt
rename to a new name.txt
diff --git "a/\355\225\234.png" "b/\355\225\234.png"
new file mode 100644
Binary files /dev/null and "b/\355\225\234.png" differ
diff --git "a/say \"hi\".txt" "b/say \"hi\".txt"
deleted file mode 100644
--- "a/say \"hi\".txt"` + "\t" + `
+++ /dev/null
@@ -1 +0,0 @@
-hi` + "\x1b[2J" + `
--- plain.txt` + "\t2026-03-02" + `
+++ plain.txt
@@ -0,0 +1 @@
+from diff -u
`

func views(r schemas.Report, width int) map[string][]string {
	theme := look.New(true)
	all := map[string][]string{
		"report":   Report(theme, report.Reader{}, r, width),
		"finding":  Finding(theme, report.Reader{}, r.Findings[1], width),
		"question": Question(theme, report.Reader{}, r.Clarifications[1], width),
	}
	for _, tab := range Plan(theme, report.Reader{}, *r.Plan, width) {
		all["plan"] = slices.Concat(all["plan"], []string{look.Truncate("=== "+tab.Title, width)}, tab.Lines)
	}
	for _, f := range Diff(theme, sampleDiff, r.Findings, width) {
		head := fmt.Sprintf("=== %s +%d -%d, %d findings", f.Path, f.Added, f.Removed, f.Findings)
		all["diff"] = slices.Concat(all["diff"], []string{look.Truncate(head, width)}, f.Lines)
	}
	return all
}

func uncoloured(lines []string) string { return ansi.Strip(strings.Join(lines, "\n")) + "\n" }

func TestGolden(t *testing.T) {
	r := reporttest.Sample(t)
	for _, name := range []string{"finding", "question", "plan", "diff"} {
		reporttest.Golden(t, name+".txt", uncoloured(views(r, 76)[name]))
	}
	reporttest.Golden(t, "question-narrow.txt", uncoloured(views(r, 32)["question"]))
}

func TestTheConsoleShowsWhatStdoutDoesInColour(t *testing.T) {
	r := reporttest.Sample(t)
	lines := Report(look.New(false), report.Reader{}, r, 80)
	if uncoloured(lines) != (report.Reader{}).Text(r, 80) || !strings.Contains(lines[0], "\x1b[") {
		t.Errorf("got:\n%s", strings.Join(lines, "\n"))
	}
}

var style = regexp.MustCompile("\x1b\\[[0-9;]*m")

func checkLines(t *testing.T, lines []string, width int) {
	t.Helper()
	for _, line := range lines {
		if look.Width(line) > width || strings.ContainsAny(style.ReplaceAllString(line, ""), "\x1b\n\r\t") {
			t.Fatalf("%q is wider than %d, or holds a control character", line, width)
		}
	}
}

func TestEveryViewFitsEveryWidth(t *testing.T) {
	r := reporttest.Sample(t)
	r.Findings[1].Title += "\x1b[2J\t\r\n"
	r.Clarifications[1].Compare.Rows = append(r.Clarifications[1].Compare.Rows, nil, []string{"a", "b", "c", "one too many"})
	r.Plan.Plan.Stages[0].DependsOn = []int{4, 99}
	for width := range 100 {
		for _, lines := range views(r, width) {
			checkLines(t, lines, width)
		}
	}
}

func FuzzDiff(f *testing.F) {
	f.Add(sampleDiff, uint8(20))
	f.Add("diff --git \n@@ - +\n@@ -1,9 +x\n-a\nrename\n\\", uint8(1))
	findings := reporttest.Sample(f).Findings
	f.Fuzz(func(t *testing.T, unified string, width uint8) {
		for _, file := range Diff(look.New(true), unified, findings, int(width)) {
			checkLines(t, file.Lines, int(width))
		}
	})
}
