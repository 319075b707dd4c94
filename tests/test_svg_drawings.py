"""`stimuli` reads of an SVG file what a viewer shows."""

import csv

import numpy as np
import pytest
from PIL import Image

# Every drawing has this square, which is 204.8 px wide once it is framed.
FRAME = '<path d="M0 0H100V100H0Z" fill="none" stroke="#000"/>'
PIXELS_PER_UNIT = 2.048
LINE = 'x1="20" y1="50" x2="80" y2="50"'
INKED = f'{LINE} stroke="#000"'
BOX = 'x="40" y="40" width="20" height="20"'
LEFT_HALF = '<rect width="50" height="100" fill="#fff"/>'

# The length that each adds to the square.
CASES = {
    "plain": (f"<line {INKED}/>", 60),
    "display": (f'<line {INKED} display="none"/>', 0),
    "style_on_lines": (f'<line {INKED} style="fill:red;\n\tdisplay : none"/>', 0),
    "inkscape_layer": (
        f'<g inkscape:groupmode="layer" style="display:none"><line {INKED} display="inline"/></g>',
        0,
    ),
    "illustrator_layer": (
        "<style>.st0{display:none;}.st1{display:inline;stroke:#000;}</style>"
        f'<g class="st0"><line class="st1" {LINE}/></g>',
        0,
    ),
    "selector": (
        "<style><![CDATA[#a > .b, p {opacity:0}]]></style>"
        f'<g id="a"><line class="c b" {INKED}/></g>',
        0,
    ),
    "style_beats_class": (
        f'<style>.a{{display:none}}</style><line class="a" style="display:inline" {INKED}/>',
        60,
    ),
    "hidden": (f'<g visibility="hidden"><line {INKED}/></g>', 0),
    "collapsed": (f'<line visibility="collapse" {INKED}/>', 0),
    "shown_again": (f'<g visibility="hidden"><line visibility="visible" {INKED}/></g>', 60),
    "clear_group": (f'<g opacity="0"><line {INKED}/></g>', 0),
    "faint_group": (f'<g opacity="0.3"><line {INKED}/></g>', 60),
    "clear_stroke": (f'<line {INKED} stroke-opacity="0"/>', 0),
    "clear_colour": (f'<line {LINE} stroke="rgba(0,0,0,0)"/>', 0),
    "no_width": (f'<line {INKED} stroke-width="0"/>', 0),
    "hairline": (f'<line {INKED} stroke-width="0.02"/>', 60),
    "thick": (f'<line {INKED} stroke-width="12"/>', 60),
    "dashed": (f'<line {INKED} stroke-dasharray="8"/>', 60),
    "no_stroke": (f"<line {LINE}/>", 0),
    "no_paint": (f'<rect {BOX} fill="none"/>', 0),
    "filled": (f"<rect {BOX}/>", 80),
    "white_on_white": (f'<rect {BOX} fill="#fff"/>', 0),
    "definitions": (f"<defs><line {INKED}/></defs><symbol><line {INKED}/></symbol>", 0),
    "hidden_clone": (f'<defs><line id="a" {INKED}/></defs><use href="#a" display="none"/>', 0),
    "off_the_page": (f'<line {INKED} transform="translate(400)"/>', 0),
    "large_and_hidden": (f'<line {INKED}/><circle r="9000" fill="none"/>', 60),
    "clipped": (
        f'<clipPath id="c">{LEFT_HALF}</clipPath><line {INKED} clip-path="url(#c)"/>',
        30,
    ),
    "masked": (
        f'<mask id="m" maskUnits="userSpaceOnUse">{LEFT_HALF}</mask><line mask="url(#m)" {INKED}/>',
        30,
    ),
    "behind": (f'<line {INKED}/><rect {BOX} fill="#fff" stroke="#000"/>', 40 + 80),
    "in_front": (f'<rect {BOX} fill="#fff" stroke="#000"/><line {INKED}/>', 60 + 80),
    "behind_glass": (f'<line {INKED}/><rect {BOX} fill="red" fill-opacity=".3"/>', 60 + 80),
    "patched": (f'<line {INKED} stroke-width="3"/><rect {BOX} fill="#fff"/>', 40),
    "crossed": (f'<line {INKED}/><path d="M50 20V80" stroke="#000" stroke-width="3"/>', 120),
    "hidden_copy": (f'<line {INKED} opacity="0"/><line {INKED}/>', 60),
    "units": ('<line x1="15pt" y1="50" x2="1in" y2="50" stroke="#000"/>', 76),
    "inner_page": (
        f'<svg x="10" width="50" height="80" viewBox="0 0 100 100"><line {INKED}/></svg>',
        30,
    ),
}


def page(body, attributes='viewBox="-10 -10 300 200" width="30cm" height="20cm"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{body}</svg>'


FILES = {name: (page(body + FRAME), added) for name, (body, added) in CASES.items()} | {
    "no_page": (page(f"<line {INKED}/>{FRAME}", ""), 60),
    "white_lines": (page(FRAME.replace("#000", "#fff")), 0),
    "blackboard": (
        page(f'<rect x="-10" y="-10" width="100%" height="100%"/><line {INKED}/>')[:-6]
        + FRAME.replace("#000", "#fff")
        + "</svg>",
        0,
    ),
    "entities": (
        '<!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg"><!ENTITY st0 "opacity:0;">]>'
        f'<svg xmlns="&ns;"><switch><foreignObject requiredExtensions="a&amp;b"/>'
        f'<g><line {INKED} style="&st0;"/>{FRAME}</g></switch></svg>',
        0,
    ),
    "layers": (
        page(
            f'<g opacity="0"><line {INKED}/></g>'
            f"<g><g>{FRAME}</g><g><line {INKED}/></g><g><rect {BOX} fill='none'/></g></g>"
        ),
        60,
    ),
}


@pytest.fixture(scope="module")
def made(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawings")
    for name, (text, _) in FILES.items():
        (folder / f"{name}.svg").write_text(text)
    cli("stimuli", folder, "--out", folder / "out")
    return folder / "out"


def intact(made, name):
    with (made / "stimuli.csv").open(newline="") as file:
        return next(row for row in csv.DictReader(file) if row["file"] == f"intact/{name}.png")


@pytest.mark.parametrize("name", FILES)
def test_the_contour_is_what_can_be_seen(made, name):
    length = float(intact(made, name)["contour_px"]) / PIXELS_PER_UNIT
    assert length == pytest.approx(400 + FILES[name][1], abs=0.6)


def test_a_line_stops_at_the_shape_in_front_and_forms_junctions_there(made):
    picture = np.array(Image.open(made / "intact" / "behind.png"))
    assert picture[128, 90] < 128 and picture[128, 128] == 255
    assert int(intact(made, "behind")["vertices"]) == 4 + 4 + 2


def test_hidden_groups_are_no_parts(made):
    assert intact(made, "layers")["parts"] == "2"


def test_a_drawing_that_shows_nothing_is_refused(cli, tmp_path):
    (tmp_path / "a.svg").write_text(page(f'<g opacity="0">{FRAME}</g>'))
    done = cli("stimuli", tmp_path / "a.svg", "--out", tmp_path / "out", status=None)
    assert done.returncode != 0 and "a.svg" in done.stderr and "can be seen" in done.stderr
