package services

import (
	"strings"
	"testing"

	"okstra/internal/config"
)

func TestTheVariablesThatACommandGets(t *testing.T) {
	stack := running{ports: []Port{{Service: "my-db", Number: 1, Target: 5432}, {Service: "my-db", Number: 2, Target: 9187}}}
	const ports = "OKSTRA_PORT_MY_DB=1 OKSTRA_PORT_MY_DB_5432=1 OKSTRA_PORT_MY_DB_9187=2 OKSTRA_PORT_API=3 "
	for entry, want := range map[string]string{
		"A=x:${PORT}/y":                  ports + "A=x:3/y",
		"A=$PORT,$OKSTRA_PORT_MY_DB":     ports + "A=3,1",
		"A=${OKSTRA_PORT_MY_DB_9187}":    ports + "A=2",
		"A=pa$$word $PORTAL ${ANYTHING}": ports + "A=pa$$word $PORTAL ${ANYTHING}",
		"A=${OKSTRA_PORT_DB}":            "services.api.env names ${OKSTRA_PORT_DB}",
	} {
		api := running{Service: config.Service{Name: "api", Env: []string{entry}}, ports: []Port{{Service: "api", Number: 3}}}
		env, err := (&Set{[]running{stack, api}}).Admit(nil)
		if got := strings.Join(env, " "); err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %s (%v), want %s", entry, got, err, want)
		}
	}
}
