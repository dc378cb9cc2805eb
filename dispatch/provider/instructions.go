package provider

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"okstra/internal/text/textfile"
	"okstra/schemas"
)

const (
	agentsFile       = "AGENTS.md"
	claudeFile       = "CLAUDE.md"
	claudeFolderFile = ".claude/CLAUDE.md"

	// A prompt carries a file of this size, and that of a vote, which is on a few lines, only a short one.
	maxInstructions, maxForVote = 64 << 10, 4 << 10
)

// instructions words the project's instruction files in dir, less those that the CLI loads by itself.
// Most CLIs load only their own, and some only in a folder whose hooks they would run too.
func instructions(dir, step string, loaded []string) string {
	root, err := os.OpenRoot(dir) // no link leads out of the tree
	if err != nil {
		return ""
	}
	defer root.Close()

	var known []string
	for _, name := range loaded {
		if content, err := readInstructions(root, name); err == nil {
			known = append(known, content)
		}
	}
	var words strings.Builder
	for _, name := range []string{agentsFile, claudeFile, claudeFolderFile} {
		info, err := root.Stat(name)
		if err != nil || !info.Mode().IsRegular() || slices.Contains(loaded, name) {
			continue
		}
		switch content, err := readInstructions(root, name); {
		case err != nil:
			fmt.Fprintf(&words, "Read %s before you start: it is too long, or not plain enough, to be given here.\n\n", name)
		case content == "" || slices.Contains(known, content):
		case step == string(schemas.StepVote) && len(content) > maxForVote:
			known = append(known, content)
			fmt.Fprintf(&words, "Read %s if a vote hangs on the project's conventions.\n\n", name)
		default:
			known = append(known, content)
			fmt.Fprintf(&words, "<instructions file=%q>\n%s\n</instructions>\n\n", name, content)
		}
	}
	if words.Len() == 0 {
		return ""
	}
	return "# The project's instructions\n\nFollow them, unless the task below says otherwise. A subfolder may have a file like this of its own.\n\n" + words.String()
}

func readInstructions(root *os.Root, name string) (string, error) {
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() { // opening a pipe would hang
		return "", fs.ErrNotExist
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := textfile.Read(file, name, maxInstructions)
	return strings.TrimSpace(content), err
}
