package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"okstra/internal/code/shell"
	"okstra/phases/catalog"
)

const root = "../.."

func commandTree() *cobra.Command {
	return newRootCommand(&app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr})
}

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	reference, _ := filepath.Glob(filepath.Join(root, "docs", "reference", "*.md"))
	texts := map[string]string{}
	for _, path := range slices.Concat(paths, reference, []string{filepath.Join(root, "README.md"), filepath.Join(root, "DEVELOPERS.md"), filepath.Join(root, "CHANGELOG.md")}) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(data)
	}
	return texts
}

func TestDocumentedCommandsParse(t *testing.T) {
	parsed := 0
	for path, page := range pages(t) {
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
			for _, call := range shell.Calls(block[1]) {
				if call[0] != "okstra" {
					continue
				}
				parsed++
				if err := parse(call[1:]); err != nil {
					t.Errorf("%s: %q: %v", path, call, err)
				}
			}
		}
	}
	if parsed == 0 {
		t.Error("the docs hold no command")
	}
}

// parse holds a command line against the command's flags and arguments, and its flags against its task type.
func parse(args []string) error {
	cmd, args, err := commandTree().Find(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(args); err != nil {
		return err
	}
	args = cmd.Flags().Args()
	if cmd.Name() != "run" || len(args) == 0 {
		return cmd.ValidateArgs(args)
	}
	for _, t := range catalog.Types() {
		if t.Name != args[0] {
			continue
		}
		var given runOptions
		given.readFlags(cmd)
		options := given.request.Options
		for _, option := range t.Options {
			delete(options, option.Name)
		}
		if len(options) > 0 {
			return fmt.Errorf("%s does not take %v", t.Name, options)
		}
		return nil
	}
	return fmt.Errorf("no task type %s", args[0])
}

func TestDocumentedPathsExist(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)
	source := regexp.MustCompile("`((?:cmd|tui|phases|dispatch|panes|prompts|schemas|internal|e2e|scripts|bench)/[\\w./-]+)`")
	for path, page := range pages(t) {
		var named []string
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			named = append(named, filepath.Join(filepath.Dir(path), match[1]))
		}
		for _, match := range source.FindAllStringSubmatch(page, -1) {
			named = append(named, filepath.Join(root, match[1]))
		}
		for _, name := range slices.Compact(named) {
			if _, err := os.Stat(name); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestLinkedHeadingsExistAndEveryPageIsInTheReadme(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]*)#([\w-]+)\)`)
	heading, dropped := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\w -]`)
	all := pages(t)
	readme := filepath.Join(root, "README.md")
	for path, page := range all {
		if name, _ := filepath.Rel(root, path); path != readme && !strings.Contains(all[readme], "("+name+")") {
			t.Errorf("README.md does not list %s", name)
		}
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := page
			if match[1] != "" {
				target = all[filepath.Join(filepath.Dir(path), match[1])]
			}
			if !slices.ContainsFunc(heading.FindAllStringSubmatch(target, -1), func(h []string) bool {
				return strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
			}) {
				t.Errorf("%s: %s has no heading #%s", path, match[1], match[2])
			}
		}
	}
}
