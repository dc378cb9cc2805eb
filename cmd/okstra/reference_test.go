package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"okstra/app/host"
)

var update = flag.Bool("update", false, "write docs/reference/commands.md anew")

// A flag that this many commands take is described at the top. Any other is described under the first that takes it.
const sharedBy = 4

// documented lists the commands that do something, and not those that only hold others.
func documented(cmd *cobra.Command) []*cobra.Command {
	var all []*cobra.Command
	for _, sub := range cmd.Commands() {
		switch {
		case sub.Hidden:
		case sub.Name() == "completion":
			all = append(all, sub)
		case sub.HasSubCommands() && sub.Long == "" && !sub.HasAvailableLocalFlags():
			all = append(all, documented(sub)...)
		default:
			all = append(append(all, sub), documented(sub)...)
		}
	}
	return all
}

func shownFlags(cmd *cobra.Command) []*pflag.Flag {
	var flags []*pflag.Flag
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			flags = append(flags, f)
		}
	})
	return flags
}

// meaning is the same for flags that do the same. okstra run starts a task type's flag with the types that take it.
func meaning(f *pflag.Flag) string {
	usage := f.Usage
	if _, ofAType := f.Annotations[typeOption]; ofAType {
		usage = regexp.MustCompile(`^[a-z-]+(, [a-z-]+)*: `).ReplaceAllString(usage, "")
	}
	return strings.Join([]string{f.Name, f.Shorthand, f.DefValue, usage}, " ")
}

func usages(flags []*pflag.Flag) string {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	for _, f := range flags {
		set.AddFlag(f)
	}
	return set.FlagUsagesWrapped(120)
}

// sharedFlags returns the flags that many commands take. Of two with one name, that is the one with more takers.
func sharedFlags(commands []*cobra.Command) []*pflag.Flag {
	takers, most, shared := map[string][]*pflag.Flag{}, map[string]int{}, map[string]*pflag.Flag{}
	for _, cmd := range commands {
		for _, f := range shownFlags(cmd) {
			key := meaning(f)
			takers[key] = append(takers[key], f)
			if n := len(takers[key]); n >= sharedBy && n > most[f.Name] {
				shared[f.Name], most[f.Name] = takers[key][0], n
			}
		}
	}
	return slices.SortedFunc(maps.Values(shared), func(a, b *pflag.Flag) int { return strings.Compare(a.Name, b.Name) })
}

// describe writes a command's section. said has the words that lead to each flag which is described already.
func describe(page *strings.Builder, cmd *cobra.Command, said map[string]string) {
	fmt.Fprintf(page, "\n## %s\n\n```text\n", cmd.CommandPath())
	if line := strings.TrimSuffix(cmd.UseLine(), " [flags]"); line != cmd.CommandPath() {
		fmt.Fprintf(page, "%s\n\n", line)
	}
	about := strings.TrimSpace(cmd.Long)
	if about == "" {
		about = cmd.Short + "."
	}
	if types := strings.TrimSpace("Task types:\n" + typeList(host.TaskTypes())); strings.Contains(page.String(), types) {
		about = strings.TrimSpace(strings.Replace(about, types, "", 1))
	}
	fmt.Fprintln(page, about)

	var own []*pflag.Flag
	named := map[string][]string{}
	for _, f := range shownFlags(cmd) {
		if where, ok := said[meaning(f)]; ok {
			named[where] = append(named[where], "--"+f.Name)
		} else {
			own = append(own, f)
			said[meaning(f)] = "As for " + cmd.CommandPath()
		}
	}
	if len(own) > 0 {
		fmt.Fprint(page, "\n"+usages(own))
	}
	fmt.Fprintln(page, "```")
	for _, where := range slices.Sorted(maps.Keys(named)) {
		fmt.Fprintf(page, "\n%s: `%s`.\n", where, strings.Join(named[where], "`, `"))
	}
}

func commandReference() string {
	var page strings.Builder
	commands := documented(commandTree())
	shared, said := sharedFlags(commands), map[string]string{}
	for _, f := range shared {
		said[meaning(f)] = "[Shared](#shared-flags)"
	}
	page.WriteString("# Commands\n\n<!-- Generated from the help texts: go test ./cmd/okstra -update -->\n\n" +
		"`okstra` alone opens [the console](../console.md). A `[task]` that is left out means the one that ran last.\n" +
		"`--help` also gives examples, and [Scripts](../scripts.md#exit-codes) has the exit codes.\n\n" +
		"## Shared flags\n\n```text\n" + usages(shared) + "```\n")
	for _, cmd := range commands {
		describe(&page, cmd, said)
	}
	return page.String()
}

func TestCommandReference(t *testing.T) {
	page, path := commandReference(), filepath.Join(root, "docs", "reference", "commands.md")
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	stored, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(stored), page); diff != "" {
		t.Errorf("docs/reference/commands.md is out of date; run go test ./cmd/okstra -update\n%s", diff)
	}
}

func TestTheReferenceHasEveryCommandWithEachOfItsFlags(t *testing.T) {
	page := commandReference()
	var check func(*cobra.Command)
	check = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if cmd.Hidden || cmd.Name() == "completion" {
				continue
			}
			check(cmd)
			_, section, found := strings.Cut(page, "\n## "+cmd.CommandPath()+"\n")
			section, _, _ = strings.Cut(section, "\n## ")
			if !found && !cmd.HasSubCommands() {
				t.Errorf("%s is missing", cmd.CommandPath())
			}
			for _, f := range shownFlags(cmd) {
				if !regexp.MustCompile("--" + f.Name + "[ `]").MatchString(section) {
					t.Errorf("%s lacks --%s", cmd.CommandPath(), f.Name)
				}
			}
		}
	}
	check(commandTree())
}
