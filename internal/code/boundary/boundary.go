// Package boundary finds where a change meets what is not its own: in the words of a plan's stage, and in the code of a diff.
package boundary

import (
	"regexp"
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

type pattern = func() *regexp.Regexp

var calls = []struct {
	resource schemas.Resource
	code     pattern
}{
	{schemas.ResourceDB, text.Pattern(`\b(sql\.Open|(sqlite3|psycopg2?|pymysql|mongoose)\.connect|create_engine|(db|tx|conn|cursor|pool)\.(Exec|Query|QueryRow|execute|executemany|query)(Context)?)\(|\bsqlx::query|\bprisma\.\w+\.\w+\(`)},
	{schemas.ResourceHTTP, text.Pattern(`\b(http\.(Get|Post|PostForm|NewRequest|NewRequestWithContext|ListenAndServe)|(requests|httpx|axios)\.(get|post|put|patch|delete|request)|urlopen)\(|\bawait fetch\(|\breqwest::`)},
	{schemas.ResourceExternal, text.Pattern(`\b(exec\.Command(Context)?|net\.Dial|grpc\.(Dial|NewClient)|subprocess\.(run|Popen|call|check_output|check_call)|boto3\.(client|resource)|smtplib\.SMTP|execSync|spawnSync)\(|\bprocess::Command::new\(`)},
	{schemas.ResourceIO, text.Pattern(`\b(os\.(WriteFile|Create|OpenFile|Remove|RemoveAll|Rename|remove|unlink|rename)|shutil\.(move|rmtree|copy\w*)|write_(text|bytes)|fs\.(writeFile|appendFile|unlink|rename|rm)(Sync)?|fs::(write|remove_file|rename)|File::create)\(`)},
}

// A Touch is a new call to a resource.
type Touch struct {
	Resource schemas.Resource `json:"resource"`
	File     string           `json:"file"`
	Line     int              `json:"line"`
}

// Touches returns the first new call to each resource in each production file. A call that was only moved or reworded is not new.
func Touches(changes []source.Change) (found []Touch) {
	for _, call := range calls {
		var gained int
		var added []Touch
		for _, c := range changes {
			if !c.ChangesProduction() {
				continue
			}
			code := source.ProductionCode(c.Path, c.New)
			now := call.code().FindAllStringIndex(code, -1)
			gained += len(now) - len(call.code().FindAllStringIndex(source.ProductionCode(c.Path, c.Old), -1))
			if i := slices.IndexFunc(now, func(at []int) bool { return slices.Contains(c.Added, source.LineAt(code, at[0])) }); i >= 0 {
				added = append(added, Touch{call.resource, c.Path, source.LineAt(code, now[i][0])})
			}
		}
		if gained > 0 {
			found = append(found, added...)
		}
	}
	return found
}
