import numpy as np
import pytest
from PIL import Image
from scipy.interpolate import RegularGridInterpolator
from scipy.ndimage import gaussian_filter

from locomotion.step.feet import ground
from locomotion.step.state import GroundSamples
from locomotion.world.ground import World
from locomotion.world.terrain import PRESETS, load_terrain, random_patch
from mocap.base.errors import FootworkError
from mocap.base.kernels.records import RecordArray

RNG = np.random.default_rng(0)
X, Z = np.linspace(-0.55, 0.55, 12), np.linspace(-0.3, 0.3, 7)


def test_heights_are_bilinear_and_run_on_level_past_the_edge():
    heights, places = RNG.random((7, 12)), RNG.uniform(-1, 1, (500, 2))
    truth = RegularGridInterpolator((Z, X), heights)(np.clip(places[:, ::-1], [-0.3, -0.55], [0.3, 0.55]))
    assert np.allclose(World(heights).height(places), truth, atol=2e-3)
    assert np.allclose(World(heights).height(np.insert(places, 1, 9, axis=1)), truth, atol=2e-3)


def test_the_far_corner_of_a_large_grid_is_within_it():
    world = World(np.ones((2, 40_000), np.float32))
    assert world.height(np.full((1, 2), 1e6, np.float32)) == 1


def test_the_normal_of_a_plane():
    normal = ground.normal(
        ground.Surroundings(
            World(0.5 * X - 0.2 * Z[:, None]).record, RecordArray(GroundSamples, 1).rows[0], 0, 0, 0, 1, 1
        ),
        0.1,
        0.05,
    )
    assert np.allclose(normal, np.array([-0.5, 1, 0.2]) / np.sqrt(1.29), atol=1e-5)


def test_the_smoothed_ground_is_a_gaussian_blur():
    heights = RNG.random((30, 40))
    assert np.allclose(World(heights).smoothed.heights, gaussian_filter(heights, 2.5, mode="nearest"), atol=2e-3)


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_can_be_walked_and_leaves_room_at_the_start(name):
    world = load_terrain(name)
    assert (np.hypot(*world.obstacles[:, :2].T) - world.obstacles[:, 2] > 1).all()
    if world.heights is not None:
        assert np.ptp(world.heights) > 0.15
        assert max(np.abs(np.diff(world.heights, axis=axis)).max() for axis in (0, 1)) < 0.2


def test_random_patches_follow_their_seed():
    first, again, other = (random_patch(np.random.default_rng(seed), 8).heights for seed in (1, 1, 2))
    assert first.shape == (81, 81) and (first == again).all() and not (first == other).all()


@pytest.mark.parametrize("dtype", ["f2", ">f8", "i2", "u1"])
def test_an_array_is_metres_by_z_and_x(tmp_path, dtype):
    np.save(tmp_path / "ground.npy", np.asfortranarray([[0, 1, 2], [3, 4, 5], [6, 7, 8]], dtype))
    heights = load_terrain(tmp_path / "ground.npy").height(np.array([[0, 0], [0.1, -0.1], [-0.1, 0.05]]))
    assert np.allclose(heights, [4, 2, 4.5], atol=5e-3)


@pytest.mark.parametrize(
    ("name", "dtype", "white", "channels"),
    [
        ("grey.png", "u1", 255, 1),
        ("deep.png", "u2", 65535, 1),
        ("deep.tif", "u2", 65535, 1),
        ("deep.pgm", "u2", 65535, 1),
        ("float.tif", "f4", 1, 1),
        ("colour.png", "u1", 255, 3),
    ],
)
def test_an_image_runs_from_black_at_zero_to_white_at_two_metres(tmp_path, name, dtype, white, channels):
    shares = np.linspace(0, 1, 60).reshape(3, 20)
    Image.fromarray(np.dstack([(shares * white).astype(dtype)] * channels).squeeze()).save(tmp_path / name)
    assert np.allclose(load_terrain(tmp_path / name).heights, 2 * shares, atol=2 / white if white > 1 else 1e-6)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (np.zeros(5), "grid of heights"),
        (np.zeros((1, 5)), "2 by 2"),
        (np.array([["a", "b"]] * 2), "grid of heights"),
        (np.array([[0, 0, 0], [0, 0, np.nan]]), "row 1, column 2"),
        (np.array([[0, 1e300], [0, 0]]), "row 0, column 1"),
        (RNG.uniform(0, 100, (400, 400)), "too many cliffs"),
        (b"", "neither"),
        (b"\x93NUMPY\x01\x00\x05\x00{'a':", "neither"),
        (b"PK\x03\x04 cut off", "neither"),
    ],
)
def test_bad_heights_are_refused_by_name(tmp_path, content, cause):
    path = tmp_path / "ground.npy"
    path.write_bytes(content) if isinstance(content, bytes) else np.save(path, content)
    with pytest.raises(FootworkError, match=f"ground.npy.*{cause}"):
        load_terrain(path)


def test_an_unknown_name_lists_the_presets():
    with pytest.raises(FootworkError, match="hills, slopes"):
        load_terrain("moon")
