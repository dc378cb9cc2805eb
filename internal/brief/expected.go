package brief

import (
	"strings"

	"okstra/internal/text"
)

var (
	valuesTitle = text.Pattern(`(?i)\bexpected values\b|기대 ?값`)
	codeSpan    = text.Pattern("`([^`]+)`")
)

// An Expectation is a setting that a file of the project is to have, such as "replicas: 3".
type Expectation struct {
	File    string `json:"file"`
	Setting string `json:"setting"`
}

// Expectations reads the items under an "Expected values" heading. Each names a file and then its settings,
// all in backticks, or a file, a colon and one setting.
func (b Brief) Expectations() (all []Expectation) {
	for _, item := range under(b.passages(), valuesTitle()) {
		spans := codeSpan().FindAllStringSubmatch(item, -1)
		if len(spans) > 1 {
			for _, span := range spans[1:] {
				all = append(all, Expectation{spans[0][1], span[1]})
			}
		} else if file, setting, ok := strings.Cut(strings.ReplaceAll(item, "`", ""), ": "); ok && !strings.Contains(file, " ") {
			all = append(all, Expectation{file, setting})
		}
	}
	return all
}
