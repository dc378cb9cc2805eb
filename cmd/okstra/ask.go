package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"okstra/internal/lang"
	"okstra/internal/report/ask"
	"okstra/internal/report/translate"
	"okstra/internal/text"
)

func newAskCommand(a *app) *cobra.Command {
	var q ask.Question
	var choice runChoice
	var asJSON, list bool
	cmd := &cobra.Command{
		Use: "ask [task] <question>", Short: "Ask a worker about a task's report",
		Long: `Ask about the report of a task's latest run; - reads the question from stdin. One fresh read-only worker
gets the report and the code, and okstra checks what it cites. The reply is printed and kept with the task.
Nobody votes on it, and it changes no verdict, report or next step.`,
		Example: `  okstra ask "why was F-002 rejected?"
  okstra ask shop/login-500 --finding F-001 "does this also hit the API?"
  okstra ask shop/login-500 --list`,
		Args: cobra.MaximumNArgs(2), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			if list {
				return a.listReplies(args, asJSON)
			}
			if len(args) == 0 {
				return errors.New(`there is no question; ask one as in: okstra ask "why was F-002 rejected?"`)
			}
			last := len(args) - 1
			engine, state, err := a.chosenRun(optional(args[:last]), choice)
			if err != nil {
				return err
			}
			q.About, q.Text, q.Finding = state.Ref, args[last], strings.ToUpper(q.Finding)
			if key, err := engine.Store.Resolve(q.Text); err == nil && last == 0 && q.Text != "" {
				return fmt.Errorf(`%s is a task, and there is no question; ask one as in: okstra ask %[1]s "why …?"`, key)
			}
			if q.Text == "-" {
				if q.Text, err = interruptibly(cmd.Context(), a.readAnswer); err != nil {
					return err
				}
			}
			a.say("Asking about %s…", state.Ref)
			reply, err := engine.Ask(cmd.Context(), q)
			switch {
			case err != nil:
				return err
			case asJSON:
				return a.printJSON(reply)
			default:
				return a.printReplies(reply)
			}
		},
	}
	cmd.Flags().StringVar(&q.Finding, "finding", "", "ask about the finding with this `ID`")
	cmd.Flags().StringVar(&q.Worker, "worker", "", "who replies, as `PROVIDER[:MODEL]`; by default the report's writer")
	cmd.Flags().BoolVar(&list, "list", false, "print the task's earlier questions and replies, and ask nothing")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	choice.addFlags(cmd)
	for _, flag := range []string{"finding", "worker", "type", "run"} {
		cmd.MarkFlagsMutuallyExclusive("list", flag)
	}
	return cmd
}

func (a *app) listReplies(args []string, asJSON bool) error {
	if len(args) > 1 {
		return errors.New("--list takes a task and no question")
	}
	engine, history, err := a.history(optional(args))
	if err != nil {
		return err
	}
	replies := ask.Replies(engine.Store, history[0].Task)
	if asJSON {
		return a.printJSON(replies)
	}
	if len(replies) == 0 {
		a.say("Nothing has been asked about %s.", history[0].Task)
	}
	return a.printReplies(replies...)
}

func (a *app) printReplies(replies ...ask.Reply) error {
	texts := make([]string, len(replies))
	for i, reply := range replies {
		texts[i] = strings.Join(reply.Lines(lang.English, nil, a.width()), "\n") + "\n"
	}
	_, err := fmt.Fprint(a.stdout, strings.Join(texts, "\n"))
	return err
}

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
