package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"okstra/internal/report/translate"
	"okstra/internal/text"
)

func newTranslateCommand(a *app) *cobra.Command {
	var request translate.Request
	var choice runChoice
	var asJSON bool
	cmd := &cobra.Command{
		Use: "translate [task] <language>", Short: "Translate a task's report",
		Long: `Have one worker translate the report of a task's latest run, and print the path of the file, which is beside
the report. Tokens, ids, code and quotes stay as they are; a translation that loses one is not written.
If the file is there already, nothing is dispatched. If the report has changed since, only what is new is sent.`,
		Example: `  okstra translate ko
  okstra translate shop/login-500 "Brazilian Portuguese" --run error-analysis#1`,
		Args: cobra.MaximumNArgs(2), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("no language is named; give one as in: okstra translate ko")
			}
			last := len(args) - 1
			engine, state, err := a.chosenRun(optional(args[:last]), choice)
			if err != nil {
				return err
			}
			request.About, request.Language = state.Ref, args[last]
			if key, err := engine.Store.Resolve(request.Language); err == nil && last == 0 && request.Language != "" {
				return fmt.Errorf("%s is a task, and no language is named; give both as in: okstra translate %[1]s ko", key)
			}
			request.Starting = func(passages int) { a.say("Translating %s of %s…", text.Count(passages, "passage"), state.Ref) }
			result, err := engine.Translate(cmd.Context(), request)
			switch {
			case err != nil:
				return err
			case asJSON:
				return a.printJSON(result)
			case result.Skipped:
				a.say("The translation is there already. Delete it to have it made again.")
			case result.Replaced != "":
				a.say("The report had changed. Its earlier translation is kept as %s.", filepath.Base(result.Replaced))
			}
			_, err = fmt.Fprintln(a.stdout, result.Path)
			return err
		},
	}
	cmd.Flags().StringVar(&request.Worker, "worker", "", "who translates, as `PROVIDER[:MODEL]`; by default the report's writer")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	choice.addFlags(cmd)
	return cmd
}
