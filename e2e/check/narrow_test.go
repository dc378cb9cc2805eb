package check

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func TestAProofIsFoundAmongManyTestsOfOneFile(t *testing.T) {
	const python = "/usr/bin/python3" // a version manager's would miss its home folder
	if _, err := exec.LookPath(python); err != nil {
		t.Skip("SKIPPED: " + python + " is not installed")
	}
	test := func(name string, n, want int) string {
		return fmt.Sprintf("    def test_%s(self):\n        self.assertEqual(price(%d), %d)\n\n", name, n, want)
	}
	parts := []string{"import unittest\nfrom shop import price\n\n\nclass Shop(unittest.TestCase):\n"}
	for n := range 20 {
		parts = append(parts, test(fmt.Sprint("of_", n), n, 2*n))
	}
	old := strings.Join(parts, "")
	for name, c := range map[string]struct{ tests, proof string }{
		"in the new test":               {old + test("bulk", 100, 150), "shown"},
		"in an old test that grew":      {strings.TrimSuffix(old, "\n") + "        self.assertEqual(price(100), 150)\n\n" + test("some", 30, 60), "shown"},
		"not in one that tells nothing": {old + test("some", 30, 60), "kept"},
	} {
		t.Run(name, func(t *testing.T) {
			p := calc(t, gittest.Files{"Makefile": "test:\n\t" + python + " -B -m unittest\n", ".okstra/config.yaml": "qa: {test: make test}\nworktree: {setup: ''}\n",
				"shop.py": "def price(n):\n    return 2 * n\n", "test_shop.py": old})
			p.Write(gittest.Files{"shop.py": "def price(n):\n    return 2 * n - n // 100 * 50\n", "test_shop.py": c.tests})
			rig.Equal(t, "the proof", check(t, p, 0, "PASS").Proof, c.proof)
		})
	}
}
