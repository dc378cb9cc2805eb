package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/internal/sys/disk"
)

// A Pool is the folder of what a project's checks keep from one run to the next. Any number of processes may use it at once.
//
//	checkouts/<n>/   a [Checkout], whose path stays the same, as build caches need
//	setups/<key>-*/  the [Products] of one set-up
//	results/         what commands came to
type Pool string

// Checkouts is the folder of the checkouts.
func (p Pool) Checkouts() string { return filepath.Join(string(p), "checkouts") }

// SetUps is the folder of the kept set-ups.
func (p Pool) SetUps() string { return filepath.Join(string(p), "setups") }

// Results is the folder of the remembered results, a file for each.
func (p Pool) Results() string { return filepath.Join(string(p), "results") }

// Lock returns the pool's lock of that name.
func (p Pool) Lock(name string) disk.Lock { return disk.Lock(filepath.Join(string(p), "locks", name)) }

// What a pool is trimmed to.
const (
	// MostCheckouts is enough for a base and three candidates.
	MostCheckouts = 4
	mostSetUps    = 6
	// mostBytes bounds the set-ups together, and the build caches of each checkout.
	mostBytes   = 10 << 30
	mostResults = 2000
	// A set-up that pins no version would by then install others.
	setUpsLast = 7 * 24 * time.Hour
	// ResultsLast is how long a result is good for. Tests may go by the date.
	ResultsLast = 24 * time.Hour
)

// Numbers lists the checkouts that are on disk.
func (p Pool) Numbers() (numbers []int) {
	entries, _ := os.ReadDir(p.Checkouts()) // there may be none yet
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Take returns the checkout with that number, which may be yet to be made, or nil if it is in use. The caller releases it.
func (p Pool) Take(number int) (*Checkout, error) {
	release, err := p.Lock("checkout-" + strconv.Itoa(number)).Try()
	if release == nil {
		return nil, err
	}
	return &Checkout{Number: number, Place: PlaceIn(disk.Resolved(p.Checkout(number))), Release: release}, nil
}

// Checkout is the folder of the checkout with that number.
func (p Pool) Checkout(number int) string { return filepath.Join(p.Checkouts(), strconv.Itoa(number)) }

// PlaceIn returns that of the checkout in folder.
func PlaceIn(folder string) Place {
	return Place{filepath.Join(folder, "tree"), filepath.Join(folder, "home")}
}

// ShareSetUps keeps every set-up from being removed until it is released.
func (p Pool) ShareSetUps(ctx context.Context) (release func(), err error) {
	return p.Lock("setups").Share(ctx)
}

// NewSetUp returns a folder for a set-up to be kept in.
func (p Pool) NewSetUp(key string) string {
	return filepath.Join(p.SetUps(), key+"-"+strconv.FormatInt(time.Now().UnixNano(), 10)+"-"+rand.Text()[:8])
}

// SetUpsOf lists the folders of the set-ups with that key which are whole and not too old, the newest first.
func (p Pool) SetUpsOf(key string) (folders []string) {
	entries, _ := os.ReadDir(p.SetUps()) // there may be none yet
	for _, entry := range slices.Backward(entries) {
		if folder := filepath.Join(p.SetUps(), entry.Name()); strings.HasPrefix(entry.Name(), key+"-") && isCurrent(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func isCurrent(setUp string) bool {
	info, err := os.Stat(filepath.Join(setUp, productsFile))
	return err == nil && time.Since(info.ModTime()) < setUpsLast
}

// Trim removes what is too old, too much or half made, as far as nobody is using it.
func (p Pool) Trim() error {
	if !disk.Exists(string(p)) {
		return nil
	}
	var faults []error
	for _, n := range slices.DeleteFunc(p.Numbers(), func(n int) bool { return n <= MostCheckouts }) {
		p.WithCheckout(n, func(idle bool, remove func() error) {
			if idle {
				faults = append(faults, remove())
			}
		})
	}
	p.WithSetUps(func(idle bool, _ func() error) {
		if !idle { // the next trim sees to them
			return
		}
		var count, bytes int64
		for _, folder := range latestFirst(p.SetUps()) {
			size, err := strconv.ParseInt(disk.Text(filepath.Join(folder, sizeFile)), 10, 64)
			if err != nil || !isCurrent(folder) || count == mostSetUps || count > 0 && bytes+size > mostBytes {
				faults = append(faults, removeSetUp(folder))
			} else {
				count, bytes = count+1, bytes+size
			}
		}
	})
	for i, file := range latestFirst(p.Results()) {
		if i >= mostResults || time.Since(time.Unix(0, statusAt(file).Modified)) > ResultsLast {
			_ = os.Remove(file) // another may have
		}
	}
	return errors.Join(faults...)
}

func latestFirst(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // there may be none yet
	times := map[string]time.Time{}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		paths, times[name] = append(paths, name), time.Unix(0, statusAt(name).Modified)
	}
	slices.SortFunc(paths, func(a, b string) int { return times[b].Compare(times[a]) })
	return paths
}

// WithCheckout tells use whether a checkout is idle. If so it stays idle meanwhile, and may be removed.
func (p Pool) WithCheckout(number int, use func(idle bool, remove func() error)) {
	c, _ := p.Take(number) // one that cannot be locked is left alone
	if c == nil {
		use(false, nil)
		return
	}
	defer c.Release()
	use(!c.InUse(), func() error { return errors.Join(c.wipe(), disk.RemoveAll(c.Beside(""))) })
}

// WithSetUps is the same for all the set-ups.
func (p Pool) WithSetUps(use func(idle bool, remove func() error)) {
	release, _ := p.Lock("setups").Try()
	if release == nil {
		use(false, nil)
		return
	}
	defer release()
	use(true, func() (err error) {
		for _, folder := range latestFirst(p.SetUps()) {
			err = errors.Join(err, removeSetUp(folder))
		}
		return errors.Join(err, disk.RemoveAll(p.SetUps()))
	})
}

// Forget removes the results. Those that a run is just writing may stay.
func (p Pool) Forget() (err error) {
	for _, file := range latestFirst(p.Results()) {
		err = errors.Join(err, os.RemoveAll(file))
	}
	_ = os.Remove(p.Results())
	return err
}

// removeSetUp begins with the list of files, so that a crash leaves nothing that looks whole.
func removeSetUp(folder string) error {
	_ = os.Remove(filepath.Join(folder, productsFile))
	return disk.RemoveAll(folder)
}
