package phases

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/schemas"
)

// A budget limits a run in dollars or in tokens. The zero budget is no limit.
type budget struct{ dollars, tokens float64 }

func parseBudget(s string) (budget, error) {
	if s == "" {
		return budget{}, nil
	}
	form := regexp.MustCompile(`^(\$?)(\d*\.?\d+)(?:(usd|dollars?|\$)|([km]?)(t|tok|tokens?)?)$`)
	m := form.FindStringSubmatch(strings.NewReplacer(" ", "", "_", "").Replace(strings.ToLower(s)))
	if m != nil {
		amount, _ := strconv.ParseFloat(m[2], 64) // the pattern lets only numbers through
		switch inTokens := m[4]+m[5] != ""; {
		case amount > 0 && !inTokens:
			return budget{dollars: amount}, nil
		case amount > 0 && m[1] == "":
			return budget{tokens: amount * map[string]float64{"": 1, "k": 1e3, "m": 1e6}[m[4]]}, nil
		}
	}
	return budget{}, fmt.Errorf("budget %.40q is not understood; write dollars as 5 or 2.50usd, and tokens as 500k, 2m or 8000tokens", s)
}

func (b budget) spent(u schemas.Usage) bool {
	return (b.dollars > 0 && u.Dollars() >= b.dollars) || (b.tokens > 0 && float64(u.Tokens()) >= b.tokens)
}

// The options of the question about a spent budget.
const (
	budgetOneMore = "Run one more batch, then ask again"
	budgetFinish  = "Finish the run, whatever it costs"
	budgetStop    = "Stop the run"
)

// checkBudget asks before a batch once the budget is spent. A batch that has started is never cut short for it.
func (l *Lead) checkBudget(ctx context.Context, batch string) error {
	s := l.State()
	limit, err := parseBudget(s.Request.Budget)
	if err != nil {
		return err
	}
	usage := s.Usage()
	if limit.dollars > 0 && (usage.Unpriced || usage.Cost == nil) {
		if err := l.Notice("The budget is in dollars, and some of the cost is unknown. Give it in tokens, or set prices in the config."); err != nil {
			return err
		}
	}
	if !limit.spent(usage) || waived(s) {
		return nil
	}
	key := "budget/" + batch
	for c, _ := s.Asked(key); c.Status == schemas.Obsolete; c, _ = s.Asked(key) {
		key += "+"
	}
	answer, err := l.Ask(ctx, schemas.Clarification{Key: key, Scope: schemas.ScopeRun, Form: schemas.FormOne, Question: schemas.Question{
		Statement: fmt.Sprintf("The budget of %s is spent: %s tokens so far, cost %s. Go on?", s.Request.Budget, report.Tokens(usage.Tokens()), report.Cost(usage)),
		Options:   []string{budgetOneMore, budgetFinish, budgetStop},
	}})
	if err == nil && answer.Chose(budgetStop) {
		return cmp.Or(l.withdraw(answer), ErrCancelled)
	}
	return err
}

func waived(s run.State) bool {
	for _, c := range s.Clarifications {
		if c.Scope == schemas.ScopeRun && c.Chose(budgetFinish) {
			return true
		}
	}
	return false
}
