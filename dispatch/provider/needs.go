package provider

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// needs is all that a CLI gets of the operator's files and secrets.
type needs struct {
	folders []folder
	// variables are patterns of the secret variables that it keeps. A file that any such variable names can be read.
	variables []string
	// own, if set, returns what the operator's settings of that CLI add: a cloud's login, or the name of a key.
	own func(Spec) needs
	// files can be read.
	files []string
	// keychain is set if macOS keeps its login.
	keychain bool
}

// A folder is where a program keeps its settings, its login and its state. A confined worker gets a private one, in which
// it writes what it likes. So its state reaches no session of the operator's, and only a refreshed login goes back.
type folder struct {
	// path is from the home folder. The variable, if it is set, stands for all of that but the tail.
	path, variable, tail string
	// Each of these holds patterns. Settings can only be read, copies are thrown away, and logins are kept the same in both folders.
	settings, copies, logins []string
}

func (f folder) real() string {
	if moved := os.Getenv(f.variable); moved != "" {
		return filepath.Join(moved, f.tail)
	}
	return filepath.Join(os.Getenv("HOME"), f.path)
}

// customs are the settings that most CLIs have: instructions, extensions, and the scripts that hooks run.
func customs(more ...string) []string {
	return append(more, "*.md", "*.sh", "*.py", "*.js", "*.mjs", "*.ts", "agents", "commands", "hooks", "hooks.json", "plugins", "rules", "scripts", "skills/*")
}

// ownSkill would have a worker hand its task to okstra.
const ownSkill = "skills/okstra"

var (
	sharedFolder = folder{path: ".agents", settings: customs()}
	claudeFolder = folder{
		path: ".claude", variable: "CLAUDE_CONFIG_DIR", logins: []string{".credentials.json"},
		settings: customs("settings.json", "output-styles"), copies: []string{".config.json", "policy-limits.json", "remote-settings.json"},
	}
	codexFolder = folder{
		path: ".codex", variable: "CODEX_HOME", logins: []string{"auth.json"},
		settings: customs(".env", "prompts"), copies: []string{"*.toml", "installation_id", "models_cache.json"},
	}
	geminiFolder = folder{
		path: ".gemini", variable: "GEMINI_CLI_HOME", tail: ".gemini", logins: []string{"oauth_creds.json", "gemini-credentials.json"},
		settings: customs("settings.json", ".env", "policies", "extensions", "trustedFolders.json"), copies: []string{"google_accounts.json", "installation_id"},
	}
	grokFolder = folder{path: ".grok", variable: "GROK_HOME", logins: []string{"auth.json"}, settings: customs("settings.json", "personas"), copies: []string{"*.toml"}}
	kimiFolder = folder{
		path: ".kimi-code", variable: "KIMI_CODE_HOME", logins: []string{"credentials/*.json"},
		settings: customs("bin"), copies: []string{"config.toml", "device_id"},
	}
	opencodeFolder = folder{
		path: ".config/opencode", variable: "XDG_CONFIG_HOME", tail: "opencode",
		settings: customs("node_modules", "agent", "command", "plugin", "tool", "tools"), copies: []string{"*.json", "*.jsonc", "bun.lock"},
	}
	opencodeState = folder{path: ".local/state/opencode", variable: "XDG_STATE_HOME", tail: "opencode", copies: []string{"model.json"}}
)

var (
	claudeNeeds = needs{
		folders: []folder{
			claudeFolder, {variable: claudeFolder.variable, copies: []string{".claude.json"}},
			{path: ".config/anthropic", variable: "ANTHROPIC_CONFIG_DIR", settings: []string{"active_config", "configs"}, logins: []string{"credentials/*.json"}},
		},
		variables: []string{"ANTHROPIC_*", "CLAUDE_*", "MAX_*_TOKENS"}, own: claudesOwn, keychain: true,
	}
	codexNeeds  = needs{folders: []folder{codexFolder, sharedFolder}, variables: []string{"CODEX_*", "OPENAI_API_KEY"}, own: namedIn(codexFolder)}
	geminiNeeds = needs{
		folders:   []folder{geminiFolder, sharedFolder},
		variables: []string{"GEMINI_*", "GOOGLE_API_KEY"}, own: geminisOwn, keychain: true,
	}
	grokNeeds     = needs{folders: []folder{grokFolder, sharedFolder}, variables: []string{"GROK_*", "XAI_*"}, own: namedIn(grokFolder)}
	kimiNeeds     = needs{folders: []folder{kimiFolder, sharedFolder}, variables: []string{"KIMI_*", "MOONSHOT_*"}, own: namedIn(kimiFolder)}
	opencodeNeeds = needs{
		folders: []folder{
			opencodeFolder, opencodeState, sharedFolder,
			{path: ".local/share/opencode", variable: "XDG_DATA_HOME", tail: "opencode", settings: []string{"bin/*"}, logins: []string{"auth.json"}},
			{path: ".cache/opencode", variable: "XDG_CACHE_HOME", tail: "opencode", settings: []string{"bin/*", "packages/*"}, copies: []string{"models.json", "version"}},
		},
		variables: []string{"OPENCODE_*"}, own: opencodesOwn,
	}
	// These two follow their makers' docs.
	antigravityNeeds = needs{
		folders: []folder{
			geminiFolder,
			{path: ".gemini/antigravity-cli", settings: customs("settings.json"), logins: []string{"*oauth*"}},
		},
		variables: geminiNeeds.variables, own: geminisOwn, keychain: true,
	}
	copilotNeeds = needs{
		folders: []folder{{path: ".copilot", variable: "COPILOT_HOME", settings: customs("settings.json"), copies: []string{"config.json"}}, sharedFolder},
		// Its login is a GitHub token.
		variables: []string{"COPILOT_*", "GH_TOKEN", "GITHUB_TOKEN"}, keychain: true,
	}
)

