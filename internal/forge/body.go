package forge

import (
	"context"
	"fmt"
	"strings"
)

// PRBody returns the body of the pull request at address.
func PRBody(ctx context.Context, dir, address string) (string, error) {
	endpoint, err := pullEndpoint(address, "")
	if err != nil {
		return "", err
	}
	out, err := run(ctx, dir, "", append(endpoint, `--jq=.body // ""`)...)
	return strings.TrimSuffix(out, "\n"), err
}

// SetPRBody replaces that body, and nothing else. `gh pr edit` would also read the pull request's projects, which a login may not be allowed to.
func (p Poster) SetPRBody(ctx context.Context, address, body string) error {
	endpoint, err := pullEndpoint(address, "")
	if err == nil {
		_, err = run(ctx, p.Dir, p.Public(body), append(endpoint, "--method=PATCH", "--field=body=@-")...)
	}
	return err
}

// pullEndpoint returns gh's arguments for a path below the pull request at address.
func pullEndpoint(address, below string) ([]string, error) {
	pr, ok := ParsePRAddress(address)
	if !ok {
		return nil, fmt.Errorf("%.200q is not the address of a pull request", address)
	}
	return []string{"api", fmt.Sprintf("repos/%s/%s/pulls/%d%s", pr.Owner, pr.Name, pr.Number, below), "--hostname=" + pr.Host}, nil
}
