"""The cache of compiled models is only ever a matter of speed."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import integrator
import snncc
from integrator import WEIGHTS, draw, expect
from programs import SNNCC, assert_same_bytes
from snncc import cache


def libraries(folder):
    """Each library's inode, which tells whether it has been written again."""
    return {path: path.stat().st_ino for path in folder.glob("*/*.so")}


def assert_loads(model, weights=WEIGHTS, **options):
    assert_same_bytes(snncc.load(model, **options)(draw()), expect(draw(), weights))


def test_the_same_model_is_compiled_once(tmp_path, empty_cache):
    assert_loads(integrator.write(tmp_path))
    before = libraries(empty_cache)
    assert_loads(integrator.write(tmp_path, name="copy"), threads=1)
    assert len(before) == 1
    assert libraries(empty_cache) == before


def test_other_parameters_and_options_are_compiled_anew(tmp_path, empty_cache):
    assert_loads(integrator.write(tmp_path))
    assert_loads(integrator.write(tmp_path, 2 * WEIGHTS), 2 * WEIGHTS)
    assert_loads(integrator.write(tmp_path), precision="f16")
    assert len(libraries(empty_cache)) == 3


def test_a_changed_runtime_compiles_anew(tmp_path, empty_cache, monkeypatch):
    prefix = tmp_path / "prefix"
    shutil.copytree(SNNCC.parents[1] / "lib/snncc", prefix / "lib/snncc")
    (prefix / "bin").mkdir()
    monkeypatch.setenv("SNNCC", shutil.copy(SNNCC, prefix / "bin"))
    assert_loads(integrator.write(tmp_path))
    os.utime(next(prefix.glob("lib/snncc/x86_64/*.a")))
    assert_loads(integrator.write(tmp_path))
    assert len(libraries(empty_cache)) == 2
    shutil.rmtree(prefix)


def test_only_its_owner_may_enter(tmp_path, empty_cache):
    empty_cache.mkdir(parents=True)
    empty_cache.chmod(0o777)
    assert_loads(integrator.write(tmp_path))
    assert empty_cache.stat().st_mode & 0o777 == 0o700


def test_a_damaged_entry_is_replaced(tmp_path, empty_cache):
    assert_loads(integrator.write(tmp_path))
    [weights] = empty_cache.glob("*/*.snnw")
    weights.write_bytes(weights.read_bytes()[:20])
    assert_loads(integrator.write(tmp_path))


def test_works_without_a_cache(tmp_path, empty_cache):
    empty_cache.parents[1].write_text("A file is in the way.")
    assert_loads(integrator.write(tmp_path))


def test_the_entry_used_longest_ago_goes_first(tmp_path, empty_cache, monkeypatch):
    def load(factor):
        assert_loads(integrator.write(tmp_path, factor * WEIGHTS), factor * WEIGHTS)
        return set(libraries(empty_cache))

    [first] = load(1)
    size = sum(path.stat().st_size for path in first.parent.iterdir())
    monkeypatch.setattr(cache, "MOST_BYTES", 2.5 * size)
    [second] = load(2) - {first}
    load(1)
    kept = load(3)
    assert len(kept) == 2
    assert first in kept
    assert second not in kept


def test_loads_at_once_while_entries_are_deleted(tmp_path, empty_cache, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 0)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(assert_loads, [integrator.write(tmp_path)] * 8))
    assert not libraries(empty_cache)
