package config

import (
	"path/filepath"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text/textfile"
)

// ProjectFile is where a project keeps its config, from its root.
const ProjectFile = ".okstra/config.yaml"

// Judging is the config under which a change is checked when nobody can be asked.
type Judging struct {
	Config
	// FromBase says that the project's part is the base's, and differs from the checkout's.
	FromBase bool
	// Unread says that qa or the set-up is one that the operator has not trusted. Withheld says that more than those awaits trust.
	Unread, Withheld bool
	// SetsSetup says that worktree.setup is set, if only to "".
	SetsSetup bool
}

// LoadJudging is [Load] if the operator has trusted the project's commands. Otherwise the project's part is atBase, the text of the file
// before the change, so that no change rewrites what judges it. If that is not trusted either, its qa and set-up count, and nothing that opens the sandbox.
// Services that are not trusted are an error.
func LoadJudging(projectRoot, atBase string) (j Judging, err error) {
	project, err := readDocument(projectFile(projectRoot))
	if err != nil {
		return j, err
	}
	if len(project.config.commands()) == 0 || untrusted(projectRoot, Config{}, project.config) != nil {
		base := document{path: ProjectFile + " of the base"}
		if base.text, err = textfile.Read(strings.NewReader(atBase), base.path, maxSize); err == nil {
			base.config, err = parse(base.text, base.path)
		}
		if err != nil {
			return j, err
		}
		if len(base.config.commands())+len(project.config.commands()) > 0 {
			j.FromBase, project = base.text != project.text, base
		}
	}
	if j.Config, err = overOperators(projectRoot, project.config); err != nil {
		return j, err
	}
	if j.Untrusted != nil && len(project.config.Services) > 0 { // without them, the tests would fail for no fault of the change
		return j, j.Untrusted
	}
	if own := (Config{QA: project.config.QA, Worktree: Worktree{Setup: project.config.Worktree.Setup}}); j.Untrusted != nil {
		j.Unread, j.Withheld = len(own.commands()) > 0, len(j.Untrusted.Commands) > len(own.commands())
		j.Config = j.under(own)
	}
	user, err := readDocument(filepath.Join(disk.ConfigHome(), "config.yaml"))
	j.SetsSetup = project.sets("worktree", "setup") || user.sets("worktree", "setup")
	return j, err
}
