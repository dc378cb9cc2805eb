package released

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

const (
	oldTests = "tests/test_old.py"
	keptTest = "def test_kept():\n    assert 1 + 1 == 2\n"
	oldTest  = "\n\ndef test_old():\n    assert sorted([2, 1]) == [1, 2]\n"

	solved = `{"summary": "The part is added.", "cause": "It was forgotten.", "commitMessage": "fix: add the part",
		"test": {"command": "sh test/part.sh", "files": ["test/part.sh"]}}`

	// stagedPlan takes the conformance of its two stages, and further steps for the first.
	stagedPlan = `{"summary": "Two stages add the part and its price.", "next": {"phase": "implementation", "rationale": "It is planned."}, "body": {
		"direction": "Add the part, then its price.", "testSeams": ["the files"], "noVariationReason": "There is one way.",
		"files": [{"path": "part.txt", "action": "create", "summary": "The part."}, {"path": "test/part.sh", "action": "create", "summary": "Its test."},
			{"path": "price.txt", "action": "create", "summary": "The price."}, {"path": "test/price.sh", "action": "create", "summary": "Its test."}],
		"stages": [{"number": 1, "title": "Add the part", "exemption": "none", "exitContract": "The part is there.", "validation": ["sh test/part.sh"],
			"conformance": %[1]s, "steps": [
			{"action": "RED: test the part", "files": ["test/part.sh"], "command": "sh test/part.sh", "outcome": "FAIL",
				"cases": {"success": "there", "boundary": "empty", "failure": "absent"}},
			{"action": "GREEN: write the part", "files": ["part.txt"], "command": "sh test/part.sh", "outcome": "PASS"}%[3]s]},
			{"number": 2, "title": "Price the part", "dependsOn": [1], "exemption": "none", "exitContract": "The price is there.", "validation": ["sh test/price.sh"],
			"conformance": %[2]s, "steps": [
			{"action": "RED: test the price", "files": ["test/price.sh"], "command": "sh test/price.sh", "outcome": "FAIL",
				"cases": {"success": "there", "boundary": "empty", "failure": "absent"}},
			{"action": "GREEN: write the price", "files": ["price.txt"], "command": "sh test/price.sh", "outcome": "PASS"}]}],
		"validation": ["sh test/part.sh", "sh test/price.sh"], "rollback": ["Revert the commits."],
		"requirements": [{"id": "R-001", "statement": "There is a part.", "stage": 1, "step": 2},
			{"id": "R-002", "statement": "It has a price.", "stage": 2, "step": 2}]}}`
	exempt  = `{"exemption": "It has no interface."}`
	needsDB = `{"command": "echo 'QA-RESULT: FAIL'; echo 'REQ R-001: FAIL: nothing is listening'", "requires": "db"}`
	needsNo = `{"command": "grep -q '5 euros' price.txt && echo 'QA-RESULT: PASS' && echo 'REQ R-002: PASS'", "requires": "none (no db)"}`
	retire  = `, {"action": "Remove test_old, which the new test makes needless", "files": ["` + oldTests + `"], "command": "sh test/part.sh", "outcome": "PASS"}`
)

// diligent plays workers who do good work and agree, in the tasks of the second fixture.
func diligent(t *testing.T) func(*rig.Call) any {
	return func(c *rig.Call) any {
		switch task, taskType := c.Input.Task, c.Input.TaskType; {
		case c.Step == schemas.StepExecute:
			return execute(t, c)
		case c.Step == "ask":
			return rig.Raw(`{"summary": "The part was forgotten.", "evidence": [{"path": "part.txt", "line": 1, "quote": "the part"}]}`)
		case c.Step == "translate":
			return asItIs(t, c)
		case c.Step == schemas.StepVerify && taskType != implementation, c.Step == schemas.StepAnalyse && taskType == "review":
			return rig.Raw(noFindings)
		case c.Step == schemas.StepReport && taskType == planning && task == "shop/stack":
			return rig.Raw(fmt.Sprintf(stagedPlan, exempt, exempt, ""))
		case c.Step == schemas.StepReport && taskType == planning && task == "shop/worded-plan":
			return rig.Raw(fmt.Sprintf(stagedPlan, needsDB, needsNo, retire))
		default:
			return agreeable(t)(c)
		}
	}
}

// execute adds the part. Where there is one already, a stage prices it, and a revision adds a numbered note.
func execute(t *testing.T, c *rig.Call) any {
	tree := gittest.At(t, c.Dir)
	_, err := os.Stat(filepath.Join(c.Dir, "test", "part.sh"))
	switch staged := c.Input.TaskType == implementation; {
	case staged && strings.Contains(string(c.RawInput), "RED: test the price") && err == nil:
		tree.Write(gittest.Files{"price.txt": "5 euros\n", "test/price.sh": "grep -q euros price.txt\n"})
		return rig.Raw(`{"summary": "Done.", "checks": [], "commitMessage": "feat: price the part"}`)
	case staged:
		if c.Input.Task == "shop/worded-plan" {
			tree.Write(gittest.Files{oldTests: keptTest})
		}
		return agreeable(t)(c)
	case strings.Contains(c.Input.Task, "revis") && err == nil:
		text := tree.Read("part.txt")
		note := fmt.Sprint("note-", strings.Count(text, "\n"))
		tree.Write(gittest.Files{"part.txt": text + note + "\n", "test/" + note + ".sh": "grep -q " + note + " part.txt\n"})
		return rig.Raw(strings.NewReplacer("test/part", "test/"+note, "add the part", "add a note", "The part", "A note").Replace(solved))
	default:
		tree.Write(part(map[string]string{"alpha": "the part\n", "beta": "the part\nand a spare\n"}[c.Worker]))
		return rig.Raw(solved)
	}
}

// asItIs translates each passage into itself.
func asItIs(t *testing.T, c *rig.Call) any {
	type passage struct {
		ID   int    `json:"id"`
		Text string `json:"text"`
	}
	return decoded[struct {
		Passages []passage `json:"passages"`
	}](t, string(c.RawInput))
}

// but has the release's workers change their usual answer to a step, or what they have written for it.
func (p *project) but(step schemas.Step, change func(c *rig.Call, usual any) any) {
	p.Script(func(c *rig.Call) any {
		answer := p.release.workers(p.t)(c)
		if c.Step == step {
			return change(c, answer)
		}
		return answer
	})
}

// alphaFindsNoPrice is a change for [project.but].
func alphaFindsNoPrice(c *rig.Call, usual any) any {
	if c.Worker == "alpha" {
		return rig.Raw(`{"findings": [` + noPrice + `]}`)
	}
	return usual
}
