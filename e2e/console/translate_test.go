package console

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/report/translate"
	"okstra/schemas"
)

func passagesOf(t *testing.T, c *rig.Call) []translate.Passage {
	var input struct{ Passages []translate.Passage }
	if err := json.Unmarshal(c.RawInput, &input); err != nil {
		t.Error(err)
	}
	return input.Passages
}

// translating is a scripted translator, which puts each passage through reword.
func translating(t *testing.T, reword func(string) string) func(*rig.Call) any {
	return func(c *rig.Call) any {
		var answer translate.Answer
		for _, p := range passagesOf(t, c) {
			answer.Passages = append(answer.Passages, translate.Translated{ID: p.ID, Text: reword(p.Text)})
		}
		return answer
	}
}

func TestTranslatingAReport(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepReport {
			return rig.Diagnose(c)
		}
		draft := rig.Diagnosis()
		draft.Questions = []schemas.Question{{Kind: schemas.KindDecision, Statement: "What of an empty cart?", Blocks: schemas.BlocksNothing}}
		return draft
	})
	p.Okstra("run", "error-analysis", rig.Brief, "--task", task).Want(0)
	file := filepath.Join(p.Dir, ".okstra", "tasks", task, "runs", "error-analysis", "001", "report.fr.md")
	read := func() string {
		content, _ := os.ReadFile(file)
		return string(content)
	}
	dispatches := func() int { return len(p.Calls(translate.Step)) }
	quoting := translating(t, func(s string) string { return "«" + s + "»" })

	t.Run("bad input costs no dispatch", func(t *testing.T) {
		for _, refused := range [][]string{{}, {task}, {"fr/ca"}, {task, "../fr"}, {"fr", "--worker", "nobody"}, {"fr", "--run", "7"}} {
			p.Okstra(append([]string{"translate"}, refused...)...).Want(2)
		}
		rig.Equal(t, "dispatches", dispatches(), 0)
	})
	t.Run("one that loses an id is not written, and the error names it", func(t *testing.T) {
		p.Script(translating(t, strings.NewReplacer("F-001", "C-001").Replace))
		rig.Contains(t, "the refusal", p.Okstra("translate", "fr").Want(1).Stderr, "lost F-001")
		rig.Equal(t, "the file", read(), "")
	})
	t.Run("one dispatch writes a file beside the report, and changes nothing else", func(t *testing.T) {
		p.Script(quoting)
		before, shown := dispatches(), p.Okstra("show", "--json").Want(0).Stdout
		rig.Contains(t, "the path", p.Okstra("translate", task, "fr", "--run", "1", "--worker", "gamma").Want(0).Stdout, "001/report.fr.md")
		rig.Equal(t, "dispatches", dispatches(), before+1)
		rig.Equal(t, "the translator", p.Calls(translate.Step)[before].Worker, "gamma")
		rig.Contains(t, "the file", read(), "## «Verdict»", "«An empty cart divides by zero.»", "return total / count")
		rig.Equal(t, "the report", p.Okstra("show", "--json").Want(0).Stdout, shown)
		rig.Equal(t, "the replies", strings.TrimSpace(p.Okstra("ask", "--list", "--json").Want(0).Stdout), "[]")
	})
	t.Run("it is skipped if the file is there", func(t *testing.T) {
		before := dispatches()
		rig.Contains(t, "the result", p.Okstra("translate", "FR", "--json").Want(0).Stdout, `"skipped": true`)
		rig.Equal(t, "dispatches", dispatches(), before)
	})
	t.Run("of a report that changed, only what is new is sent", func(t *testing.T) {
		p.Okstra("answer", task, "C-001", "Refuse it, politely.").Want(0)
		p.Okstra("translate", "fr").Want(0)
		sent := fmt.Sprint(passagesOf(t, p.Calls(translate.Step)[dispatches()-1]))
		if !strings.Contains(sent, "Refuse it, politely.") || strings.Contains(sent, "divides by zero") {
			t.Errorf("sent: %s", sent)
		}
		rig.Contains(t, "the file", read(), "«Refuse it, politely.»", "«An empty cart divides by zero.»")
	})
	t.Run("a change outside the prose costs no dispatch, and the earlier file is kept", func(t *testing.T) {
		p.Okstra("rename", task, "basket").Want(0)
		file = strings.Replace(file, task, "shop/basket", 1)
		before, earlier := dispatches(), read()
		var result translate.Result
		if err := json.Unmarshal([]byte(p.Okstra("translate", "fr", "--json").Want(0).Stdout), &result); err != nil {
			t.Fatal(err)
		}
		kept, _ := os.ReadFile(result.Replaced)
		rig.Equal(t, "the earlier file", string(kept), earlier)
		rig.Equal(t, "dispatches", dispatches(), before)
		rig.Contains(t, "the file", read(), "## «Verdict»", "shop/basket")
	})
}
