package services

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
)

// longestUp allows for pulling and building images.
const longestUp = 20 * time.Minute

// A Stack says which containers are to run.
type Stack struct {
	// Tree has the Compose files, and all that they include and read.
	Tree  string
	Files []string
	Only  []string
	// Overrides holds NAME=value entries, for the files' ${NAME} and for containers that have such a variable.
	Overrides []string
	Timeout   time.Duration
}

// A Container is one of a stack's, as the engine sees it.
type Container struct {
	Service string `json:"service"`
	ID      string `json:"id"`
	// State is the engine's word, such as running or exited. Health is empty without a health check.
	State    string `json:"state"`
	Health   string `json:"health,omitempty"`
	ExitCode int    `json:"exitCode"`
	Ports    []Port `json:"ports,omitempty"`
}

// Done reports whether it has ended well, as a migration does.
func (c Container) Done() bool { return c.State == "exited" && c.ExitCode == 0 && c.Health == "" }

// Ready reports whether it has done its work, or is as well as the engine can tell.
func (c Container) Ready() bool {
	return c.Done() || c.State == "running" && (c.Health == "" || c.Health == "healthy")
}

func (in *Instance) file() string { return filepath.Join(in.Dir, "compose.yaml") }

func (in *Instance) compose(ctx context.Context, args ...string) error {
	return in.Engine.drive(ctx, append([]string{"--project-name", in.Name(), "--file", in.file()}, args...)...)
}

// Up starts the stack, or brings it up to date, and returns its containers once all are ready.
func (in *Instance) Up(ctx context.Context, s Stack) (containers []Container, err error) {
	engine := in.Engine
	if engine == nil {
		if engine, err = FindEngine(ctx); err != nil {
			return nil, err
		}
	}
	file, err := in.ownFile(ctx, engine, s)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(os.MkdirAll(in.Dir, 0o700), os.Chmod(in.Dir, 0o700), disk.Write(in.file(), file)); err != nil {
		return nil, err
	}
	in.Engine = engine
	if err := in.save(); err != nil {
		return nil, err
	}
	// Compose itself waits for the health of what a container depends on, so the checks are run meanwhile.
	starting, started := context.WithTimeout(ctx, longestUp)
	checked := make(chan error)
	go func() {
		checked <- await(starting, longestUp, 2*time.Second, func() (bool, error) {
			if in.checksHealth() {
				containers, _ := in.Containers(starting)
				checkHealth(starting, containers)
			}
			return !in.checksHealth(), nil
		})
	}()
	err = in.compose(starting, "up", "--detach", "--build", "--remove-orphans", "--quiet-pull")
	started()
	if <-checked; err != nil {
		containers, _ = in.Containers(ctx)
		return nil, cmp.Or(in.fault(ctx, containers), err)
	}
	var late Container
	err = await(ctx, s.Timeout, time.Second/4, func() (done bool, err error) {
		if containers, err = in.Containers(ctx); err != nil {
			return false, err
		}
		if in.checksHealth() {
			checkHealth(ctx, containers)
		}
		for _, late = range containers {
			if !late.Ready() || late.Health == "" && len(late.Ports) > 0 && !answers(net.DialTimeout("tcp4", sandbox.Loopback(late.Ports[0].Number), time.Second)) {
				err = in.fault(ctx, containers)
				return false, err
			}
		}
		return true, nil
	})
	if err != nil && late.ID != "" && in.fault(ctx, containers) == nil {
		err = fmt.Errorf("%s: %w%s", late.Service, err, in.logOf(ctx, late))
	}
	return containers, err
}

// checksHealth reports whether that falls to okstra. Without systemd, podman never runs a health check.
func (in *Instance) checksHealth() bool {
	return in.Engine.Program == podman && !disk.Exists("/run/systemd/system")
}

func checkHealth(ctx context.Context, containers []Container) {
	for _, c := range containers {
		if c.State == "running" && !c.Ready() {
			_, _ = output(ctx, nil, podman, "healthcheck", "run", c.ID) // the next look shows what came of it
		}
	}
}

// fault describes the first container that has failed for good.
func (in *Instance) fault(ctx context.Context, containers []Container) error {
	for _, c := range containers {
		if c.State == "exited" && !c.Done() {
			return fmt.Errorf("%s exited with code %d%s", c.Service, c.ExitCode, in.logOf(ctx, c))
		}
	}
	return nil
}

func (in *Instance) logOf(ctx context.Context, c Container) string {
	said, _ := exec.CommandContext(ctx, in.Engine.Program, "logs", "--tail", "20", c.ID).CombinedOutput()
	return strings.TrimRight("\n"+text.Tail(text.Clean(string(said)), longestSaid), "\n")
}

// inspected is the part of `inspect` that both engines print.
type inspected struct {
	ID     string
	Config struct {
		Labels      map[string]string
		Healthcheck struct{ Test []string }
	}
	State struct {
		Status   string
		ExitCode int
		Health   struct{ Status string }
	}
	NetworkSettings struct {
		Ports map[string][]struct{ HostPort string }
	}
}

// Containers asks the engine for the instance's, and sorts them by service.
func (in *Instance) Containers(ctx context.Context) ([]Container, error) {
	ids, err := output(ctx, nil, in.Engine.Program, "ps", "--all", "--quiet", "--filter", "label=com.docker.compose.project="+in.Name())
	if err != nil || strings.TrimSpace(ids) == "" {
		return nil, err
	}
	described, err := output(ctx, nil, append([]string{in.Engine.Program, "container", "inspect"}, strings.Fields(ids)...)...)
	var all []inspected
	if err := cmp.Or(err, json.Unmarshal([]byte(described), &all)); err != nil {
		return nil, err
	}
	containers := make([]Container, len(all))
	for i, seen := range all {
		c := Container{Service: seen.Config.Labels["com.docker.compose.service"], ID: seen.ID, State: seen.State.Status, ExitCode: seen.State.ExitCode}
		if test := seen.Config.Healthcheck.Test; len(test) > 0 && test[0] != "NONE" {
			c.Health = cmp.Or(seen.State.Health.Status, "starting")
		}
		for _, port := range in.Usual {
			if bound := seen.NetworkSettings.Ports[strconv.Itoa(port.Target)+"/tcp"]; port.Service == c.Service && len(bound) > 0 && c.State == "running" {
				port.Number, _ = strconv.Atoi(bound[0].HostPort)
				port.Address = sandbox.Loopback(port.Number)
				c.Ports = append(c.Ports, port)
			}
		}
		containers[i] = c
	}
	slices.SortFunc(containers, func(a, b Container) int { return cmp.Or(cmp.Compare(a.Service, b.Service), cmp.Compare(a.ID, b.ID)) })
	return containers, nil
}

func (in *Instance) down() error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*enginePatience)
	defer cancel()
	if err := in.compose(ctx, "down", "--volumes", "--remove-orphans", "--rmi", "local", "--timeout", "0"); err != nil {
		return errors.Join(fmt.Errorf("remove the containers of %s", in.Name()), err)
	}
	return nil
}
