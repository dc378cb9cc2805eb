package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/text"
)

// claudeSettings is the part of Claude Code's settings that --restricted must not
// take away: the user's login and model, and what anyone forbids. It grants no tool.
type claudeSettings struct {
	Env                 map[string]json.RawMessage `json:"env,omitempty"`
	APIKeyHelper        string                     `json:"apiKeyHelper,omitempty"`
	AWSAuthRefresh      string                     `json:"awsAuthRefresh,omitempty"`
	AWSCredentialExport string                     `json:"awsCredentialExport,omitempty"`
	GCPAuthRefresh      string                     `json:"gcpAuthRefresh,omitempty"`
	ForceLoginMethod    string                     `json:"forceLoginMethod,omitempty"`
	ForceLoginOrgUUID   json.RawMessage            `json:"forceLoginOrgUUID,omitempty"`
	Model               string                     `json:"model,omitempty"`
	EffortLevel         string                     `json:"effortLevel,omitempty"`
	Permissions         claudePermissions          `json:"permissions,omitzero"`
}

type claudePermissions struct {
	Deny []string `json:"deny,omitempty"`
	// Ask forbids too, since nobody is there to say yes.
	Ask []string `json:"ask,omitempty"`
}

// carriedClaudeSettings returns the user's settings, with the project's prohibitions added. Those come from
// the operator's checkout too, as the worker's tree lacks ignored files and may hold a change that drops a rule.
func carriedClaudeSettings(r Request) (claudeSettings, error) {
	home := claudeFolder.real()
	carried, err := readClaudeSettings(filepath.Join(home, "settings.json"))
	if err != nil {
		return carried, err
	}
	var all claudePermissions
	add := func(p claudePermissions, base string) {
		all.Deny = append(all.Deny, r.movedRules(p.Deny, base)...)
		all.Ask = append(all.Ask, r.movedRules(p.Ask, base)...)
	}
	add(carried.Permissions, "/"+home)
	for _, dir := range []string{r.Dir, r.Project} {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			if dir == "" {
				continue
			}
			project, err := readClaudeSettings(filepath.Join(dir, ".claude", name))
			if err != nil {
				return carried, err
			}
			add(project.Permissions, ".")
		}
	}
	slices.Sort(all.Deny)
	slices.Sort(all.Ask)
	carried.Permissions = claudePermissions{Deny: slices.Compact(all.Deny), Ask: slices.Compact(all.Ask)}
	return carried, nil
}

// readClaudeSettings passes over a file that cannot be read, as Claude Code does, unless it was meant to forbid something.
func readClaudeSettings(path string) (settings claudeSettings, err error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return settings, nil
	}
	content, _ := os.ReadFile(path)
	settings, ok := decode[claudeSettings](bytes.TrimPrefix(content, []byte("\ufeff")))
	if !ok && bytes.Contains(content, []byte(`"deny"`)) {
		return settings, fmt.Errorf("%s is not valid JSON, so its deny rules would not hold; mend it", path)
	}
	return settings, nil
}

var pathRule = text.Pattern(`^(Read|Edit|Write|Glob|Grep)\((.+)\)$`)

// movedRules keeps rules true in another settings file, and in the worker's tree. In a rule, //x is an
// absolute path, ./x starts where the CLI runs, and /x starts at base, which depends on the file.
func (r Request) movedRules(rules []string, base string) []string {
	var moved []string
	for _, rule := range rules {
		parts := pathRule().FindStringSubmatch(rule)
		if parts == nil {
			moved = append(moved, rule)
			continue
		}
		tool, path := parts[1], parts[2]
		if strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") {
			path = base + path
		}
		moved = append(moved, tool+"("+path+")")
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = "/" + os.Getenv("HOME") + "/" + rest
		}
		if rest, ok := strings.CutPrefix(path, "/"+r.Project+"/"); ok && r.Project != "" {
			moved = append(moved, tool+"(./"+rest+")")
		}
	}
	return moved
}