// The clouds through which a CLI may be set to reach its model.
var (
	amazonNeeds = needs{
		folders:   []folder{{path: ".aws", settings: []string{"config", "credentials"}, logins: []string{"sso/cache/*.json", "login/cache/*.json"}, copies: []string{"cli/cache/*.json"}}},
		variables: []string{"AWS_*"},
	}
	googleNeeds = needs{
		folders: []folder{{
			path: ".config/gcloud", variable: "CLOUDSDK_CONFIG",
			settings: []string{"application_default_credentials.json", "active_config", "configurations"},
		}},
		variables: []string{"GOOGLE_*", "CLOUDSDK_*"},
	}
	azureNeeds = needs{
		folders:   []folder{{path: ".azure", variable: "AZURE_CONFIG_DIR", copies: []string{"config", "clouds.config", "azureProfile.json"}, logins: []string{"msal_token_cache.json"}}},
		variables: []string{"AZURE_*"},
	}
)

// everyonesNeeds reach any vendor, through a proxy whose address may hold a password.
var everyonesNeeds = needs{variables: []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"}}

func (n needs) and(more needs) needs {
	return needs{
		folders: slices.Concat(n.folders, more.folders), variables: slices.Concat(n.variables, more.variables),
		files: slices.Concat(n.files, more.files), keychain: n.keychain || more.keychain,
	}
}

// of returns the needs for one worker, as this process's environment and the operator's settings have them.
func (n needs) of(s Spec) needs {
	all := n.and(everyonesNeeds).and(needs{variables: s.Variables})
	if n.own != nil {
		all = all.and(n.own(s))
	}
	return all
}

func (n needs) keeps(variable string) bool {
	return slices.ContainsFunc(n.variables, func(pattern string) bool {
		matches, _ := path.Match(pattern, variable) // a name is a pattern too
		return matches
	})
}

// withheld names the secret variables that the CLI does not need.
func (n needs) withheld() []string { return slices.DeleteFunc(text.SecretNames(os.Environ()), n.keeps) }

var (
	variableName = text.Pattern(`\b[A-Z][A-Z0-9_]{2,}\b`)
	fileName     = text.Pattern(`(?:~|\$HOME|\$\{HOME\})?/[^\s"'{}|;&<>()]+`)
)

// mentioned returns the variables and files that a part of the operator's settings names.
func mentioned(settings string) needs {
	n := needs{variables: variableName().FindAllString(settings, -1)}
	home := os.Getenv("HOME")
	for _, name := range fileName().FindAllString(settings, -1) {
		if before, rest, _ := strings.Cut(name, "/"); before != "" {
			name = filepath.Join(home, rest)
		}
		n.files = append(n.files, name)
	}
	return n
}

var modelTable = text.Pattern(`^\[?\s*(model|provider|auth|service)`)

// namedIn is for a CLI whose config.toml says, in its tables of models, where each one's key is.
func namedIn(f folder) func(Spec) needs {
	return func(Spec) (n needs) {
		config := disk.Text(filepath.Join(f.real(), "config.toml"))
		if f.path == codexFolder.path {
			config = codexConfig()
		}
		for i, table := range tomlTable().Split(config, -1) {
			if i == 0 || modelTable().MatchString(table) {
				n = n.and(mentioned(table))
			}
		}
		if strings.Contains(config, "amazon-bedrock") {
			n = n.and(amazonNeeds)
		}
		return n
	}
}

var claudeClouds = map[string]*needs{
	"BEDROCK": &amazonNeeds, "MANTLE": &amazonNeeds, "ANTHROPIC_AWS": &amazonNeeds,
	"VERTEX": &googleNeeds, "ANTHROPIC_GOOGLE_CLOUD": &googleNeeds, "FOUNDRY": &azureNeeds,
}

// Only the user's settings count, since a worker or a stranger may have written the project's.
func claudesOwn(Spec) needs {
	settings, _ := readClaudeSettings(filepath.Join(claudeFolder.real(), "settings.json")) // if this fails, so does the worker
	n := mentioned(strings.Join([]string{settings.APIKeyHelper, settings.AWSAuthRefresh, settings.AWSCredentialExport, settings.GCPAuthRefresh}, " "))
	for name, cloud := range claudeClouds {
		name = "CLAUDE_CODE_USE_" + name
		if isOn(cmp.Or(strings.Trim(string(settings.Env[name]), `"`), os.Getenv(name))) {
			n = n.and(*cloud)
		}
	}
	for name, value := range settings.Env {
		if n.keeps(name) || strings.HasPrefix(name, "CLAUDE_CODE_CLIENT_") || name == "NODE_EXTRA_CA_CERTS" {
			n.files = append(n.files, strings.Trim(string(value), `"`))
		}
	}
	return n
}

func isOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value))
}

