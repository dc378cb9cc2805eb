package proof

import "okstra/internal/code/diff"

// ShownBytes is how much of a unified diff a prompt would hold.
func ShownBytes(whole string) int {
	shown, _ := diff.Cut(whole, longestDiff)
	return len(shown)
}
