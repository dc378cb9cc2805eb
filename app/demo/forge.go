package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// ForgeCommand is the hidden subcommand that calls [Forge].
const ForgeCommand = "_scripted-forge"

// The address leads nowhere.
const pullURL = "https://demo.invalid/sample/shop/pull/1"

// UseForge has this process, and those that it starts, find the scripted forge in place of gh.
func UseForge(project string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bin := filepath.Join(project, ".git", "okstra-demo-forge")
	program := filepath.Join(bin, "gh")
	script := fmt.Sprintf("#!/bin/sh\nexec %s %s \"$@\"\n", text.ShellQuote(self), ForgeCommand)
	if err := errors.Join(disk.Write(program, []byte(script)), os.Chmod(program, 0o755)); err != nil {
		return err
	}
	return os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Forge answers one call of gh in the sample. Its one pull request fails a check until the README has the new answer, and a teammate then merges it.
func Forge(ctx context.Context, args []string, out io.Writer) error {
	kept, origin := filepath.Join(".git", "okstra-demo-forge", "head"), git.Repo{Dir: filepath.Join("..", "origin.git")}
	branch, answer := disk.Text(kept), ""
	switch command := strings.Join(args[:min(len(args), 2)], " "); {
	case command == "pr create":
		head := args[slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--head=") })]
		if answer = pullURL; disk.Write(kept, []byte(strings.TrimPrefix(head, "--head="))) != nil {
			return errors.New("the pull request could not be kept")
		}
	case command == "pr list" && slices.Contains(args, "--head="+branch):
		answer = fmt.Sprintf(`[{"number":1,"url":%q,"state":"OPEN","baseRefName":"main"}]`, pullURL)
	case command == "pr list":
		answer = "[]"
	case command == "api graphql":
		head, err := origin.Resolve(ctx, "refs/heads/"+branch)
		if err != nil {
			return err
		}
		state := "OPEN"
		if readme, _ := origin.ReadFile(ctx, head, "README.md"); strings.Contains(readme, documented) {
			state = "MERGED"
		}
		answer = fmt.Sprintf(`{"data":{"resource":{"state":%q,"baseRefName":"main","headRefOid":%q,"mergeable":"MERGEABLE","commits":{"nodes":[{"commit":`+
			`{"statusCheckRollup":{"contexts":{"nodes":[{"context":"docs","state":"FAILURE","description":%q}]}}}}]}}}}`, state, head, undocumented)
	default:
		return fmt.Errorf("the demo has no script for gh %s", command)
	}
	_, err := fmt.Fprintln(out, answer)
	return err
}