var geminiCloud = text.Pattern(`"selectedType"\s*:\s*"(vertex-ai|compute-default-credentials|cloud-shell)"|GOOGLE_GENAI_USE_(VERTEXAI|GCA)\s*=\s*"?true`)

func geminisOwn(Spec) needs {
	dir := geminiFolder.real()
	dotEnv := disk.Text(filepath.Join(dir, ".env"))
	n := needs{files: mentioned(dotEnv).files}
	if geminiCloud().MatchString(disk.Text(filepath.Join(dir, "settings.json")) + dotEnv + strings.Join(os.Environ(), "\n")) {
		n = n.and(googleNeeds)
	}
	return n
}

// opencodeVendors are those whose keys are not just named after them. Any other's is VENDOR_API_KEY.
var opencodeVendors = map[string]needs{
	"anthropic":               {variables: []string{"ANTHROPIC_*"}},
	"google":                  {variables: []string{"GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"}},
	"github-copilot":          {variables: []string{"GITHUB_TOKEN"}},
	"huggingface":             {variables: []string{"HF_TOKEN"}},
	"moonshotai":              {variables: []string{"MOONSHOT_API_KEY"}},
	"togetherai":              {variables: []string{"TOGETHER_API_KEY"}},
	"fireworks-ai":            {variables: []string{"FIREWORKS_API_KEY"}},
	"zai":                     {variables: []string{"ZHIPU_API_KEY"}},
	"vercel":                  {variables: []string{"AI_GATEWAY_API_KEY"}},
	"amazon-bedrock":          amazonNeeds,
	"google-vertex":           googleNeeds,
	"google-vertex-anthropic": googleNeeds,
	"azure":                   azureNeeds,
}

var (
	opencodeModel     = text.Pattern(`"(?:small_)?model"\s*:\s*"([\w.-]+)/|"providerID"\s*:\s*"([\w.-]+)"`)
	opencodeReference = text.Pattern(`"(?:apiKey|baseURL)"\s*:\s*"[^"]*"`)
)

// opencodesOwn goes by the models that are named, or were last used. With none, opencode picks among the commonest vendors.
func opencodesOwn(s Spec) needs {
	own := func(name string) string { return disk.Text(filepath.Join(opencodeFolder.real(), name)) }
	config := os.Getenv("OPENCODE_CONFIG_CONTENT") + disk.Text(os.Getenv("OPENCODE_CONFIG")) + own("opencode.json") + own("opencode.jsonc") + own("config.json")
	n := mentioned(strings.Join(opencodeReference().FindAllString(config, -1), " "))
	var vendors []string
	for _, match := range opencodeModel().FindAllStringSubmatch(`"model":"`+s.Model+`"`+config+disk.Text(filepath.Join(opencodeState.real(), "model.json")), -1) {
		vendors = append(vendors, match[1]+match[2])
	}
	if vendors == nil {
		vendors = []string{"anthropic", "openai", "google", "openrouter", "xai", "groq", "mistral", "deepseek"}
	}
	for _, vendor := range vendors {
		n = n.and(opencodeVendors[vendor]).and(needs{variables: []string{strings.ToUpper(strings.ReplaceAll(vendor, "-", "_")) + "_API_KEY"}})
	}
	return n
}
