package field

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/sys/desktop"
)

// An Edit is a visit of an [Area]'s text to the operator's editor.
type Edit struct {
	// Command runs the editor.
	Command *exec.Cmd

	area *Area
	path string
}

// Edit writes the text to a file for the editor.
func (a *Area) Edit() (Edit, error) {
	file, err := os.CreateTemp("", "okstra-*.md")
	if err == nil {
		_, err = file.WriteString(a.Value())
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return Edit{}, fmt.Errorf("write the text for the editor: %w", err)
	}
	return Edit{Command: desktop.Editor(file.Name(), 0), area: a, path: file.Name()}, nil
}

// Finish takes the text back, given how the editor ended. After a failure the file stays, and the error names it.
func (e Edit) Finish(ended error) error {
	if ended != nil {
		return say.Errorf("editor %q: %w; check $VISUAL and $EDITOR. What it saved is in %s", desktop.EditorName(), ended, e.path)
	}
	data, err := os.ReadFile(e.path)
	if err == nil {
		err = e.area.Set(strings.TrimRight(string(data), "\r\n"))
	}
	if err != nil {
		return fmt.Errorf("read %s back: %w", e.path, err)
	}
	return os.Remove(e.path)
}
