package config

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/schemas"
)

// A Service is what the project's tests need running: the containers of a Compose file, or a command that stays up.
type Service struct {
	Name string `json:"name"`
	// Compose lists files from the project's root, and Only those of their services that are wanted.
	Compose []string `json:"compose,omitempty"`
	Only    []string `json:"only,omitempty"`
	// Command listens on $PORT. Ready, if any, exits 0 once it can be used.
	Command string `json:"command,omitempty"`
	Ready   string `json:"ready,omitempty"`
	// Port is where the tests look for Command if they are told nothing.
	Port int `json:"port,omitempty"`
	// SetUp says that Command needs worktree.setup to have run.
	SetUp bool `json:"setUp,omitempty"`
	// Env holds NAME=value entries for the tests, in which ${PORT} and ${OKSTRA_PORT_…} are filled in.
	Env []string `json:"env,omitempty"`
	// Prepare runs before each command, in that command's tree.
	Prepare  string        `json:"prepare,omitempty"`
	Provides []string      `json:"provides,omitempty"`
	Timeout  time.Duration `json:"timeout,omitempty"`
}

// Services start in their order.
type Services []Service

// Provide reports whether there are services, and they give a conformance script all that it requires.
func (all Services) Provide(required []schemas.Resource) bool {
	return len(all) > 0 && !slices.ContainsFunc(required, func(r schemas.Resource) bool {
		return r != schemas.ResourceIO && !slices.ContainsFunc(all, func(s Service) bool { return slices.Contains(s.Provides, string(r)) })
	})
}

// Lines returns all that decides what the services run, as lines of a config.
func (all Services) Lines() (lines []string) {
	for _, s := range all {
		var port, setUp string
		if s.Port != 0 {
			port = strconv.Itoa(s.Port)
		}
		if s.SetUp {
			setUp = "true"
		}
		for _, entry := range [][2]string{
			{"compose", shellWords(s.Compose)}, {"only", shellWords(s.Only)}, {"command", s.Command}, {"ready", s.Ready}, {"env", shellWords(s.Env)},
			{"prepare", s.Prepare}, {"port", port}, {"setup", setUp},
		} {
			if entry[1] != "" {
				lines = append(lines, "services."+s.Name+"."+entry[0]+": "+visible(entry[1]))
			}
		}
	}
	return lines
}

func (s *Service) keys() keys {
	words := func(v value) ([]string, error) { return listOf(v, value.word) }
	resources := func(v value) ([]string, error) {
		return listOf(v, oneOf(string(schemas.ResourceDB), string(schemas.ResourceHTTP), string(schemas.ResourceExternal)))
	}
	return keys{
		"compose": into(&s.Compose, words), "only": into(&s.Only, words),
		"command": into(&s.Command, value.script), "ready": into(&s.Ready, value.script), "port": into(&s.Port, port), "setup": into(&s.SetUp, boolean),
		"env": into(&s.Env, variables), "prepare": into(&s.Prepare, value.script), "provides": into(&s.Provides, resources), "timeout": into(&s.Timeout, duration),
	}
}

func services(v value) (Services, error) {
	all := Services{}
	err := v.entries(func(name string, entry value) error {
		s := Service{Name: strings.ToLower(name), Provides: []string{string(schemas.ResourceDB)}}
		if new(Service).keys()[s.Name] != nil && entry.node.Content == nil {
			return entry.errorf("give the service a name first, as in services: {db: {%s: …}}", s.Name)
		}
		err := entry.fields(s.keys())
		switch all = append(all, s); {
		case err != nil:
			return err
		case !providerName().MatchString(s.Name):
			return entry.errorf("%q cannot be a service's name; %s", name, nameRule)
		case (len(s.Compose) == 0) == (s.Command == ""):
			return entry.errorf("needs either compose, a Compose file, or command, which stays up and listens on $PORT")
		case s.Command == "" && (s.Ready != "" || s.Port != 0 || s.SetUp):
			return entry.errorf("ready, port and setup go with command; a Compose file has healthcheck and ports")
		case s.Command != "" && s.Only != nil:
			return entry.errorf("only goes with compose; remove it")
		}
		return nil
	})
	return all, err
}

func port(v value) (int, error) {
	n, err := strconv.ParseUint(unquote(v.node.Value), 10, 16)
	if err != nil || n == 0 {
		return 0, v.errorf("%q is not a port; give a number from 1 to 65535", v.node.Value)
	}
	return int(n), nil
}
