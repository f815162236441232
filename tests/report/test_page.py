import base64
import re
from dataclasses import replace

import pytest

import askwise
from askwise.report import wording


@pytest.mark.parametrize(("data", "plots"), [("exam", 4), ("ratings", 2)])
def test_the_page_holds_everything_and_keeps_text_as_text(request, tmp_path, data, plots):
    comparison = askwise.compare(request.getfixturevalue(data), "precise", questions=4)
    askwise.write_report(replace(comparison, origin="/private/<script>x.csv"), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;x.csv" in page
    assert not re.search("<script|private|https?:", page)
    images = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    assert len(images) == page.count("src=") == plots
    assert all(b"precise" in base64.b64decode(image) for image in images)
    assert wording.comparison_tables(comparison)["After 4 questions"][2][1] in page


def test_no_winner_is_named_without_evidence(exam):
    assert "no policy" in wording.describe_findings(askwise.compare(exam, "random", questions=1))
