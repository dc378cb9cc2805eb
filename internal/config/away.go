package config

import (
	"cmp"
	"path/filepath"

	"okstra/internal/sys/disk"
)

const defaultParallel = 3

// Parallel returns how many runs may work at once. That holds over all projects, so only the operator's config has a say.
func Parallel() (int, error) {
	user, err := readFile(filepath.Join(disk.ConfigHome(), "config.yaml"))
	return cmp.Or(user.Parallel, defaultParallel), err
}

// Notify says how the operator is told of a run while no console is open: one of the constants, or a shell command.
type Notify string

// The values of notify that are no command. Left out, it is [NotifyAuto].
const (
	NotifyAuto Notify = "auto"
	NotifyOff  Notify = "off"
)

// Command returns the shell command, or "" if n is none.
func (n Notify) Command() string {
	if n == NotifyAuto || n == NotifyOff {
		return ""
	}
	return string(n)
}

func notify(v value) (Notify, error) {
	switch word, _ := oneOf("auto", "on", "true", "yes", "off", "false", "no")(v); word {
	case "auto", "on", "true", "yes":
		return NotifyAuto, nil
	case "off", "false", "no":
		return NotifyOff, nil
	}
	script, err := v.script()
	return Notify(script), err
}
