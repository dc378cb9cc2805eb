package crash

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

const seedVariable = "OKSTRA_TEST_SEED"

// usualSeed follows the commit, so that each one tries other crashes.
var usualSeed = sync.OnceValues(func() ([]byte, error) { return exec.Command("../../scripts/seed.sh").Output() })

// seeded returns a test's own random numbers, and says how to get the same again.
func seeded(t *testing.T) *rand.Rand {
	t.Helper()
	seed := os.Getenv(seedVariable)
	if seed == "" {
		printed, err := usualSeed()
		if err != nil {
			t.Fatalf("scripts/seed.sh: %v; set %s to any word", err, seedVariable)
		}
		seed = strings.TrimSpace(string(printed))
	}
	t.Logf("to repeat this: %s=%s", seedVariable, seed)
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed, t.Name()))))
}
