package secret

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"time"

	"okstra/internal/text"
)

// A shape is a kind of key that its issuer made easy to tell. Guesses by entropy alone are left out: they refuse honest work.
type shape struct {
	name string
	// starts are the ways in which a key begins, with spaces between, and rest is the pattern of what follows.
	// If that has a group, only the group is the secret.
	starts, rest string
}

const (
	privateKey = "private-key"
	urlLogin   = "url-password"
	webToken   = "jwt"
)

var shapes = []shape{
	{"1password-token", "ops_eyJ", `[A-Za-z0-9+/_-]{200,}=*`},
	{"age-key", "AGE-SECRET-KEY-1", `[A-Z0-9]{58}`},
	{"anthropic-key", "sk-ant-", `[a-z]+\d\d-[\w-]{32,}`},
	{"atlassian-token", "ATATT3", `[\w=-]{100,}`},
	{"aws-key", "AKIA ASIA", `[A-Z2-7]{16}\b`},
	{"aws-bedrock-key", "ABSKQmVkcm9ja", `[A-Za-z0-9+/]{80,}=*`},
	{"azure-storage-key", "AccountKey= SharedAccessKey=", `([A-Za-z0-9+/]{43,86}={1,2})`},
	{"databricks-token", "dapi", `[a-f0-9]{32}\b`},
	{"digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", `[a-f0-9]{64}`},
	{"discord-webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", `\d+/([\w-]{60,})`},
	{"docker-token", "dckr_pat_ dckr_oat_", `[\w-]{27,}`},
	{"doppler-token", "dp.pt. dp.st. dp.ct. dp.sa.", `(?:[\w-]+\.)?[A-Za-z0-9]{40,}`},
	{"github-token", "ghp_ gho_ ghu_ ghs_ ghr_", `[A-Za-z0-9]{36,}`},
	{"github-token", "github_pat_", `\w{70,}`},
	{"gitlab-token", "glpat- gldt- glrt- glptt- gloas- glagent-", `[\w-]{20,}(?:\.[a-z0-9]{2}\.?[a-z0-9]{7,9}\b)?`},
	{"google-key", "AIza", `[\w-]{35}`},
	{"google-oauth-secret", "GOCSPX-", `[\w-]{28}`},
	{"google-oauth-token", "ya29.", `[\w.-]{60,}`},
	{"grafana-token", "glsa_ glc_", `[\w+/]{40,}=*`},
	{"groq-key", "gsk_", `[A-Za-z0-9]{52}\b`},
	{"huggingface-token", "hf_", `[A-Za-z0-9]{34}\b`},
	{"linear-key", "lin_api_", `[A-Za-z0-9]{40}`},
	{"notion-token", "ntn_", `\d{11}[A-Za-z0-9]{35}`},
	{"npm-token", "npm_", `[A-Za-z0-9]{36}\b`},
	{"openai-key", "sk-proj- sk-svcacct- sk-admin-", `[\w-]{40,}`},
	{"openai-key", "sk-", `[A-Za-z0-9]{48}\b`},
	{"openrouter-key", "sk-or-v1-", `[a-f0-9]{64}`},
	{"perplexity-key", "pplx-", `[A-Za-z0-9]{48}`},
	{"planetscale-token", "pscale_tkn_ pscale_pw_ pscale_oauth_", `[\w-]{32,}`},
	{"postman-key", "PMAK-", `[a-f0-9]{24}-[a-f0-9]{34}`},
	{"pulumi-token", "pul-", `[a-f0-9]{40}\b`},
	{"pypi-token", "pypi-AgE", `[\w-]{60,}`},
	{"rubygems-key", "rubygems_", `[a-f0-9]{48}`},
	{"sendgrid-key", "SG.", `[\w-]{22}\.[\w-]{43}`},
	{"sentry-token", "sntryu_ sntrys_", `[\w+/=]{64,}`},
	{"shopify-token", "shpat_ shpca_ shppa_ shpss_", `[a-fA-F0-9]{32}`},
	{"slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", `\d+-[A-Za-z0-9-]{24,}`},
	{"slack-webhook", "hooks.slack.com/", `[a-z]+/[A-Z0-9]+/[A-Z0-9/]+/([A-Za-z0-9]{24,})`},
	{"square-token", "sq0atp- sq0csp-", `[\w-]{22,}`},
	{"stripe-key", "sk_live_ rk_live_", `[A-Za-z0-9]{24,}`},
	{"stripe-webhook-secret", "whsec_", `[A-Za-z0-9+/]{32,}=*`},
	{"supabase-key", "sbp_ sb_secret_", `[\w-]{31,}`},
	{"tailscale-key", "tskey-", `[a-z]+-[A-Za-z0-9]+-[A-Za-z0-9]{24,}`},
	{"vault-token", "hvs. hvb.", `[\w-]{90,}`},
	{"xai-key", "xai-", `[A-Za-z0-9]{80}`},
	{webToken, "eyJ", `[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{40,}`},
	{urlLogin, "://", `[^:/@]*:([^/@${}]{12,})@[\w-]+\.[\w.-]+`},
	{privateKey, "PRIVATE", ""},
}

// A starter is one beginning of a shape. Its pattern is compiled when that is first met.
type starter struct {
	name, start string
	pattern     func() *regexp.Regexp
}

var starters = sync.OnceValues(func() (all []starter, x *index) {
	x = &index{}
	for _, s := range shapes {
		for start := range strings.FieldsSeq(s.starts) {
			x.add(start, len(all))
			all = append(all, starter{s.name, start, text.Pattern(regexp.QuoteMeta(start) + s.rest)})
		}
	}
	return all, x
})

