package config

import (
	"fmt"
	"os"
	"path/filepath"
)

// Unused returns a sentence about a config that lies between the project's root and the folder in it where the operator
// started, or "". Only the root's is read, since commands run at the root and tasks are kept there.
func Unused(root, folder string) string {
	for ; folder != "" && folder != "."; folder = filepath.Dir(folder) {
		if _, err := os.Stat(projectFile(filepath.Join(root, folder))); err == nil {
			return fmt.Sprintf("%s is not used: okstra reads only the %s at the repository's root. Move its settings there, and start its commands with `cd %s &&`.",
				projectFile(folder), projectFile(""), folder)
		}
	}
	return ""
}
