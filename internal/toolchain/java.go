package toolchain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

func (c checkout) java() recipe {
	maven, gradle := c.maven(), c.gradle()
	if !maven.hasSuite() || gradle.hasSuite() && (c.ci.uses("gradle") || c.ci.uses("gradlew")) && !c.ci.uses("mvn") && !c.ci.uses("mvnw") {
		return gradle
	}
	return maven
}

// Maven and Gradle fetch a test framework's launcher only when tests start. So the set-up, which has the network, starts them with
// a filter that matches none. That part may fail, since code that does not compile is the checks' to report.

func (c checkout) maven() recipe {
	r, tool := recipe{kind: "Maven", program: "mvn"}, "mvn -B"
	if !c.has("pom.xml") {
		return r
	}
	if c.tracks("mvnw") && c.tracks(".mvn/wrapper/maven-wrapper.properties") {
		r.program, tool = "java", "./mvnw -B"
	}
	r.setup = tool + " -q -U --fail-never test '-Dtest=*#noSuchTest' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
	r.check(suite, tool+" --offline --fail-at-end test")
	return r
}

func (c checkout) gradle() recipe {
	r, tool := recipe{kind: "Gradle", program: "gradle"}, "gradle --no-daemon --continue"
	if !c.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") {
		return r
	}
	if c.tracks("gradlew") {
		r.program, tool = "java", "./gradlew --no-daemon --continue"
	}
	r.setup = tool + " test --tests NoSuchTest || true"
	r.check(suite, tool+" --offline test")
	return r
}

var (
	mayFail    = text.Pattern(`(?i)\bNoSuchTest\b`)
	notFetched = text.Pattern(`(?m)> Could not (?:GET |HEAD |resolve all )|^Plugin \[id: .* was not found|^Exception in thread "main" java\.(?:net|io)\.|` +
		`^\[(?:ERROR|FATAL)\] .*(?:Could not (?:transfer artifact|resolve dependencies)|could not be resolved|Non-resolvable)`)
)

// FailedToFetch reports whether line, a set-up that is let fail, could not download what the checks will need.
func FailedToFetch(line, output string) bool {
	// Maven looks in the registry for a module of the project's own that did not compile.
	return mayFail().MatchString(line) && notFetched().MatchString(output) && !strings.Contains(output, "Compilation failure")
}

var namesGradle = text.Pattern(`\bgradlew?\b`)

// LocksCaches reports whether the lines, in the project at root, run a tool that holds its caches until another asks for them
// over the loopback. From a sandbox with a loopback of its own, that other would wait a minute and fail.
func LocksCaches(root string, lines ...string) bool {
	return slices.ContainsFunc(lines, namesGradle().MatchString) || checkout{root: root}.has("settings.gradle*", "build.gradle*")
}

// Gradle would repeat an earlier pass, with no results, or on files that the build does not declare.
const gradleRunsEveryTest = `allprojects {
    tasks.withType(AbstractTestTask).configureEach {
        outputs.upToDateWhen { false }
        outputs.doNotCacheIf('okstra runs the tests') { true }
    }
}
`

// fitForJava names the private home, since Java finds the operator's in the system's list of users.
// Gradle's list of daemons is then private too, so that no build is handed to a daemon in another sandbox.
func (k *Kit) fitForJava(o *Outfit, shelf Shelf) {
	if o.Policy.Home == nil || !k.project().has("pom.xml", "*.gradle*", "*/pom.xml", "*/*.gradle*") {
		return
	}
	options := environment(k.Environ).get("MAVEN_OPTS")
	if slices.Contains(text.SecretNames(k.Environ), "MAVEN_OPTS") {
		options = ""
	}
	o.Policy.Home.Env = []string{"GRADLE_USER_HOME=$HOME/.gradle", "MAVEN_OPTS=" + strings.TrimSpace(options+" -Duser.home=$HOME")}
	if links := o.Policy.Home.Links; links[".gradle"]+links[".gradle/init.d"] == "" { // the config has not opened the operator's own
		o.Policy.Home.Files[".gradle/init.d/okstra.gradle"] = gradleRunsEveryTest
	}
	// Offline, a lent jar is of no use without Gradle's own record of it. It reads one more cache, but no third.
	const modules = gradleCaches + "/modules-2"
	for earlier := range shelf {
		if dir := filepath.Join(k.shelf(earlier), modules); disk.Below(k.shelf(earlier), modules) && len(glob(dir, "metadata-*")) > 0 {
			o.Policy.Read, o.Set = append(o.Policy.Read, dir), append(o.Set, "GRADLE_RO_DEP_CACHE="+filepath.Dir(dir))
			return
		}
	}
}

var (
	property       = text.Pattern(`(?m)^[ \t]*([^\s#!=:]+)[ \t]*[=:]?[ \t]*((?:.*\\\n)*.*)`)
	plainProperty  = text.Pattern(`^(org\.gradle\.[\w.-]+|systemProp\.https?\.(proxyHost|proxyPort|nonProxyHosts))=|^[^=]*=https?://[^?@]*$`)
	mayHoldASecret = text.Pattern(`(?i)credential|passw|token|secret|authoriz|://[^/\s]*@`)
)

// gradleSettings returns the operator's properties and init scripts, which name mirrors and proxies. People keep any secret there,
// under any name. So without logins, a property that is not known to be harmless is empty, and a script that speaks of one is left out.
func (e environment) gradleSettings(withLogins bool) map[string]string {
	dir := cmp.Or(e.get("GRADLE_USER_HOME"), filepath.Join(e.get("HOME"), ".gradle"))
	var properties strings.Builder
	for _, m := range property().FindAllStringSubmatch(readFile(filepath.Join(dir, "gradle.properties")), -1) {
		entry := m[1] + "=" + m[2]
		if !withLogins && (!plainProperty().MatchString(entry) || mayHoldASecret().MatchString(entry)) {
			entry = m[1] + "="
		}
		properties.WriteString(entry + "\n")
	}
	files := map[string]string{".gradle/gradle.properties": properties.String()}
	for _, file := range slices.Concat(glob(dir, "init.gradle*"), glob(dir, "init.d/*.gradle*")) {
		if script := readFile(file); withLogins || !mayHoldASecret().MatchString(script) {
			files[filepath.Join(".gradle", strings.TrimPrefix(file, filepath.Clean(dir)))] = script
		}
	}
	return files
}
