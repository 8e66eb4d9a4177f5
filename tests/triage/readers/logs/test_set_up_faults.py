"""A job that lacks a program, a version, a secret or a service is not a broken build."""

import pytest

from tests.triage.readers.support import actions_log, reading, step

CMAKE = "CMake Error at CMakeLists.txt:2 (project):\n"
GRADLE = "Execution failed for task ':ship'.\n> "
MAVEN = "[ERROR] Failed to execute goal a:b:1:c (d) on project shop: "

MISSING_PROGRAM = [
    "git: 'cart' is not a git command. See 'git --help'.",
    "error: could not execute process `cartc -vV` (never executed)",
    "Could not execute because the specified command or file was not found.",
    "ERROR: JAVA_HOME is set to an invalid directory: /opt/jdk",
    "error[E0463]: can't find crate for `core`\n  = note: the `wasm9` target may not be installed",
    "error: linking failed\n  = note: /usr/bin/ld: cannot find -lcart\nerror: could not compile `shop`",
    "error: no link\n  = note: rust-lld: error: unable to find library -lcart\nerror: could not compile `shop`",
    f"{CMAKE}  No CMAKE_Swift_COMPILER could be found.\n\nCMake Error: giving up",
    f"{CMAKE}  The CMAKE_C_COMPILER:\n\n    cartc\n\n  is not a full path and was not found in the PATH.",
    "CMake Error at /usr/share/Modules/CMakeDetermineHIPCompiler.cmake:9 (message):\n  No luck",
    "meson.build:1:0: ERROR: Unknown compiler(s): [['cartc']]",
    f"{GRADLE}A problem occurred starting process 'command 'cartc''",
    f"{GRADLE}SDK location not found.",
    "nox > Program cartc not found.",
    "Error: Preset cart-jest not found.",
    "Error: unable to locate a working compiler",
    "error: No interpreter found for Python 3.99",
    "Error: no cartc. Please install it first.",
    "Error: no cartc. Make sure that it is installed.",
    "The requested command bundle does not exist.",
    "Theme error:\nno theme named 'cart' found",
    "ERROR - Unrecognised theme name: 'cart'",
    "Extension error:\nCould not import extension cart (exception: No module named 'cart')",
    '✘ [ERROR] Could not resolve "cart"',
    "Fatal error: Uncaught Error: Failed opening required '/w/vendor/autoload.php'",
]
WRONG_VERSION = [
    "error: release version 99 not supported",
    "error: Target option 6 is no longer supported. Use 8 or later.",
    f"{MAVEN}Fatal error compiling: error: invalid target release: 99",
    "A.java:1: error: cannot access B\n    class file has wrong version 70.0, should be 55.0",
    "error[E0554]: `#![feature]` may not be used on the beta release channel",
    "node: bad option: --cart",
    "Error: error:0308010C:digital envelope routines::unsupported",
    'error This project\'s package.json defines "packageManager": "yarn@9.0.0".',
    "npm error code EBADDEVENGINES",
    "npm error code EUNSUPPORTEDPROTOCOL",
    "definition.rb:9:in 'check': Your Ruby version is 3.1.0, but your Gemfile specified 3.4.0",
    "ImportError: cannot import name 'Self' from 'typing' (/usr/lib/python3.9/typing.py)",
    "meson.build:1:0: ERROR: Meson version is 0.9 but project requires >=1.2",
    "Error: this site needs at least Cart v2.0",
    "Error: the plan requires cart >= 2.1",
    "error: Required cart version `2` does not match the running version `1`",
    "Perl v5.98.0 required--this is only v5.30.0, stopped at a.pl line 1.",
    "Error: Unsupported Cart Core version",
    "ERROR cartgen v2.1 or newer is required\nError: error building site: no such template",
]
MISSING_SECRET = [
    'Error loading key "(stdin)": invalid format',
    "usage: ssh-keyscan [-46cDHv] [-f file]",
    "gpg: no valid OpenPGP data found.",
    "keytool error: java.io.IOException: keystore password was incorrect",
    f"{GRADLE}Keystore file '/w/shop.jks' not found for signing config 'release'.",
    f'{GRADLE}Failed to read key shop from store "/w/shop.jks": no data',
    "./ci: line 2: SHOP_TOKEN: unbound variable",
    "./ci: line 2: SHOP_PASSWORD: parameter null or not set",
    "SHOP_HOST is required",
    "KeyError: 'SHOP_DSN'",
    "a.rb:1:in 'fetch': key not found: \"SHOP_PASSWORD\" (KeyError)",
    "✘ [ERROR] You have to set a SHOP_API_TOKEN environment variable",
    "error No token found",
    "Error: shopUrl is required.",
    "Error: No value for required variable",
    "Error: the endpoint says invalid auth",
    "fatal: empty ident name (for <ci@shop>) not allowed",
]
FAILED_TRANSFER = [
    "CMake Error at download-cart.cmake:9 (message):\n  Each download failed!",
    "+ curl -L a | sh\nsh: line 1: syntax error near unexpected token `<'\nsh: line 1: `<!DOCTYPE html>'",
    "+ curl -L a | bash\nbash: line 1: 404:: command not found",
    "+ wget a\n  End-of-central-directory signature not found.",
    "+ wget a\nxz: (stdin): File format not recognized",
    "npm error 404 Not Found - PUT https://registry.example/shop",
    f"{GRADLE}Could not PUT 'https://registry.example/shop.jar'.",
    f"{MAVEN}Failed to deploy artifacts: no room",
    "An error occurred (NoSuchBucket) when calling the PutObject operation: no bucket",
    "You must specify a region.",
    'Error from server (NotFound): namespaces "shop" not found',
    "Error: Kubernetes cluster unreachable: no answer",
    "✘ [ERROR] A request to the Cloudflare API (/accounts/1/workers) failed.",
    "Error refreshing state: no bucket",
    "HTTP Error 400: Bad Request",
    "Shop | 2/5 | 9:00:00 AM | CREATE_FAILED        | AWS::S3::Bucket | Carts carts exists",
    'Resource handler returned message: "The name is taken"',
    "❌  Shop failed: DeploymentError: one resource did not update",
    "❌  Shop failed: Error: The stack named Shop failed to deploy: UPDATE_ROLLBACK_COMPLETE",
    "Failed to create/update the stack. Look at its events",
    "Error: Shop: no version parameter. Has the environment been bootstrapped?",
]
BROKEN_CODE = [
    "a.c:1:10: fatal error: cart.h: No such file or directory",
    f"{CMAKE}  Cannot find source file:\n\n    cart.c",
    '✘ [ERROR] Could not resolve "./cart"',
    '✘ [ERROR] No matching export in "a.js" for import "SHOP_KEY"\n\n    b.js:1:9:\n      1 │ import',
    "Extension error:\nHandler for event 'doctree-read' threw an exception",
    "ReferenceError: SHOP_URL is not defined",
    "Error: price is required",
    "gzip: stdin: not in gzip format",
    "npm error 404 is a page that we lack",
    "gpg: no valid OpenPGP data found.\n" + "working\n" * 60 + "Error: no price",
]


