package provider

import (
	"fmt"
	"slices"
	"strings"
)

// CheckEffort refuses an effort that the provider would ignore or pass on unchecked.
// A program of the config, and an agent that speaks ACP, judge it themselves.
func (s Spec) CheckEffort() error {
	c, err := lookup(s)
	switch {
	case s.Effort == "":
		return nil
	case err != nil:
		return err
	case c.anyEffort, slices.Contains(c.efforts, s.Effort):
		return nil
	case len(c.efforts) == 0:
		return fmt.Errorf("%s cannot be given a reasoning effort from outside; leave %q out, and set it in that CLI's own settings", s.Name, s.Effort)
	default:
		return fmt.Errorf("%s has no reasoning effort %q; choose from %s", s.Name, s.Effort, strings.Join(c.efforts, ", "))
	}
}
