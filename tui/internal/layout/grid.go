package layout

const (
	narrowestTile = 34
	lowestTile    = 4
	// A tile reads best when it has about this many columns for each row.
	tileAspect = 3.5
	// A grid whose last row is short is taken only when its tiles are clearly better.
	raggedPenalty = 0.7
)

// Columns returns how many of n tiles to put in a row of an area, or 0 if they cannot all have a box.
func Columns(n, width, height int) int {
	best, bestScore := 0, 0.0
	for columns := 1; columns <= n && width/columns >= narrowestTile; columns++ {
		rows := (n + columns - 1) / columns
		score := min(float64(width/columns)/tileAspect, float64(height/rows))
		if n%columns != 0 {
			score *= raggedPenalty
		}
		if height/rows >= lowestTile && score > bestScore {
			best, bestScore = columns, score
		}
	}
	return best
}

// Share returns the size of part i when total is divided evenly into n.
func Share(total, n, i int) int { return total*(i+1)/n - total*i/n }
