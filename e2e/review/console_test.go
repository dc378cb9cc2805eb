package review

import (
	"testing"

	"okstra/e2e/internal/rig"
)

func TestConsentAndPostingInTheConsole(t *testing.T) {
	p, origin := shop(t)
	hub := submit(t, p, origin, rig.ShopFiles())
	p.Configure("workers: [alpha, beta]\nteardown: clean\nqa: {test: test -e cart.go}")
	p.Script(finding(rig.Claim("1", divides), feeClaim()))
	console := p.Tmux(80, 24).Console
	console.Start(rig.Binary, "review", "1", "--post", "--backend", "pty")

	consent := console.WaitFor("enter send") // a modal takes no key before it says so
	rig.Contains(t, "the modal", consent, "pull request #1 by sam", "qa: test -e cart.go", "› 1 no:")
	console.Keys("Enter")

	console.WaitFor("no: post nothing")
	posting := console.WaitFor("enter send")
	rig.Contains(t, "the modal", posting, "1 line comment", "On cart.go:4", "› 1 post:")
	rig.Equal(t, "reviews before the answer", len(hub.Reviews()), 0)
	console.Keys("Enter")
	console.WaitFor("Posted: ")
	rig.Equal(t, "reviews", len(hub.Reviews()), 1)
}
