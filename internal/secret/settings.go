package secret

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"gopkg.in/yaml.v3"

	"okstra/internal/text"
)

// settingsOf reads a file's entries. One that its format's parser refuses is read line by line, as its own program may be more lenient.
func settingsOf(name, content string) []setting {
	trimmed, base := strings.TrimSpace(content), path.Base(name)
	if found := fromJSON(trimmed); found != nil {
		return found
	}
	if ext := strings.ToLower(path.Ext(name)); ext == ".yaml" || ext == ".yml" {
		if found := fromYAML(content); found != nil {
			return found
		}
	}
	// A file may be one token, and nothing else.
	if bare := strings.TrimRight(trimmed, "="); !strings.ContainsAny(bare, "=: \t\n") {
		return []setting{{base, trimmed}}
	}
	found := fromLines(base, content)
	if keysIn(content) != nil {
		found = append(found, setting{base, content})
	}
	return found
}

// under names an entry of a table. One in a table called secrets is a secret, whatever its own name.
func under(table, key string) string {
	if slices.Contains([]string{"secrets", "passwords", "credentials", "tokens", "keys", "api_keys", "apikeys"}, strings.ToLower(table)) {
		return table + "." + key
	}
	return key
}

func fromJSON(content string) (found []setting) {
	if !strings.ContainsAny(content[:min(1, len(content))], "{[/") {
		return nil
	}
	var root any
	if standard, err := hujson.Standardize([]byte(content + "\n")); err != nil || json.Unmarshal(standard, &root) != nil {
		return nil
	}
	var walk func(name string, node any)
	walk = func(name string, node any) {
		switch node := node.(type) {
		case string:
			found = append(found, setting{name, node})
		case []any:
			for _, item := range node {
				walk(name, item)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(node)) {
				walk(under(name, key), node[key])
			}
		}
	}
	walk("", root)
	return found
}

func fromYAML(content string) (found []setting) {
	var walk func(name string, node *yaml.Node)
	walk = func(name string, node *yaml.Node) {
		if node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode {
			node = node.Alias
		}
		if entry := assignment().FindStringSubmatch(node.Value); name == "environment" && entry != nil { // a list of NAME=value
			found = append(found, setting{entry[1], entry[2]})
		} else if node.Kind == yaml.ScalarNode {
			found = append(found, setting{name, node.Value})
		}
		for i, inner := range node.Content {
			if node.Kind != yaml.MappingNode {
				walk(name, inner)
			} else if i%2 == 1 {
				walk(under(name, node.Content[i-1].Value), inner)
			}
		}
	}
	for documents := yaml.NewDecoder(strings.NewReader(content)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); err != nil {
			if !errors.Is(err, io.EOF) {
				return nil
			}
			return found
		}
		walk("", &document)
	}
}

var (
	// assignment is a line of dotenv, INI, TOML, properties, .npmrc or a shell. One that is commented out still holds its secret.
	assignment = text.Pattern(`^[\s\p{Zs}#;{-]*(?:(?:export|set|const)\s+|//\S*:)?["']?([\w.-]+)["']?[\s\p{Zs}]*[=:][\s\p{Zs}]*(.*)`)
	inQuotes   = text.Pattern("^(?:\"((?:[^\"\\\\]|\\\\.)*)\"|'([^']*)'|`([^`]*)`|“([^”]*)”|‘([^’]*)’)")
	comment    = text.Pattern(`\s[#;].*`)
	netrcLogin = text.Pattern(`\bpassword\s+(\S+)`)
)

func fromLines(file, content string) (found []setting) {
	var section string
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		entry := assignment().FindStringSubmatch(line)
		switch login := netrcLogin().FindStringSubmatch(line); {
		case strings.HasPrefix(line, "["):
			section = strings.Trim(line, "[] ")
		case login != nil && strings.HasSuffix(file, "netrc"):
			found = append(found, setting{"password", login[1]})
		case file == ".pgpass" && strings.Count(line, ":") >= 4:
			found = append(found, setting{"password", strings.SplitN(line, ":", 5)[4]})
		case entry != nil && strings.HasPrefix(entry[2], "//"): // a URL on a line of its own
			found = append(found, setting{"password", text.URLPassword(line)})
		case entry != nil:
			for _, value := range readings(entry[2]) {
				found = append(found, setting{under(section, entry[1]), value})
			}
		}
	}
	return found
}

// readings returns what a program may take the text behind an equals sign for.
func readings(written string) []string {
	quoted := inQuotes().FindStringSubmatch(written)
	if quoted == nil {
		return []string{strings.TrimSpace(strings.TrimLeft(comment().ReplaceAllString(written, ""), `"'`))}
	}
	value := strings.Join(quoted[1:], "")
	if unescaped, err := strconv.Unquote(quoted[0]); err == nil && unescaped != value {
		return []string{value, unescaped}
	}
	return []string{value}
}
