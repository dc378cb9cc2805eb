package git

import (
	"context"
	"fmt"
	"strings"
)

// Version returns the version of the git on the PATH, and whether it is recent enough for all that okstra does.
func Version(ctx context.Context) (version string, recent bool, err error) {
	line, err := runner{dir: "/"}.line(ctx, "version")
	if err != nil {
		return "", false, err
	}
	version = strings.TrimPrefix(line, "git version ")
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // one that cannot be read counts as old
	return version, major > 2 || major == 2 && minor >= 38, nil
}
