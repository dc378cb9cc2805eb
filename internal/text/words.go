package text

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"sync"
)

// Closest returns the choice that word is most likely a mistyping of, or "" when none is near.
func Closest(word string, choices []string) string {
	typed := []rune(strings.ToLower(word))
	best, fewest := "", len(typed)/3+1 // a slip for every three letters still reads as the same word
	for _, choice := range choices {
		meant := []rune(strings.ToLower(choice))
		if max(len(typed)-len(meant), len(meant)-len(typed)) >= fewest {
			continue
		}
		if n := slips(typed, meant); n < fewest {
			best, fewest = choice, n
		}
	}
	return best
}

// slips counts the letters to add, drop, change or swap to turn a into b.
func slips(a, b []rune) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			switch {
			case i == 0 || j == 0:
				cost[i][j] = i + j
			case a[i-1] == b[j-1]:
				cost[i][j] = cost[i-1][j-1]
			default:
				cost[i][j] = 1 + min(cost[i-1][j], cost[i][j-1], cost[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					cost[i][j] = min(cost[i][j], 1+cost[i-2][j-2])
				}
			}
		}
	}
	return cost[len(a)][len(b)]
}

// Digest stands for s in a key or a file name.
func Digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:6])
}

// Pattern returns a regular expression that is compiled on first use, so that a launcher's start does not pay for it.
func Pattern(expression string) func() *regexp.Regexp {
	return func() *regexp.Regexp {
		patterns.Lock()
		defer patterns.Unlock()
		compiled := patterns.compiled[expression]
		if compiled == nil {
			compiled = regexp.MustCompile(expression)
			patterns.compiled[expression] = compiled
		}
		return compiled
	}
}

// One table serves all, since a sync.OnceValue for each of some hundreds would be a third of a launcher's allocations at start.
var patterns = struct {
	sync.Mutex
	compiled map[string]*regexp.Regexp
}{compiled: map[string]*regexp.Regexp{}}
