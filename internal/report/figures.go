package report

import (
	"fmt"
	"strconv"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/report/page"
	"okstra/schemas"
)

// Cost returns what u cost, as "$0.84", or "≥ $0.84" when a part has no price, or "unknown".
// It reads "$0.00" only when the cost is known to be nothing.
func Cost(u schemas.Usage) string {
	const cent, least = 0.01, 0.0001
	dollars := u.Dollars()
	amount := fmt.Sprintf("$%.2f", dollars)
	if dollars > 0 && dollars < cent {
		amount = fmt.Sprintf("$%.4f", dollars)
	}
	switch {
	case u.Cost == nil, u.Unpriced && dollars < least:
		return "unknown"
	case u.Unpriced:
		return say.F("≥ %s", amount)
	case dollars > 0 && dollars < least:
		return fmt.Sprintf("< $%.4f", least)
	default:
		return amount
	}
}

// Tokens returns a count in a few characters, as "950", "18.2k" or "1.3M".
func Tokens(n int) string {
	switch {
	case n == 0: // none were reported, which need not mean that none were used
		return page.Absent
	case n < 1_000:
		return strconv.Itoa(n)
	case n < 999_950: // from here on, rounding would give "1000.0k"
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	default:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
}

// Duration returns d in a few characters, as "0.4s", "41s", "4m12s" or "1h05m".
func Duration(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case d > 0 && d < time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case seconds < 60:
		return fmt.Sprintf("%ds", max(seconds, 0))
	case seconds < 3600:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds%3600/60)
	}
}
