package panes

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestPtyTakesAFlood(t *testing.T) {
	b, w := NewPty(), newWitness(t)
	panes := mustOpen(t, b, scripted("w", `head -c 2000000 /dev/zero && test -t 0 && echo drained >"$2"; exec cat`, string(w)))
	w.await(t, "drained")
	mustClose(t, b, 1, panes...)
}

func TestPtyKillsAProgramThatIgnoresTheHangUp(t *testing.T) {
	b, w := &ptyBackend{grace: time.Millisecond}, newWitness(t)
	panes := mustOpen(t, b, scripted("w", `trap '' HUP; echo ready >"$2"; exec sleep 600`, string(w)))
	w.await(t, "ready")
	mustClose(t, b, 1, panes...)
	wantListed(t, b)
}

func TestPtyNamesAMissingProgram(t *testing.T) {
	wantError(t, NewPty().Open(t.Context(), []Spec{{Name: "w", Argv: []string{"/no/such/program"}}})[0].Err, "/no/such/program")
}

func TestPtyHangsUpWhenOurProcessDies(t *testing.T) {
	w := newWitness(t)
	parent := exec.CommandContext(t.Context(), os.Args[0], reportHangUp, string(w))
	parent.Env = append(os.Environ(), "PANES_TEST_ROLE=parent")
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	w.await(t, "ready")
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	wantError(t, parent.Wait(), "killed")
	w.await(t, "hung up")
}
