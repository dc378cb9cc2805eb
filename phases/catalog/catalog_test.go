package catalog_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"okstra/internal/run"
	"okstra/phases/catalog"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// Every dispatch pays for its template, so that may not grow past this.
const mostTemplateBytes = 6 << 10

// answers returns the schema of each answer that a task type's workers may be asked for.
func answers(taskType lead.TaskType) []*schemas.Schema {
	common := []*schemas.Schema{schemas.For[schemas.Analysis](), schemas.For[schemas.Ballot]()}
	for _, schema := range taskType.Answers {
		common = append(common, schema())
	}
	return common
}

// duties lists those of the profile's roles, and those that a step names itself.
func duties(taskType lead.TaskType) []string {
	duties := slices.Clone(taskType.Duties)
	for _, seat := range taskType.Roles {
		duties = append(duties, seat.Duty)
	}
	if taskType.Rounds > 0 {
		duties = append(duties, "vote")
	}
	return duties
}

func readTemplate(t *testing.T, name string) string {
	t.Helper()
	source, err := os.ReadFile("../../prompts/" + name + ".md")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func TestEveryTypeIsWholeAndRoutesToRealTypes(t *testing.T) {
	names := []string{schemas.Done}
	for _, taskType := range catalog.Types() {
		if slices.Contains(names, taskType.Name) {
			t.Errorf("%s is listed twice", taskType.Name)
		}
		names = append(names, taskType.Name)
	}
	for _, taskType := range catalog.Types() {
		if taskType.About == "" || taskType.Conduct == nil || taskType.Conclude == nil || len(taskType.Phases) == 0 || len(taskType.Routes) == 0 {
			t.Errorf("%s lacks its about line, conduct, conclusion, phases or routes", taskType.Name)
		}
		if _, writes := taskType.Seat(run.RoleWriter); writes && taskType.Answers == nil {
			t.Errorf("%s does not list the schema of its report", taskType.Name)
		}
		for _, route := range taskType.Routes {
			if !slices.Contains(names, route) {
				t.Errorf("%s routes to %q, which is no task type", taskType.Name, route)
			}
		}
	}
}

func TestEveryDutyHasATemplateAndEveryTemplateADuty(t *testing.T) {
	used := []string{"ask", "translate"} // which are no task type's, and are among the shortest
	for _, taskType := range catalog.Types() {
		used = append(used, duties(taskType)...)
	}
	for _, duty := range used {
		prompt := prompts.Prompt{Duty: duty, Data: map[string]int{"Round": 2}, Schema: schemas.For[schemas.Analysis]()}
		if _, err := prompt.Text(prompts.Templates()); err != nil {
			t.Error(err)
		}
	}
	files, _ := filepath.Glob("../../prompts/duties/*.md")
	for _, file := range files {
		if !slices.Contains(used, strings.TrimSuffix(filepath.Base(file), ".md")) {
			t.Errorf("no task type uses %s, so its size goes unchecked", file)
		}
	}
}

// The sources are measured, with every branch in them, so no prompt can hold more template text.
func TestNoDispatchHasMoreThanItsShareOfTemplate(t *testing.T) {
	for _, taskType := range catalog.Types() {
		var shape int
		for _, schema := range answers(taskType) {
			shape = max(shape, len(schema.Shape()))
		}
		for _, duty := range duties(taskType) {
			source := readTemplate(t, "contract") + readTemplate(t, "duties/"+duty)
			if strings.Contains(source, `{{template "report"`) {
				source += readTemplate(t, "report")
			}
			shape := shape
			if duty == "vote" { // its answer is the same in every type
				shape = len(schemas.For[schemas.Ballot]().Shape())
			}
			size := len(source) + shape
			t.Logf("%s, %s: %d bytes", taskType.Name, duty, size)
			if size > mostTemplateBytes {
				t.Errorf("%s, %s: %d bytes of template and %d of shape are over %d", taskType.Name, duty, len(source), shape, mostTemplateBytes)
			}
		}
	}
}

func TestEverySchemaCompilesAndIsStrict(t *testing.T) {
	for _, taskType := range catalog.Types() {
		for _, schema := range answers(taskType) {
			source := lead.JSON(schema)
			if err := compile(source); err != nil {
				t.Errorf("%s: %v", taskType.Name, err)
			}
			var root strictSchema
			decoder := json.NewDecoder(bytes.NewReader(source))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&root); err != nil || root.Type != "object" {
				t.Errorf("%s: a schema is no object, or goes beyond the strict keywords: %v", taskType.Name, err)
			}
			root.check(t, taskType.Name+": answer")
		}
	}
}

func compile(source []byte) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("answer.json", document); err != nil {
		return err
	}
	_, err = compiler.Compile("answer.json")
	return err
}

// A strictSchema has only keywords that Codex's server takes in strict mode.
type strictSchema struct {
	Type, Description    string
	Enum, Required       []string
	Items                *strictSchema
	Properties           map[string]strictSchema
	AdditionalProperties *bool
}

func (s strictSchema) check(t *testing.T, path string) {
	t.Helper()
	switch s.Type {
	case "object":
		if s.AdditionalProperties == nil || *s.AdditionalProperties {
			t.Errorf("%s allows other keys", path)
		}
		if keys := slices.Sorted(maps.Keys(s.Properties)); len(keys) == 0 || !slices.Equal(keys, slices.Sorted(slices.Values(s.Required))) {
			t.Errorf("%s has the keys %q, and requires %q", path, keys, s.Required)
		}
		for key, property := range s.Properties {
			property.check(t, path+"."+key)
		}
	case "array":
		if s.Items == nil {
			t.Fatalf("%s does not say what it holds", path)
		}
		s.Items.check(t, path+"[]")
	case "string", "integer", "boolean":
	default:
		t.Errorf("%s has the type %q", path, s.Type)
	}
}
