package lang

import (
	"testing"

	"okstra/internal/lang/say"
)

func TestATextIsWordedByItsID(t *testing.T) {
	w := Wording{Foreign: func(text string) bool { return text == "Findings" }, Said: map[string]say.Sentence{}, Book: NewPhrasebook([]Entry{
		{English: "passed", Text: "통과"}, {English: "Findings", Text: "발견 사항"}, {English: "%d checks", Text: "검사 %d개"},
		{English: "Run: %v.", Text: "실행: %v."}, {English: "It said: %s", Text: "말: %s"}, {English: "Branch %w is at %w.", Text: "%[2]w에 %[1]w 브랜치."},
		{English: "Ran %v.", Text: "예전 실행: %v.", File: "released.yaml"}, {English: "Run: %s.", Text: "예전: %s.", File: "released.yaml"},
	})}
	stored := func(id string, args ...string) string {
		s := say.Sentence{ID: id, Args: args}
		w.Said[s.English()] = s
		return s.English()
	}
	for _, c := range []struct{ rule, text, want string }{
		{"a literal is its own id", "passed", "통과"},
		{"okstra's own words nest", say.F("Run: %s.", say.Join([]string{say.F("%d checks", 2), "passed"}, "; ")), "실행: 검사 2개; 통과."},
		{"names change their order, and are not looked up", say.F("Branch %s is at %.4s.", "passed", "3f2a9c"), "3f2a에 passed 브랜치."},
		{"nor is a text that is passed on", say.F("It said: %s", say.F("%d checks", 3)), "말: 3 checks"},
		{"nor one in backticks", say.F("%s `%s`", "passed", "passed"), "통과 `passed`"},
		{"nor what a worker wrote", say.F("Run: %s.", "Findings"), "실행: Findings."},
		{"a clause may gain a full stop", say.F("%d checks.", 4), "검사 4개."},
		{"a sentence may lose it", "Branch passed is at 3f2a", "3f2a에 passed 브랜치"},
		{"English without an id is not read", "Run: 5 checks.", "Run: 5 checks."},
		{"an id without a line stays whole", say.F("Unheard of: %s", "passed"), "Unheard of: passed"},
		{"an id that has been reworded keeps its line", stored("Ran %s.", "passed"), "예전 실행: 통과."},
		{"a stored sentence that lacks an argument stays", stored("Branch %s is at %s.", "main"), "Branch main is at ."},
		{"so does one that is its own argument", stored("%s", "again"), "again"},
	} {
		if got := w.Of(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.rule, got, c.want)
		}
	}
}
