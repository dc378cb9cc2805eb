package provider

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/schemas"
)

// Importing net/http for these would make every launcher start later and weigh more.
const (
	statusUnauthorized    = 401
	statusTooManyRequests = 429
	statusUnavailable     = 503
	statusOverloaded      = 529
)

const (
	// retrySlack is how long a retry may take to be refused again, before we assume that it went through.
	retrySlack = 10 * time.Second
	// longestBackOff is assumed for a CLI that does not say when it will try again.
	longestBackOff = 40 * time.Second

	contextFull = "the model's context overflowed before it answered. Shorten the brief or narrow the task, or choose a model with a larger context"

	sandboxRemedy = "Its sandbox needs unprivileged user namespaces on Linux, and cannot start inside another sandbox. " +
		"Allow them or choose another provider; `codex sandbox -- true` tests it"
)

var (
	loginError = text.Pattern(`(?i)(status|code|error|http)\W{0,3}401\b|unauthori[sz]ed|unauthenticated|auth(entication)?[_ ](error|failed|required)|` +
		`not (logged|signed) in|(log|sign) ?in again|(invalid|incorrect|missing) (x-)?api.key|api key not valid|` +
		`no (credential|model) configured|requires login`)
	limitError = text.Pattern(`(?i)(status|code|error|http)\W{0,3}(429|503|529)\b|too many requests|rate.limit|usage limit|` +
		`resource_exhausted|quota|overloaded|high demand|at capacity|out of credits|spend cap|billing_error`)
)

// classify tells the kind of failure from a CLI's own error message. It must never see a model's words.
func classify(message string) schemas.Failure {
	switch {
	case loginError().MatchString(message):
		return schemas.FailureLogin
	case limitError().MatchString(message):
		return schemas.FailureRateLimit
	default:
		return schemas.FailureCrash
	}
}

// classifyStatus goes by the HTTP status where that tells, and else by the message.
func classifyStatus(status int, message string) schemas.Failure {
	switch status {
	case statusUnauthorized:
		return schemas.FailureLogin
	case statusTooManyRequests, statusUnavailable, statusOverloaded:
		return schemas.FailureRateLimit
	default:
		return classify(message)
	}
}

// fail records the CLI's last word. The first cause stands, as later ones follow from it.
func (s *Stream) fail(kind schemas.Failure, detail string) {
	s.progress()
	s.status.Final = true
	if s.failure == "" {
		s.failure, s.detail = kind, strings.TrimSpace(detail)
	}
}

// doom fails a CLI that would otherwise go on.
func (s *Stream) doom(kind schemas.Failure, detail string) {
	s.fail(kind, detail)
	s.status.Doomed = true
}

// retry notes that the CLI will repeat a request, after delay if it said.
func (s *Stream) retry(kind schemas.Failure, detail string, delay time.Duration) {
	switch kind {
	case schemas.FailureLogin:
		s.doom(kind, detail)
	case schemas.FailureRateLimit:
		now := time.Now()
		s.status.RetryAt, s.status.LimitedUntil = time.Time{}, now.Add(cmp.Or(delay, longestBackOff)+retrySlack)
		if delay > 0 {
			s.status.RetryAt = now.Add(delay)
		}
		s.act("wait", detail)
	default:
		s.act("retry", detail)
	}
}

// progress notes that the model is answering, so any rate limit is over.
func (s *Stream) progress() { s.status.LimitedUntil, s.status.RetryAt = time.Time{}, time.Time{} }

func (s *Stream) reason() string {
	name, detail := s.cli.name, cmp.Or(s.detail, "it gave no reason")
	switch s.failure {
	case schemas.FailureLogin:
		if s.request.confined.home != "" {
			return say.F("%s is not logged in. %s, then retry. In the sandbox it has only its own login: name any other in sandbox.read or sandbox.env.\n(%s)", name, s.cli.login, detail)
		}
		return say.F("%s is not logged in. %s, then retry.\n(%s)", name, s.cli.login, detail)
	case schemas.FailureRateLimit:
		return say.F("%s is rate limited or overloaded: %s", name, detail)
	case schemas.FailureSandbox:
		return fmt.Sprintf("%s cannot run any command here. %s.\n(%s)", name, sandboxRemedy, detail)
	case schemas.FailureInvalid:
		return fmt.Sprintf("%s ended, but %s", name, detail)
	default:
		return say.F("%s failed: %s", name, detail)
	}
}
