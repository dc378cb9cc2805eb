package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/schemas"
)

func newGCCommand(a *app) *cobra.Command {
	var yes, asJSON bool
	cmd := &cobra.Command{
		Use: "gc", Short: "Show the disk that this project's copies take, and free it",
		Long: `List this project's snapshots, checkouts, worktrees, set-ups, remembered results, services and caches with their sizes.
With --yes, remove those that nothing needs. A worktree goes only if it is clean, its commits are merged or pushed,
and its task is done or archived. What a live or resumable run needs stays, and so do all branches and reports.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			h, err := a.host(cmd.Context())
			if err != nil {
				return err
			}
			trees, fault := h.Collect(cmd.Context(), yes)
			if asJSON {
				err = a.printJSON(trees)
			} else {
				err = a.printTrees(trees, h.Engine.Store.Trees(), yes)
			}
			return errors.Join(fault, err)
		},
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "remove what nothing needs")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) printTrees(trees []host.Tree, home string, removed bool) error {
	if len(trees) == 0 {
		a.say("This project has no snapshot, throw-away checkout or worktree on disk.")
		return nil
	}
	var freed, kept int64
	err := a.printTable(schemas.NewTable([]string{"Kind", "Folder", "Task", "Size", "Fate"}, trees, func(t host.Tree) []string {
		fate := "can go"
		switch {
		case t.Kept != "":
			fate, kept, freed = "kept: "+t.Kept, kept+t.Bytes, freed-t.Bytes
		case removed:
			fate = "removed"
		}
		freed += t.Bytes
		folder, _ := filepath.Rel(home, t.Dir)
		return []string{string(t.Kind), cmp.Or(folder, t.Dir), t.Task, byteSize(t.Bytes), fate}
	}), "Task")
	switch {
	case removed:
		a.say("\nFreed %s, and kept %s, in %s.", byteSize(freed), byteSize(kept), home)
	case freed > 0:
		a.say("\n%s of %s can be freed, in %s. To do so: okstra gc --yes", byteSize(freed), byteSize(freed+kept), home)
	default:
		a.say("\nAll %s in %s is needed.", byteSize(kept), home)
	}
	return err
}

func byteSize(bytes int64) string {
	switch size := float64(bytes); {
	case size >= 1e9:
		return fmt.Sprintf("%.1f GB", size/1e9)
	case size >= 1e6:
		return fmt.Sprintf("%.1f MB", size/1e6)
	default:
		return fmt.Sprintf("%.0f kB", size/1e3)
	}
}
