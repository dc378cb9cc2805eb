package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/report/reviewnote"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/store/planfile"
	"okstra/internal/sys/proc"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

// Reading stops a little past the longest answer, which the run then refuses in its own words.
const mostAnswerBytes = 1 << 20

func newAnswerCommand(a *app) *cobra.Command {
	var disposition, reviewFile string
	cmd := &cobra.Command{
		Use:   "answer <task> <C-NNN|F-NNN> <text>",
		Short: "Answer a question, or waive a finding",
		Long: `Answer a question with an option's number, an option, or your own words; - reads them from stdin.
The answer counts in the run that asked, live or finished, and goes into the next.
A finding that blocks is waived with --as accept-risk and a reason, which stays in the report and the pull request.
A review of an analysis names the ids that it is about. One that report.html exported is taken in with --review alone.`,
		Example: `  okstra answer shop/login-500 C-001 2
  okstra answer shop/login-500 C-004 --as accept-risk "We ship behind a flag."
  okstra answer shop/login-500 F-002 --as accept-risk "Only staff can reach this page."
  okstra answer shop/map C-001 --as request-revision "PC-002 is two components."
  okstra answer --review okstra-review.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if reviewFile != "" && len(args) > 0 {
				return errors.New("--review takes the task, the question and the answer from its file; give nothing else")
			} else if reviewFile != "" {
				return nil
			}
			if len(args) < 3 {
				return fmt.Errorf("give the task, the question and the answer; `okstra show %s` lists the open questions", cmp.Or(optional(args), "TASK"))
			}
			return nil
		},
		ValidArgsFunction: a.completeQuestions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if reviewFile != "" {
				return a.takeInReview(cmd.Context(), reviewFile)
			}
			command := run.Command{
				Verb: run.Answer, Question: strings.ToUpper(args[1]), Text: strings.Join(args[2:], " "), Disposition: schemas.Disposition(disposition),
			}
			if command.Text == "-" {
				var err error
				if command.Text, err = interruptibly(cmd.Context(), a.readAnswer); err != nil {
					return err
				}
			}
			engine, history, err := a.history(args[0])
			if err != nil {
				return err
			}
			if strings.HasPrefix(command.Question, "F-") {
				return a.waive(cmd.Context(), engine, history, command)
			}
			state, asked := history.Asker(command.Question)
			if !asked {
				state = history[len(history)-1] // which says that it has no such question
			}
			return a.decide(cmd.Context(), engine, state.Ref, command, answeredWords(state, command))
		},
	}
	cmd.Flags().StringVar(&disposition, "as", "", "the answer's `DISPOSITION`: answer, select, accept-risk, request-revision or reject")
	cmd.Flags().StringVar(&reviewFile, "review", "", "take in the review that an analysis's report.html exported to `FILE`, or from stdin with -")
	cmd.MarkFlagsMutuallyExclusive("as", "review")
	completeFlag(cmd, "as", fixed(schemas.Dispositions()...))
	return cmd
}

func (a *app) readAnswer() (string, error) {
	typed, err := io.ReadAll(io.LimitReader(a.stdin, mostAnswerBytes))
	return strings.TrimRight(string(typed), "\r\n"), err
}

func newApproveCommand(a *app) *cobra.Command {
	var revise, reject string
	var edit, address bool
	cmd := &cobra.Command{
		Use:   "approve [task]",
		Short: "Approve a task's plan, edit it, or send it back",
		Long: `Approve a task's plan as it now stands, and print the commands that it will have okstra run.
To read it first: okstra show [task]
With --edit the plan opens as YAML, is checked again with no worker, and then awaits your approval.`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: a.onRuns(func(cmd *cobra.Command, engine *phases.Engine, history run.History) error {
			state, planned := history.Plan()
			switch {
			case !planned:
				return fmt.Errorf("task %s has no plan; make one with `okstra run implementation-planning --task %[1]s`", history[0].Task)
			case edit:
				return a.editPlan(cmd.Context(), engine, state)
			case address:
				return a.address(cmd.Context(), engine, state)
			case cmd.Flags().Changed("revise"):
				command := run.Command{Verb: run.Object, Disposition: schemas.AsRequestRevision, Text: revise}
				return a.decide(cmd.Context(), engine, state.Ref, command, "The plan goes back for a revision.")
			case cmd.Flags().Changed("reject"):
				command := run.Command{Verb: run.Object, Disposition: schemas.AsReject, Text: reject}
				return a.decide(cmd.Context(), engine, state.Ref, command, "The plan is rejected.")
			}
			words := approvedWords(state.Plan())
			if file := planfile.Of(engine.Store, state); file.Begun() {
				words += "\nwarning: The edit in " + file.Name + " was never taken in, and is not part of this plan."
			}
			return a.decide(cmd.Context(), engine, state.Ref, run.Command{Verb: run.Approve, Digest: state.Plan().Digest}, words)
		}),
	}
	cmd.Flags().StringVar(&revise, "revise", "", "request a revision instead, with this `NOTE`")
	cmd.Flags().StringVar(&reject, "reject", "", "reject the plan instead, for this `REASON`")
	cmd.Flags().BoolVar(&edit, "edit", false, "change the plan in $VISUAL or $EDITOR instead")
	cmd.Flags().BoolVar(&address, "address", false, "have what the planners object to rewritten instead, and voted on again")
	cmd.MarkFlagsMutuallyExclusive("revise", "reject", "edit", "address")
	return cmd
}

func approvedWords(plan *schemas.PlanRecord) string {
	approved := fmt.Sprintf("The plan is approved (digest %.12s). okstra will run:\n  %s", plan.Digest, strings.Join(plan.Commands, "\n  "))
	return approved + editWords(plan) + warningWords(plan)
}

// decide gives a run the operator's decision, and says what comes of it.
func (a *app) decide(ctx context.Context, engine *phases.Engine, ref run.Ref, command run.Command, done string) error {
	ctx = proc.WithLineage(ctx, proc.Ancestors()) // an agent session relays answers from a shell with no terminal
	if err := host.New(ctx, engine, nil).Send(ctx, ref, command); err != nil {
		return err
	}
	a.say("%s", done)
	state, err := engine.Store.Load(ref)
	if err != nil {
		return err
	}
	a.sayNext(engine.Store, state)
	if task, _ := engine.Store.Task(ref.Task); task.Chain != nil && !task.Chain.Away && task.Next().Kind == next.Start {
		a.say("  to go on with --auto: okstra resume %s", ref.Task)
	}
	return nil
}

// takeInReview answers an analysis's question with the review that its report.html exported.
func (a *app) takeInReview(ctx context.Context, path string) error {
	review, err := a.readReview(ctx, path)
	if err != nil {
		return err
	}
	engine, history, err := a.history(review.Task)
	if err != nil {
		return err
	}
	state, _ := history.Asker(review.Question)
	question, _ := state.Clarification(review.Question)
	command, err := review.Answer(question)
	if err != nil {
		return err
	}
	return a.decide(ctx, engine, state.Ref, command, answeredWords(state, command))
}

func (a *app) readReview(ctx context.Context, path string) (reviewnote.File, error) {
	if path == "-" {
		piped, err := interruptibly(ctx, a.readAnswer)
		if err != nil {
			return reviewnote.File{}, err
		}
		return reviewnote.Read(strings.NewReader(piped), "the review on stdin")
	}
	file, err := os.Open(path)
	if err != nil {
		return reviewnote.File{}, fmt.Errorf("cannot read the review: %w", err)
	}
	defer file.Close()
	return reviewnote.Read(file, path)
}

// answeredWords confirms an answer. For a review that asks for a revision, it says which ids that will answer.
func answeredWords(s run.State, answer run.Command) string {
	words := answer.Question + " is answered."
	question, _ := s.Clarification(answer.Question)
	if len(question.Reviewable) == 0 || answer.Disposition != schemas.AsRequestRevision {
		return words
	}
	named, unknown := reviewnote.Named(question.Reviewable, answer.Text)
	if len(named) > 0 {
		words += " The revision will answer for:\n  " + strings.Join(reviewnote.Labels(named), "\n  ")
	} else {
		words += "\nwarning: The review names no id of the analysis, so the revision answers it as a whole."
	}
	if len(unknown) > 0 {
		words += fmt.Sprintf("\nwarning: The analysis has no %s.", strings.Join(unknown, ", "))
	}
	return words
}

// waive takes an answer that names a finding, in the task's latest run that has one of that id.
func (a *app) waive(ctx context.Context, engine *phases.Engine, history run.History, answer run.Command) error {
	id := answer.Question
	if answer.Disposition != schemas.AsAcceptRisk {
		return fmt.Errorf("%s is a finding, which can only be waived: %s", id, run.WaiveCommand(history[0].Task, id))
	}
	for _, s := range slices.Backward(history) {
		if f, ok := s.Finding(id); ok {
			done := fmt.Sprintf("%s of %s is waived: %s", f.ID, s.Ref, text.Line(f.Title))
			return a.decide(ctx, engine, s.Ref, run.Command{Verb: run.Waive, Question: id, Text: answer.Text}, done)
		}
	}
	return fmt.Errorf("task %s has no finding %.40q; `okstra show %[1]s` lists them", history[0].Task, id)
}
