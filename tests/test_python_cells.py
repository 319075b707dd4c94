import pytest
from cell_fields import f1, field

from jetmatch.counting import detect


def test_detect_takes_arrays_and_gives_its_settings_back(tmp_path):
    image, truth = field(1)
    cells = detect({"a": image}, pixel_size=0.5, channel=1, out=tmp_path / "cells.csv")
    table = cells.to_pandas()
    assert f1(table[["x", "y"]].to_numpy(), truth, 2) == 1
    (settings,) = cells.settings
    assert settings["diameter_um"] == pytest.approx(6, rel=0.1)
    given = {"diameter": settings["diameter_um"], "threshold": [settings["threshold"]]}
    assert detect({"a": image}, pixel_size=0.5, **given).to_pandas().equals(table)
    assert len((tmp_path / "cells.csv").read_text().splitlines()) == len(table) + 1
    with pytest.raises(ValueError, match="threshold"):
        detect(image, threshold=-1)
