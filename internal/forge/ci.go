package forge

import "okstra/internal/text"

var ciFile = text.Pattern(`(?i)^\.(?:github/(?:workflows|actions|scripts)|gitlab|circleci|buildkite|woodpecker|tekton|semaphore|teamcity|(?:gitea|forgejo)/workflows|ci)/|^ci/|` +
	`(?:^|/)(?:[^/]*\.gitlab-ci|\.travis|\.drone|\.cirrus|\.woodpecker|\.?appveyor|\.?azure-pipelines[^/]*|bitbucket-pipelines|cloudbuild|buildspec|action)\.ya?ml$|(?:^|/)Jenkinsfile[^/]*$`)

// ConfiguresCI reports whether a path is where a CI service usually finds what to run. That runs with the repository's secrets.
func ConfiguresCI(path string) bool { return ciFile().MatchString(path) }
