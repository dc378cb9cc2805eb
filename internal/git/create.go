package git

import (
	"context"
	"os"
)

// Create makes the files in dir the first commit of a new repository, on branch main and
// under the given identity, and pushes that to a new bare repository at origin.
func Create(ctx context.Context, dir, origin, name, email, message string) error {
	if err := os.MkdirAll(origin, 0o755); err != nil {
		return err
	}
	if err := (runner{dir: origin}).run(ctx, "init", "-q", "--bare", "--template=", "--initial-branch=main"); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "-q", "--template=", "--initial-branch=main"},
		{"config", "user.name", name},
		{"config", "user.email", email},
		{"add", "--all"},
		{"commit", "-q", "--no-gpg-sign", "-m", message},
		{"remote", "add", "origin", origin},
		{"push", "-q", "--set-upstream", "origin", "main"},
	} {
		if err := (runner{dir: dir}).run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
