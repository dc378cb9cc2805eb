package analysis

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

const gif = "GIF89a\x00;"

func TestAWorkerGetsItsEffortAndTheTasksScreenshots(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	desk := gittest.At(t, t.TempDir())
	desk.Write(gittest.Files{"Screen Shot, 1.png": gif, "copy.gif": gif})
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "cart", "--workers", "alpha@high:llama3:8b@q4,beta",
		"--attach", desk.Dir+"/Screen Shot, 1.png", "--attach", desk.Dir+"/copy.gif").Want(0)
	if err := os.RemoveAll(desk.Dir); err != nil {
		t.Fatal(err)
	}
	p.Okstra("run", "error-analysis", "--task", "cart").Want(0)

	for _, c := range p.Calls(schemas.StepAnalyse) {
		var input struct{ Images []string }
		if err := json.Unmarshal(c.RawInput, &input); err != nil || len(input.Images) != 1 || filepath.Base(input.Images[0]) != "Screen-Shot-1.gif" {
			t.Fatalf("the images are %q (%v)", input.Images, err)
		}
		if kept, _ := os.ReadFile(input.Images[0]); string(kept) != gif || !strings.Contains(c.Prompt, input.Images[0]) {
			t.Errorf("the image is %q, and the prompt:\n%s", kept, c.Prompt)
		}
		if told := slices.Contains(c.Env, "OKSTRA_EFFORT=high") && slices.Contains(c.Env, "OKSTRA_MODEL=llama3:8b@q4"); told != (c.Worker == "alpha") {
			t.Errorf("%s has the environment %q", c.Worker, c.Env)
		}
	}
}

func TestAWrongEffortOrScreenshotStartsNothing(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	files := gittest.Files{"notes.png": "text", "cut.png": "\x89PNG\r\n\x1a\n", "big.gif": gif + strings.Repeat("x", 5_000_000)}
	var many string
	for name := range strings.SplitSeq("abcdefghi", "") {
		files[name], many = gif+name, many+" --attach "+name
	}
	p.Write(files)
	for flags, want := range map[string]string{
		"--attach gone.png":     "there is no image gone.png",
		"--attach .":            "not a file",
		"--attach notes.png":    "not a PNG",
		"--attach cut.png":      "cut short",
		"--attach big.gif":      "may be 5 MB",
		many:                    "takes 8 images",
		"--workers claude@hihg": "choose from low, medium",
		"--workers gemini@high": "own settings",
	} {
		p.Okstra(append([]string{"run", "error-analysis", rig.Brief}, strings.Fields(flags)...)...).Want(2, want)
	}
	if _, err := os.Stat(filepath.Join(p.Dir, ".okstra", "tasks")); err == nil {
		t.Error("a task was made")
	}
	p.Okstra("run", "error-analysis", rig.Brief, "--dry-run", "--workers", "claude:opus@high,codex@max").Want(0, "write claude@high:opus", "codex@max")
}
