package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"okstra/internal/config"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/internal/toolchain"
)

// Locks are taken in this order: a key, the loopback, the caches, a turn, a checkout, a set-up. Nothing is asked of the operator after the first.

// sharesLoopback reports whether two commands could want the same port.
func sharesLoopback(allowed config.Sandbox) bool {
	return kindUnder(allowed) != sandbox.Bubblewrap || allowed.Online()
}

// awaitTurn returns once q may run: it is allowed to, and the machine has room for it. With loopback, nothing else that shares that is running.
func (r *Runner) awaitTurn(ctx context.Context, q request, loopback bool) (end func(), err error) {
	if err := r.ask(ctx, q); err != nil {
		return nil, err
	}
	if os.Getenv("OKSTRA_JOB") != "" { // it would wait for the command that has started this okstra
		return func() {}, nil
	}
	lock := func(name string) disk.Lock { return disk.Lock(filepath.Join(disk.StateHome(), "turns", name)) }
	var held []func()
	end = func() {
		for _, release := range slices.Backward(held) {
			release()
		}
	}
	take := func(what string, locks ...disk.Lock) {
		if err != nil {
			return
		}
		var release func()
		if release, err = r.await(ctx, q, what, locks...); err == nil {
			held = append(held, release)
		}
	}
	if loopback {
		take("another command that may use the same ports", lock("loopback"))
	}
	if root := r.journal.Store.Root(); kindUnder(q.allowed) != sandbox.None && toolchain.LocksCaches(root, append([]string{q.Line, q.Tree.Setup.Setup}, q.After...)...) {
		take("another command that locks the same caches", lock("caches-"+text.Digest(root)))
	}
	// Most suites use several cores.
	turns := make([]disk.Lock, cmp.Or(r.Parallel, max(4, runtime.NumCPU()/2)))
	for i := range turns {
		turns[i] = lock(fmt.Sprint(i + 1))
	}
	if take("room among the commands on this machine", turns...); err != nil {
		end()
		return nil, err
	}
	return end, nil
}

func (r *Runner) ask(ctx context.Context, q request) error {
	release, err := r.busy.take(ctx, "the operator")
	if err != nil {
		return err
	}
	defer release()
	if err := r.admit(ctx, q.Author); err != nil {
		return err
	}
	return r.supervisor.AskForHost(ctx, r.journal.Redact(cmp.Or(q.Tree.Setup.Setup, q.Line)))
}

// await takes one of locks. Only the first in the queue waits for them all, so that a wait takes one thread and not one for each.
func (r *Runner) await(ctx context.Context, q request, what string, locks ...disk.Lock) (release func(), err error) {
	if release, err = disk.TryAny(locks...); release != nil || err != nil {
		return release, err
	}
	r.supervisor.Log(fmt.Sprintf("`%s` waits for %s", r.journal.Redact(q.Line), what))
	defer r.supervisor.Waits(q.Line)()
	next, err := r.busy.take(ctx, string(locks[0]))
	if err != nil {
		return nil, err
	}
	defer next()
	return disk.TakeAny(ctx, locks...)
}

// A keyedLock has a lock for each key.
type keyedLock struct{ locks sync.Map }

func (k *keyedLock) take(ctx context.Context, key string) (release func(), err error) {
	stored, _ := k.locks.LoadOrStore(key, make(chan struct{}, 1))
	lock := stored.(chan struct{})
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// A memo has what has been worked out without an error, by key.
type memo[T any] struct {
	busy   keyedLock
	values sync.Map
}

func (m *memo[T]) get(key string, work func() (T, error)) (T, error) {
	release, _ := m.busy.take(context.Background(), key) // only an ended context fails
	defer release()
	if value, known := m.values.Load(key); known {
		return value.(T), nil
	}
	value, err := work()
	if err == nil {
		m.values.Store(key, value)
	}
	return value, err
}
