from xml.etree import ElementTree

from ocrtrain.report.chart import learning_curves


def test_the_curve_falls_on_a_log_scale_and_the_chosen_model_is_on_it():
    history = [{"kind": "eval", "lines": 500, "cer": 10}, {"kind": "eval", "lines": 1000, "cer": 1}]
    chart = ElementTree.fromstring(str(learning_curves(history, chosen_at=500, start_cer=100)))
    points = chart.find("polyline[@class='eval']").get("points").split()
    assert points[:3] == ["55.0,25.0", "462.5,145.0", "870.0,265.0"]
    circle = chart.find("circle")
    assert (circle.get("cx"), circle.get("cy")) == ("462.5", "145.0")
