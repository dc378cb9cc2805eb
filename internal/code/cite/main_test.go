package cite_test

import (
	"os"
	"testing"

	"okstra/internal/testkit/scratch"
)

func TestMain(m *testing.M) { os.Exit(scratch.Run(m.Run)) }
