package queue

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
)

func TestTasksThatStartAtOnceWithTheSameWordsGetAKeyEach(t *testing.T) {
	s := newShop(t, "")
	s.Script(rig.Diagnose)
	bugs := []string{"cart is empty", "coupon has expired", "user is a guest"}
	var runs []*rig.Process
	for _, bug := range bugs {
		runs = append(runs, s.Start("run", analysis, "Checkout returns 500 when the "+bug))
	}
	for _, run := range runs {
		run.Wait().Want(0, analysis+" #1: completed")
	}
	const stem = "checkout-returns-500-when-the"
	rig.Equal(t, "the tasks", slices.Sorted(slices.Values(s.analysed())), []string{stem, stem + "-2", stem + "-3"})
	s.Okstra("list").Want(0, bugs...)
}

func TestATaskHasOneLiveRunOfAKind(t *testing.T) {
	s := newShop(t, "")
	first := s.Start("run", analysis, "The first brief", "--task", "bug")
	s.awaitAnalyses(1)
	s.Okstra("run", analysis, "The second brief", "--task", "bug").Want(2, analysis+" #1 is live")
	s.Okstra("list").Want(0, "The first brief")

	first.Signal(syscall.SIGTERM)
	first.Wait().Want(130)
	second := s.Start("run", analysis, "--task", "bug")
	s.awaitAnalyses(2)
	s.let("bug")
	second.Wait().Want(0, analysis+" #2: completed")
}

func TestALimitThatOneRunHasMetHoldsBackTheNext(t *testing.T) {
	s := newShop(t, "")
	s.limitClaude(time.Now().Add(3 * time.Hour))
	const spared = "claude is rate limited in another run, so it was not started"
	s.Okstra("run", analysis, "one", "--workers", "claude").Want(3, "claude is rate limited until", "usage limit")
	s.Okstra("run", analysis, "two", "--workers", "claude").Want(3, "claude is rate limited until", spared)
	s.Okstra("logs", "--errors").Want(0, spared)
	s.Okstra("logs", "two").Want(0)
	// To resume is to ask for a real try.
	s.Okstra("resume", "two").Want(3, "usage limit")

	s.let("three")
	s.Okstra("run", analysis, "three").Want(0)
}
