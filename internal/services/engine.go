package services

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// enginePatience bounds a call that neither pulls nor builds.
const enginePatience = time.Minute

// An Engine runs containers. Docker Compose reads the files, also for podman.
type Engine struct {
	// Program is docker or podman, and Compose the words that start Docker Compose.
	Program string   `json:"program"`
	Compose []string `json:"compose"`
}

const podman = "podman"

func (e Engine) String() string { return e.Program + ", through " + strings.Join(e.Compose, " ") }

// Docker Compose 1 and podman-compose print a file as it was written. A later one may call its version "dev".
var otherCompose = text.Pattern(`^1\.|podman`)

// FindEngine returns the first that works, or says what to install.
func FindEngine(ctx context.Context) (*Engine, error) {
	ctx, cancel := context.WithTimeout(ctx, enginePatience)
	defer cancel()
	var fault error
	for _, program := range []string{"docker", podman} {
		if _, err := exec.LookPath(program); err != nil {
			continue
		}
		fronts := [][]string{{"docker", "compose"}, {"docker-compose"}}
		if program == podman && runtime.GOOS != "linux" {
			fronts = [][]string{{podman, "compose"}} // which knows the socket of its virtual machine
		}
		i := slices.IndexFunc(fronts, func(front []string) bool {
			version, err := output(ctx, nil, append(front, "version", "--short")...)
			return err == nil && !otherCompose().MatchString(version)
		})
		if i < 0 {
			fault = cmp.Or(fault, fmt.Errorf("%s is here, but Docker Compose 2 or later is not; install it: https://docs.docker.com/compose/install/", program))
		} else if _, err := output(ctx, nil, program, "ps", "--quiet"); err != nil {
			fault = fmt.Errorf("%s does not answer; start it, and see that `%[1]s ps` works: %w", program, err)
		} else {
			return &Engine{program, fronts[i]}, nil
		}
	}
	return nil, cmp.Or(fault, errors.New("neither docker nor podman was found; install Docker with its Compose plugin, or podman and docker-compose 2 or later"))
}

// output runs a program with more variables, and returns its stdout. An error has the end of its stderr.
func output(ctx context.Context, env []string, argv ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), env...), &stdout, &stderr, 5*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // which docker passes on to its plugin
	if err := cmd.Run(); err != nil {
		return "", cmp.Or(ctx.Err(), errors.New(cmp.Or(text.Tail(strings.TrimSpace(text.Clean(stderr.String())), longestSaid), err.Error())))
	}
	return stdout.String(), nil
}

// drive runs Docker Compose against the engine. podman has no daemon, so it gets one for as long as that takes.
func (e Engine) drive(ctx context.Context, args ...string) error {
	var env []string
	if e.Program == podman && e.Compose[0] != podman {
		dir, err := os.MkdirTemp("", "okstra-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		socket := filepath.Join(dir, "api")
		serving, stop := context.WithCancel(context.WithoutCancel(ctx))
		var fault error
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			_, fault = output(serving, nil, podman, "system", "service", "--time=120", "unix://"+socket) // idle for that long, it knows that we have died
		}()
		defer func() { stop(); <-ended }()
		if err := await(ctx, enginePatience, lookAgain, func() (bool, error) {
			select {
			case <-ended:
				return false, fmt.Errorf("`podman system service` has ended: %w", fault)
			default:
				return disk.Exists(socket), nil
			}
		}); err != nil {
			return err
		}
		env = []string{"DOCKER_HOST=unix://" + socket, "DOCKER_CONTEXT=", "DOCKER_BUILDKIT=0"}
	}
	_, err := output(ctx, env, slices.Concat(e.Compose, args)...)
	return err
}
