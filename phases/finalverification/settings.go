package finalverification

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"okstra/internal/brief"
	"okstra/internal/code/source"
	"okstra/internal/lang/say"
	"okstra/internal/text"
)

var (
	settingsFile = text.Pattern(`(?i)\.(ya?ml|toml|ini|conf|cfg|properties|tf|tfvars|env)$|(^|/)(\.env[\w.-]*|Dockerfile[\w.-]*|Procfile|[\w.-]*(config|settings)[\w.-]*\.json)$|(^|/)(config|deploy\w*|k8s|helm)/.*\.json$`)
	lockFile     = text.Pattern(`(?i)lock\.\w+$`)
	setting      = text.Pattern(`^\s*(?:export |ENV |- )?["']?([\w./-]+)["']?\s*[:=]\s*(.*?)\s*(?:\s#.*)?$`)
)

// isSettings reports whether a file configures or deploys the product.
func isSettings(file string) bool {
	return settingsFile().MatchString(file) && !lockFile().MatchString(file) && source.RoleOf(file) != source.Test
}

// A heldValue is a value of the brief, and what the commit has in its place.
type heldValue struct {
	brief.Expectation
	Holds bool `json:"holds,omitempty"`
	// Found are the values that the file gives the same key.
	Found  []string `json:"found,omitempty"`
	NoFile bool     `json:"noFile,omitempty"`
}

func (v heldValue) String() string {
	switch {
	case v.Holds:
		return fmt.Sprintf("%s has `%s`", v.File, v.Setting)
	case v.NoFile:
		return say.F("%s is to have `%s`, and is not in the commit", v.File, v.Setting)
	case len(v.Found) > 0:
		return say.F("%s is to have `%s`, and has `%s`", v.File, v.Setting, text.Head(strings.Join(v.Found, "`, `"), 200))
	default:
		return say.F("%s is to have `%s`, which was not found in it", v.File, v.Setting)
	}
}

// hold looks for a setting in its file. Where a key comes several times, each must have the value.
func hold(want brief.Expectation, content string) heldValue {
	v := heldValue{Expectation: want}
	match := setting().FindStringSubmatch(want.Setting)
	if match == nil {
		v.Holds = strings.Contains(text.Line(content), text.Line(want.Setting))
		return v
	}
	for _, pair := range settingsIn(want.File, content) {
		if strings.HasSuffix("."+pair[0], "."+match[1]) {
			v.Found = append(v.Found, pair[1])
		}
	}
	v.Holds = len(v.Found) > 0 && !slices.ContainsFunc(v.Found, func(value string) bool { return value != bare(match[2]) })
	return v
}

func bare(value string) string { return strings.Trim(value, `"',; `) }

// settingsIn returns each key of a file with its value. A nested key has its parents before it, with dots.
func settingsIn(file, content string) (pairs [][2]string) {
	if slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file)) {
		for documents := yaml.NewDecoder(strings.NewReader(content)); ; {
			var document yaml.Node
			if documents.Decode(&document) != nil {
				break
			}
			pairs = append(pairs, flatten("", &document)...)
		}
	}
	if pairs != nil {
		return pairs
	}
	var section string
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if match := setting().FindStringSubmatch(line); match != nil {
			pairs = append(pairs, [2]string{section + "." + match[1], bare(match[2])})
		} else if strings.HasPrefix(line, "[") {
			section = strings.Trim(line, "[]")
		}
	}
	return pairs
}

func flatten(key string, node *yaml.Node) (pairs [][2]string) {
	if node.Kind == yaml.ScalarNode {
		return [][2]string{{key, node.Value}}
	}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode {
			pairs = append(pairs, flatten(key, child)...)
		} else if i%2 == 1 {
			pairs = append(pairs, flatten(key+"."+node.Content[i-1].Value, child)...)
		}
	}
	return pairs
}
