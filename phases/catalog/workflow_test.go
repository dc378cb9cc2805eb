package catalog_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/phases/catalog"
	"okstra/phases/lead"
)

var update = flag.Bool("update", false, "write the listing of each workflow number that has none")

// A stored run is resumed by its steps' keys, read by their shapes, and answered by its options.
// So none of these may change under one number.
func TestAWorkflowChangesOnlyWithItsNumber(t *testing.T) {
	for _, taskType := range catalog.Types() {
		path := filepath.Join("testdata", fmt.Sprintf("%s.%d.txt", taskType.Name, taskType.Workflow))
		now := listing(taskType)
		stored, err := os.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist) && *update:
			err = os.WriteFile(path, []byte(now), 0o600)
		case err == nil && string(stored) != now:
			err = fmt.Errorf("it has changed, so raise its workflow number, as docs/architecture.md says (-listed +now):\n%s", cmp.Diff(string(stored), now))
		}
		if err != nil {
			t.Errorf("%s: %v", taskType.Name, err)
		}
	}
}

func listing(taskType lead.TaskType) string {
	var lines []string
	for _, step := range taskType.AllSteps() {
		spec := step.Spec()
		lines = append(lines, fmt.Sprintf("step %s since %d: %s", spec.Key, spec.Since, shape(spec.Result, nil)))
	}
	for _, choice := range taskType.AllChoices() {
		lines = append(lines, fmt.Sprintf("option %s: %s", choice.ID, choice.Label))
	}
	for _, schema := range answers(taskType) {
		lines = append(lines, "answer "+schema.Shape())
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n") + "\n"
}

// shape spells out how a value of type t is stored. Within are the structs that it is a part of.
func shape(t reflect.Type, within []reflect.Type) string {
	switch {
	case t.Kind() == reflect.Pointer:
		return shape(t.Elem(), within)
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Map:
		return "[" + shape(t.Elem(), within) + "]"
	case t.Kind() != reflect.Struct:
		return t.Kind().String()
	case slices.Contains(within, t):
		return "itself"
	}
	var keys []string
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && !field.Anonymous {
			name = field.Name
		}
		if field.IsExported() && name != "" && name != "-" {
			keys = append(keys, name+":"+shape(field.Type, append(slices.Clip(within), t)))
		}
	}
	slices.Sort(keys)
	return "{" + strings.Join(keys, " ") + "}"
}

// A step's error is what tells an absent result from an empty one.
func TestNoTaskTypeDiscardsAStepsError(t *testing.T) {
	discards := regexp.MustCompile(`, _ :?= .*\.(Result|Optional)\(|phases\.Step\(`)
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		if line := discards.Find(source); line != nil {
			t.Errorf("%s: %s", path, line)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
