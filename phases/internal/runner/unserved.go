package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/services"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

// A command that fails for want of a server which the operator starts by hand is no fault of the code.

// servicePorts are those of PostgreSQL, MySQL, Redis, MongoDB, RabbitMQ, Kafka, Elasticsearch and memcached.
// On any other there may be a server of the project's own, and that it is not there may be the very bug.
var servicePorts = []string{"5432", "3306", "6379", "27017", "5672", "9092", "9200", "11211"}

var (
	refusedConnection = text.Pattern(`(?i)ECONNREFUSED|connection (?:to \S+ )?refused|could ?n.t connect|can't connect|connection to server .* failed`)
	namedPort         = text.Pattern(`(?i)(?:(?:localhost|\d\.\d+|::1\]?):|port[ =:]+|", |', )(\d{4,5})\b|(MySQL server)`)
	publishedPort     = text.Pattern(`\b(\d{4,5})\}?:(\d{4,5})\b`)
)

// A lack is a server that a command could not reach.
type lack struct {
	port string
	// mends is the line of the config that would start it.
	mends string
	// only says that nothing is seen to fail for another reason.
	only bool
}

// lackOf has no port if failed shows no lack.
func (r *Runner) lackOf(failed Result) (l lack) {
	// A Compose file may publish a service at another port than its usual one.
	composed, files := map[string]bool{}, services.UsualFiles(r.journal.Store.Root())
	for _, file := range files {
		for _, m := range publishedPort().FindAllStringSubmatch(disk.Text(filepath.Join(r.journal.Store.Root(), file)), -1) {
			if slices.Contains(servicePorts, m[2]) {
				composed[m[1]] = true
			}
		}
	}
	if l.port = refusedPort(failed.Output, composed); l.port == "" {
		return l
	}
	l.only = !slices.ContainsFunc(failed.Report.Tests, func(t testoutput.Test) bool {
		return t.Status.Failed() && t.Said != "" && !refusedConnection().MatchString(t.Said)
	})
	l.mends = fmt.Sprintf("services: {db: {port: %s, command: 'what starts it on $PORT'}}", l.port)
	if composed[l.port] && len(r.served.services) == 0 {
		l.mends = fmt.Sprintf("services: {stack: {compose: %s}}", files[0])
	}
	return l
}

func refusedPort(output string, composed map[string]bool) string {
	if !refusedConnection().MatchString(output) {
		return ""
	}
	for _, m := range namedPort().FindAllStringSubmatch(output, -1) {
		// MySQL's clients name no port.
		if port := cmp.Or(m[1], "3306"); slices.Contains(servicePorts, port) || composed[port] {
			return port
		}
	}
	return ""
}

func (l lack) key() string { return "server/" + l.port }

// mayBeServedNow reports whether the operator may have started the server that a command lacked before the run was resumed.
func (r *Runner) mayBeServedNow(failed Result) bool {
	l := r.lackOf(failed)
	asked, _ := r.journal.State().Asked(l.key())
	return r.supervisor.Earlier > 0 && l.only && !asked.Took(Allow)
}

// explainServer stops the run if a command, however it is run, fails only for want of a server, unless the operator would go on.
func (r *Runner) explainServer(ctx context.Context, c Command, line string, failed Result) error {
	l, line := r.lackOf(failed), r.journal.Redact(line)
	if l.port == "" || c.onlySetsUp {
		return nil
	}
	if l.only {
		answer, err := r.asker.Ask(ctx, schemas.Clarification{
			Key: l.key(), Form: schemas.FormOne, Detail: l.mends,
			Question: schemas.Question{
				Statement: say.F("`%s` fails on your own code because it finds no server on port %s. Should okstra run the project's commands without one?", line, l.port),
				Checked:   "Tests that need it would show nothing of a change. Otherwise the run pauses, so that you can add this to .okstra/config.yaml.",
			},
		}.Offering(Decline, Allow), questions.Withdraw)
		if err != nil {
			return err
		}
		if !answer.Took(Allow) {
			return run.Refuse(schemas.AwaitingInput, "`%s` finds no server on port %s, which says nothing of the code. It needs %s. Add that to .okstra/config.yaml, then: %s",
				line, l.port, l.mends, "okstra trust && "+cmp.Or(r.Again, "okstra resume "+r.journal.State().Task))
		}
	}
	return r.journal.Notice("`%s` finds no server on port %s, so the tests that need one show nothing of the code. This in .okstra/config.yaml starts it: %s", line, l.port, l.mends)
}
