package toolchain

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"okstra/internal/text"
)

var (
	rakeTests = text.Pattern(`TestTask|\btask[ (]+:?["']?test\b|\bHoe\b`)
	rakeSpecs = text.Pattern(`(?:TestTask\.new|\btask)[ (]+:?["']?spec\b`)
)

func (c checkout) ruby() recipe {
	r, run := recipe{kind: "Rake", program: "rake"}, ""
	if c.has("Gemfile") {
		r, run = recipe{kind: "Bundler", program: "bundle", locked: c.tracks("Gemfile.lock")}, "bundle exec "
		r.setup = "bundle check || (bundle config set --local path .bundle/gems && bundle install)"
	} else if !c.has("Rakefile", "*.gemspec") {
		return recipe{}
	}
	switch tasks := c.read("Rakefile", "rakelib/*.rake", "tasks/*.rake"); {
	case c.has(".rspec", "spec/spec_helper.rb") && len(c.in("spec").named("*_spec.rb")) > 0:
		r.check(suite, run+"rspec")
	case c.has("bin/rails") && c.has("test"):
		r.check(suite, "bin/rails test")
	case rakeTests().MatchString(rakeSpecs().ReplaceAllString(tasks, "")):
		r.check(suite, run+"rake test")
	case rakeSpecs().MatchString(tasks):
		r.check(suite, run+"rake spec")
	case len(c.in("test").named("*test*.rb")) > 0:
		r.check(suite, run+`ruby -Ilib -Itest -e 'Dir["test/**/{test,test_*,*_test}.rb"].sort.each { |file| require "./#{file}" }'`)
	}
	return r
}

var phpBootstrap = text.Pattern(`\bbootstrap=["']([\w./-]+)["']`)

func (c checkout) php() recipe {
	var m struct {
		Require map[string]string
		Dev     map[string]string `json:"require-dev"`
		Scripts map[string]json.RawMessage
		Config  struct {
			Bin string `json:"bin-dir"`
		}
	}
	if !c.has("composer.json") {
		return recipe{}
	}
	_ = json.Unmarshal([]byte(c.read("composer.json")), &m) // composer says what is wrong with it
	r := recipe{kind: "Composer", program: "composer", setup: "composer install --no-interaction --no-progress", locked: c.tracks("composer.lock")}
	bin := "vendor/bin"
	if m.Config.Bin != "" {
		bin = text.ShellQuote(m.Config.Bin)
	}
	needsPackages := slices.ContainsFunc(slices.Collect(maps.Keys(m.Require)), func(name string) bool { return strings.Contains(name, "/") })
	switch configured := c.has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"); {
	case m.Dev["pestphp/pest"] != "":
		r.check(suite, bin+"/pest")
	case configured && !needsPackages && !r.locked && !c.has("vendor") && c.env.finds("phpunit"):
		// The operator may test with the system's own. It may be of another version, so the project's comes first if it can be had.
		r.setup = "(" + r.setup + " || composer dump-autoload --dev --no-interaction --no-plugins)"
		flag := " --bootstrap vendor/autoload.php" // which the project's PHPUnit loads by itself
		if own := phpBootstrap().FindStringSubmatch(c.read("phpunit*.xml*")); own != nil && strings.Contains(own[1]+c.read(own[1]), "autoload.php") {
			flag = ""
		} else if own != nil {
			r.setup += ` && echo '<?php require "vendor/autoload.php"; require "` + own[1] + `";' >vendor/bootstrap.php`
			flag = " --bootstrap vendor/bootstrap.php"
		}
		r.check(suite, "PATH="+bin+`:"$PATH" phpunit`+flag)
	case configured && m.Dev["phpunit/phpunit"] != "":
		r.check(suite, bin+"/phpunit")
	case m.Scripts["test"] != nil && onlyChecks(strings.NewReplacer(`"`, "\n", ",", "", "[", "", "]", "").Replace(string(m.Scripts["test"]))):
		r.check(suite, "composer test")
	case configured && m.Dev["symfony/phpunit-bridge"] != "":
		r.setup += " && " + bin + "/simple-phpunit install"
		r.check(suite, bin+"/simple-phpunit")
	case configured:
		r.check(suite, bin+"/phpunit")
	}
	return r
}

func (c checkout) perl() recipe {
	r, prove := recipe{kind: "Perl", program: "prove"}, "prove"
	if !c.has("t/*.t", "t/*/*.t") || !c.has("Makefile.PL", "Build.PL", "cpanfile", "dist.ini", "lib/*.pm", "lib/*/*.pm") {
		return r
	}
	if c.has("cpanfile") && c.env.finds("cpanm") {
		r.setup, prove = "cpanm -nq -l local --installdeps .", "prove -Ilocal/lib/perl5"
	}
	switch built := len(c.named("*.xs")) > 0 || !c.has("lib"); {
	case built && c.has("Makefile.PL"):
		r.check(suite, "perl Makefile.PL && make && "+prove+" -br t")
	case built && c.has("Build.PL"):
		r.check(suite, "perl Build.PL && ./Build && "+prove+" -br t")
	default:
		r.check(suite, prove+" -lr t")
	}
	return r
}
