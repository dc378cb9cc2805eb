package team

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// Skill is the instructions for a host.
//
//go:embed SKILL.md
var Skill string

// seal ends an installed skill. Its digest tells one that an older okstra wrote from one that somebody has edited.
func seal(skill string) string {
	return fmt.Sprintf("%s%s%s -->\n", skill, sealStart, text.Digest(skill))
}

const sealStart = "\n<!-- okstra skill --install: "

// Install puts the skill where Claude Code and Codex look for an operator's own, and returns the files.
// If either holds something that okstra did not write, neither is touched.
func Install() ([]string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, dir := range []string{cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), filepath.Join(home, ".agents")} {
		path := filepath.Join(dir, "skills", "okstra", "SKILL.md")
		there, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if skill, _, _ := strings.Cut(string(there), sealStart); len(there) > 0 && string(there) != seal(skill) && string(there) != Skill {
			return nil, fmt.Errorf("%s has been edited, or is not okstra's, so nothing was installed; move it away and try again", path)
		}
		paths = append(paths, path)
	}
	for _, path := range paths {
		if err := disk.Write(path, []byte(seal(Skill))); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
