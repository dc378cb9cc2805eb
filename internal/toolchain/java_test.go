package toolchain

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"okstra/internal/config"
	"okstra/internal/testkit/gittest"
)

func TestGradleGetsTheOperatorsMirrorAndOnlyASetUpGetsTheSecrets(t *testing.T) {
	k, home := newKit(t, gittest.Files{
		"shop/build.gradle": "", ".gradle/init.d/mirror.gradle": "url = mirror", ".gradle/init.gradle.kts": `credentials { password = "canary" }`,
		".gradle/gradle.properties": "# canary\nmirror = https://r.invalid/m\norg.gradle.jvmargs=-Xmx2g\nsystemProp.https.proxyHost: p.invalid\n" +
			"signingKey=a\\\n  canary\nnexusPw canary\nother=https://me:canary@r.invalid\norg.gradle.project.token=canary\n",
	})
	const plain = "mirror=https://r.invalid/m\norg.gradle.jvmargs=-Xmx2g\nsystemProp.https.proxyHost=p.invalid\nsigningKey=\nnexusPw=\nother=\norg.gradle.project.token=\n"
	check := k.Outfit(home.Dir+"/private", config.Sandbox{}, Use{Shelf: ChecksShelf}).Policy.Home.Files
	if check[".gradle/gradle.properties"] != plain || check[".gradle/init.d/mirror.gradle"] == "" || strings.Contains(fmt.Sprint(check), "canary") {
		t.Errorf("a check has %q", check)
	}
	setUp := k.Outfit(home.Dir+"/private", config.Sandbox{}, Use{Shelf: LoginsShelf}).Policy.Home.Files
	if strings.Count(fmt.Sprint(setUp), "canary") != 5 || !k.HasLogins("gradle") {
		t.Errorf("a set-up has %q", setUp)
	}
}

func TestGradleSharesItsDownloadsButNoDaemonAndNoResult(t *testing.T) {
	const modules = "/.gradle/caches/modules-2"
	k, home := newKit(t, gittest.Files{"shop/build.gradle": "", "caches/logins" + modules + "/metadata-2.107/a.bin": ""}, "MAVEN_OPTS=-Xmx1g")
	o := k.Outfit(home.Dir+"/private", config.Sandbox{}, Use{Shelf: ChecksShelf})
	private, fetched := o.Policy.Home, k.shelf(LoginsShelf)+modules
	if !slices.Equal(private.Env, []string{"GRADLE_USER_HOME=$HOME/.gradle", "MAVEN_OPTS=-Xmx1g -Duser.home=$HOME"}) ||
		private.Links[".gradle"] != "" || private.Links[gradleCaches] == "" || private.Files[".gradle/init.d/okstra.gradle"] == "" {
		t.Errorf("the home is %+v", private)
	}
	if environment(o.Set).get("GRADLE_RO_DEP_CACHE")+"/modules-2" != fetched || !o.Policy.Reads(fetched) || o.Policy.Writes(fetched) {
		t.Errorf("what a set-up with logins has fetched is not lent: %+v", o)
	}
}

func TestASetUpThatIsLetFailMustStillHaveItsDownloads(t *testing.T) {
	gradle, maven := checkoutOf(t, files{"build.gradle": ""}).gradle().setup, checkoutOf(t, files{"pom.xml": ""}).maven().setup
	const refused = "         > Could not GET 'https://r.invalid/junit-4.13.2.pom'."
	for _, c := range []struct {
		line, output string
		want         bool
	}{
		{gradle, refused, true},
		{gradle, "Downloading https://r.invalid/gradle.zip\nException in thread \"main\" java.net.ConnectException: Connection refused", true},
		{maven, "[ERROR] Plugin a:b:1 or one of its dependencies could not be resolved: Could not transfer artifact a:b:pom:1 from/to central", true},
		{maven, "[ERROR] Failed to execute goal on project a: Could not resolve dependencies for project a:a:jar:1: Could not find artifact b:b:jar:1", true},
		{gradle, "> No tests found for given includes: [NoSuchTest]\n> Compilation failed; see the compiler output below.", false},
		{maven, "[ERROR] Failed to execute goal compile on project core: Compilation failure\n[ERROR] Could not resolve dependencies for project a:app:jar:1: Could not find artifact a:core:jar:1", false},
		{"gradle dependencies || true", refused, false},
	} {
		if FailedToFetch(c.line, c.output) != c.want {
			t.Errorf("`%s` printed %q, want %t", c.line, c.output, c.want)
		}
	}
}

func TestAnotherKindOfProjectGetsNothingOfGradles(t *testing.T) {
	k, home := newKit(t, gittest.Files{".gradle/gradle.properties": "signingKey=canary"})
	if files := k.Outfit(home.Dir+"/private", config.Sandbox{}, Use{Shelf: LoginsShelf}).Policy.Home.Files; strings.Contains(fmt.Sprint(files), "gradle") || k.HasLogins("npm ci") {
		t.Errorf("its set-up has %q", files)
	}
}

func TestAFailureEndsWithItsCause(t *testing.T) {
	for cause, advice := range (files{
		"[ERROR] Could not resolve dependencies -> [Help 1]\n": "[ERROR] \n[ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.\n" +
			"[ERROR] Re-run Maven using the -X switch to enable full debug logging.\n[ERROR] \n[ERROR] [Help 1] http://r.invalid/Exception\n",
		"> Could not find a:b:1.\n": "* Try:\n> Run with --stacktrace option to get the stack trace.\n> Get more help at https://r.invalid.",
	}) {
		if got := WithoutStockAdvice(cause + advice); got != cause {
			t.Errorf("got %q, want %q", got, cause)
		}
	}
}
