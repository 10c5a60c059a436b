"""Libraries of several models in one program, and the prefixes that tell them apart."""

import re

import numpy as np
import pytest
from aarch64 import TRIPLE, emulated, needs_qemu
from elf import exports_of
from handwritten import write_linear
from libraries import HEADER, build_c, declared_in, python, write_library
from programs import ROOT, SNNCC, refusal, run
from two_models import BOTH, EAR, EYE, HELPERS, PLUGIN, write_both


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    return write_both(tmp_path_factory, ".so")


@pytest.fixture(params=[1, -1], ids=["ear first", "eye first"])
def linked(request, libraries, tmp_path):
    """Runs a `main` that is linked with both, and gives what it prints."""

    def build_and_run(body):
        source = f"{BOTH}int main(void) {{ {body} }}"
        return run(build_c(source, tmp_path / "main", *libraries[:: request.param])).stdout

    return build_and_run


def test_each_runs_its_own_network(linked):
    printed = linked("sums(ear_model_load); sums(eye_model_load); sums(ear_model_load);")
    assert printed.splitlines() == [EAR, EYE, EAR]


def test_each_describes_and_surveys_itself_and_finds_its_weights(linked, libraries):
    body = """{
      const snncc_description *description;
      const snncc_survey *survey;
      snncc_model *model, *copy;
      NAME_describe(&description);
      NAME_survey_create(NULL, &survey);
      NAME_model_load(NULL, &model);
      snncc_model_on_cpu(model, &copy);
      printf("%zu %s %s\\n", description->output->elements, survey->devices[0]->device,
             snncc_model_weights_path(copy));
      snncc_survey_release(survey);
    }"""
    printed = linked(body.replace("NAME", "ear") + body.replace("NAME", "eye"))
    assert printed == "2 cpu {}.snnw\n1 cpu {}.snnw\n".format(*libraries)


def test_the_last_error_is_that_of_either(linked):
    body = """{
      const snncc_model_options options = {sizeof(options), "NAME.absent"};
      snncc_model *model;
      snncc_session *session;
      report(NAME_model_load(&options, &model));
      NAME_model_load(NULL, &model);
      snncc_session_create(model, NULL, &session);
      report(snncc_session_read(session, 1, NULL));
    }"""
    printed = linked(body.replace("NAME", "ear") + body.replace("NAME", "eye"))
    assert re.findall(r"^\d \S+", printed, re.MULTILINE) == [
        "2 ear.absent:",
        "1 snncc_session_read:",
        "2 eye.absent:",
        "1 snncc_session_read:",
    ]


def test_a_call_that_does_not_say_which_model_fails(linked, libraries):
    printed = linked("""
      const snncc_description *description;
      const snncc_survey *survey;
      sums(snncc_model_load);
      report(snncc_describe(&description));
      report(snncc_survey_create(NULL, &survey));
      return description || survey;""")
    failed = re.findall(r"^1 (\w+): error: .* several models", printed, re.MULTILINE)
    assert failed == ["snncc_model_load", "snncc_describe", "snncc_survey_create"]
    assert all(str(library) in printed for library in libraries)
    assert "--prefix" in printed


def test_dlsym_says_which_model_even_of_those_that_are_linked(linked):
    load = 'sums(dlsym(dlopen("lib{}.so", RTLD_NOW), "snncc_model_load"));'
    assert linked(load.format("ear") + load.format("eye")).splitlines() == [EAR, EYE]


@pytest.mark.parametrize("scope", ["RTLD_LOCAL", "RTLD_GLOBAL"])
def test_one_is_linked_and_one_is_opened(scope, libraries, tmp_path):
    source = f"""{HELPERS}int main(void) {{
      void *eye = dlopen("{libraries[1]}", RTLD_NOW | {scope});
      sums(snncc_model_load);
      sums(dlsym(eye, "snncc_model_load"));
    }}"""
    assert run(build_c(source, tmp_path / "main", libraries[0])).stdout.splitlines() == [EAR, EYE]


@pytest.mark.parametrize("scope", ["RTLD_LOCAL", "RTLD_GLOBAL"])
def test_plugins_that_are_each_linked_with_one(scope, libraries, tmp_path):
    """With RTLD_GLOBAL the loader gives the second plugin the first one's model."""
    source = HELPERS + "void work(void) { sums(snncc_model_load); }"
    calls = "".join(
        f'((void (*)(void))dlsym(dlopen("{plugin}", RTLD_NOW | {scope}), "work"))();'
        for library in libraries
        for plugin in [build_c(source, tmp_path / library.name[1:], library, options=PLUGIN)]
    )
    main = build_c(f"#include <dlfcn.h>\nint main(void) {{ {calls} }}", tmp_path / "main")
    first, second, *_ = run(main).stdout.splitlines()
    assert first == EAR
    assert second == EYE if scope == "RTLD_LOCAL" else "several models" in second


def test_a_plugin_that_is_linked_with_both(libraries, tmp_path):
    source = (
        BOTH
        + """void work(void) {
      sums(eye_model_load);
      report(eye_describe(NULL));
      sums(snncc_model_load);
    }"""
    )
    plugin = build_c(source, tmp_path / "plugin.so", *libraries, options=PLUGIN)
    call = f'((void (*)(void))dlsym(dlopen("{plugin}", RTLD_NOW), "work"))();'
    main = build_c(f"#include <dlfcn.h>\nint main(void) {{ {call} }}", tmp_path / "main")
    lines = run(main).stdout.splitlines()
    assert lines[:2] == [EYE, "1 eye_describe: error: a required argument is NULL"]
    assert "several models" in lines[2]


