"""Masks, priors and scales, against GEOS, PROJ and NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rasters import Sample, random_sample
from support import points

SCORES = np.random.default_rng(0).random((12, 18))
SAMPLE = Sample(SCORES, 0, 12)


def centers_in(db, sample, shape):
    centers = points(zip(*(axis.ravel() for axis in sample.centers)), sample.srid)
    return np.reshape(db.column(f"SELECT ST_Intersects({shape}, c) FROM unnest({centers}) c"),
                      sample.scores.shape)


@pytest.mark.parametrize("seed", range(1, 22))
def test_mask_keeps_cells_by_their_centre(db, seed):
    sample = random_sample(seed)
    corner = f"ST_Point({sample.left}, {sample.top}, {sample.srid})"
    keep = f"ST_Buffer({corner}, {14.3 * sample.height})"
    exclude = f"ST_Buffer(ST_Boundary(ST_Buffer({corner}, {7 * sample.height})), {sample.width})"
    kept = centers_in(db, sample, keep) & ~centers_in(db, sample, exclude)
    masked = f"geoprof_mask({sample.sql}, {keep}, {exclude})"
    sample.scores[~kept] = np.nan
    assert_array_equal(db.raster(masked).scores, sample.scores)
    assert_allclose(db.raster(f"geoprof_rescale({masked}, 'hit_score')").scores,
                    sample.hit_scores + 0 * sample.scores, rtol=1e-9)


def test_mask_and_places_across_the_antimeridian(db):
    surface = Sample(np.ones((1, 4)), 178, 1, 1, 1, 4326).sql
    box = "ST_MakeEnvelope(-180, -5, -179, 5, 4326)"
    assert_array_equal(db.raster(f"geoprof_mask({surface}, exclude => {box})").scores,
                       [[1, 1, np.nan, 1]])
    assert_array_equal(db.raster(f"geoprof_weight({surface}, ARRAY[{box}], '{{3}}')").scores,
                       [[1, 1, 3, 1]])
    world = Sample([np.arange(360)], -180, 5, 1, 10, 4326).sql
    assert_allclose(db.raster(f"geoprof_weight({surface}, {world})").scores, [[358, 359, 0, 1]])


def test_prior_on_the_same_grid_multiplies_exactly(db):
    where = (400000.1, 4500000.7, 33.3, 33.3, 32618)
    prior = np.where(SCORES[::-1] > 0.2, SCORES[::-1], np.nan)
    assert_array_equal(
        db.raster(f"geoprof_weight({Sample(SCORES, *where).sql}, {Sample(prior, *where).sql})")
        .scores, SCORES * prior)


def test_prior_on_another_grid_is_averaged(db):
    fine = np.random.default_rng(1).integers(0, 50, (36, 30))
    surface = Sample(np.where(np.arange(18) < 10, SCORES, SCORES / 2), 0, 12).sql
    weighted = db.raster(f"geoprof_weight({surface}, {Sample(fine, 0, 12, 1 / 3, 1 / 3).sql})")
    means = fine.reshape(12, 3, 10, 3).mean((1, 3))
    assert_allclose(weighted.scores[:, :10], SCORES[:, :10] * means)
    assert np.isnan(weighted.scores[:, 10:]).all()

    coarse = Sample([[2, 6]], -2.75, 20, 10, 40).sql
    assert_allclose(db.raster(f"geoprof_weight({SAMPLE.sql}, {coarse})").scores,
                    SCORES * ([2] * 7 + [5] + [6] * 10))


def test_a_prior_must_reach_over_the_best_zone(db):
    surface = Sample([np.arange(100)], 0, 1).sql
    error = db.error(f"SELECT geoprof_weight({surface}, {Sample([[1] * 98], 0, 1).sql})")
    assert "extent of prior misses 40% of the surface's best zone" in error.message_primary
    for prior in Sample([[1] * 5], 95, 1), Sample([[np.nan] + [1] * 5 + [np.nan]], 93, 1):
        assert np.isfinite(db.raster(f"geoprof_weight({surface}, {prior.sql})").scores).sum() == 5


def test_empty_curves_hold_nothing(db):
    disc = "CURVEPOLYGON(CIRCULARSTRING(2 6, 10 6, 2 6))"
    for empty in "CURVEPOLYGON", "CIRCULARSTRING", "COMPOUNDCURVE", "MULTICURVE", "MULTISURFACE":
        assert db.value(f"SELECT mnnd('{{POINT(0 0):POINT(1 1):{empty} EMPTY}}'::geometry[])") == 2
        both = f"'GEOMETRYCOLLECTION({empty} EMPTY, {disc})'"
        assert_array_equal(~np.isnan(db.raster(f"geoprof_mask({SAMPLE.sql}, {both})").scores),
                           np.hypot(SAMPLE.centers[0] - 6, SAMPLE.centers[1] - 6) < 4)


@pytest.mark.parametrize("side", [3, 150])
def test_prior_is_reprojected(db, side):
    """A prior that rises evenly with longitude and latitude shows where each cell landed."""
    prior = Sample(np.zeros((300, 300)), -71.3, 42.6, 0.002, 0.002, 4326)
    prior.scores = prior.centers[0] + 2 * prior.centers[1]
    surface = Sample(np.ones((side, side)), 730000, 3000000, 60000 / side, 60000 / side, 2249)
    centers = points(zip(*(axis.ravel() for axis in surface.centers)), 2249)
    expected = db.column(f"""SELECT ST_X(p) + 2 * ST_Y(p)
                             FROM unnest({centers}) c, ST_Transform(c, 4326) p""")
    errors = db.raster(f"geoprof_weight({surface.sql}, {prior.sql})").scores.ravel() - expected
    assert abs(errors).max() < 0.002 and abs(errors.mean()) < 2e-5


def test_prior_whose_system_cannot_hold_the_whole_surface(db):
    world = Sample(np.ones((18, 36)), -180, 90, 10, 10, 4326)
    prior = Sample([[7]], 0, 6e6, 1e6, 2e6, 32618)
    scores = db.raster(f"geoprof_weight({world.sql}, {prior.sql})").scores
    assert scores[4, 10] == 7 and (scores == 7).sum() < 12


def test_prior_whose_projection_is_torn_under_the_surface(db):
    """Mollweide's, in which world population grids come: 1 in the west, 3 in the east, else 99."""
    prior = Sample([[1, 1, *[99] * 34, 3, 3]], -19e6, 1e6, 1e6, 2e6, 54009)
    surface = Sample(np.ones((3, 8)), 179.6, 0.15, 0.1, 0.1, 4326)
    assert_array_equal(db.raster(f"geoprof_weight({surface.sql}, {prior.sql})").scores,
                       [[3] * 4 + [1] * 4] * 3)


