// Package budget asks the operator before a run spends more than they allowed.
package budget

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/store/recorder"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

// A Budget limits a run, or a chain of them, in dollars or in tokens. The zero Budget is no limit.
type Budget struct{ dollars, tokens float64 }

// Parse reads the value of --budget.
func Parse(s string) (Budget, error) {
	if s == "" {
		return Budget{}, nil
	}
	form := regexp.MustCompile(`^(\$?)(\d*\.?\d+)(?:(usd|dollars?|\$)|([km]?)(t|tok|tokens?)?)$`)
	m := form.FindStringSubmatch(strings.NewReplacer(" ", "", "_", "").Replace(strings.ToLower(s)))
	if m != nil {
		amount, _ := strconv.ParseFloat(m[2], 64) // the pattern lets only numbers through
		switch inTokens := m[4]+m[5] != ""; {
		case amount > 0 && !inTokens:
			return Budget{dollars: amount}, nil
		case amount > 0 && m[1] == "":
			return Budget{tokens: amount * map[string]float64{"": 1, "k": 1e3, "m": 1e6}[m[4]]}, nil
		}
	}
	return Budget{}, fmt.Errorf("budget %.40q is not understood; write dollars as 5 or 2.50usd, and tokens as 500k, 2m or 8000tokens", s)
}

// Spent reports whether u has reached the budget.
func (b Budget) Spent(u schemas.Usage) bool {
	return (b.dollars > 0 && u.Dollars() >= b.dollars) || (b.tokens > 0 && float64(u.Tokens()) >= b.tokens)
}

// The options of the question about a spent budget.
var (
	oneMore = schemas.Choice{ID: "one-more", Label: "Run one more batch, then ask again"}
	finish  = schemas.Choice{ID: "finish", Label: "Finish the run, whatever it costs"}
	stop    = schemas.Choice{ID: "stop", Label: "Stop the run"}
)

// Choices lists those options.
func Choices() []schemas.Choice { return []schemas.Choice{oneMore, finish, stop} }

// Check asks before a batch once the budget is spent, by the run, the earlier ones of its chain, and the tasks that were queued with it.
// A batch that has started is never cut short for it.
func Check(ctx context.Context, journal *recorder.Recorder, asker *questions.Asker, batch string) error {
	s := journal.State()
	limit, err := Parse(s.Request.Budget)
	if err != nil {
		return err
	}
	usage := s.Spent.Add(s.Usage()).Add(journal.Store.SpentUnder(s.Request.SharedBudget, s.Task))
	if limit.dollars > 0 && (usage.Unpriced || usage.Cost == nil) {
		if err := journal.Notice("The budget is in dollars, and some of the cost is unknown. Give it in tokens, or set prices in the config."); err != nil {
			return err
		}
	}
	key := "budget/" + batch
	asked, _ := s.Asked(key)
	for ; asked.Status == schemas.Obsolete; asked, _ = s.Asked(key) {
		key += "+"
	}
	if !limit.Spent(usage) || lifted(s) {
		if asked.Status == schemas.Open { // the run was resumed with a larger budget
			return journal.Withdraw(asked)
		}
		return nil
	}
	answer, err := asker.Ask(ctx, schemas.Clarification{Key: key, Scope: schemas.ScopeRun, Form: schemas.FormOne, Question: schemas.Question{
		Statement: say.F("The budget of %s is spent: %s tokens so far, cost %s. Go on?", s.Request.Budget, report.Tokens(usage.Tokens()), report.Cost(usage)),
	}}.Offering(Choices()...), questions.Pause)
	if err != nil || !answer.Took(stop) {
		return err
	}
	if err := journal.Withdraw(answer); err != nil {
		return err
	}
	return run.ErrCancelled
}

func lifted(s run.State) bool {
	return slices.ContainsFunc(s.Clarifications, func(c schemas.Clarification) bool {
		return c.Scope == schemas.ScopeRun && strings.HasPrefix(c.Key, "budget/") && c.Took(finish)
	})
}
