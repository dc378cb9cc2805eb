package console

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func (d *desk) inLocale(locale string, args ...string) {
	d.t.Helper()
	d.Start(append([]string{"env", "LANG=" + locale, rig.Binary}, args...)...)
}

func TestAKoreanLocaleChangesTheScreensAndNothingElse(t *testing.T) {
	d := sit(t)
	release := d.hold(schemas.StepAnalyse, asking("Which region?"))
	d.inLocale("ko_KR.UTF-8", "run", "error-analysis", rig.Brief, "--task", task)
	d.see("✓ 접수 ─ ● 분석 ─ ○ 투표", "실행 중 2", "beta 워커가 코드를 읽기 시작합니다.", working, "━┓╭─ ● beta")
	d.press("l", "phase-4-dispatch worker=beta")
	release()
	d.see("질문 · C-001", "Which region?", "1 Europe (권장)", "enter 보내기")
	d.press("Enter", "✓ 완료")
	d.press("Escape", "작업 1개", "[전체 1]")
	d.Keys("ㅂ") // q, with a Korean input method on
	d.exits(0)

	hangul := func(r rune) bool { return r >= '가' && r <= '힣' }
	dir := filepath.Join(d.project.Dir, ".okstra", "tasks", task, "runs", "error-analysis", "*")
	prompts, _ := filepath.Glob(filepath.Join(dir, "prompts", "*"))
	stored, _ := filepath.Glob(filepath.Join(dir, "*.json*"))
	if len(prompts) == 0 || len(stored) < 2 {
		t.Fatalf("found the prompts %q, and %q for the journal and the report", prompts, stored)
	}
	for _, path := range append(prompts, stored...) {
		if content, err := os.ReadFile(path); err != nil || strings.ContainsFunc(string(content), hangul) {
			t.Errorf("%s has Korean, or cannot be read: %v", path, err)
		}
	}
}

func TestTheConfigsLanguageBeatsTheLocale(t *testing.T) {
	d := sit(t)
	d.project.Configure("language: en")
	d.inLocale("ko_KR.UTF-8")
	d.see("No tasks yet.")
	d.quit(0)
	d.project.Configure("language: ko")
	d.inLocale("en_US.UTF-8")
	d.see("아직 작업이 없습니다.")
	d.quit(0)
}
