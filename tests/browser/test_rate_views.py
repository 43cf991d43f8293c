from playwright.sync_api import expect


def test_tapping_the_calibration_curve_sets_eta_everywhere(lab):
    lab.open("v=1&view=calibration")
    before = lab.plots()
    lab.page.mouse.click(*lab.pixel("curve", 4, 80))
    box = lab.page.get_by_label("Learning rate η, typed")
    expect(box).not_to_have_value("1")
    eta = box.input_value()
    lab.settled(f"eta={eta}")
    assert 3.8 < float(eta) < 4.2
    expect(lab.sentence("curve")).to_contain_text(f"At η = {eta},")
    assert lab.plots()["resamples"] != before["resamples"]

    lab.page.get_by_role("button", name="Step", exact=True).click()
    expect(lab.sentence("iteration")).to_contain_text("After 1 step")


def test_a_coverage_study_plays_pauses_opens_and_resets(lab):
    lab.open("v=1&data=one-sample&view=coverage&view_count=10")
    expect(lab.sentence("intervals")).to_contain_text("of 10 intervals")
    lab.page.mouse.click(*lab.pixel("intervals", 2, 4))
    expect(lab.page.get_by_text("Data set 4", exact=True)).to_be_visible()

    lab.page.get_by_role("button", name="Play").click()
    expect(lab.sentence("intervals")).to_contain_text("claimed")
    lab.page.get_by_role("button", name="Pause").click()
    lab.page.get_by_role("button", name="Reset").click()
    expect(lab.sentence("intervals")).to_contain_text("Press play")
