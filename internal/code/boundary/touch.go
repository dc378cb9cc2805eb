package boundary

import (
	"regexp"
	"slices"

	"okstra/internal/code/source"
	"okstra/internal/text"
	"okstra/schemas"
)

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
