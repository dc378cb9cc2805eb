package demo

import (
	"os"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/schemas"
)

// Follow is the goal of a demo in which a pull request fails a check, is repaired, and is merged.
const Follow = "follow"

const (
	undocumented = "README.md does not list the answer 400."
	documented   = "An empty cart is answered with 400."
)

func followOpening() run.Request {
	return run.Request{Type: fixType, Task: "shop/" + Follow, Brief: brief, Workers: workers[:2], Options: map[string]string{"action": Follow}}
}

// repairs reports whether the worker is given the check that fails on the pull request.
func (c call) repairs() bool {
	return slices.ContainsFunc(c.Attachments, func(a struct{ Title, Text string }) bool { return strings.Contains(a.Text, undocumented) })
}

func document(c call) (any, error) {
	c.say("read  the check docs: "+undocumented, "edit  README.md")
	readme, err := os.ReadFile("README.md")
	if err == nil && !strings.Contains(string(readme), documented) {
		err = os.WriteFile("README.md", append(readme, "\n"+documented+"\n"...), 0o644)
	}
	s := solution{Summary: "List the new answer in the README.", Cause: undocumented, CommitMessage: "docs: list the answer to an empty cart", Kind: schemas.Prose}
	s.Test.Files = []string{}
	return s, err
}
