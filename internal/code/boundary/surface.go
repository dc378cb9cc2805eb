// Package boundary finds where a change meets what is not its own: in the words of a plan's stage, and in the code of a diff.
package boundary

import (
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/text"
	"okstra/schemas"
)

// A Surface is one kind that a stage has, with the text that shows it.
type Surface struct {
	Stage    int                 `json:"stage"`
	Kind     schemas.SurfaceKind `json:"kind"`
	Evidence string              `json:"evidence"`
}

const longestEvidence = 160

// The signs are narrow, since a surface costs a dispatch: a word that any small fix might use is not among them.
var signs = []struct {
	kind         schemas.SurfaceKind
	paths, words pattern
}{
	{schemas.SurfaceExternal, text.Pattern(`(?i)(^|/)(webhooks?|integrations|connectors)[/._]`),
		text.Pattern(`(?i)\b(webhooks?|(third-party|external|remote|partner|vendor|upstream)('s)? (api|service|feed|server)s?|(api|http|grpc) client)\b`)},
	{schemas.SurfaceMapping, text.Pattern(`(?i)(^|/)(mappers?|importers?|etl)[/._]`),
		text.Pattern(`(?i)\b(field mappings?|(maps?|parses?|converts?|transforms?|imports?)( \S+){0,3} (payloads?|feeds?|csv|xml))\b`)},
	{schemas.SurfacePersistence, text.Pattern(`(?i)(^|/)(migrations?|db/migrate|alembic)/|\.(sql|prisma)$`),
		text.Pattern(`(?i)\b((create|alter|drop) table|(database|db|schema|data) migrations?|database (schema|table|column|index)s?|backfill)\b`)},
	{schemas.SurfacePublicAPI, text.Pattern(`(?i)\.(proto|graphql)$|(^|/)(openapi|swagger)[^/]*\.(ya?ml|json)$`),
		text.Pattern(`(?i)\b(public api|breaking change|(adds?|new|renames?|removes?)( \S+){0,3} endpoints?)\b`)},
	{schemas.SurfaceAccess, text.Pattern(`(?i)(^|/)(authn?|authz|rbac|permissions?)[/._]`),
		text.Pattern(`(?i)\b(authori[sz]ation|authentication|access control|rbac|oauth2?|permission checks?)\b`)},
	{schemas.SurfaceConfiguration, text.Pattern(`(?i)(^|/)\.env\.\w+$|\.tf(vars)?$|(^|/)(helm|k8s)/`),
		text.Pattern(`(?i)\b(feature flags?|(adds?|new|renames?|removes?)( \S+){0,2} (environment variable|env var|config(uration)? (key|option))s?)\b`)},
}

// Of returns the surfaces of a plan's stages, once for each stage and kind. Tests and documents have none.
func Of(plan schemas.Plan) (found []Surface) {
	for _, stage := range plan.Stages {
		if stage.Exemption == schemas.ExemptDocOnly {
			continue
		}
		var paths, actions []string
		for _, step := range stage.Steps {
			if own := slices.DeleteFunc(slices.Clone(step.Files), aside); len(own) > 0 && step.Kind != schemas.StepRed {
				paths, actions = append(paths, own...), append(actions, step.Action)
			}
		}
		for _, sign := range signs {
			if i := slices.IndexFunc(paths, sign.paths().MatchString); i >= 0 {
				found = append(found, Surface{stage.Number, sign.kind, paths[i]})
			} else if i := slices.IndexFunc(actions, sign.words().MatchString); i >= 0 {
				found = append(found, Surface{stage.Number, sign.kind, text.Head(sign.words().FindString(actions[i]), longestEvidence)})
			}
		}
	}
	return found
}

func aside(path string) bool {
	return source.RoleOf(path) == source.Test || strings.HasSuffix(path, ".md")
}

// Outside reports whether a kind is about data whose shape someone else decides.
func Outside(kind schemas.SurfaceKind) bool {
	return kind == schemas.SurfaceExternal || kind == schemas.SurfaceMapping
}

// Small reports whether a plan has one stage and no surface. Such a plan gets a warning where any other gets a question.
func Small(plan schemas.Plan) bool { return len(plan.Stages) < 2 && len(Of(plan)) == 0 }
