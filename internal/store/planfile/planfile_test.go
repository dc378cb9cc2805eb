package planfile_test

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/internal/store/planfile"
	"okstra/internal/testkit/plantest"
)

func TestAnyTextComesBackAsItWas(t *testing.T) {
	_ = flag.Set("rapid.seed", "1") // the flag is rapid's own
	pieces := []string{"a", " ", "\n", "\t", ": ", " #", "!", "&", "*", "'", `"`, "- ", "[", "{", "null", "true", "1.10", "~", "한", "\u00A0", "\r", "\x1b", "---", "|"}
	rapid.Check(t, func(t *rapid.T) {
		words := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "words"), "")
		plan := plantest.Plan(1)
		plan.Stages[0].Steps[0].Command, plan.Risks = words, []string{words}
		data, err := planfile.Encode(plan)
		if err != nil {
			t.Fatal(err)
		}
		back, err := planfile.Decode(string(data), "plan")
		if err != nil || back.Stages[0].Steps[0].Command != words || back.Risks[0] != words {
			t.Fatalf("%q came back as %q: %v", words, back.Risks, err)
		}
	})
}

func TestWhatYAMLWouldMisreadIsRefusedByLine(t *testing.T) {
	for source, want := range map[string]string{
		"direction: a\nvalidation:\n  - ! grep -q TODO cart.go": "line 3: an entry of validation starts with !",
		"validation:\n  - [ -f cart.go ]":                       "line 2: an entry of validation must be one value",
		"risks:\n  - locking: none":                             "line 2: an entry of risks must be one value",
		"direction: a\ndirecton: b":                             `line 2: the plan has no key "directon"`,
		"risks: [a]\nRisks: [b]":                                "line 2: risks is given twice",
		"stages:\n  - number: one":                              "line 2: number is \"one\", and must be a whole number",
		"stages:\n  - exemption: docs":                          "line 2: exemption is \"docs\", and must be one of: none,",
		"stages:\n  - conformance: {requires: [db, dns]}":       "line 2: an entry of requires is \"dns\", and must be one of: db,",
		"# nothing\n":                                           "unchanged",
	} {
		if _, err := planfile.Decode(source, "plan"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", source, err, want)
		}
	}
}

func TestWhatHasOneMeaningIsRead(t *testing.T) {
	plan, err := planfile.Decode("Stages:\n  - depends_on: 1\n    validation: true\n    exemption: Doc Only\n    conformance: {needs service: yes, requires: [DB, io]}", "plan")
	if err != nil {
		t.Fatal(err)
	}
	if s := plan.Stages[0]; s.DependsOn[0] != 1 || s.Validation[0] != "true" || s.Exemption != "doc-only" || !s.Conformance.NeedsService || s.Conformance.Requires.String() != "db, io" {
		t.Errorf("read as %+v", s)
	}
}
