package config

import (
	"strings"
	"testing"

	"okstra/schemas"
)

func TestAFaultyServiceIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"{compose: compose.yaml}":          "give the service a name first",
		"{db: {}}":                         "needs either compose",
		"{db: {compose: a, command: b}}":   "needs either compose",
		"{db: {compose: a, ready: b}}":     "go with command",
		"{db: {command: a, only: b}}":      "only goes with compose",
		"{db: {command: a, port: 70000}}":  "is not a port",
		"{db: {command: a, provides: dv}}": "use one of db",
		"{my db: {command: a}}":            "cannot be a service's name",
	} {
		if _, err := parse("services: "+source, "config.yaml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestAllThatAServiceRunsNeedsTrust(t *testing.T) {
	seen := map[string]string{}
	for _, source := range []string{
		"compose: a", "compose: [a, b]", "compose: a, only: b", "command: a", "command: a, ready: b", "command: a, prepare: b",
		"command: a, env: {B: c}", "command: a, port: 1", "command: a, setup: true", "command: 'false'",
	} {
		c, err := parse("services: {db: {"+source+"}}", "config.yaml")
		shown := strings.Join(c.commands(), "\n")
		if err != nil || shown == "" || seen[shown] != "" || c.withoutCommands().Services != nil {
			t.Errorf("%s is shown as %q, like %q (%v)", source, shown, seen[shown], err)
		}
		seen[shown] = source
	}
}

func TestWhatServicesProvide(t *testing.T) {
	db, io, http := schemas.ResourceDB, schemas.ResourceIO, schemas.ResourceHTTP
	for _, c := range []struct {
		source   string
		required []schemas.Resource
		want     bool
	}{
		{"{}", nil, false},
		{"{a: {command: a}}", nil, true},
		{"{a: {command: a}}", []schemas.Resource{db, io}, true},
		{"{a: {command: a}}", []schemas.Resource{db, http}, false},
		{"{a: {command: a}, b: {command: b, provides: http}}", []schemas.Resource{db, http}, true},
		{"{b: {command: b, provides: http}}", []schemas.Resource{db}, false},
	} {
		if parsed, err := parse("services: "+c.source, "config.yaml"); err != nil || parsed.Services.Provide(c.required) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