def test_two_of_one_prefix_fail_too(libraries, tmp_path):
    model = write_linear(tmp_path, "spikes", np.ones((2, 1)))
    twin = write_library(model, tmp_path / "libear.so.2", gpus="none")
    source = f'#include "ear.h"\n{HELPERS}int main(void) {{ sums(ear_model_load); }}'
    printed = run(build_c(source, tmp_path / "main", libraries[0], twin)).stdout
    assert printed.startswith("1 ear_model_load: error: ")
    assert str(twin) in printed


def test_a_handle_works_through_the_other_library_in_python(libraries):
    script = """
ear, eye = Model(sys.argv[1]), Model(sys.argv[2])
ear.library, eye.library = eye.library, ear.library
print(json.dumps([model.sums(np.ones((1, 1, 2))).tolist() for model in (ear, eye)]))"""
    assert python(script, *libraries) == [[[2, 4]], [[6]]]


def test_a_handle_goes_to_its_own_library_which_may_be_older(libraries, tmp_path):
    """The stand-in has one function. Any that looked into its handle would crash."""
    takers = re.findall(
        r"^SNNCC_API ([^(]*?)(snncc_\w+)\((?:const )?snncc_(?:model|session) \*\w([^;]*);",
        HEADER.read_text(),
        re.MULTILINE,
    )
    assert len(takers) > 20
    checks = ""
    for result, name, rest in takers:
        call = f"{name}(handle{', 0' * rest.count(',')})"
        if result == "void ":
            checks += f"{call};\n"
        elif result == "snncc_status ":
            checks += f'assert({call} == 1 && strstr(snncc_last_error(), "is older"));\n'
        else:
            checks += f"assert({call} == {7 if name == 'snncc_session_threads' else 0});\n"
    source = f"""#include <assert.h>
    #include "snncc.h"
    static size_t threads(void) {{ return 7; }}
    static void *find(size_t length, const char *name) {{
      return strcmp(name, "snncc_session_threads") == 0 ? (void *)threads : NULL;
    }}
    int main(void) {{
      void *library[2] = {{(void *)find}}, *older[1] = {{library}}, *handle = older;
      {checks}
    }}"""
    run(build_c(source, tmp_path / "main", libraries[0]))


@pytest.mark.parametrize(
    ("name", "options", "prefix"),
    [
        ("libmy-net.v2.so", [], "my_net_v2"),
        ("libfoo.so.1", [], "foo"),
        ("net", [], "net"),
        ("lib2layers.so", [], "model_2layers"),
        ("libsnncc.so", [], "model_snncc"),
        ("libstring.so", [], "model_string"),
        ('lib日本"*;}\n.so', [], "model"),
        ("libnet.so", ["--prefix", "Left_ear2"], "Left_ear2"),
    ],
)
def test_the_prefix(name, options, prefix, tmp_path):
    model = write_linear(tmp_path, "spikes", np.ones((2, 1)))
    library = write_library(model, tmp_path / "out" / name, *options, gpus="none")
    header = library.with_name(f"{prefix}.h")
    own = {f"{prefix}_{name}" for name in ("describe", "model_load", "survey_create")}
    assert declared_in(header) == own
    assert exports_of(library) == own | declared_in(HEADER)
    for language in (["-xc", "-std=c99"], ["-xc++"]):
        strict = ["-Wall", "-pedantic", "-Werror", "-fsyntax-only", f"-I{header.parent}"]
        run("clang", *language, *strict, "-", input=f'#include "{header.name}"\n' * 2)


@pytest.mark.parametrize("prefix", ["", "2nd", "my-net", "../x", "é", "snncc", "SNNCC", "stdint"])
def test_what_cannot_be_a_prefix(prefix, tmp_path):
    options = ["--emit", "shared", "--prefix", prefix, "-o", tmp_path / "libnet.so"]
    refusal(SNNCC, ROOT / "models/shd.mlir", *options, naming=["--prefix"])
    assert not list(tmp_path.iterdir())


def test_only_a_library_has_a_prefix(tmp_path):
    options = ["--prefix", "net", "-o", tmp_path / "net"]
    refusal(SNNCC, ROOT / "models/shd.mlir", *options, naming=["--prefix", "--emit shared"])


@needs_qemu
def test_two_models_on_aarch64(tmp_path):
    for name, weights in {"ear": [[1, 2], [1, 2]], "eye": [[3], [3]]}.items():
        model = write_linear(tmp_path, "spikes", weights)
        write_library(model, tmp_path / f"lib{name}.so", "--target", "aarch64", gpus="none")
    body = "sums(ear_model_load); sums(eye_model_load); sums(snncc_model_load);"
    linking = ["-I.", "-L.", "-lear", "-leye", "-Wl,-rpath,$ORIGIN", "-o", "main"]
    source = f"{BOTH}int main(void) {{ {body} }}"
    run(f"{TRIPLE}-gcc", "-xc", "-", *linking, input=source, cwd=tmp_path)
    lines = run(*emulated(tmp_path / "main")).stdout.splitlines()
    assert lines[:2] == [EAR, EYE]
    assert "several models" in lines[2]
