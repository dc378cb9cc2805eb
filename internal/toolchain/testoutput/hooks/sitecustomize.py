# Has unittest name each test for okstra. Python loads this file from PYTHONPATH.
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def tell(**event):
    import json

    event["process"] = PROCESS
    os.write(STDERR, ("::okstra::" + json.dumps(event) + "\n").encode())


def flush():
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except Exception:
            pass


def identify(test):
    import re

    name = test.id()
    fixture = re.match(r"(?:setUp|tearDown)\w+ \((.*)\)$", name)
    if fixture:
        return fixture.group(1), ""
    if name.startswith("unittest.loader."):
        return name.split(".", 3)[-1], ""
    suite, _, name = name.rpartition(".")
    return suite, name


def follow(result):
    import traceback

    spoken, passed = set(), set()

    def report(test, status, error=None):
        whole = getattr(test, "test_case", test)
        suite, name = identify(whole)
        if status == "skip" and whole is not test:
            return
        spoken.add(whole.id())
        said = ""
        if error:
            try:
                said = result._exc_info_to_string(error, test)
            except Exception:  # from another process, with no traceback
                said = "".join(traceback.format_exception_only(error[0], error[1]))
        if error and whole.id().startswith("unittest.loader."):
            status = "unbuilt"
        lines = [line for line in said.splitlines() if len(line) < 1000]
        file = getattr(sys.modules.get(type(whole).__module__), "__file__", None) if name else None
        tell(suite=suite, name=name, status=status, file=file or "", said="\n".join(lines[-30:]))

    def stopped(test):
        if test.id() not in spoken:  # some of its subtests were skipped
            report(test, "pass" if test.id() in passed else "skip")

    def ended():  # before the summary, which a script may look for at the end
        flush()
        tell(end=True, cut=bool(result.shouldStop), ran=result.testsRun)

    def after(method, also):
        own = getattr(result, method, None)

        def both(*args, **named):
            returned = own(*args, **named)
            try:
                also(*args, **named)
            except Exception:
                pass  # the count at the end shows that a test went unnamed
            return returned

        if own:
            setattr(result, method, both)

    after("addSuccess", lambda test: report(test, "pass"))
    after("addFailure", lambda test, err: report(test, "fail", err))
    after("addError", lambda test, err: report(test, "fail", err))
    after("addSkip", lambda test, reason: report(test, "skip"))
    after("addExpectedFailure", lambda test, err: report(test, "skip"))
    after("addUnexpectedSuccess", lambda test: report(test, "fail"))
    after("addSubTest", lambda test, subtest, err: report(test, "fail", err) if err else passed.add(test.id()))
    after("stopTest", stopped)
    after("stopTestRun", ended)
    return result


def narrow(suite, wanted):
    if hasattr(suite, "_tests"):
        suite._tests = [test for test in suite._tests if narrow(test, wanted)]
        return bool(suite._tests)
    # A module that did not load stands in for its tests, of which some may be wanted.
    return not hasattr(suite, "id") or type(suite).__name__ == "_FailedTest" or wanted.search(".".join(identify(suite)))


def patch(unittest):
    run = unittest.TextTestRunner.run

    def outermost(runner, suite):
        global PROCESS, RUNNING, STDERR
        if RUNNING or "PYTEST_CURRENT_TEST" in os.environ:
            return run(runner, suite)
        # What a test runs in turn is not okstra's to follow.
        RUNNING = True
        os.environ.pop("OKSTRA_HOOKS", None)
        forget_pytest_options()
        PROCESS, STDERR = os.getpid(), os.dup(2)
        if ONLY:
            import re

            narrow(suite, re.compile(ONLY))
        make = runner._makeResult
        runner._makeResult, runner.failfast = lambda: follow(make()), False
        tell(runner="unittest")
        try:
            return run(runner, suite)
        finally:
            del runner._makeResult
            RUNNING = False

    unittest.TextTestRunner.run = outermost


def forget_pytest_options():
    ours = os.environ.pop("OKSTRA_PYTEST", None)
    if ours and "PYTEST_ADDOPTS" in os.environ:
        os.environ["PYTEST_ADDOPTS"] = os.environ["PYTEST_ADDOPTS"].replace(ours, "")


class Watcher:
    """Patches unittest when it is imported, which most programs never do."""

    def find_spec(self, name, path=None, target=None):
        if name == "_pytest":
            os.environ.pop("OKSTRA_HOOKS", None)
        if name != "unittest":
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec and hasattr(spec.loader, "get_source") and not isinstance(spec.loader, type):
            load = spec.loader.exec_module

            def exec_module(module):
                load(module)
                if module.__name__ == "unittest" and hasattr(module, "TextTestRunner"):
                    patch(module)

            spec.loader.exec_module = exec_module
        return spec


if "PYTEST_CURRENT_TEST" in os.environ:
    forget_pytest_options()
elif os.environ.get("OKSTRA_HOOKS") == HERE and sys.version_info >= (3, 4):
    RUNNING, ONLY = False, os.environ.get("OKSTRA_ONLY")
    sys.meta_path.insert(0, Watcher())

# This file stands in front of the system's own.
sys.path[:] = [folder for folder in sys.path if folder != HERE]
OURS = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = OURS
