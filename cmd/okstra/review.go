package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"okstra/internal/run"
)

func newReviewCommand(a *app) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "review [commit|branch|range|pull request]",
		Short: "Have several agents review a change, and vote on what they find",
		Long: `Have several agents review a change, and vote on what they find. With no argument, that is everything since
the merge base with the default branch, uncommitted and untracked work included. Your checkout is left as it is.

It exits 0 if nothing blocks, 1 for an upheld blocker or a failed check, and 3 for a blocker that you must decide.`,
		Example: `  okstra review
  okstra review --staged
  okstra review v1.2.0..HEAD
  okstra review 123 --post`,
		Args: oneChange,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.readFlags(cmd)
			o.request.Type, o.request.Options[targetOption] = reviewType, optional(args)
			if err := a.refuseNothing(cmd, o); err != nil {
				return err
			}
			return a.run(cmd.Context(), o, []string{reviewType})
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addOptionsOf(cmd, reviewType, targetOption)
	a.addRunFlags(cmd, &o)
	for _, name := range []string{"writer", "critic", "executor", "auto"} {
		flags.Lookup(name).Hidden = true // a review has no use for them
	}
	flags.Lookup("task").Usage = "the task's `KEY`, as group/id; made from what is reviewed if left out"
	flags.Lookup("brief").Usage = "read what the change is for, or what to look at, from `FILE`, or from stdin with -"
	return cmd
}

func oneChange(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("%s takes one commit, branch, range or pull request, and got %d; write a range as A..B", cmd.Name(), len(args))
	}
	return nil
}

const reviewType = "review"

// targetOption is the option of the review type that this command takes as its argument.
const targetOption = "target"

// refuseNothing says that there is nothing to review before the console opens, which would only say it in passing.
func (a *app) refuseNothing(cmd *cobra.Command, o runOptions) error {
	if o.plain || o.detach || o.dryRun || !a.interactive() {
		return nil
	}
	engine, err := a.engine()
	if err != nil {
		return err
	}
	if _, err := engine.Preview(cmd.Context(), o.request); errors.Is(err, run.ErrAlreadyDone) {
		return err
	}
	return nil
}
