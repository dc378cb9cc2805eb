package git

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/text"
)

// SignOff returns the operator's Signed-off-by line, or "". It is a statement of theirs, so it is made only if
// format.signOff is set, or their own last commit here has it.
func (r Repo) SignOff(ctx context.Context) string {
	name, email := "", ""
	for _, entry := range r.IdentityEnv(ctx) {
		switch variable, value, _ := strings.Cut(entry, "="); variable {
		case "GIT_COMMITTER_NAME":
			name = value
		case "GIT_COMMITTER_EMAIL":
			email = "<" + value + ">"
		}
	}
	if email == "<"+ownEmail+">" {
		return ""
	}
	line := "Signed-off-by: " + name + " " + email
	if r.isSet(ctx, "format.signoff") {
		return line
	}
	last, _ := r.Git().Output(ctx, "log", "-1", "--no-merges", "--since=5.years.ago", "--fixed-strings", "--author="+email, "--format=%(trailers:key=Signed-off-by)", "HEAD", "--") // there may be none
	if !strings.Contains(last, email) {
		return ""
	}
	return line
}

var trailer = text.Pattern(`^[\w-]+: \S`)

// WithTrailer ends a message with line, unless that is empty or there already.
func WithTrailer(message, line string) string {
	body := strings.TrimSpace(message)
	if line == "" || slices.Contains(strings.Split(body, "\n"), line) {
		return message
	}
	if at := strings.LastIndex(body, "\n\n"); at < 0 || slices.ContainsFunc(strings.Split(body[at+2:], "\n"), func(l string) bool { return !trailer().MatchString(l) }) {
		body += "\n"
	}
	return body + "\n" + line
}