def test_weight_by_places(db):
    shapes = ["ST_Buffer(ST_Point(5, 5), 4.2)", "ST_Buffer(ST_Point(9, 6), 3.3)"]
    first, second = (centers_in(db, SAMPLE, shape) for shape in shapes)
    factors = np.where(first | second, np.where(first, 2, 1) * np.where(second, 3, 1), 0.5)
    factors[0, 15:] = 10
    weighted = db.raster(f"""geoprof_weight({SAMPLE.sql},
        ARRAY[{shapes[0]}, NULL, {shapes[1]}, 'LINESTRING(15.5 11.2, 30 11.2, 15.5 11.7)'],
        '{{2,NULL,3,10}}', otherwise => 0.5)""")
    assert_array_equal(weighted.scores, SCORES * factors)
    assert_array_equal(db.raster(f"geoprof_weight({SAMPLE.sql}, NULL, NULL)").scores, SCORES)


def test_a_float_that_cannot_hold_the_result_gives_way_to_a_double(db):
    narrow = Sample([[1, 2.0**-100]], pixel_type="32BF").sql
    assert not db.raster(f"geoprof_weight({narrow}, NULL, NULL, 2)").wide
    assert_array_equal(db.raster(f"geoprof_weight({narrow}, NULL, NULL, 2::float8 ^ -100)").scores,
                       [[2.0**-100, 2.0**-200]])


@pytest.mark.parametrize("seed", range(22))
def test_rescale(db, seed):
    sample = random_sample(seed)
    scores, low, high = sample.scores, np.nanmin(sample.scores), np.nanmax(sample.scores)
    expected = {"minmax": (scores - low) / (high - low) if high > low else scores * 0 + 1,
                "hit_score": sample.hit_scores + scores * 0}
    if low >= 0 and high > 0:
        expected.update(relative=scores / high,
                        share=scores * sample.areas / np.nansum(scores * sample.areas))
    else:
        assert db.error(f"SELECT geoprof_rescale({sample.sql}, 'share')").sqlstate == "22000"
    for scale, values in expected.items():
        assert_allclose(db.raster(f"geoprof_rescale({sample.sql}, '{scale}')").scores, values, 1e-6)


@pytest.mark.parametrize("call, code, words", [
    ("mask(s, ST_MakeEnvelope(50, 50, 60, 60))", "22000", "leaves no cell"),
    ("mask(s, 'POLYGON EMPTY')", "22000", "leaves no cell"),
    ("mask(s, exclude => ST_Envelope(s))", "22000", "leaves no cell"),
    ("mask(s, exclude => ST_Point(1, 1))", "22023", "exclude must be a polygon"),
    ("mask(s, ST_MakeEnvelope(0, 0, 9, 9, 4326))", "22023", "mixed SRIDs"),
    ("weight(s, ST_SetUpperLeft(s, 18, 12))", "22000", "misses 100% of the surface's best zone"),
    ("weight(s, ST_SetSRID(s, 4326))", "22023", "mixed SRIDs"),
    ("weight(s, ST_SetValue(s, 1, 1, -3))", "22000", "negative value -3"),
    ("weight(ST_SetValue(s, 1, 1, -3), s)", "22000", "not negative"),
    ("weight(ST_SetValue(s, 1, 1, 1e300), NULL, NULL, 1e300)", "22003", "too large"),
    ("weight(s, ARRAY[ST_Envelope(s)], '{0}')", "22000", "leaves no cell"),
    ("weight(s, ARRAY[ST_Envelope(s)], '{NULL}')", "22023", "element 1 of factors"),
    ("weight(s, ARRAY[ST_Envelope(s)], '{1,2}')", "22023", "factors has 2"),
    ("weight(s, ARRAY(SELECT ST_Buffer(ST_Point(x, 6), 2) FROM unnest('{3,9,15}'::int[]) x), "
     "'{0.5,0.3,0.2}')", "22023", "look like shares"),
    ("rescale(s, 'raw')", "22023", "scale")])
def test_errors(db, call, code, words):
    error = db.error(f"SELECT geoprof_{call} FROM (SELECT {SAMPLE.sql} AS s) q")
    assert error.sqlstate == code and words in error.message_primary and error.message_hint
