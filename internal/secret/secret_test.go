package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	hex     = "0123456789abcdef"
)

// madeUp returns n characters that no issuer knows. A seed gives the same again.
func madeUp(seed uint64, alphabet string, n int) string {
	r, made := rand.New(rand.NewPCG(seed, 1)), make([]byte, n)
	for i := range made {
		made[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(made)
}

func token(seed uint64) string { return "ghp_" + madeUp(seed, letters, 36) }

func pem(seed uint64) string {
	const kind = "RSA PRIVATE KEY-----\n"
	return "-----BEGIN " + kind + madeUp(seed, letters, 64) + "\n" + madeUp(seed+100, letters, 64) + "\n" + madeUp(seed+200, letters, 14) + "==\n-----END " + kind
}

func jwt(ends time.Time) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS256"}`)) + "." + encode(fmt.Appendf(nil, `{"exp":%d}`, ends.Unix())) + "." + madeUp(1, letters, 43)
}

func TestRedact(t *testing.T) {
	redactor := New([]string{
		"API_KEY=abcdefgh", "LONG_TOKEN=abcdefgh-and-more", `DB_PASSWORD=a"b<c>d&efg`, "SHORT_TOKEN=true",
		"DATABASE_URL=postgres://me:hunter%40two2@db/x", "PRIVATE_KEY=first line of it\nsecond line of it",
		"TOKEN_FILE=/run/secrets/token", "GIT_AUTHOR_NAME=Somebody Else", "KEYBOARD=dvorak-classic",
		"MYSQL_PWD=open-sesame", "AUTHORIZATION=Bearer 0123456789", "REMOTE=https://made-up-token-of-a-forge@git.invalid/x",
		"PWD=/home/somebody", "GIT_CONFIG_KEY_0=safe.directory", "ORIGIN=https://somebody@git.invalid/x",
	})
	for raw, want := range map[string]string{
		"x abcdefgh y":                     "x [redacted API_KEY] y",
		"abcdefgh-and-more":                "[redacted LONG_TOKEN]",
		`"a\"b<c>d&efg"`:                   `"[redacted DB_PASSWORD]"`,
		`"a\"b\u003cc\u003ed\u0026efg"`:    `"[redacted DB_PASSWORD]"`,
		"postgres://me:hunter%40two2@db/x": "postgres://me:[redacted DATABASE_URL]@db/x",
		"hunter@two2":                      "[redacted DATABASE_URL]",
		"second line of it":                "[redacted PRIVATE_KEY]",
		"open-sesame 0123456789":           "[redacted MYSQL_PWD] [redacted AUTHORIZATION]",
		"made-up-token-of-a-forge":         "[redacted REMOTE]",
		"/home/somebody safe.directory":    "/home/somebody safe.directory",

		"true /run/secrets/token Somebody Else dvorak-classic": "true /run/secrets/token Somebody Else dvorak-classic",
	} {
		if got := redactor.Redact(raw); got != want || json.Valid([]byte(raw)) != json.Valid([]byte(got)) {
			t.Errorf("Redact(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestRedactJSONSeesThroughEscapes(t *testing.T) {
	redactor := New([]string{"API_KEY=ab/cd+ef==", "DB_PASSWORD=비밀번호"})
	for raw, want := range map[string]string{
		`"ab\/cd\u002Bef\u003d\u003d"`:                           `"[redacted API_KEY]"`,
		`"\ube44\ubc00\ubc88\ud638 \u0022\n\\u003d\ud83d\ude00"`: `"[redacted DB_PASSWORD] \u0022\n\\u003d\ud83d\ude00"`,
		`"no secret \u003d \/"`:                                  `"no secret \u003d \/"`,
	} {
		if got := redactor.RedactJSON(raw); got != want {
			t.Errorf("RedactJSON(%s) = %s, want %s", raw, got, want)
		}
	}
}

func TestHarmlessVariablesAreNoSecrets(t *testing.T) {
	for _, entry := range []string{
		"POSTGRES_PASSWORD=postgres", "AUTH_URL=http://localhost:3000", "TOKEN_TTL=86400000", "SECRET_KEY=${OTHER_KEY}",
		"DATABASE_URL=postgres://postgres:postgres@db/shop", "SSH_KEY=/home/me/.ssh/id_rsa", "GIT_SHA=" + madeUp(1, hex, 40),
		"NEXT_PUBLIC_API_KEY=" + madeUp(1, letters, 30), "AUTH_PROVIDER=credentials", "TOKENIZERS_PARALLELISM=false",
	} {
		if s := New([]string{entry}); len(s.values) > 0 {
			t.Errorf("%s gives %v", entry, s.values)
		}
	}
}

func TestEachShapeIsHiddenWhereverItStands(t *testing.T) {
	some := func(n int) string { return madeUp(uint64(n), letters, n) }
	// In a sample, the secret stands between bars if it is not all of it.
	samples := map[string]string{
		"1password-token": "ops_eyJ" + some(250), "age-key": "AGE-SECRET-KEY-1" + strings.ToUpper(some(58)), "anthropic-key": "sk-ant-api03-" + some(95),
		"atlassian-token": "ATATT3" + some(186), "aws-key": "AKIA" + madeUp(1, letters[26:52], 16), "aws-bedrock-key": "ABSKQmVkcm9ja" + some(110),
		"azure-storage-key": "AccountKey=|" + some(86) + "==|", "databricks-token": "dapi" + madeUp(1, hex, 32), "digitalocean-token": "dop_v1_" + madeUp(1, hex, 64),
		"discord-webhook": "https://discord.com/api/webhooks/81/|" + some(68) + "|", "docker-token": "dckr_pat_" + some(27), "doppler-token": "dp.st.dev." + some(43),
		"github-token": token(1), "gitlab-token": "glpat-" + some(20), "google-key": "AIza" + some(35), "google-oauth-secret": "GOCSPX-" + some(28),
		"google-oauth-token": "ya29." + some(120), "grafana-token": "glsa_" + some(41), "groq-key": "gsk_" + some(52), "huggingface-token": "hf_" + some(34),
		"linear-key": "lin_api_" + some(40), "notion-token": "ntn_" + madeUp(1, hex[:10], 11) + some(35), "npm-token": "npm_" + some(36),
		"openai-key": "sk-proj-" + some(156), "openrouter-key": "sk-or-v1-" + madeUp(1, hex, 64), "perplexity-key": "pplx-" + some(48),
		"planetscale-token": "pscale_pw_" + some(43), "postman-key": "PMAK-" + madeUp(1, hex, 24) + "-" + madeUp(2, hex, 34), "pulumi-token": "pul-" + madeUp(1, hex, 40),
		"pypi-token": "pypi-AgE" + some(150), "rubygems-key": "rubygems_" + madeUp(1, hex, 48), "sendgrid-key": "SG." + some(22) + "." + some(43),
		"sentry-token": "sntryu_" + madeUp(1, hex, 64), "shopify-token": "shpat_" + madeUp(1, hex, 32), "slack-token": "xoxb-" + madeUp(1, hex[:10], 12) + "-" + some(37),
		"slack-webhook": "https://hooks.slack.com/services/T1/B2/|" + some(24) + "|", "square-token": "sq0atp-" + some(22), "stripe-key": "sk_live_" + some(24),
		"stripe-webhook-secret": "whsec_" + some(32), "supabase-key": "sbp_" + madeUp(1, hex, 40), "tailscale-key": "tskey-auth-" + some(12) + "-" + some(32),
		"vault-token": "hvs." + some(95), "xai-key": "xai-" + some(80), webToken: jwt(time.Now().Add(time.Hour)), urlLogin: "postgres://me:|" + some(20) + "|@db.shop.io/x",
	}
	for _, s := range shapes {
		if s.name == privateKey {
			continue
		}
		parts := strings.Split(samples[s.name], "|")
		if len(parts) == 1 {
			parts = []string{"", parts[0], ""}
		}
		for _, around := range []string{"%s", "+KEY=%s\r\n", `{"log":"one\n%s\n"}`, "f(`%s`, 1)", "\x1b[31m%s\x1b[0m", "\x00alice%s\x00", "열쇠%s입니다"} {
			raw, want := fmt.Sprintf(around, strings.Join(parts, "")), fmt.Sprintf(around, parts[0]+"[redacted "+s.name+"]"+parts[2])
			if got := (Scanner{}).Redact(raw); got != want {
				t.Errorf("%q became %q, want %q", raw, got, want)
			}
		}
	}
}

func TestSamplesAndCodeAreLeftAlone(t *testing.T) {
	for _, honest := range []string{
		"AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + strings.Repeat("x", 36), "ghp_" + letters[:36], "xoxb-" + "0000000000-" + strings.Repeat("0", 24),
		"sk_test_" + madeUp(1, letters, 24), "task-" + madeUp(1, letters, 48), "npm_config_" + madeUp(1, letters, 36), "sk-proj-" + strings.Repeat("some-words-", 5),
		"postgres://me:${PASSWORD}@db.shop.io", "https://me:" + madeUp(1, letters, 20) + "@example.com", "redis://:password@cache.shop.io",
		jwt(time.Now().Add(-time.Hour)), jwt(time.Now().AddDate(200, 0, 0)), madeUp(1, letters+"+/", 1<<20),
		`if strings.HasPrefix(key, "-----BEGIN ` + `PRIVATE KEY-----") { return parseThePrivateKeyThatTheOperatorHasGivenToUs(key) }`,
		strings.ReplaceAll(pem(1), "PRIVATE", "PUBLIC"),
	} {
		if got := (Scanner{}).Redact(honest); got != honest {
			t.Errorf("%.200q became %.200q", honest, got)
		}
	}
}

func TestAPrivateKeyIsHiddenLineByLine(t *testing.T) {
	hidden := strings.Split(pem(1), "\n")
	hidden[1], hidden[2], hidden[3] = "[redacted private-key]", "[redacted private-key]", "[redacted private-key]"
	for _, lineEnd := range []string{"\n", "\r\n", "\n+", "\n-", "\n    ", `\n`, " ", "\\n\" +\n\t\t\""} {
		if got, want := (Scanner{}).Redact(strings.ReplaceAll(pem(1), "\n", lineEnd)), strings.Join(hidden, lineEnd); got != want {
			t.Errorf("with %q: got %q", lineEnd, got)
		}
	}
}

func TestRedactingKeepsLinesAndJSONAndLeavesNoSecret(t *testing.T) {
	const password, first, second = `pa"ss<wo\rd>1`, "first line of it", "second line of it"
	s := New([]string{"DB_PASSWORD=" + password, "LONG_SECRET=" + first + "\n" + second})
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{password, first + "\n" + second, " " + token(1) + " ", pem(1), "\n", "://", "eyJ", `\`, "PRIVATE"}))
	rapid.Check(t, func(t *rapid.T) {
		raw := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		encoded, _ := json.Marshal(raw)
		plain, inJSON := s.Redact(raw), s.RedactJSON(string(encoded))
		var decoded string
		if err := json.Unmarshal([]byte(inJSON), &decoded); err != nil || strings.Count(plain, "\n") != strings.Count(raw, "\n") || s.Redact(plain) != plain {
			t.Fatalf("got %q and %s: %v", plain, inJSON, err)
		}
		for _, value := range []string{password, first, second, token(1), madeUp(1, letters, 64)} {
			if strings.Contains(plain+decoded, value) {
				t.Fatalf("%q is left in %q or %q", value, plain, decoded)
			}
		}
	})
}

// Each text has 8 MB, so that a scan which is not linear would not end.
func BenchmarkRedact(b *testing.B) {
	var environ []string
	for i := range uint64(100) {
		environ = append(environ, fmt.Sprintf("TOKEN_%d=%s", i, madeUp(i, letters, 30)))
	}
	s := New(environ)
	for name, unit := range map[string]string{
		"diff":        "+\tif err := task.Load(ctx, \"https://shop.example/cart\"); err != nil { // " + madeUp(999, letters+"     ", 300) + "\n",
		"base64":      madeUp(999, letters+"+/", 1<<20),
		"secrets":     "key = " + token(1) + "\n",
		"near misses": "eyJ-sk-ghp_://",
		"headers":     "-----BEGIN " + "PRIVATE KEY-----",
	} {
		content := strings.Repeat(unit, 8<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				s.Redact(content)
			}
		})
	}
}

// A launcher does this much before its first line.
func BenchmarkStart(b *testing.B) {
	environ := append(strings.Fields(strings.Repeat("PATH=/usr/local/bin:/usr/bin ", 60)), "API_KEY="+madeUp(1, letters, 40))
	for b.Loop() {
		New(environ).Redact("── analyse ──")
	}
}
