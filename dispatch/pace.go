package dispatch

import "time"

// Workers that flood would take every core, and with them the tmux server that also relays
// the operator's keys. These rates, in bytes a second, are far above what anyone can read.
const (
	readRate = 16_000_000
	paneRate = 256_000
	// unpaced is the most that passes with no pause, so that ordinary lines are never late.
	unpaced = 4096
)

// pace pauses for as long as size bytes take at rate.
func pace(size, rate int) {
	if size > unpaced {
		time.Sleep(time.Duration(size) * time.Second / time.Duration(rate))
	}
}
