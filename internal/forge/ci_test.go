package forge

import (
	"strings"
	"testing"
)

func TestConfiguresCI(t *testing.T) {
	for paths, want := range map[string]bool{
		".github/workflows/ci.yml .github/actions/go/run.sh .gitlab-ci.yml web/test.gitlab-ci.yml .gitlab/ci/lint.yml .circleci/config.yml " +
			"Jenkinsfile web/Jenkinsfile.release azure-pipelines-pr.yaml .ci/run ci/test.sh tools/setup/action.yaml": true,
		"README.md .github/CODEOWNERS.md src/ci/parse.go docs/workflows/ci.yml transaction.yaml circleci.go": false,
	} {
		for path := range strings.FieldsSeq(paths) {
			if ConfiguresCI(path) != want {
				t.Errorf("%s: want %t", path, want)
			}
		}
	}
}
