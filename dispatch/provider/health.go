package provider

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/secret"
	"okstra/internal/text"
)

const (
	checkProgram = "program"
	checkVersion = "version"
	checkEffort  = "effort"
	checkLogin   = "login"
	checkSandbox = "sandbox"

	// checkTimeout is long because a Node CLI takes many seconds to start on a busy machine.
	checkTimeout   = 30 * time.Second
	checkPipeGrace = time.Second
	maxCheckDetail = 300
)

// Health is the state of one provider on this machine.
type Health struct {
	Name    string  `json:"name"`
	Path    string  `json:"path,omitempty"`
	Version string  `json:"version,omitempty"`
	Checks  []Check `json:"checks"`
}

// A Check is named "program", "version", "effort", "login" or "sandbox". One that failed has a remedy.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}

var (
	uncheckedLogin = Check{Name: checkLogin, OK: true, Detail: "not checked: this CLI can tell only by a model request"}
	versionNumber  = text.Pattern(`\d+\.\d+[\w.+-]*`)
)

// Examine looks at a provider without making a model request, so a login that
// passes is present, but may have expired. A program of the config is found, not run.
func Examine(ctx context.Context, spec Spec) Health {
	health := Health{Name: spec.Name}
	c, err := lookup(spec)
	if err != nil {
		health.Checks = []Check{{Name: checkProgram, Detail: "unknown provider", Remedy: err.Error()}}
		return health
	}
	if health.Path, err = find(c.program); err != nil {
		health.Checks = []Check{{Name: checkProgram, Detail: say.F("%s was not found", c.program), Remedy: c.install}}
		return health
	}
	health.Checks = []Check{{Name: checkProgram, OK: true, Detail: health.Path}}
	if len(spec.Command) > 0 || len(spec.ACP) > 0 {
		return health
	}

	e := examiner{ctx, c, health.Path}
	output, err := e.run("--version")
	if err != nil {
		health.Checks = []Check{{Name: checkProgram, Detail: "it does not start: " + explain(output, err), Remedy: c.install}}
		return health
	}
	health.Version = versionNumber().FindString(output)
	if older(health.Version, c.least) {
		health.Checks = append(health.Checks, Check{
			Name: checkVersion, Detail: "older than " + c.least + ", the oldest that okstra is known to work with", Remedy: "Update it. " + c.install,
		})
	}
	if err := spec.CheckEffort(); err != nil {
		health.Checks = append(health.Checks, Check{Name: checkEffort, Detail: err.Error(), Remedy: "Mend providers." + spec.Name + ".effort in the config"})
	}
	if c.checks == nil {
		health.Checks = append(health.Checks, uncheckedLogin)
	} else {
		health.Checks = append(health.Checks, c.checks(e)...)
	}
	return health
}

// older compares the numbers that two versions start with. A version that is not known is not older.
func older(version, least string) bool {
	numbers := func(version string) []int {
		all := make([]int, 3)
		_, _ = fmt.Sscanf(version, "%d.%d.%d", &all[0], &all[1], &all[2]) // what is left out is 0
		return all
	}
	return version != "" && slices.Compare(numbers(version), numbers(least)) < 0
}

// An examiner runs a CLI's own checks.
type examiner struct {
	ctx     context.Context
	cli     *cli
	program string
}

func (e examiner) run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(e.ctx, checkTimeout)
	defer cancel()
	// In an empty folder, no project's settings or hooks come into play.
	dir, err := os.MkdirTemp("", "okstra-check-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	cmd := exec.CommandContext(ctx, e.program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, slices.Concat(os.Environ(), e.cli.env, shimsLast()), checkPipeGrace
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = cmp.Or(ctx.Err(), err)
	}
	return string(output), err
}

func (e examiner) byCommand(name, good, remedy string, args ...string) Check {
	output, err := e.run(args...)
	if err != nil {
		return Check{Name: name, Detail: explain(output, err), Remedy: remedy}
	}
	return Check{Name: name, OK: true, Detail: good}
}

func (e examiner) loginByCommand(args ...string) Check {
	check := e.byCommand(checkLogin, "a credential is present", e.cli.login, args...)
	if strings.HasPrefix(check.Detail, "{") {
		check.Detail = "not logged in"
	}
	return check
}

func explain(output string, err error) string {
	output = secret.OfEnv().Redact(text.Line(output))
	return cmp.Or(text.Head(output, maxCheckDetail), err.Error())
}
