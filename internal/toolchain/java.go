package toolchain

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
	r.setup = tool + " -q --fail-never test '-Dtest=*#noSuchTest' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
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
