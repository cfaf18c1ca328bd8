"""The manual's samples run and print what it shows, and it has every public name."""

import inspect
import re
import runpy
import shlex
from math import radians
from pathlib import Path

import bpy
import pytest
from scenes import add, degrees_apart, euler, seen, select

from gimbal_kit import api, cli, core, operators

ROOT = Path(__file__).resolve().parents[2]
PAGES = {page.name: page for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}


def text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    """Each block of code, with the output that is shown below it."""
    pattern = rf"```{language}\n(.*?)```(?:\n\n```text\n(.*?)```)?"
    return re.findall(pattern, text(page), re.DOTALL)


@pytest.fixture
def cube():
    select(cube := add("Cube"))
    return cube


@pytest.mark.parametrize(
    ("code", "output"),
    [pytest.param(*block, id=page) for page in PAGES for block in blocks(page, "python")],
)
def test_samples(code, output, cube, capsys):
    exec(code, {})
    if output:
        assert capsys.readouterr().out == output
    else:
        assert degrees_apart(seen(cube), euler(0, 0, 0)) > 10


def test_commands(cube, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    for line in blocks("command-line.md", "sh")[0][0].splitlines():
        assert cli.main(shlex.split(line.partition("-c gimbal_kit")[2])) == 0
    assert {file.name for file in tmp_path.iterdir()} == {
        "shot.blend",
        "shot.csv",
        "converted.blend",
    }


@pytest.mark.parametrize(("number", "first_pose"), [(0, (24.9, 0, 90)), (1, (0.5, 10, 170))])
def test_tables(number, first_pose, cube, tmp_path):
    (tmp_path / "log.csv").write_text(blocks("tables.md", "csv")[number][0], encoding="utf-8")
    assert api.import_table(cube, tmp_path / "log.csv").rows == 2
    bpy.context.scene.frame_set(1)
    assert degrees_apart(seen(cube), euler(*first_pose)) < 1e-3


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("turn_and_read", r"split +15.000 +90.000 +-15.000 +locked"),
        ("orbit", r"( +[-\d.]+){4} +2.84\d\n(?:(?: +[-\d.]+){4} +2.84\d\n){6}"),
    ],
)
def test_examples(name, printed, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    assert re.search(printed, capsys.readouterr().out)


def test_every_public_name_is_listed():
    ids = [cls.bl_idname.partition(".")[2] for cls in operators.CLASSES]
    listed = set(re.findall(r"`(\w+)[`(]", text("scripting.md")))
    assert {*api.__all__, *core.__all__, *ids} <= listed
    assert re.findall(r"^\| `([A-Z_]+)` \|.*\|.*\|.*\|.*\|", text("conventions.md"), re.M) == list(
        core.PRESETS
    )


def test_the_signatures_are_true():
    def parameters(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    stated = dict(re.findall(r"`(\w+)\((.*?)\)`", text("scripting.md")))
    for module in (api, core):
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)):
                shown = eval(f"lambda {stated[name]}: None", {"radians": radians})
                assert parameters(shown) == parameters(function), name


def test_the_operators_have_the_properties_that_are_listed():
    table = text("scripting.md").partition("| `bpy.ops.gimbal_kit.` |")[2]
    rows = re.findall(r"^\| (`.*) \| (.*) \|$", table, re.M)
    assert len(rows) > 10
    for names, listed in rows:
        for name in re.findall(r"`(\w+)`", names):
            actual = getattr(bpy.ops.gimbal_kit, name).get_rna_type().properties.keys()
            assert set(re.findall(r"`(\w+)`", listed)) <= set(actual), name


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r'(?:\]\(|src=")([^#)"]+)#?([^)"]*)', text(page)):
        file = PAGES[page].parent / path
        assert file.exists(), path
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in file.read_text(encoding="utf-8").lower()
