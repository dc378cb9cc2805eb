# Has RSpec, minitest and test-unit name each test for okstra. Ruby loads this file from RUBYOPT.
# It requires nothing, since a gem that is loaded before Bundler may be the wrong version.
if ENV["OKSTRA_HOOKS"] == File.dirname(__FILE__) && RUBY_ENGINE == "ruby"
  module OkstraHook
    OUT = STDERR.dup
    ONLY = ENV["OKSTRA_ONLY"]
    PROCESS = Process.pid

    def self.tell(event)
      fields = event.merge(process: PROCESS).map do |key, value|
        value = '"' + value.dup.force_encoding("UTF-8").scrub.gsub(/["\\\x00-\x1f]/) { |c| format('\u%04x', c.ord) } + '"' if value.is_a?(String)
        "\"#{key}\":#{value}"
      end
      OUT.write("::okstra::{#{fields.join(",")}}\n")
      OUT.flush
    end

    # What a test runs in turn is not okstra's to follow.
    def self.start(runner, reporter)
      return if @reporter

      @reporter = reporter
      ENV.delete("OKSTRA_HOOKS")
      tell(runner: runner)
    end

    def self.follows?(reporter)
      @reporter.equal?(reporter)
    end

    def self.finish(cut)
      STDOUT.flush
      tell(end: true, cut: cut)
    end

    def self.words(error)
      return "" unless error

      lines = "#{error.class}: #{error.message}".scrub.lines.first(20).map(&:chomp) + Array(error.backtrace).first(10)
      lines.select { |line| line.size < 1000 }.join("\n")
    end

    def self.prune(suite, wanted)
      suite.tests.select! { |test| test.respond_to?(:tests) ? prune(test, wanted).any? : wanted.match?(test.local_name) }
      suite.tests
    end

    module RSpecReporter
      def start(*)
        ::RSpec.configuration.force(fail_fast: false)
        OkstraHook.start("rspec", self)
        super
      end

      def example_finished(example)
        if OkstraHook.follows?(self)
          result = example.execution_result
          status = { passed: "pass", failed: "fail" }.fetch(result.status, "skip")
          # An example with no words of its own gets them from what it expected, which may differ from run to run.
          name = example.metadata[:description_args].empty? ? "#{example.metadata[:example_group][:full_description]} [#{example.metadata[:scoped_id][/\d+\z/]}]" : example.full_description
          OkstraHook.tell(name: name, status: status, file: example.metadata[:rerun_file_path].to_s, said: OkstraHook.words(result.exception))
        end
        super
      end

      def notify_non_example_exception(error, context)
        OkstraHook.start("rspec", self)
        file = context[/while loading (.*)\.\z/, 1]
        OkstraHook.tell(suite: file || context, status: file ? "unbuilt" : "fail", file: file.to_s, said: OkstraHook.words(error)) if OkstraHook.follows?(self)
        super
      end

      def finish(*)
        super.tap { OkstraHook.finish(::RSpec.world.wants_to_quit ? true : false) if OkstraHook.follows?(self) }
      end
    end

    module RSpecOptions
      def files_to_run
        ONLY ? super.grep(Regexp.new(ONLY)) : super
      end
    end

    module MinitestReporter
      def start
        OkstraHook.start("minitest", self)
        super
      end

      def record(result)
        if OkstraHook.follows?(self)
          status = result.skipped? ? "skip" : result.passed? ? "pass" : "fail"
          error = result.failure.respond_to?(:error) ? result.failure.error : result.failure
          suite = result.respond_to?(:klass) ? result.klass : result.class
          file = result.respond_to?(:source_location) ? Array(result.source_location).first : nil
          OkstraHook.tell(suite: suite.to_s, name: result.name.to_s, status: status, file: file.to_s, said: status == "fail" ? OkstraHook.words(error) : "")
        end
        super
      end

      def report
        super.tap { OkstraHook.finish(false) if OkstraHook.follows?(self) }
      end
    end

    module TestUnitMediator
      def run
        OkstraHook.start("test-unit", self)
        return super unless OkstraHook.follows?(self)

        OkstraHook.prune(@suite, Regexp.new(ONLY)) if ONLY
        faults = []
        add_listener(::Test::Unit::TestResult::FAULT) { |fault| faults << fault }
        add_listener(::Test::Unit::TestCase::FINISHED_OBJECT) do |test|
          fault = faults.find(&:critical?)
          status = fault ? "fail" : "pass"
          status = "skip" if fault.is_a?(::Test::Unit::Pending) || faults.any?(::Test::Unit::Omission)
          file = test.class.method_defined?(test.method_name) ? Array(test.class.instance_method(test.method_name).source_location).first : nil
          said = fault.respond_to?(:exception) ? OkstraHook.words(fault.exception) : fault&.message.to_s.scrub.lines.first(20).join
          OkstraHook.tell(suite: test.class.name.to_s, name: test.local_name, status: status, file: file.to_s, said: said)
          faults.clear
        end
        super.tap { OkstraHook.finish(false) }
      end
    end

    name = Module.instance_method(:name)
    TracePoint.new(:end) do |defined|
      case name.bind(defined.self).call
      when "RSpec::Core::Reporter" then defined.self.prepend(RSpecReporter)
      when "RSpec::Core::Configuration" then defined.self.prepend(RSpecOptions)
      when "Test::Unit::UI::TestRunnerMediator" then defined.self.prepend(TestUnitMediator)
      when "Minitest::CompositeReporter"
        ARGV.push("-n/#{ONLY}/") if ONLY && !(defined.self < MinitestReporter) && !defined?(::RSpec::Core)
        defined.self.prepend(MinitestReporter)
      end
    end.enable
  end
end
