package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// surface lists cmd and the commands below it, and what a script may rely on in each flag.
func surface(cmd *cobra.Command) []string {
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	lines := []string{cmd.CommandPath()}
	add := func(f *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("%s --%s %s default=%q alone=%q", cmd.CommandPath(), f.Name, f.Value.Type(), f.DefValue, f.NoOptDefVal))
		if f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name))
		}
	}
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			lines = append(lines, surface(sub)...)
		}
	}
	return lines
}

func TestReleasedCommandsAndFlagsAreKept(t *testing.T) {
	today := surface(commandTree())
	for _, list := range []string{"commands.txt", "d1024cf/commands.txt"} {
		released, err := os.ReadFile(root + "/e2e/released/testdata/" + list)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.SplitSeq(strings.TrimSpace(string(released)), "\n") {
			if !slices.Contains(today, line) {
				t.Errorf("%s has what is gone or changed: %s", list, line)
			}
		}
	}
}