// findShapes tries each pattern at most once on each word, which keeps it linear whatever the text.
func findShapes(content string) (matches []match) {
	all, x := starters()
	done := map[int]int{}
	// In a database or a program, nothing stands between one string and the next.
	packed := sync.OnceValue(func() bool { return strings.Contains(content, "\x00") })
	apart := func(at int) bool { return content[at] == ':' || beginsWord(content, at) || packed() }
	for at, candidates := range x.in(content) {
		for _, i := range candidates {
			switch s := all[i]; {
			case !strings.HasPrefix(content[at:], s.start) || at < done[i]:
			case s.name == privateKey:
				var lines []match
				lines, done[i] = keyLines(content, at)
				matches = append(matches, lines...)
			case apart(at):
				done[i] = at + span(content[at:], inWord)
				if s.name == urlLogin && !strings.Contains(content[at:done[i]], "@") { // as in each line of a lock file
					continue
				}
				for _, found := range s.pattern().FindAllStringSubmatchIndex(content[at:done[i]], -1) {
					m := match{start: at + found[len(found)-2], end: at + found[len(found)-1], rule: s.name}
					if apart(at+found[0]) && s.real(content[m.start:m.end], content[m.end:at+found[1]]) {
						matches = append(matches, m)
					}
				}
			}
		}
	}
	return matches
}

// span counts the bytes at the start of s that are in a set.
func span(s string, in func(byte) bool) (n int) {
	for n < len(s) && in(s[n]) {
		n++
	}
	return n
}

func isAlnum(c byte) bool  { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func inBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func inWord(c byte) bool   { return isAlnum(c) || strings.IndexByte("_-+/=.:@%!#*~^&?${}", c) >= 0 }

var endsInEscape = text.Pattern(`(?:\\[nrt]|\\u\w{4}|%\w\w|\[[\d;]*m)$`)

// beginsWord reports whether no letter or digit stands before an offset, but for that of an escape such as \n.
func beginsWord(content string, at int) bool {
	const longestEscape = 8
	before := content[max(0, at-longestEscape):at]
	return at == 0 || !isAlnum(content[at-1]) || (strings.ContainsAny(before, `\%[`) && endsInEscape().MatchString(before))
}

var reservedHost = text.Pattern(`(?i)^@127\.|[@.](?:example(?:\.\w+)?|test|invalid|local|localhost)$`)

// azureEmulatorKey begins the key that every copy of Azure's storage emulator has.
const azureEmulatorKey = "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1"

// real tells a key from a sample of one. After is what the pattern matched behind it.
func (s starter) real(key, after string) bool {
	switch s.name {
	case webToken:
		return unexpired(key)
	case urlLogin:
		return random(key, 12) && !placeholder(key) && !reservedHost().MatchString(after)
	default:
		// A name in code has words, where a key has digits or capitals.
		body := strings.TrimPrefix(key, s.start)
		return body != strings.Map(dropDigit, strings.ToLower(body)) && !placeholder(body) && !typed(body) && !strings.HasPrefix(key, azureEmulatorKey)
	}
}

func dropDigit(r rune) rune {
	if '0' <= r && r <= '9' {
		return -1
	}
	return r
}

// typed reports whether much of a key is runs, such as 0000 or abcd.
func typed(key string) bool {
	steps := 0
	for i := 1; i < len(key); i++ {
		if key[i]-key[i-1] <= 1 {
			steps++
		}
	}
	return 2*steps > len(key)
}

// unexpired reports whether a web token is good today, and ends when a real one would. Those of tests have ended, or never do.
func unexpired(token string) bool {
	const longestLife = 30 * 365 * 24 * time.Hour
	var claims struct{ Exp float64 }
	payload, err := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return false
	}
	left := time.Until(time.Unix(int64(claims.Exp), 0))
	return left > 0 && left < longestLife
}

var keyHeader = text.Pattern(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`)

// keyLines returns the lines of the private key whose header has the word PRIVATE at an offset, and how far it has read.
// Anything short may stand between them: a diff's signs, quotes, indentation, an escaped line end.
func keyLines(content string, at int) (lines []match, end int) {
	const longestHeader, shortestLine, widestGap = 30, 40, 200
	from := max(0, at-longestHeader)
	header := keyHeader().FindStringIndex(content[from:min(len(content), at+longestHeader)])
	if header == nil {
		return nil, at
	}
	var whole strings.Builder
	var short match
	end = from + header[1]
	for i := end; i < len(content) && i-end < widestGap && !strings.HasPrefix(content[i:], "-----BEGIN"); {
		n := span(content[i:], inBase64)
		switch {
		case strings.HasPrefix(content[i:], "-----END"):
			if lines != nil && short.start >= end {
				lines = append(lines, short)
			}
			i = len(content)
		case content[i] == '\\' && i+1 < len(content) && strings.IndexByte("nrt", content[i+1]) >= 0:
			i += 2
		case n == 0 || (content[i] == '+' && content[i-1] == '\n'):
			i++
		case n >= shortestLine && random(content[i:i+n], 8):
			whole.WriteString(content[i : i+n])
			lines, end = append(lines, match{start: i, end: i + n, rule: privateKey, rest: lines != nil}), i+n
			i = end
		default:
			if short.start < end && n >= 4 {
				short = match{start: i, end: i + n, rule: privateKey, rest: true}
			}
			i += n
		}
	}
	if lines != nil {
		middle := lines[(len(lines)-1)/2] // keys of one kind begin alike
		lines[0].whole, lines[0].telling = whole.String(), content[middle.start:middle.end]
	}
	return lines, end
}
