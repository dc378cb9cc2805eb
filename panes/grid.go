package panes

// A size is a width and a height in cells.
type size struct{ width, height int }

// cellsPerRow is the shape that reads best: a pane this many times wider than it is tall.
const cellsPerRow = 6

// fitting returns how many panes of at least least fit in length, with a border between each two.
func fitting(length, least int) int { return max(1, (length+1)/(least+1)) }

// capacity returns how many panes of at least least s can be cut into. It is always one or more.
func (s size) capacity(least size) int {
	return fitting(s.width, least.width) * fitting(s.height, least.height)
}

// grid lays out n panes in s, which has that capacity, and returns how many go in each column.
func (s size) grid(n int, least size) []int {
	best, bestScore := 1, -1
	for columns := 1; columns <= min(n, fitting(s.width, least.width)); columns++ {
		rows := (n + columns - 1) / columns
		score := min(s.width/columns, s.height*cellsPerRow/rows)
		if rows <= fitting(s.height, least.height) && score > bestScore {
			best, bestScore = columns, score
		}
	}
	return shares(n, best)
}

// shares divides total into n parts that differ by at most one, the larger first.
func shares(total, n int) []int {
	parts := make([]int, n)
	for i := range parts {
		parts[i] = (total + n - 1 - i) / n
	}
	return parts
}

const (
	// consoleKeeps is the width below which the automatic layout will not squeeze the console.
	consoleKeeps = 100
	// workersPercent is the most that workers take of the console's width.
	workersPercent = 40
)

var (
	leastBeside   = size{30, 5} // a pane beside the console
	leastInWindow = size{16, 3} // a pane in a window of our own
)

// widthBeside returns how many columns of the console go to the workers, or 0 for none.
func widthBeside(layout Layout, console size) int {
	width := console.width * workersPercent / 100
	if layout == LayoutAuto {
		width = min(width, console.width-consoleKeeps-1)
	}
	if layout == LayoutWindow || width < leastBeside.width || console.height < leastBeside.height {
		return 0
	}
	return width
}
