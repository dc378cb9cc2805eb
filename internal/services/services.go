// Package services runs what a project's tests need beside them: the containers of a Compose file, or a command that stays up.
//
// Each command gets services of its own, so none finds what another has stored. Its launcher starts a keeper for each.
//
//	launcher ── order ──▶ keeper ──▶ compose up, or the confined command
//	         ◀── ports ──
//	         ── stdin closes, since the command has ended or the launcher has died ──▶ it ends the service
//
// A keeper holds the lock of a folder that says what it has started. If it is killed too, [Sweep] ends that.
package services

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
)

// A Plan says which services a job gets.
type Plan struct {
	Services config.Services `json:"services"`
	// Home has a folder for each service that runs, and Tree the files of the base.
	Home string `json:"home"`
	Tree string `json:"tree"`
	// Withheld names the variables that no service gets.
	Withheld []string `json:"withheld,omitempty"`
	// Policy, Env and Unset are for those that are commands.
	Policy *sandbox.Policy `json:"policy,omitempty"`
	Env    []string        `json:"env,omitempty"`
	Unset  []string        `json:"unset,omitempty"`
	// Optional says that the run can go on if they do not start.
	Optional bool `json:"optional,omitempty"`
}

// Prepared returns a line for the shell that runs each service's prepare, and then line.
func (p *Plan) Prepared(line string) string {
	if p != nil {
		for _, s := range slices.Backward(p.Services) {
			if s.Prepare != "" {
				line = "/bin/sh -c " + text.ShellQuote(s.Prepare) + " && exec /bin/sh -c " + text.ShellQuote(line)
			}
		}
	}
	return line
}

// A Port is one that a service has on the machine's loopback.
type Port struct {
	Service string `json:"service"`
	Number  int    `json:"port"`
	Address string `json:"address,omitempty"`
	// Target is its number in the container, and Usual the one that the project gives it.
	Target int `json:"target,omitempty"`
	Usual  int `json:"usual,omitempty"`
}

// A Set is the running services of one job.
type Set struct{ running []running }

type running struct {
	config.Service
	ports   []Port
	hangUp  io.Closer
	replies *os.File
	decoder *json.Decoder
}

// Start returns when the services are ready. The caller must end the set, also after an error, and must not yet adopt orphans:
// a keeper has to outlive it.
func Start(ctx context.Context, p Plan, environ []string) (*Set, error) {
	set := &Set{}
	for _, service := range p.Services {
		o := order{Service: service, Home: p.Home, Tree: p.Tree}
		env := without(environ, p.Withheld)
		if service.Command != "" {
			if p.Policy != nil {
				o.Policy = new(*p.Policy)
			}
			earlier, err := set.Admit(o.Policy)
			if err != nil {
				return set, err
			}
			o.Env = append(without(slices.Concat(env, p.Env), p.Unset), earlier...)
		}
		if err := set.start(ctx, o, env); err != nil {
			return set, say.Errorf("the service %s did not start: %s", service.Name, err.Error())
		}
	}
	return set, nil
}

func without(environ, names []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

func (s *Set) start(ctx context.Context, o order, environ []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	stdin, orders, err := os.Pipe()
	if err != nil {
		return err
	}
	replies, stdout, err := os.Pipe()
	r := running{Service: o.Service, hangUp: orders, replies: replies, decoder: json.NewDecoder(replies)}
	if s.running = append(s.running, r); err == nil {
		cmd := exec.Command("/bin/sh", "-c", `"$0" `+KeeperCommand+` <&3 3<&- &`, self)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.ExtraFiles, cmd.SysProcAttr = "/", environ, stdout, []*os.File{stdin}, &syscall.SysProcAttr{Setsid: true}
		err = cmd.Run()
	}
	stdin.Close()
	stdout.Close()
	defer context.AfterFunc(ctx, func() { orders.Close() })()
	var answer reply
	if err := cmp.Or(err, json.NewEncoder(orders).Encode(o), r.decoder.Decode(&answer)); err != nil {
		return fmt.Errorf("its keeper has ended: %w", err)
	}
	s.running[len(s.running)-1].ports = answer.Ports
	return answer.err()
}

var (
	notInAName = text.Pattern(`[^A-Z0-9]`)
	portsName  = text.Pattern(`\$\{(OKSTRA_PORT_\w+|PORT)\}|\$(OKSTRA_PORT_\w+|PORT\b)`)
)

// Admit lets a process under p, which may be nil, reach the services. It returns the variables that say where they are.
func (s *Set) Admit(p *sandbox.Policy) (env []string, err error) {
	numbers := map[string]string{}
	var names []string
	for _, r := range s.running {
		delete(numbers, "PORT")
		for _, port := range r.ports {
			number, name := strconv.Itoa(p.Admit(port.Number, port.Usual)), "OKSTRA_PORT_"+notInAName().ReplaceAllString(strings.ToUpper(port.Service), "_")
			for _, name := range []string{name, name + "_" + strconv.Itoa(port.Target)}[:1+min(port.Target, 1)] {
				if numbers[name] == "" {
					numbers[name], names, env = number, append(names, name), append(env, name+"="+number)
				}
			}
			if len(r.ports) == 1 {
				numbers["PORT"] = number
			}
		}
		for _, entry := range r.Env {
			env = append(env, portsName().ReplaceAllStringFunc(entry, func(written string) string {
				number, known := numbers[strings.Trim(written, "${}")]
				if !known {
					err = fmt.Errorf("services.%s.env names %s, which is no port of its own or an earlier service's; there are: %s", r.Name, written, cmp.Or(strings.Join(names, ", "), "none"))
				}
				return number
			}))
		}
	}
	return env, err
}

// End returns when the services are gone. Its error names those that had ended by themselves.
func (s *Set) End() (err error) {
	for _, r := range slices.Backward(s.running) {
		r.hangUp.Close()
		var last reply
		if r.decoder.Decode(&last) == nil && last.Fault != "" {
			err = errors.Join(err, say.Errorf("the service %s ended while it was needed: %s", r.Name, last.Fault))
		}
		_, _ = io.Copy(io.Discard, r.replies) // until the keeper has exited
		r.replies.Close()
	}
	return err
}
