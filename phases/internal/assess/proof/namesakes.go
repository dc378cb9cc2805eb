package proof

import (
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/toolchain/testoutput"
)

// Many runners do not say which file a test is in, so several may have one ID. They are told apart by their order.

// failsWherever reports whether, of the same tests with one ID, each that fails in b does in a too.
func failsWherever(a, b testoutput.Test) bool {
	has, wanted := a.Bearers(), b.Bearers()
	for i := range min(len(has), len(wanted)) {
		if wanted[i] == 'F' && has[i] != 'F' {
			return false
		}
	}
	return len(has) == len(wanted)
}

// accountsFor reports whether the failure t is surely one that o has too. If tests of its name have come or gone, none may pass in o.
func (o observation) accountsFor(t testoutput.Test) bool {
	own, found := list.Find(o.Failing, func(f testoutput.Test) bool { return f.ID == t.ID })
	return found && (failsWherever(own, t) || !strings.Contains(own.Bearers(), ".") && strings.Count(t.Bearers(), "F") <= len(own.Bearers()))
}

func (o observation) accountsForAll(tests []testoutput.Test) bool {
	return !slices.ContainsFunc(tests, func(t testoutput.Test) bool { return !o.accountsFor(t) })
}

// isNamesake reports whether f, which fails on the base, may be another test than the old one whose ID it has.
func (j *jury) isNamesake(old, f testoutput.Test) bool {
	if f.ID != old.ID || len(f.Bearers()) == len(old.Bearers()) {
		return f.ID == old.ID && !failsWherever(f, old)
	}
	return j.onBase().names(f.ID)
}
