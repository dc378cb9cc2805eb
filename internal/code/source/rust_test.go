package source

import (
	"strings"
	"testing"
)

func TestACrateThatTheProductTakesOverFromItsTestsIsDeclaredOnce(t *testing.T) {
	const (
		tests  = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {}\n}\n"
		before = "#[cfg(test)]\n#[macro_use]\nextern crate std;\n\n" + tests
	)
	for _, now := range []string{"#[cfg(any(test, feature = \"std\"))]\n#[macro_use]\nextern crate std;\n\n" + tests, before} {
		if merged := WithTestsOf(now, before); strings.Count(merged, "extern crate std;") != 1 || strings.Count(merged, "fn one") != 1 {
			t.Errorf("got:\n%s", merged)
		}
	}
}