def class_of(command, output, status=1):
    log = actions_log(step(command, output, failed=True))
    return reading(log.replace("exit code 1.", f"exit code {status}.")).failure_class


@pytest.mark.parametrize("output", MISSING_PROGRAM + WRONG_VERSION)
def test_a_missing_program_or_a_wrong_version_is_a_dependency(output):
    assert class_of("./ci", output) == "dependency"


@pytest.mark.parametrize("output", MISSING_SECRET + FAILED_TRANSFER)
def test_a_missing_secret_or_a_failed_transfer_is_infra(output):
    assert class_of("./ci", output) == "infra"


@pytest.mark.parametrize("output", BROKEN_CODE)
def test_broken_code_in_like_words_is_still_a_build(output):
    assert class_of("./ci", output) == "build"


@pytest.mark.parametrize(
    ("command", "failure_class"),
    [
        ("npm publish", "infra"),
        ("dotnet nuget push shop.nupkg", "infra"),
        ("npx semantic-release", "infra"),
        ("ansible-playbook site.yml", "infra"),
        ("acme/ssh-agent@v1", "infra"),
        ("acme/shop-deploy@v1", "infra"),
        ("curl -s a | sha256sum -c sums", "infra"),
        ("curl -s a | sh", "build"),
        ("dotnet publish", "build"),
    ],
)
def test_a_command_that_uploads_or_deploys_is_infra(command, failure_class):
    assert class_of(command, "Error: no") == failure_class


def test_a_compiler_error_in_a_deploy_is_a_build():
    assert class_of("wrangler deploy", '✘ [ERROR] Expected ";"\n\n    a.js:1:9:\n      1 │ a b') == "build"


@pytest.mark.parametrize(
    ("path", "failure_class"),
    [("./pack.sh", "build"), ("scripts/pack", "build"), ("vendor/bin/cart", "dependency"), ("/opt/cart", "dependency")],
)
def test_a_missing_script_is_the_repositorys_own_fault(path, failure_class):
    assert class_of(path, f"/tmp/a.sh: line 1: {path}: No such file or directory", status=127) == failure_class


@pytest.mark.parametrize(
    ("setting", "said", "failure_class"),
    [
        ("SHOP_LOGIN: ", "Falta SHOP_LOGIN", "infra"),
        ("SHOP_LOGIN: ***", "Falta SHOP_LOGIN", "build"),
        ("SHOP_LOGIN: ", "Falta el precio", "build"),
    ],
)
def test_an_error_that_names_an_empty_variable_is_infra_in_any_language(setting, said, failure_class):
    lines = step("./ci", said, failed=True)
    lines[3:3] = ["env:", f"  {setting}"]
    assert reading(actions_log(lines)).failure_class == failure_class


@pytest.mark.parametrize(
    ("value", "said", "failure_class"),
    [("", "Falta la clave", "infra"), ("$price", "Falta la clave", "build"), ("", "Error: no price", "build")],
)
def test_a_script_that_stops_on_an_empty_secret_is_infra_in_any_language(value, said, failure_class):
    assert class_of(f'if [ -z "{value}" ]; then echo "Falta la clave"; exit 1; fi; ./pack', said) == failure_class


@pytest.mark.parametrize(("script", "runner"), [('echo "a" > b; ./pack b', None), ('echo "no; sorry"; exit 1', "gate")])
def test_work_after_an_echo_on_one_line_is_no_gate(script, runner):
    assert [failure.runner for failure in reading(actions_log(step(script, "no", failed=True))).failures] == [runner]
